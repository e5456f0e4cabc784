"""An engine as the user asked for it, before its program is looked for."""

from collections.abc import Mapping

from msgspec import Struct

from arena.errors import unknown
from arena.model import Limit
from arena.plan import values
from arena.plan.limits import LIMIT_KEYS, parse_limit
from arena.plan.values import BadValueError

PROTOCOLS = ("ugi", "uci", "kaggle", "codingame", "theaigames", "riddles", "pons")
SETTING_KEYS = ("notation", "fen", "sync", "plays", "function")
ARENA_KEYS = (*LIMIT_KEYS, *SETTING_KEYS)
"""The keys of an ENGINE that the arena reads itself. Any other is one of the engine's options."""

_TABLE_KEYS = ("name", "program", "protocol", "folder", *ARENA_KEYS, "settings", "options")
_NOTATIONS = ("letters", "digits0", "digits1")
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
    base: str = ""
    """The folder that relative paths start from; empty for the current one."""


def entry_from_table(table: Mapping[str, object], base: str = "") -> Entry:
    """The entry with these keys, each one checked."""
    fields = {**table, **_subtable(table, "settings")}
    for key in fields:
        if key not in _TABLE_KEYS:
            hint = "The engine's own options go in its `options` table."
            raise BadValueError(key, f"{unknown('engine key', key, _TABLE_KEYS)} {hint}")
    if "program" not in fields:
        raise BadValueError("", "an engine needs a `program`.")
    return Entry(
        program=values.text("program", fields["program"]),
        name=_name(fields["name"]) if "name" in fields else "",
        protocol=values.choice("protocol", fields["protocol"], PROTOCOLS) if "protocol" in fields else "",
        limit=parse_limit(fields),
        settings={key: _setting(key, fields[key]) for key in SETTING_KEYS if key in fields},
        options={
            _one_line(key, key): _one_line(key, value) for key, value in _subtable(table, "options").items()
        },
        folder=values.absolute(values.text("folder", fields["folder"]), base) if "folder" in fields else "",
        base=base,
    )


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
        return values.choice(key, value, _NOTATIONS)
    if key == "sync":
        return str(values.truth(key, value)).lower()
    return values.text(key, _one_line(key, value))


def _one_line(key: str, value: object) -> str:
    """The value as it goes to an engine, where a line break would start another command."""
    if not isinstance(value, str | int | float) or not values.written(value).isprintable():
        raise values.refusal(key, value, "a number, true, false or one line of text")
    return values.written(value)
