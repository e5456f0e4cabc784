"""An entry is an engine as the user wrote it: a TOML table, or
`[NAME=][PROTOCOL:]PROGRAM[:key=value,...]`.
"""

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
from arena.settings.secret_signs import mask_secrets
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
    """An entry holds what one ENGINE argument or TOML table says. A field that was not given is empty."""

    program: str
    name: str = ""
    protocol: str = ""
    limit: Limit | None = None
    settings: dict[str, str] = {}
    options: dict[str, str] = {}
    tokens: int = 0
    """How many tokens the bot may spend in the run, or 0 for any number."""
    folder: str = ""
    """The working directory that the bot is to have, in place of the folder that holds it."""
    arguments: tuple[str, ...] = ()
    environment: dict[str, str] = {}
    python: str = ""
    """The Python that is to run the bot, as an absolute path or as a name to look for on PATH."""
    adapter: str = ""
    build: str = ""
    person: str = ""
    files: dict[str, str] = {}
    """For a person's work, this maps each file's name in the bot's folder to the path where it lies now."""
    base: str = ""
    """The entry's relative paths start from this folder, or from the current one if it is empty."""
    by_person: bool = False
    """Whether each bot in the entry's folder is to be read as one person's submission."""
    added: bool = False
    """Whether the entry is a bundled opponent that the arena adds, which the settings for bots leave
    alone.
    """
    role: Role = Player()


def entry_from_table(table: Mapping[str, object], base: str = "") -> Entry:
    """Check the keys of an `[[engines]]` table, and return its entry."""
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
        tokens=values.whole("tokens", fields["tokens"], low=1, high=10**15) if "tokens" in fields else 0,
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
    """Read an entry's `environment`: a table of variables and values, or a list of variables to pass on."""
    given = fields.get("environment")
    table: Mapping[str, object]
    if isinstance(given, list | tuple):
        table = {name: f"${{env:{name}}}" for name in _words("environment", given)}
    else:
        table = _subtable(fields, "environment")
    for name in table:
        if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
            raise BadValueError(
                "environment", f"{quoted(mask_secrets(name))} cannot be the name of a variable."
            )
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
    """Return a value as text for an engine. Refuse a line break, which would start another command."""
    if not isinstance(value, str | Real) or not values.written(value).isprintable():
        raise values.refusal(key, value, "a number, true, false or one line of text")
    return values.written(value)


def parse_engine(argument: str, base: str = "") -> Entry:
    """Read an ENGINE argument, with relative paths starting from the folder `base`."""
    try:
        if len(argument) > _LONGEST_ARGUMENT:
            raise InputError(f"longer than the limit of {_LONGEST_ARGUMENT:,} characters.")
        return entry_from_table(_table(values.text("an engine", argument), base), base)
    except InputError as error:
        raise InputError(f"engine {quoted(mask_secrets(argument))}: {error}") from None


def format_engine(entry: Entry) -> str:
    """Write an entry as an ENGINE argument. A name that this syntax cannot hold is left out."""
    name = f"{entry.name}=" if entry.name and _NAME.fullmatch(f"{entry.name}=") else ""
    protocol = f"{entry.protocol}:" if entry.protocol else ""
    options = {key_of_option(key): value for key, value in entry.options.items()}
    launch = {key: value for key in LAUNCH_KEYS if (value := getattr(entry, key))}
    variables = {VARIABLE_PREFIX + name: value for name, value in entry.environment.items()}
    pairs = {**limit_values(entry.limit), **entry.settings, **launch, **variables, **options}
    pairs |= {"tokens": entry.tokens} if entry.tokens else {}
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
    """Return the longest existing path that is all of `text` or is followed by keys, or "" if none is."""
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
    """Write a setting as a part of an engine's name, such as `nodes100` or `style-bold`."""
    return f"{key}{'' if value[:1].isdigit() else '-'}{value}"


def nameable(text: str) -> str:
    """Rid text of the characters that a name cannot have in the `NAME=` of an ENGINE argument."""
    return re.sub(r"[=:/ ]+", "-", text)
