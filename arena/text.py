"""Helpers that make text from users and bots safe to show, and that word counts, lists and names."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence

_MOST_NAMES = 8


def printable(text: str, limit: int | None = None) -> str:
    """Return `text` on one line, with control characters spelled out, cut to at most `limit` characters."""
    if limit is not None:
        text = text[: limit + 1]
    if not text.isprintable():
        text = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
    if limit is not None and len(text) > limit:
        return text[: limit - 1] + "…"
    return text


def printable_lines(text: str) -> str:
    """Return `text` with its control characters spelled out and its tabs expanded, keeping
    its line breaks.
    """
    return "\n".join(printable(line.rstrip("\r").expandtabs(4)) for line in text.split("\n"))


def quoted(text: str) -> str:
    """Return `text` in single quotes for a message, made printable and cut to 80 characters."""
    return f"'{printable(text, 80)}'"


def counted(count: int, noun: str) -> str:
    """Return a count with its noun, such as `1 game` or `2,000 games`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str]) -> str:
    """Join one or more names as `a, b and c`. A long list is cut short, and ends with the number left out."""
    words = [printable(name, 80) for name in names]
    if len(words) > _MOST_NAMES:
        words[_MOST_NAMES - 1 :] = [f"{len(words) - _MOST_NAMES + 1} others"]
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def short_names(names: Sequence[str], room: int) -> list[str]:
    """Each in at most `room` characters, and no two alike."""
    return kept_apart(names, lambda name: elided(name, room))


def elided(name: str, room: int) -> str:
    """Versions of one bot tend to differ at the end, so the middle is what goes."""
    return name if len(name) <= room else f"{name[: room - 1 - room // 3]}…{name[-(room // 3) :]}"


def kept_apart(names: Sequence[str], shorten: Callable[[str], str]) -> list[str]:
    """Names that `shorten` would make alike keep the part in which they differ."""
    groups: dict[str, list[str]] = {}
    for name in dict.fromkeys(names):
        groups.setdefault(shorten(name), []).append(name)
    labels: dict[str, str] = {}
    for label, group in groups.items():
        start = max(_shared(group) - 4, 0)
        end = max(_shared([name[::-1] for name in group]) - 4, 0)
        for name in group:
            part = "…" * (start > 0) + name[start : len(name) - end] + "…" * (end > 0)
            labels[name] = shorten(part) if len(group) > 1 else label
    counts = Counter(labels.values())
    for number, (name, label) in enumerate(labels.items(), 1):
        if counts[label] > 1:
            labels[name] = f"{label[: -len(str(number)) - 2]} #{number}"
    return [labels[name] for name in names]


def _shared(texts: Sequence[str]) -> int:
    """Return the length of the longest prefix that all the texts share."""
    first, last = min(texts), max(texts)
    return next((at for at, each in enumerate(first) if each != last[at]), len(first))


def without_folders(name: str) -> str:
    """Take the folders out of a name that was made from a path."""
    return re.sub(r"[^\s=,:]*[/\\]", "", name) or "bot"
