"""The folder for what can always be made again: compiled bots and searches, and engines' files."""

import os
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256

from arena.errors import ArenaError


def cache_folder(part: str) -> str:
    """An existing folder of this name in the user's cache, or in a private temporary one if that fails."""
    for home, too_open in _homes():
        with suppress(OSError):
            os.makedirs(home, mode=0o700, exist_ok=True)
            # What is cached gets executed, and another user could have made the folder first.
            status = os.lstat(home)
            if status.st_uid == os.getuid() and not status.st_mode & too_open:
                folder = os.path.join(home, part)
                os.makedirs(folder, exist_ok=True)
                if os.access(folder, os.W_OK):
                    return folder
    usual, _ = next(_homes())
    raise ArenaError(f"cannot write to the cache {usual}. Set XDG_CACHE_HOME to a folder of your own.")


def cached_text(name: str, text: str) -> str:
    """The path of a file that holds `text`, and whose name ends with `name`."""
    path = os.path.join(cache_folder("files"), f"{sha256(text.encode()).hexdigest()[:16]}-{name}")
    if not os.path.exists(path):
        draft = f"{path}.{os.urandom(8).hex()}"
        with open(draft, "w", encoding="utf-8") as file:
            file.write(text)
        os.replace(draft, path)
    return path


def _homes() -> Iterator[tuple[str, int]]:
    """Where the cache may go, each with the permissions that would rule it out."""
    usual = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    yield os.path.abspath(os.path.join(usual, "connect4-arena")), 0

    from tempfile import gettempdir

    yield os.path.join(gettempdir(), f"connect4-arena-{os.getuid()}"), 0o077
