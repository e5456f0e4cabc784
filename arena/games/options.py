"""The kinds of option that a game can have."""

from __future__ import annotations

from abc import ABC, abstractmethod


class Option(ABC):
    """A setting of a game or a bot: its default, and how its value is read from text and written back."""

    default: object
    valid: str
    """A description of the valid values, worded to follow "must be" in a message."""

    @abstractmethod
    def read(self, text: str) -> object:
        """Return the value that `text` stands for. Raises `ValueError` if it is not a valid one."""

    def write(self, value: object) -> str:
        """Return the canonical spelling of a value, as a spec has it."""
        return str(value).lower()


class Number(Option):
    """An option whose value is a whole number from `low` to `high`, inclusive."""

    def __init__(self, default: int, low: int, high: int) -> None:
        self.default, self.low, self.high = default, low, high
        self.valid = f"a whole number from {low} to {high}"

    def read(self, text: str) -> int:
        if not (text.isascii() and text.removeprefix("-").isdigit() and self.low <= int(text) <= self.high):
            raise ValueError(text)
        return int(text)


class Flag(Option):
    """An option whose value is `true` or `false`."""

    valid = "true or false"

    def __init__(self, default: bool) -> None:
        self.default = default

    def read(self, text: str) -> bool:
        if text.lower() not in ("true", "false"):
            raise ValueError(text)
        return text.lower() == "true"


class Subset(Option):
    """An option whose value is one or more of several words, joined by `+`. The default is all of them."""

    def __init__(self, *words: str) -> None:
        self.default = self.words = words
        self.valid = f"one or more of {', '.join(words)}, joined by +"

    def read(self, text: str) -> tuple[str, ...]:
        given = [word.strip() for word in text.lower().split("+")]
        chosen = tuple(word for word in self.words if word in given)
        if len(chosen) != len(given):
            raise ValueError(text)
        return chosen

    def write(self, value: object) -> str:
        return "+".join(value) if isinstance(value, tuple) else str(value)
