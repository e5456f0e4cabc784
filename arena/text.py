"""Helpers that make text from users and bots safe to show, and that word counts, lists and names."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Sequence

GAP = "\n[…]\n"
"""This stands where the middle of a long text is left out."""
_MOST_NAMES = 8
_FEWEST_KEPT = 4
"""The fewest characters of a name that shortening leaves, however little room there is."""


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


def percent(share: float, decimals: int = 0) -> str:
    """Format a share from 0 to 1 as a percentage, never rounding it to 100% or 0% unless it
    is exactly that.
    """
    step = 0.01 / 10**decimals
    share = min(max(share, step), 1 - step) if 0 < share < 1 else share
    # Exact halves go to the even digit, so that two scores still add up to 100.
    return f"{round(round(share / step, 6)) / 10**decimals:.{decimals}f}%"


def listed(names: Sequence[str], last_word: str = "and") -> str:
    """Join one or more names as `a, b and c`. A long list is cut short, and ends with the number left out."""
    words = [printable(name, 80) for name in names]
    if len(words) > _MOST_NAMES:
        words[_MOST_NAMES - 1 :] = [f"{len(words) - _MOST_NAMES + 1} others"]
    return f" {last_word} ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def shorten(name: str, room: float, width: Callable[[str], float] = len) -> str:
    """Return `name` with as much of its middle replaced by `…` as is needed to fit it into `room`.

    `width` measures a text in the unit of `room`, which may be characters, terminal cells or inches. The end
    of the name is kept, because that is where versions of one bot tend to differ.
    """
    if width(name) <= room or len(name) <= _FEWEST_KEPT:
        return name

    def keeping(count: int) -> str:
        tail = (count + 1) // 3
        return f"{name[: count - tail]}…{name[-tail:]}"

    too_many = bisect_right(range(len(name)), room, _FEWEST_KEPT + 1, key=lambda count: width(keeping(count)))
    return keeping(too_many - 1)


def short_names(names: Sequence[str], room: float, width: Callable[[str], float] = len) -> list[str]:
    """Shorten each name to fit `room`, as `shorten` does, but so that different names stay different.

    Names that would become alike keep the part in which they differ. Failing that, they are numbered.
    """
    groups: dict[str, list[str]] = {}
    for name in dict.fromkeys(names):
        groups.setdefault(shorten(name, room, width), []).append(name)
    labels: dict[str, str] = {}
    for label, group in groups.items():
        start = max(_shared_length(group) - 4, 0)
        end = max(_shared_length([name[::-1] for name in group]) - 4, 0)
        for name in group:
            part = f"{'…' if start else ''}{name[start : len(name) - end]}{'…' if end else ''}"
            labels[name] = shorten(part, room, width) if len(group) > 1 else label
    counts = Counter(labels.values())
    for number, (name, label) in enumerate(labels.items(), 1):
        if counts[label] > 1:
            labels[name] = f"{label[: -len(str(number)) - 2]} #{number}"
    return [labels[name] for name in names]


def _shared_length(texts: Sequence[str]) -> int:
    """Return the length of the longest prefix that all the texts share."""
    first, last = min(texts), max(texts)
    return next((at for at, each in enumerate(first) if each != last[at]), len(first))


def without_middle(text: str, most: int) -> str:
    """Return at most `most` characters of the text. Its start and its end tell the most."""
    if len(text) <= most:
        return text
    if (half := (most - len(GAP)) // 2) <= 0:
        return text[:most]
    return text[: most - len(GAP) - half] + GAP + text[-half:]


def without_folders(name: str) -> str:
    """Return a name with the folders of any paths in it removed, so that `a/b/bot.py` becomes `bot.py`."""
    return re.sub(r"[^\s=,:]*[/\\]", "", name) or "bot"
