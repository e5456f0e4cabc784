"""Reading and writing an ENGINE argument: `[NAME=][PROTOCOL:]PROGRAM[:key=value,...]`."""

import os
import re

from arena.errors import InputError
from arena.plan import values
from arena.plan.entry import ARENA_KEYS, PROTOCOLS, Entry, entry_from_table
from arena.plan.limits import limit_values
from arena.text import quoted

_LONGEST_ARGUMENT = 10_000
_OPTION_PREFIX = "option."

_NAME = re.compile(r"([^=:/ ]*)=")
_KEY = r"[^\W\d][\w. -]*"
_KEYS_START = re.compile(rf":{_KEY}=")
_QUOTED_OR_KEYS_START = re.compile(rf"""'[^']*'|"(?:[^"\\]|\\.)*"|\\.|(?P<keys>:{_KEY}=)""")
_PAIR = re.compile(
    rf"""\s*(?P<key>{_KEY})=\s*+
    (?: "(?P<double>(?:[^"]|"")*)"\s* | '(?P<single>(?:[^']|'')*)'\s* | (?!["'])(?P<bare>[^,]*) )
    (?:,\s*|\Z)""",
    re.VERBOSE,
)


def parse_engine(argument: str, base: str = "") -> Entry:
    """The entry that `argument` describes, with relative paths starting from the folder `base`."""
    try:
        if len(argument) > _LONGEST_ARGUMENT:
            raise InputError(f"longer than the limit of {_LONGEST_ARGUMENT:,} characters.")
        return entry_from_table(_table(values.text("an engine", argument), base), base)
    except InputError as error:
        raise InputError(f"engine {quoted(argument)}: {error}") from None


def format_engine(entry: Entry) -> str:
    """The argument that `parse_engine` reads as `entry`. A name that the syntax cannot hold is left out."""
    name = f"{entry.name}=" if entry.name and _NAME.fullmatch(f"{entry.name}=") else ""
    protocol = f"{entry.protocol}:" if entry.protocol else ""
    program = entry.program
    if _KEYS_START.search(program) and os.path.exists(program):
        program = "'" + program.replace("'", r"'\''") + "'"
    options = {_OPTION_PREFIX * _needs_prefix(key) + key: value for key, value in entry.options.items()}
    pairs = {**limit_values(entry.limit), **entry.settings, **options}
    keys = ",".join(f"{key}={_quote(str(value))}" for key, value in pairs.items())
    return name + protocol + program + (f":{keys}" if keys else "")


def _table(rest: str, base: str) -> dict[str, object]:
    def is_path(text: str) -> bool:
        return bool(text) and os.path.exists(values.absolute(text, base))

    table: dict[str, object] = {}
    if not is_path(rest) and (name := _NAME.match(rest)):
        table["name"], rest = name[1], rest[name.end() :]
    prefix, colon, after = rest.partition(":")
    # In `pons:depth=3` the first word is the program.
    program_follows = colon and (is_path(after) or not _KEYS_START.match(colon + after))
    if prefix.lower() in PROTOCOLS and program_follows and not is_path(rest):
        table["protocol"], rest = prefix, after
    if is_path(rest):
        return table | {"program": rest}
    # A path comes first, since an apostrophe in it is no quote.
    starts = [match.start() for match in _KEYS_START.finditer(rest) if is_path(rest[: match.start()])]
    starts += [match.start() for match in _QUOTED_OR_KEYS_START.finditer(rest) if match["keys"]]
    if not starts:
        return table | {"program": rest}
    return table | {"program": rest[: starts[0]]} | _keys(rest[starts[0] + 1 :])


def _keys(text: str) -> dict[str, object]:
    table: dict[str, object] = {}
    options: dict[str, object] = {}
    position = 0
    while position < len(text):
        if not (pair := _PAIR.match(text, position)):
            raise InputError(
                f"expected key=value at {quoted(text[position:])}. Close each quote, and quote a value "
                "that holds a comma."
            )
        key = pair["key"].strip()
        target = table if key in ARENA_KEYS else options
        key = key.removeprefix(_OPTION_PREFIX)
        if not key:
            raise InputError(f"an option's name must follow '{_OPTION_PREFIX}'.")
        if key in target:
            raise InputError(f"the key {quoted(key)} is given twice.")
        target[key] = _value(pair)
        position = pair.end()
    return table | {"options": options}


def _value(pair: re.Match[str]) -> str:
    for group, quote in (("double", '"'), ("single", "'")):
        if pair[group] is not None:
            return pair[group].replace(quote * 2, quote)
    return pair["bare"].strip()


def _needs_prefix(key: str) -> bool:
    return key in ARENA_KEYS or key.startswith(_OPTION_PREFIX) or not re.fullmatch(_KEY, key)


def _quote(value: str) -> str:
    if re.search(r"""[,"']|^\s|\s$""", value):
        return '"' + value.replace('"', '""') + '"'
    return value
