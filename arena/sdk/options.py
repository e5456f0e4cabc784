"""The kinds of option that a bot can declare, and how UGI announces them."""

from __future__ import annotations

from math import inf, isfinite

from arena.games.options import Flag, Number, Option

LARGEST = 2**31 - 1


class Spin(Number):
    """A bot's option whose value is a whole number from `low` to `high`, inclusive.

    For example, `serve(choose, options={"Depth": Spin(4, 1, 12)})` has a default of 4.
    """


class Choice(Option):
    """A bot's option whose value is one of several words. The first word is the default.

    For example, `serve(choose, options={"Style": Choice("solid", "wild")})`.
    """

    def __init__(self, default: str, *others: str) -> None:
        self.default = default
        self.words = (default, *others)
        self.valid = f"one of {', '.join(self.words)}"

    def read(self, text: str) -> str:
        return self.words[[word.lower() for word in self.words].index(text.lower())]


class Real(Option):
    """A bot's option whose value is a float from `low` to `high`, inclusive, or any finite one by default.

    For example, `serve(choose, options={"Exploration": Real(1.4, 0, 3)})` has a default of 1.4.
    """

    def __init__(self, default: float, low: float = -inf, high: float = inf) -> None:
        self.default, self.low, self.high = float(default), low, high
        self.valid = f"a number from {low:g} to {high:g}" if isfinite(high - low) else "a number"

    def read(self, text: str) -> float:
        if not (isfinite(float(text)) and self.low <= float(text) <= self.high):
            raise ValueError(text)
        return float(text)


class _Text(Option):
    valid = "text"

    def __init__(self, default: str) -> None:
        self.default = default

    def read(self, text: str) -> str:
        return "" if text == "<empty>" else text


def option_for(name: str, given: object) -> Option:
    """Return the `Option` for one item of `serve`'s `options`, which may be a plain default such as `4`.

    Raises `TypeError` if `given` is neither an `Option` nor a bool, int, float or str.
    """
    if isinstance(given, Option):
        return given
    if isinstance(given, bool):
        return Flag(given)
    if isinstance(given, int):
        return Spin(given, min(given, -LARGEST), max(given, LARGEST))
    if isinstance(given, float):
        return Real(given)
    if isinstance(given, str):
        return _Text(given)
    raise TypeError(f"option {name!r} must be a bool, int, float, str, Spin, Real or Choice, not {given!r}")


def declaration(name: str, option: Option) -> str:
    """Return the UGI line `option name ... type ...` that announces an option."""
    if isinstance(option, Flag):
        details = f"check default {option.write(option.default)}"
    elif isinstance(option, Number):
        details = f"spin default {option.default} min {option.low} max {option.high}"
    elif isinstance(option, Real) and isfinite(option.high - option.low):
        details = f"string default {option.default} min {option.low} max {option.high}"
    elif isinstance(option, Choice):
        details = f"combo default {option.default} var {' var '.join(option.words)}"
    else:
        details = f"string default {str(option.default) or '<empty>'}"
    return f"option name {name} type {details}"
