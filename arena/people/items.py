"""This module lists the files and folders of a download, including those that were not unpacked."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice, takewhile
from typing import NamedTuple

from arena.bots import bot_limits, is_program, why_clutter
from arena.files.archives import DEEPEST, LINK, LeftOut, left_out_of
from arena.files.paths import is_packed

_UNREADABLE = "it cannot be read"


class Item(NamedTuple):
    """An item is one file or folder of a download."""

    name: str
    """The item's name with its accents composed (NFC), as Python's `import` and a roster have them."""
    path: str
    """Where the item is on disk, or would be if it had been unpacked."""
    shown: str
    """The item's path within the download, as the list of files shows it."""
    is_folder: bool = False
    reason: str = ""
    """Why the item is passed over without being opened, or empty if it is not."""
    is_fault: bool = False
    """Whether the item is passed over although a bot may need it."""
    is_superseded: bool = False
    """Whether another file has taken this item's place, in which case `reason` names that file."""
    left_out: Mapping[str, list[LeftOut]] = {}
    """The members of the enclosing archive that were not unpacked, by the folder on disk they belong in."""

    @property
    def may_be_a_bot(self) -> bool:
        """Whether the item is a folder, archive, notebook or program that is not passed over."""
        return not self.reason and (self.is_folder or is_packed(self.name) or is_program(self.path))

    @property
    def holds_a_bot(self) -> bool:
        """Whether the item is or contains a file that may be a bot, or that could not be read."""
        return any(leaf.may_be_a_bot or leaf.is_fault for leaf in islice(self.leaves(), bot_limits().files))

    @property
    def counts(self) -> bool:
        """Whether the item could be somebody's work, as against being hidden or left by a tool."""
        return not self.name.startswith(".") and (self.is_fault or self.reason in ("", LINK))

    def children(self) -> list["Item"]:
        """Return the items directly in this folder, sorted by name. Links are not followed."""
        if self.reason or not self.is_folder:
            return []
        names = set(_listing(self.path))
        found = {name: self._on_disk(name, names) for name in names}
        for each in self.left_out.get(self.path, ()):
            found[each.name] = self._child(each.name)._replace(
                is_folder=each.is_folder, reason=each.reason, is_fault=each.is_fault
            )
        return [found[name] for name in sorted(found)]

    def leaves(self, depth: int = 0) -> Iterator["Item"]:
        """Yield each file in or below this item, and each folder that is passed over as a whole."""
        if self.reason or not self.is_folder:
            yield self
        elif depth > DEEPEST:
            yield self._replace(reason=f"it is nested more than {DEEPEST} deep", is_fault=True)
        else:
            for child in self.children():
                yield from child.leaves(depth + 1)

    def _child(self, name: str) -> "Item":
        composed = unicodedata.normalize("NFC", name)
        shown = f"{self.shown}/{composed}" if self.shown else composed
        return Item(composed, os.path.join(self.path, name), shown, left_out=self.left_out)

    def _on_disk(self, name: str, neighbours: set[str]) -> "Item":
        child = self._child(name)
        is_link = os.path.islink(child.path)
        is_folder = not is_link and os.path.isdir(child.path)
        if reason := why_clutter(name, neighbours, _listing(child.path) if is_folder else ()):
            return child._replace(is_folder=is_folder, reason=reason)
        if is_link or (os.path.exists(child.path) and not (is_folder or os.path.isfile(child.path))):
            return child._replace(reason=LINK)
        if not os.access(child.path, os.R_OK | os.X_OK if is_folder else os.R_OK):
            return child._replace(is_folder=is_folder, reason=_UNREADABLE, is_fault=True)
        return child._replace(is_folder=is_folder)


def as_unpacked(archive: Item, folder: str) -> Item:
    """Return an archive's item as a folder item, given the `folder` into which it was unpacked."""
    left_out = defaultdict[str, list[LeftOut]](list)
    for each in left_out_of(folder):
        place, parts = folder, each.name.split("/")
        while len(parts) > 1 and parts[0] not in ("", "..") and os.path.isdir(f"{place}/{parts[0]}"):
            place = f"{place}/{parts.pop(0)}"
        left_out[place].append(each._replace(name="/".join(parts)))
    return archive._replace(path=folder, is_folder=True, left_out=left_out)


def shared_start(sequences: Iterable[Sequence[str]]) -> list[str]:
    """Return the longest run of words, or of folder names, with which all of the sequences begin."""
    columns = zip(*sequences, strict=False)
    return [column[0] for column in takewhile(lambda column: len(set(column)) == 1, columns)]


def _listing(folder: str) -> list[str]:
    with suppress(OSError):
        return os.listdir(folder)
    return []
