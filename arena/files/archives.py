"""This module lists and unpacks zip and tar archives that cannot be trusted."""

import errno
import json
import os
import re
import shutil
import stat
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from arena.errors import ArenaError, InputError
from arena.files import cache_entry, cache_folder, drafted, head_of
from arena.files.digests import digest_of
from arena.text import printable

LINK = "a link or device"
DEEPEST = 100
"""Folders may be nested this deep at most, since Python walks and removes them by recursion."""
_UTF8_FLAG = 0x800
_FILES, _LEFT_OUT = "files", "left-out.json"

WhyClutter = Callable[[str, Collection[str], Collection[str]], str]
"""Such a function says why a file or folder is not worth unpacking, or returns "" if it is.

It takes the name of the file or folder, the names beside it, and the names inside it.
"""


class ArchiveError(InputError):
    """An archive is damaged, encrypted or too large. The message names it."""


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

    # A tar that ends with a zip or an .npz would pass for that zip, even if gzip has stored it unchanged.
    if zipfile.is_zipfile(path) and (head_of(path, 4) == b"PK\3\4" or not tarfile.is_tarfile(path)):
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
                raise ArchiveError(f"{called} {excess}, counting what would be passed over.")
            name = _tidy(f"{info.name}/" if info.isdir() else info.name)
            content = partial(tar.extractfile, info) if info.isfile() else None
            members.append(Member(name, info.size, info.mode, content))
        yield members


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


def leads_out(name: str) -> bool:
    """Return whether a member with this name could be written outside the folder that it is unpacked into."""
    # tarfile's data filter is laxer, since it accepts an absolute name, and Debian 12's Python lacks it.
    return name in ("", ".") or ".." in name.split("/") or bool(re.match("/|[A-Za-z]:", name))


def is_too_deep(name: str) -> bool:
    return name.count("/") >= DEEPEST


def why_misplaced(name: str) -> str:
    """Say why a member with this name must not be written to disk, or return "" if it may be."""
    if leads_out(name):
        return "leads out of the archive"
    return f"is nested more than {DEEPEST} deep" if is_too_deep(name) else ""


def sift(members: Sequence[Member], why_clutter: WhyClutter) -> tuple[list[Member], list[LeftOut]]:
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


def unpack_once(path: str, kind: str, write: Callable[[Path], list[LeftOut]]) -> str:
    """Return the folder in the cache that holds what the file at `path` unpacks to.

    If there is none yet, `write` is called with an empty folder to fill, and returns what it left out. Each
    `kind` of unpacking has a folder of its own. Raises `ArchiveError` if the file cannot be read.
    """
    with explain_errors(name := os.path.basename(path)):
        folder = cache_entry("unpacked", f"{digest_of(path).hex()[:32]}-{kind}")
    if not folder.is_dir():
        with drafted(folder) as draft, explain_errors(name):
            (draft / _FILES).mkdir(parents=True)
            (draft / _LEFT_OUT).write_text(json.dumps(write(draft / _FILES)))
    return str(folder / _FILES)


def left_out_of(folder: str) -> list[LeftOut]:
    """List the members that were left out when an archive was unpacked into this folder of the cache."""
    return [LeftOut(*each) for each in json.loads(Path(folder).with_name(_LEFT_OUT).read_bytes())]


def names_in(path: str, limits: Limits) -> list[str]:
    """Return the names of an archive's members, or an empty list if it cannot be read."""
    with suppress(ArchiveError), explain_errors(path), members_of(path, path, limits) as members:
        return [member.name for member in members]
    return []


@contextmanager
def explain_errors(name: str) -> Iterator[None]:
    """Turn whatever goes wrong with an archive into an `ArchiveError` that names it."""
    import lzma
    import tarfile
    import zipfile
    import zlib

    try:
        yield
    except (
        zipfile.BadZipFile,
        tarfile.TarError,
        zlib.error,
        lzma.LZMAError,
        EOFError,
        ValueError,
        OSError,
    ) as error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise ArenaError(
                f"{printable(name)} cannot be unpacked into {cache_folder('unpacked')}: the disk is full."
            ) from None
        cause = getattr(error, "strerror", None) or "it is damaged, or is no archive"
        raise ArchiveError(f"{name} cannot be unpacked: {cause}. Pack it again as a plain .zip.") from None
    except (RuntimeError, NotImplementedError):
        raise ArchiveError(
            f"{name} has a password, or an unusual compression. Pack it again as a plain .zip."
        ) from None


def extract(member: Member, folder: Path) -> None:
    """Write a member under `folder` as an ordinary file. The caller must have checked `why_misplaced`."""
    path = folder / member.name
    path.parent.mkdir(parents=True, exist_ok=True)
    if member.content and (source := member.content()):
        with source, open(path, "wb") as target:
            shutil.copyfileobj(source, target)
        # Zips made on Windows keep no run bit.
        runs = member.mode & 0o100 or head_of(str(path), 4).startswith((b"#!", b"\x7fELF"))
        path.chmod(0o755 if runs else 0o644)


def make_places(left_out: Sequence[LeftOut], folder: Path) -> None:
    """Make the folders in which members were left out, and an empty `.git` that still shows a repository."""
    for each in left_out:
        place = each.name if os.path.basename(each.name) == ".git" else os.path.dirname(each.name)
        if not why_misplaced(each.name):
            with suppress(OSError, ValueError):
                (folder / place).mkdir(parents=True, exist_ok=True)
