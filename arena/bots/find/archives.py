"""The members of a zip or tar, and which of them are worth unpacking."""

import re
import stat
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import IO, NamedTuple

from arena.bots.find.programs import UnfitError
from arena.bots.find.sources import why_clutter

LINK = "a link or device"
DEEPEST = 100
"""Folders may be nested this deep at most, since Python walks and removes them by recursion."""
_UTF8_FLAG = 0x800


class Member(NamedTuple):
    """A member is one file, folder or link in an archive."""

    name: str
    """The member's path, with forward slashes and composed accents. A folder's path ends with a slash."""
    size: int
    mode: int
    content: Callable[[], IO[bytes] | None] | None
    """A function that opens the member for reading, or None for a link, a device or a tar's folder."""


class LeftOut(NamedTuple):
    """This describes a file or a whole folder of an archive that was not unpacked."""

    name: str
    reason: str
    is_folder: bool = False
    is_fault: bool = False
    """Whether a bot may have needed what was left out."""


class Limits(NamedTuple):
    """These are the most files and megabytes that an archive may hold."""

    files: int
    megabytes: int

    def excess(self, files: int, size: int) -> str:
        """Say which limit this many files and bytes exceed, in words that follow a name, or return "" if
        neither.
        """
        if files > self.files:
            return f"holds more than the limit of {self.files:,} files"
        if size > self.megabytes * 10**6:
            return f"comes to more than the limit of {self.megabytes:,} MB"
        return ""


@contextmanager
def members_of(path: str, called: str, limits: Limits) -> Iterator[list[Member]]:
    """Open a zip or tar, and yield the list of its members.

    Messages name the archive as `called`. Listing a tar means reading all of it, so a tar that exceeds
    `limits` is refused.
    """
    import tarfile
    import zipfile

    # A plain tar that ends with a student's zip would pass for that zip.
    if not _is_plain_tar(path) and zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            yield [
                Member(
                    _tidy(each.filename if each.flag_bits & _UTF8_FLAG else _unflagged(each.filename)),
                    each.file_size,
                    mode,
                    None if stat.S_ISLNK(mode) else partial(archive.open, each),
                )
                for each in archive.infolist()
                for mode in [each.external_attr >> 16]
            ]
        return
    with tarfile.open(path) as tar:
        members, size = list[Member](), 0
        for info in tar:
            if excess := limits.excess(len(members) + 1, size := size + info.size):
                raise UnfitError(f"{called} {excess}, counting what would be passed over.")
            name = _tidy(f"{info.name}/" if info.isdir() else info.name)
            content = partial(tar.extractfile, info) if info.isfile() else None
            members.append(Member(name, info.size, info.mode, content))
        yield members


def _is_plain_tar(path: str) -> bool:
    with open(path, "rb") as file:
        head = file.read(262)
    return head[257:] == b"ustar" and not head.startswith(b"PK\3\4")


def _unflagged(name: str) -> str:
    """Decode a zip member's name as UTF-8 if it is valid as such, although the archive does not say so. macOS
    and `zip` write such names, and a true cp437 name is hardly ever valid UTF-8.
    """
    with suppress(UnicodeError):
        return name.encode("cp437").decode()
    return name


def _tidy(name: str) -> str:
    name = re.sub(r"[/\\]+", "/", unicodedata.normalize("NFC", name))
    return re.sub(r"(?<![^/])\./", "", name)


def why_misplaced(name: str) -> str:
    """Say why a member with this name must not be written to disk, or return "" if it may be."""
    if name in ("", ".") or ".." in name.split("/") or re.match("/|[A-Za-z]:", name):
        return "leads out of the archive"
    return f"is nested more than {DEEPEST} deep" if name.count("/") >= DEEPEST else ""


def sift(members: Sequence[Member]) -> tuple[list[Member], list[LeftOut]]:
    """Split an archive's members into the ordinary files to unpack, and the links and clutter to leave out.

    A folder of clutter, such as a virtual environment, is listed once as a whole. A member with an unsafe
    name stays among the files, for the caller to refuse.
    """
    inside = defaultdict[str, set[str]](set)
    for member in members:
        path = "" if why_misplaced(member.name) else member.name.rstrip("/")
        while path:
            path, _, name = path.rpartition("/")
            if name in inside[path]:
                break
            inside[path].add(name)
    by_name = {member.name: member for member in members}
    kept = [each for each in by_name.values() if why_misplaced(each.name) and each.name[-1:] not in ("", "/")]
    left_out, waiting = [], [""]
    while waiting:
        folder = waiting.pop()
        for name in inside[folder]:
            path = f"{folder}/{name}" if folder else name
            is_folder = path in inside or path not in by_name
            if reason := why_clutter(name, inside[folder], inside.get(path, ())):
                left_out.append(LeftOut(path, reason, is_folder))
                continue
            if path in inside:
                waiting.append(path)
            if path in by_name and by_name[path].content:
                kept.append(by_name[path])
            elif path in by_name:
                left_out.append(LeftOut(path, LINK))
    # A compressed tar is quick to read only from start to end.
    places = {member.name: place for place, member in enumerate(members)}
    return sorted(kept, key=lambda each: places[each.name]), sorted(left_out)
