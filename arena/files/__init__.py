"""Reading users' text files, writing a file all at once or not at all, and the arena's cache."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from arena.errors import ArenaError, InputError
from arena.files.holds import holds_in
from arena.terminal import say

_NOT_TEXT = re.compile(r"[\x00-\x06\x0e-\x19]")
_NO_TEXT = (b"", *("\ufeff".encode(each) for each in ("utf-8", "utf-16le", "utf-16be", "utf-32le")))
KEPT_DAYS = 30
_CHUNK_BYTES = 1 << 20


class Decoded(NamedTuple):
    """A file's text, with the encoding and byte order mark that it was saved with."""

    text: str
    """The text has no byte order mark, and keeps the file's own line ends."""
    encoding: str
    byte_order_mark: bytes = b""

    @property
    def is_assumed(self) -> bool:
        """Whether the file was not UTF-8 and was only assumed to be Windows-1252.

        Nothing in a file tells one legacy code page from another.
        """
        return self.encoding == "cp1252"


def decode(data: bytes, path: str | os.PathLike[str]) -> Decoded:
    """Decode a file's bytes as UTF-8, Windows-1252, or the encoding that a byte order mark declares.

    Raises `InputError`, naming `path`, for anything else.
    """
    if data in _NO_TEXT:  # Given no text, the library would log that it had failed.
        return Decoded("", "utf-8")
    from bs4.dammit import UnicodeDammit

    # Any bytes are Latin-1, so the library never goes on to whichever detector happens to be installed.
    found = UnicodeDammit(data, user_encodings=["utf-8", "cp1252", "latin-1"])
    text, encoding = found.unicode_markup or "", found.original_encoding or ""
    if _NOT_TEXT.search(text) or found.detector.sniffed_encoding not in (None, encoding):
        raise InputError(
            f"{path}: this is not a text file, or it is damaged, or it is UTF-16 with no byte order mark. "
            "Save it as plain UTF-8 text."
        )
    if encoding == "latin-1":
        before = re.split(b"[\x81\x8d\x8f\x90\x9d]", data, maxsplit=1)[0]  # Windows-1252 lacks these five.
        line = len((before + b".").splitlines())
        raise InputError(
            f"{path}, line {line}: the text is neither UTF-8 nor Windows-1252. Save it as UTF-8."
        )
    return Decoded(text, encoding, data[: len(data) - len(found.detector.markup)])


def assumption_about(path: str | os.PathLike[str]) -> str:
    """Return the note which tells the user that this file was assumed to be Windows-1252."""
    return (
        f"{path} is not UTF-8, so it was taken for Windows-1252. If letters come out wrong, save it as UTF-8."
    )


@cache
def say_assumption(path: str) -> None:
    """Say that a file's encoding was assumed, once however often the file is read."""
    say(assumption_about(path))


def read_text(path: str | os.PathLike[str], limit_bytes: int) -> str:
    """Return the text of a file or pipe, with `\\n` line ends and no byte order mark.

    Raises `InputError` if it is missing, unreadable, binary or longer than `limit_bytes`.
    """
    decoded = decode(read_bytes(path, limit_bytes), path)
    if decoded.is_assumed:
        say_assumption(str(path))
    text = decoded.text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    # Joined files keep a mark at each seam, and DOS tools end a file with Ctrl-Z.
    return text.lstrip("\ufeff").replace("\n\ufeff", "\n").removesuffix("\x1a")


def read_bytes(path: str | os.PathLike[str], limit_bytes: int) -> bytes:
    """Return all the bytes of a file or pipe.

    Raises `InputError` if it is missing, unreadable or longer than `limit_bytes`.
    """
    data = bytearray()
    try:
        with open(path, "rb") as file:
            size = os.fstat(file.fileno()).st_size
            while size <= limit_bytes and (chunk := file.read(_CHUNK_BYTES)):
                data += chunk
                size = len(data)
    except FileNotFoundError:
        raise InputError(f"{path}: no such file.") from None
    except IsADirectoryError:
        raise InputError(f"{path}: this is a folder, not a file.") from None
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: cannot be read: {getattr(error, 'strerror', error)}.") from None
    if size > limit_bytes:
        raise InputError(f"{path}: too large. The limit for such a file is {limit_bytes:,} bytes.")
    return bytes(data)


