"""This module makes the lines of the list of handed-in files, and keeps them few enough to read."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec import structs

from arena.model.people import HandedFile
from arena.people.items import Item

MOST_LINES = 500
"""A list of files with more lines than this is abridged. Each piece of work has its own list."""
_FEWEST_FOLDED = 10


def line_for(item: Item, reason: str = "") -> HandedFile:
    """Make the line for an item that does not play. The item's own reason, if any, overrides `reason`."""
    return HandedFile(
        item.shown, "superseded" if item.is_superseded else "passed over", item.reason or reason
    )


def abridge(lines: Iterable[HandedFile]) -> tuple[HandedFile, ...]:
    """Sort the lines by path.

    If they are too many, merge a folder's files that share a fate into one line.
    """
    counted = [
        (structs.replace(line, path=storable(line.path), reason=storable(line.reason)), 1) for line in lines
    ]
    depth = max((line.path.count("/") for line, _ in counted), default=0)
    while len(counted) > MOST_LINES and depth >= 0:
        groups = defaultdict[HandedFile, list[tuple[HandedFile, int]]](list)
        for line, count in counted:
            parts = line.path.split("/")
            folder = "/".join(parts[:depth]) if len(parts) > depth else line.path
            groups[structs.replace(line, path=folder)].append((line, count))
        counted = []
        for folded, group in groups.items():
            total = sum(count for _, count in group)
            counted += [(folded, total)] if len(group) >= _FEWEST_FOLDED else group
        depth -= 1
    return tuple(
        line
        if count == 1
        else structs.replace(line, path=f"{line.path}/", reason=_with_count(line.reason, count))
        for line, count in sorted(counted, key=lambda pair: pair[0].path)
    )


def _with_count(reason: str, count: int) -> str:
    return f"{count:,} files: {reason}" if reason else f"{count:,} files"


def storable(text: str) -> str:
    """Return the text with any bytes of a file's name that are not UTF-8 written as escapes."""
    return text.encode(errors="backslashreplace").decode()
