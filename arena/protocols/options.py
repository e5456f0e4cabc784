"""The options that UGI and UCI engines declare, and the checks of the user's values against them."""

import re
from collections.abc import Mapping

from msgspec import Struct

from arena.errors import unknown
from arena.protocols.base import RefusalError
from arena.text import printable, quoted

_DECLARATION = re.compile(r"\s*option\s+name\s+(\S.{0,200}?)\s+type\s+(\w+)(.*)")
_FIELD = re.compile(r"\s(default|min|max|var)(?=\s|$)")
_INTEGER = re.compile(r"[-+]?[0-9]{1,20}")
NUMBER = re.compile(r"[-+]?(?:[0-9]{1,20}(?:\.[0-9]{1,20})?|\.[0-9]{1,20})(?:[eE][-+]?[0-9]{1,2})?")


class EngineOption(Struct, frozen=True):
    """One option that an engine declared in its handshake."""

    name: str
    kind: str
    """The option's declared type, such as `spin`, `check`, `combo`, `string` or `button`."""
    lowest: int | None = None
    highest: int | None = None
    choices: tuple[str, ...] = ()
    numbers: dict[str, float] = {}
    """This holds the option's `default`, `min` and `max` under those keys, if they are numbers."""

    def checked(self, value: str) -> str:
        """Return `value` as the engine spells it.

        Raise `RefusalError`, with what is allowed, if it is not valid.
        """
        choices = ("true", "false") if self.kind == "check" else self.choices
        if choices:
            for choice in choices:
                if choice.casefold() == value.casefold():
                    return choice
            raise RefusalError(f"has an {unknown(f'value for {printable(self.name)},', value, choices)}")
        if self.kind == "spin" and not (_INTEGER.fullmatch(value) and self._holds(int(value))):
            span = "" if self.lowest is None else f" from {self.lowest}"
            span += "" if self.highest is None else f" up to {self.highest}"
            raise RefusalError(f"takes a whole number{span} for {printable(self.name)}, not {quoted(value)}.")
        if not value.isprintable():
            raise RefusalError(f"cannot be sent {quoted(value)}: an option's value is one line of text.")
        return value

    def command(self, value: object) -> str:
        """Return the `setoption` line that gives the option this value."""
        return f"setoption name {self.name}" + ("\n" if self.kind == "button" else f" value {value}\n")

    def _holds(self, number: int) -> bool:
        return (self.lowest is None or number >= self.lowest) and (
            self.highest is None or number <= self.highest
        )


def declared_options(greeting: bytes) -> dict[str, EngineOption]:
    """Return the options that an engine declares in its greeting, by their names in lower case."""
    options = {}
    for line in greeting.decode(errors="replace").splitlines():
        if found := _DECLARATION.match(line):
            name, kind, rest = found.groups()
            parts = [part.strip() for part in _FIELD.split(rest)]
            fields = list(zip(parts[1::2], parts[2::2], strict=True))
            bounds = {key: int(value) for key, value in fields if _INTEGER.fullmatch(value)}
            choices = tuple(value for key, value in fields if key == "var" and kind == "combo")
            numbers = {key: float(value) for key, value in fields if NUMBER.fullmatch(value)}
            options[name.casefold()] = EngineOption(
                name, kind, bounds.get("min"), bounds.get("max"), choices, numbers
            )
    return options


def option_commands(declared: Mapping[str, EngineOption], wanted: Mapping[str, str]) -> str:
    """Return the `setoption` lines for the `wanted` options.

    Raise `RefusalError` for a wrong name or value.
    """
    lines = ""
    for name, value in wanted.items():
        option = declared.get(name.casefold())
        if option is None:
            ours = ["tc", "movetime", "depth", "nodes"]
            raise RefusalError(
                f"has an {unknown('option', name, [o.name for o in declared.values()] + ours)}"
            )
        lines += option.command(option.checked(value))
    return lines
