"""An engine as the user asked for it, before its program is looked for."""

import os
import re
import shlex
from collections.abc import Mapping
from numbers import Real

from msgspec import Struct

from arena import protocols
from arena.errors import InputError, unknown
from arena.games import load_game
from arena.model import Limit
from arena.plan import values
from arena.plan.limits import LIMIT_KEYS, parse_limit
from arena.plan.values import BadValueError
from arena.text import quoted

PROTOCOLS = tuple(protocols.PROTOCOLS)
SETTING_KEYS = ("notation", "fen", "sync", "plays", "function")
ARENA_KEYS = (*LIMIT_KEYS, *SETTING_KEYS)
"""The keys of an ENGINE that the arena reads itself. Any other is one of the engine's options."""

_LAUNCH_KEYS = ("program", "command", "arguments", "folder", "environment", "python")
_TABLE_KEYS = ("name", "protocol", *_LAUNCH_KEYS, *ARENA_KEYS, "settings", "options")
_LONGEST_NAME = 255


class Entry(Struct, frozen=True, kw_only=True):
    """What an ENGINE argument or a TOML table says. Empty text means not given."""

    program: str
    name: str = ""
    protocol: str = ""
    limit: Limit | None = None
    settings: dict[str, str] = {}
    options: dict[str, str] = {}
    folder: str = ""
    """Where it runs, in place of its own folder."""
    arguments: tuple[str, ...] = ()
    environment: dict[str, str] = {}
    python: str = ""
    """An absolute path, or a word to look for on PATH."""
    base: str = ""
    """The folder that relative paths start from; empty for the current one."""


def entry_from_table(table: Mapping[str, object], base: str = "") -> Entry:
    """The entry with these keys, each one checked."""
    fields = {**table, **_subtable(table, "settings")}
    for key in fields:
        if key not in _TABLE_KEYS:
            hint = "The engine's own options go in its `options` table."
            raise BadValueError(key, f"{unknown('engine key', key, _TABLE_KEYS)} {hint}")
    if "command" in fields:
        if "program" in fields:
            raise BadValueError("command", "`command` is another word for `program`. Give one of them.")
        fields["program"] = fields["command"]
    if "program" not in fields:
        raise BadValueError("", "an engine needs a `program`.")
    return Entry(
        program=_program(fields["program"]),
        name=_name(fields["name"]) if "name" in fields else "",
        protocol=values.choice("protocol", fields["protocol"], PROTOCOLS) if "protocol" in fields else "",
        limit=parse_limit(fields),
        settings={key: _setting(key, fields[key]) for key in SETTING_KEYS if key in fields},
        options={
            _one_line(key, key): _one_line(key, value) for key, value in _subtable(table, "options").items()
        },
        folder=values.absolute(values.text("folder", fields["folder"]), base) if "folder" in fields else "",
        arguments=_arguments(fields.get("arguments", ())),
        environment=_environment(_subtable(table, "environment")),
        python=_python(fields["python"], base) if "python" in fields else "",
        base=base,
    )


def _program(value: object) -> str:
    is_words = isinstance(value, list | tuple)
    return values.text("program", shlex.join(_words("program", value)) if is_words else value)


def _arguments(value: object) -> tuple[str, ...]:
    try:
        return _words("arguments", shlex.split(value) if isinstance(value, str) else value)
    except ValueError:
        raise BadValueError("arguments", "the arguments leave a quote open.") from None


def _words(key: str, value: object) -> tuple[str, ...]:
    if not isinstance(value, list | tuple):
        raise values.refusal(key, value, 'a list such as ["--level", "3"]')
    return tuple(_one_line(key, os.fspath(word) if isinstance(word, os.PathLike) else word) for word in value)


def _environment(table: Mapping[str, object]) -> dict[str, str]:
    for name in table:
        if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
            raise BadValueError("environment", f"{quoted(name)} cannot be the name of a variable.")
    return {name: _one_line(name, value) for name, value in table.items()}


def _python(value: object, base: str) -> str:
    word = values.text("python", value)
    path = values.absolute(word, base)
    return path if "/" in word or os.path.exists(path) else word


def _subtable(table: Mapping[str, object], key: str) -> Mapping[str, object]:
    found = table.get(key, {})
    if not isinstance(found, Mapping):
        raise values.refusal(key, found, "a table")
    return found


def _name(value: object) -> str:
    name = values.text("name", values.written(value) if type(value) is int else value)
    if len(name) > _LONGEST_NAME:
        raise values.refusal("name", name, f"at most {_LONGEST_NAME} characters long")
    return name


def _setting(key: str, value: object) -> str:
    if key == "notation":
        return values.choice(key, value, protocols.NOTATIONS)
    if key == "sync":
        return str(values.truth(key, value)).lower()
    text = values.text(key, _one_line(key, value))
    if key == "plays" and text != "any":
        try:
            load_game(text)
        except InputError as error:
            raise BadValueError(key, f"plays must be any or a game: {error}") from None
    return text


def _one_line(key: str, value: object) -> str:
    """The value as it goes to an engine, where a line break would start another command."""
    if not isinstance(value, str | Real) or not values.written(value).isprintable():
        raise values.refusal(key, value, "a number, true, false or one line of text")
    return values.written(value)
