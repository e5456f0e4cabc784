"""An engine as the user asked for it: a TOML table, or `[NAME=][PROTOCOL:]PROGRAM[:key=value,...]`."""

import os
import re
import shlex
from collections.abc import Mapping
from numbers import Real

from msgspec import Struct

from arena.errors import InputError, unknown
from arena.games import load_game
from arena.model import Limit
from arena.model.roles import Player, Role
from arena.protocols import NOTATIONS, PROTOCOLS
from arena.settings import values
from arena.settings.keys import (
    ANY_KEY,
    ARENA_KEYS,
    EVIDENT_KEY,
    SETTING_KEYS,
    VARIABLE_PREFIX,
    key_of_option,
    option_named,
    read_pairs,
    written_value,
)
from arena.settings.keys import LAUNCH_KEYS as LAUNCH_KEYS
from arena.settings.secret_signs import masked
from arena.settings.values import BadValueError, limit_values, parse_limit
from arena.text import quoted

_TOML_KEYS = ("program", "command", "arguments", "folder", "environment")
_TABLE_KEYS = ("name", "protocol", *_TOML_KEYS, *ARENA_KEYS, "settings", "options")
_LONGEST_NAME = 255
_LONGEST_ARGUMENT = 10_000

_NAME = re.compile(r"([^=:/ ]*)=")
_KEYS_START = re.compile(rf":{EVIDENT_KEY}=")
_KEYS_AFTER_A_PATH = re.compile(rf":(?={ANY_KEY}=)")
_QUOTED_OR_KEYS_START = re.compile(rf"""'[^']*'|"(?:[^"\\]|\\.)*"|\\.|(?P<keys>:{EVIDENT_KEY}=)""")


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
    adapter: str = ""
    build: str = ""
    person: str = ""
    files: dict[str, str] = {}
    """That person's, by name in the bot's folder, each with where it lies."""
    base: str = ""
    """The folder that relative paths start from; empty for the current one."""
    by_person: bool = False
    """If it is a folder of bots, each is somebody's submission."""
    added: bool = False
    """By the arena, as an opponent."""
    role: Role = Player()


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
        environment=_environment(table),
        python=values.name_or_path("python", fields["python"], base) if "python" in fields else "",
        adapter=values.name_or_path("adapter", fields["adapter"], base) if "adapter" in fields else "",
        build=values.text("build", fields["build"]) if "build" in fields else "",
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


def _environment(fields: Mapping[str, object]) -> dict[str, str]:
    """A table gives variables their values, and a list names variables to pass on."""
    given = fields.get("environment")
    table: Mapping[str, object]
    if isinstance(given, list | tuple):
        table = {name: f"${{env:{name}}}" for name in _words("environment", given)}
    else:
        table = _subtable(fields, "environment")
    for name in table:
        if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
            raise BadValueError("environment", f"{quoted(masked(name))} cannot be the name of a variable.")
    return {name: _one_line(name, value) for name, value in table.items()}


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
        return values.choice(key, value, NOTATIONS)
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


def parse_engine(argument: str, base: str = "") -> Entry:
    """The entry that `argument` describes, with relative paths starting from the folder `base`."""
    try:
        if len(argument) > _LONGEST_ARGUMENT:
            raise InputError(f"longer than the limit of {_LONGEST_ARGUMENT:,} characters.")
        return entry_from_table(_table(values.text("an engine", argument), base), base)
    except InputError as error:
        raise InputError(f"engine {quoted(masked(argument))}: {error}") from None


def format_engine(entry: Entry) -> str:
    """The argument that `parse_engine` reads as `entry`. A name that the syntax cannot hold is left out."""
    name = f"{entry.name}=" if entry.name and _NAME.fullmatch(f"{entry.name}=") else ""
    protocol = f"{entry.protocol}:" if entry.protocol else ""
    options = {key_of_option(key): value for key, value in entry.options.items()}
    launch = {key: value for key in LAUNCH_KEYS if (value := getattr(entry, key))}
    variables = {VARIABLE_PREFIX + name: value for name, value in entry.environment.items()}
    pairs = {**limit_values(entry.limit), **entry.settings, **launch, **variables, **options}
    keys = ",".join(f"{key}={written_value(str(value))}" for key, value in pairs.items())
    return name + protocol + entry.program + (f":{keys}" if keys else "")


def _table(rest: str, base: str) -> dict[str, object]:
    table: dict[str, object] = {}
    if not _path_at_start(rest, base) and (name := _NAME.match(rest)):
        table["name"], rest = name[1], rest[name.end() :]
    prefix, colon, after = rest.partition(":")
    # In `pons:depth=3` the first word is the program.
    program_follows = colon and (_path_at_start(after, base) or not _KEYS_START.match(colon + after))
    if prefix.lower() in PROTOCOLS and program_follows and _path_at_start(rest, base) in ("", prefix):
        table["protocol"], rest = prefix, after
    # A path comes first, since an apostrophe in it is no quote.
    starts = (match.start() for match in _QUOTED_OR_KEYS_START.finditer(rest) if match["keys"])
    end = len(_path_at_start(rest, base)) or next(starts, len(rest))
    return table | {"program": rest[:end]} | _keys(rest[end + 1 :])


def _path_at_start(text: str, base: str) -> str:
    """The longest existing path that is all of `text`, or is followed by keys. Empty if there is none."""
    ends = [match.start() for match in _KEYS_AFTER_A_PATH.finditer(text)]
    for path in (text[:end] for end in reversed([*ends, len(text)])):
        # It is not normalised, or the `..` of an option's value would cancel the program and its keys.
        if path and os.path.exists(os.path.join(base, os.path.expanduser(path))):
            return path
    return ""


def _keys(text: str) -> dict[str, object]:
    table: dict[str, object] = {}
    options: dict[str, object] = {}
    environment: dict[str, object] = {}
    for written, value in read_pairs(text):
        target, key = table if written in ARENA_KEYS else options, option_named(written)
        if written.startswith(VARIABLE_PREFIX):
            target, key = environment, written.removeprefix(VARIABLE_PREFIX)
        elif not key:
            raise InputError("an option's name must follow 'option.'.")
        if key in target:
            raise InputError(f"the key {quoted(key)} is given twice.")
        target[key] = value
    return table | {"options": options, "environment": environment}


def mark_of(key: str, value: str) -> str:
    """A setting as a part of a name: `nodes100`, `style-bold`."""
    return f"{key}{'' if value[:1].isdigit() else '-'}{value}"


def nameable(text: str) -> str:
    """Without the characters that would keep a name from being written as NAME= again."""
    return re.sub(r"[=:/ ]+", "-", text)
