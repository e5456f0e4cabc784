"""This module checks values and limits, which come as text from a command line or typed from TOML and
Python.
"""

import os
import re
from collections.abc import Collection, Mapping
from typing import Annotated, Any

from msgspec import Meta, ValidationError, convert

from arena.errors import InputError, unknown
from arena.model import Limit
from arena.settings.secret_signs import is_named_as_a_key, mask_secrets
from arena.text import quoted

LARGEST_INTEGER = 2**63 - 1
LIMIT_KEYS = ("tc", "movetime", "depth", "nodes")
DEFAULT_LIMIT = Limit(movetime=100)
LONGEST_SECONDS = 1_000_000

_HIGHEST = {"movetime": LONGEST_SECONDS * 1000, "depth": 10_000, "nodes": LARGEST_INTEGER}
_SECONDS = r"\s*([0-9]{1,9}(?:\.[0-9]*)?|\.[0-9]+)\s*"
_TIME_CONTROL = re.compile(rf"{_SECONDS}(?:\+{_SECONDS})?")


class BadValueError(InputError):
    """A setting has a wrong key or value.

    The code that catches this adds the place where `key` was written.
    """

    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key


def refusal(key: str, value: object, expected: str) -> BadValueError:
    shown = "…" if is_named_as_a_key(key, written(value)) else mask_secrets(written(value))
    return BadValueError(key, f"{key} must be {expected}, not {quoted(shown)}.")


def written(value: object) -> str:
    try:
        return str(value).lower() if isinstance(value, bool) else str(value)
    except ValueError:
        return "a number with thousands of digits"


def _convert(key: str, value: object, kind: Any, expected: str) -> Any:
    # People write +5, 007, .5 and 1_000, which JSON's numbers do not allow.
    plain = re.sub(r"\A\+?(-?)0*(?=[0-9])|_", r"\1", re.sub(r"(?<![0-9])\.", "0.", written(value).strip()))
    try:
        return convert(plain.removesuffix("."), kind, strict=False)
    except ValidationError:
        raise refusal(key, value, expected) from None


def whole(key: str, value: object, low: int, high: int) -> int:
    kind = Annotated[int, Meta(ge=low, le=high)]
    return int(_convert(key, value, kind, f"a whole number from {low:,} to {high:,}"))


def number(key: str, value: object, low: float, high: float) -> float:
    kind = Annotated[float, Meta(ge=low, le=high)]
    return float(_convert(key, value, kind, f"a number from {low:g} to {high:g}")) + 0.0


def seconds(key: str, value: object) -> float:
    kind = Annotated[float, Meta(gt=0, le=LONGEST_SECONDS)]
    expected = f"a number of seconds above 0 and at most {LONGEST_SECONDS:,}"
    return float(_convert(key, value, kind, expected))


def truth(key: str, value: object) -> bool:
    if (word := written(value).strip().lower()) not in ("true", "false"):
        raise refusal(key, value, "true or false")
    return word == "true"


def text(key: str, value: object) -> str:
    """Check that a value is text that is not blank, and that can be stored and passed to a program."""
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if not isinstance(value, str) or not value.strip():
        raise refusal(key, value, "text that is not empty")
    if any(char == "\0" or "\ud800" <= char <= "\udfff" for char in value):
        raise refusal(key, value, "valid UTF-8 text")
    return value


def choice(key: str, value: object, choices: Collection[str]) -> str:
    if (word := text(key, value).strip().lower()) not in choices:
        raise BadValueError(key, unknown(key, word, choices))
    return word


def absolute(path: str, base: str) -> str:
    """Make `path` absolute from the folder `base`.

    Links are kept, as a virtual environment's Python is one.
    """
    return os.path.abspath(os.path.join(base, os.path.expanduser(path)))


def parse_limit(values: Mapping[str, object]) -> Limit | None:
    """Return the limit that `tc`, `movetime`, `depth` or `nodes` sets among `values`, or None if none
    does.
    """
    keys = [key for key in values if key in LIMIT_KEYS and values[key] is not None]
    if not keys:
        return None
    if len(keys) > 1:
        raise BadValueError(keys[1], f"give one kind of limit, not {' and '.join(keys)} together.")
    key = keys[0]
    if key == "tc":
        return _time_control(values[key])
    return Limit(**{key: whole(key, values[key], 1, _HIGHEST[key])})


def limit_values(limit: Limit | None) -> dict[str, str | int]:
    """Return the key and value that `parse_limit` reads as `limit`."""
    if limit is None:
        return {}
    if limit.bank:
        return {"tc": f"{limit.bank / 1000:.15g}+{limit.increment / 1000:.15g}"}
    return {key: getattr(limit, key) for key in _HIGHEST if getattr(limit, key)}


def _time_control(value: object) -> Limit:
    if match := _TIME_CONTROL.fullmatch(written(value)):
        base, increment = float(match[1]), float(match[2] or 0)
        if base >= 0.001 and max(base, increment) <= LONGEST_SECONDS:
            return Limit(bank=round(base * 1000), increment=round(increment * 1000))
    raise refusal(
        "tc", value, f"BASE+INC in seconds, such as 10+0.1, with BASE from 0.001 to {LONGEST_SECONDS:,}"
    )


def name_or_path(key: str, value: object, base: str) -> str:
    word = text(key, value)
    path = absolute(word, base)
    return path if "/" in word or word.endswith(".py") or os.path.exists(path) else word
