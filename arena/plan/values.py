"""Checks on single values, which come as text from a command line or typed from TOML and Python."""

import os
import re
from collections.abc import Sequence
from numbers import Integral

from arena.errors import InputError, unknown
from arena.text import quoted

LARGEST_INTEGER = 2**63 - 1
_WHOLE = re.compile(r"[+-]?[0-9]{1,30}(_[0-9]{3}){0,9}")
_TRUTH = {"true": True, "false": False}


class BadValueError(InputError):
    """A wrong key or value. Whoever catches it knows the place where `key` was written."""

    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key


def refusal(key: str, value: object, expected: str) -> BadValueError:
    return BadValueError(key, f"{key} must be {expected}, not {quoted(written(value))}.")


def written(value: object) -> str:
    try:
        return str(value).lower() if isinstance(value, bool) else str(value)
    except ValueError:
        return "a number with thousands of digits"


def whole(key: str, value: object, low: int, high: int) -> int:
    is_digits = isinstance(value, str) and _WHOLE.fullmatch(value.strip())
    is_integral = isinstance(value, float) and value.is_integer()
    number = int(value) if isinstance(value, str | float) and (is_digits or is_integral) else value
    if isinstance(number, Integral) and not isinstance(number, int):  # NumPy's integers
        number = int(number)
    if isinstance(number, bool) or not isinstance(number, int) or not low <= number <= high:
        raise refusal(key, value, f"a whole number from {low:,} to {high:,}")
    return number


def seconds(key: str, value: object, high: int) -> float:
    try:
        if 0 < (number := float(str(value))) <= high:
            return number
    except ValueError:
        pass
    raise refusal(key, value, f"a number of seconds above 0 and at most {high:,}")


def truth(key: str, value: object) -> bool:
    if (found := _TRUTH.get(written(value).strip().lower())) is None:
        raise refusal(key, value, "true or false")
    return found


def text(key: str, value: object) -> str:
    """Text that is not blank, and that can be stored and passed to a program."""
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if not isinstance(value, str) or not value.strip():
        raise refusal(key, value, "text that is not empty")
    if any(char == "\0" or "\ud800" <= char <= "\udfff" for char in value):
        raise refusal(key, value, "valid UTF-8 text")
    return value


def choice(key: str, value: object, choices: Sequence[str]) -> str:
    if (word := text(key, value).strip().lower()) not in choices:
        raise BadValueError(key, unknown(key, word, choices))
    return word


def absolute(path: str, base: str) -> str:
    """`path` as seen from the folder `base`. Links are kept: a virtual environment's Python is one."""
    return os.path.abspath(os.path.join(base, os.path.expanduser(path)))
