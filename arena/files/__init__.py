"""Reading users' text, writing a file whole, and the cache."""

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
    """A file's text, and how it was saved."""

    text: str
    """The text has no byte order mark, and keeps the file's own line ends."""
    encoding: str
    byte_order_mark: bytes = b""

    @property
    def is_assumed(self) -> bool:
        """Whether the encoding is only an assumption. Nothing tells one legacy code page from another."""
        return self.encoding == "cp1252"


def decode(data: bytes, path: str | os.PathLike[str]) -> Decoded:
    """Read UTF-8, Windows-1252, or what a byte order mark declares. Anything else raises `InputError`."""
    if data in _NO_TEXT:  # The library would log that it had failed.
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
    """The note for a file whose encoding `is_assumed`."""
    return (
        f"{path} is not UTF-8, so it was taken for Windows-1252. If letters come out wrong, save it as UTF-8."
    )


@cache
def say_assumption(path: str) -> None:
    """Say that a file's encoding was assumed, once however often the file is read."""
    say(assumption_about(path))


def read_text(path: str | os.PathLike[str], limit_bytes: int) -> str:
    """The text of a file or pipe, with `\\n` line ends and no byte order mark.

    Raises `InputError` for what is missing, unreadable, binary or longer than `limit_bytes`.
    """
    decoded = decode(read_bytes(path, limit_bytes), path)
    if decoded.is_assumed:
        say_assumption(str(path))
    text = decoded.text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    # Joined files keep a mark at each seam, and DOS tools end a file with Ctrl-Z.
    return text.lstrip("\ufeff").replace("\n\ufeff", "\n").removesuffix("\x1a")


def read_bytes(path: str | os.PathLike[str], limit_bytes: int) -> bytes:
    """All of a file or pipe. Raises `InputError` if it is missing, unreadable or past `limit_bytes`."""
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
    """The first bytes of an ordinary file; none if it is anything else, or cannot be read."""
    with suppress(OSError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return file.read(size)
    return b""


def is_within(path: str, folder: str) -> bool:
    """Going by their names alone."""
    return os.path.join(path, "").startswith(os.path.join(folder, ""))


@contextmanager
def drafted(path: Path) -> Iterator[Path]:
    """A place for a file or folder, which becomes `path` once it is whole. No link is written through."""
    draft = _draft_of(path)
    try:
        yield draft
        try:
            draft.replace(path)
        except OSError:
            if not (draft.is_dir() and path.is_dir()):  # Otherwise another run has just made the same.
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
    with drafted(path) as draft:
        draft.write_bytes(content)


def cache_folder(part: str) -> Path:
    """An existing folder for what can be made again: in the user's cache, or else a private temporary one."""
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
    """A place in the cache, which is not pruned while this process lives.

    If it is yet to be made, what has long lain unused goes. Scratch files beside it are safe too, if they
    are named `.KEY.SUFFIX`.
    """
    path = cache_folder(part) / key
    holds_in(path.parent.parent).hold(f"{part}/{key}")
    try:
        os.utime(path)
    except FileNotFoundError:
        _prune(path.parent)
    except OSError:
        pass  # An entry that is not ours to date can still be used.
    return path


@cache
def _prune(folder: Path) -> None:
    for path in list(folder.iterdir()):
        key = path.name[1:].rpartition(".")[0] if path.name.startswith(".") else path.name
        with suppress(OSError):
            if key and time.time() - path.lstat().st_mtime > KEPT_DAYS * 24 * 3600:
                # It is moved first, so that nobody takes half of an entry for the whole.
                with holds_in(folder.parent).excluding_users(f"{folder.name}/{key}"):
                    discarded = path.rename(_draft_of(folder / key))
                _remove(discarded)


def cached_text(name: str, text: str) -> str:
    """The path of a file that holds `text`, and whose name ends with `name`."""
    path = cache_entry("files", f"{sha256(text.encode()).hexdigest()[:16]}-{name}")
    if not path.exists():
        write_whole(path, text.encode())
    return str(path)