def head_of(path: str, size: int) -> bytes:
    """Return the first `size` bytes of an ordinary file, or no bytes if it is not one or cannot be read."""
    with suppress(OSError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return file.read(size)
    return b""


def is_within(path: str, folder: str) -> bool:
    """Return whether `path` is `folder` or lies inside it.

    Only the names are compared: no link is followed.
    """
    return os.path.join(path, "").startswith(os.path.join(folder, ""))


@contextmanager
def drafted(path: Path) -> Iterator[Path]:
    """Yield a temporary path at which to make a file or folder, and rename it to `path` when the block ends.

    If the block fails, the draft is removed and `path` stays as it was. A link at `path` is replaced, and
    never written through.
    """
    draft = _draft_of(path)
    try:
        yield draft
        try:
            draft.replace(path)
        except OSError:
            # If both are folders, another run has just made the same one, which is no failure.
            if not (draft.is_dir() and path.is_dir()):
                raise
    finally:
        _remove(draft)


def _draft_of(path: Path) -> Path:
    return path.with_name(f".{path.name}.{os.urandom(6).hex()}")


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        from shutil import rmtree

        rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def write_whole(path: Path, content: bytes) -> None:
    """Write a file so that a reader sees either the old content or all of the new, and never a part."""
    with drafted(path) as draft:
        draft.write_bytes(content)


def cache_folder(part: str) -> Path:
    """Return the cache's subfolder `part`, creating it if need be. The cache holds what can be made again.

    It lies in the user's cache folder or, if that cannot be used, in a private temporary one. Raises
    `ArenaError` if neither can be written to.
    """
    from tempfile import gettempdir

    from platformdirs import user_cache_path

    usual = user_cache_path("connect4-arena").absolute()
    for home, too_open in ((usual, 0), (Path(gettempdir(), f"connect4-arena-{os.getuid()}"), 0o077)):
        with suppress(OSError):
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            # What is cached gets executed, and another user could have made the folder first.
            if (status := home.lstat()).st_uid == os.getuid() and not status.st_mode & too_open:
                (home / part).mkdir(exist_ok=True)
                if os.access(home / part, os.W_OK):
                    return home / part
    raise ArenaError(f"cannot write to the cache {usual}. Set XDG_CACHE_HOME to a folder of your own.")


def cache_entry(part: str, key: str) -> Path:
    """Return the path of the entry `key` in the cache's subfolder `part`, and protect it from pruning.

    The protection lasts until this process ends, and covers scratch files beside the entry that are named
    `.KEY.SUFFIX`. If the entry does not exist yet, the caller is to make it, and entries of the subfolder
    that have lain unused for `KEPT_DAYS` are removed first.
    """
    path = cache_folder(part) / key
    holds_in(path.parent.parent).hold(f"{part}/{key}")
    try:
        os.utime(path)
    except FileNotFoundError:
        _prune(path.parent)
    except OSError:
        pass  # An entry whose date we may not change can still be used.
    return path


@cache
def _prune(folder: Path) -> None:
    """Remove the entries of a cache folder that are old and that no process holds, once for each process."""
    for path in list(folder.iterdir()):
        key = path.name[1:].rpartition(".")[0] if path.name.startswith(".") else path.name
        with suppress(OSError):
            if key and time.time() - path.lstat().st_mtime > KEPT_DAYS * 24 * 3600:
                # The entry is renamed before it is removed, so that nobody takes half of it for the whole.
                with holds_in(folder.parent).excluding_users(f"{folder.name}/{key}"):
                    discarded = path.rename(_draft_of(folder / key))
                _remove(discarded)


def cached_text(name: str, text: str) -> str:
    """Write `text` to a file in the cache whose name ends with `name`, unless it is there,
    and return its path.
    """
    path = cache_entry("files", f"{sha256(text.encode()).hexdigest()[:16]}-{name}")
    if not path.exists():
        write_whole(path, text.encode())
    return str(path)
