"""This module reads and writes the `key=value,...` part of an ENGINE argument."""

import re
from collections.abc import Iterator

from arena.errors import InputError
from arena.settings.secret_signs import mask_secrets
from arena.settings.values import LIMIT_KEYS
from arena.text import quoted

SETTING_KEYS = ("notation", "fen", "sync", "plays", "function")
LAUNCH_KEYS = ("python", "adapter", "build")
ARENA_KEYS = (*LIMIT_KEYS, *SETTING_KEYS, *LAUNCH_KEYS, "tokens")
"""The arena itself reads these keys of an ENGINE. Any other key is one of the engine's own options."""

VARIABLE_PREFIX = "env."
_OPTION_PREFIX = "option."
_QUOTED = r"""(?:"(?:[^"]|"")*+"|'(?:[^']|'')*+')"""
_PLAIN_KEY = r"[^\W\d][\w. \[\]-]*"
ANY_KEY = rf"(?:option\.{_QUOTED}|[^=,\s][^=,]*)"
"""This pattern matches any key. It is for places where nothing but a key can stand."""
EVIDENT_KEY = rf"(?:option\.(?:{_QUOTED}|[^=,]+)|{_PLAIN_KEY})"
"""This pattern matches only a key that is unlikely to be a part of a command."""
_PAIR = re.compile(rf"""\s*+({ANY_KEY})=\s*+(?:({_QUOTED})\s*|(?!["'])([^,]*))(?:,\s*|\Z)""")


def read_pairs(text: str) -> Iterator[tuple[str, str]]:
    """Yield each key as it was written, with its value."""
    position = 0
    while position < len(text):
        if not (pair := _PAIR.match(text, position)):
            raise InputError(
                f"expected key=value at {quoted(mask_secrets(text[position:]))}. Close each quote, and "
                "quote a value that holds a comma."
            )
        yield pair[1].strip(), _unquoted(pair[2]) if pair[2] else pair[3].strip()
        position = pair.end()


def option_named(key: str) -> str:
    """Return the name of the engine's option that `key` stands for."""
    name = key.removeprefix(_OPTION_PREFIX)
    return _unquoted(name) if name != key and re.fullmatch(_QUOTED, name) else name


def key_of_option(name: str) -> str:
    """Return the key that sets the engine's option `name`, written so that it is none of the arena's keys."""
    is_plain = re.fullmatch(_PLAIN_KEY, name) and name == name.strip()
    if is_plain and name not in ARENA_KEYS and not name.startswith((_OPTION_PREFIX, VARIABLE_PREFIX)):
        return name
    return _OPTION_PREFIX + (_in_quotes(name) if "=" in name else written_value(name))


def written_value(value: str) -> str:
    """Write a value, in quotes if need be, so that `read_pairs` reads it back unchanged."""
    return _in_quotes(value) if re.search(r"""[,"']|^\s|\s$""", value) else value


def _in_quotes(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _unquoted(text: str) -> str:
    return text[1:-1].replace(text[0] * 2, text[0])
