"""Making text from users and bots safe to show."""

from __future__ import annotations

from collections.abc import Sequence

_MOST_NAMES = 8


def printable(text: str, limit: int | None = None) -> str:
    """`text` on one line, with control characters spelled out and at most `limit` characters."""
    if limit is not None:
        text = text[: limit + 1]
    if not text.isprintable():
        text = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
    if limit is not None and len(text) > limit:
        return text[: limit - 1] + "…"
    return text


def printable_lines(text: str) -> str:
    """As `printable`, but line breaks stay."""
    return "\n".join(printable(line.rstrip("\r").expandtabs(4)) for line in text.split("\n"))


def quoted(text: str) -> str:
    """A short quotation of `text` for a message."""
    return f"'{printable(text, 80)}'"


def counted(count: int, noun: str) -> str:
    """`1 game`, `2,000 games`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str]) -> str:
    """`a, b and c`; a long list ends with the number left out."""
    words = [printable(name, 80) for name in names]
    if len(words) > _MOST_NAMES:
        words[_MOST_NAMES - 1 :] = [f"{len(words) - _MOST_NAMES + 1} others"]
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
