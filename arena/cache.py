"""The folder for what can always be made again: compiled bots, and files that engines are told to read."""

import os
from hashlib import sha256

from arena.errors import ArenaError


def cache_folder(part: str) -> str:
    """An existing folder of this name in the user's cache, or in a private temporary one if that fails."""
    usual = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    folder = os.path.abspath(os.path.join(usual, "connect4-arena", part))
    try:
        os.makedirs(folder, exist_ok=True)
        if os.access(folder, os.W_OK):
            return folder
    except OSError:
        pass
    return _temporary_folder(part, instead_of=folder)


def cached_text(name: str, text: str) -> str:
    """The path of a file that holds `text`, and whose name ends with `name`."""
    path = os.path.join(cache_folder("files"), f"{sha256(text.encode()).hexdigest()[:16]}-{name}")
    if not os.path.exists(path):
        draft = f"{path}.{os.urandom(8).hex()}"
        with open(draft, "w", encoding="utf-8") as file:
            file.write(text)
        os.replace(draft, path)
    return path


def _temporary_folder(part: str, instead_of: str) -> str:
    from tempfile import gettempdir

    private = os.path.join(gettempdir(), f"connect4-arena-{os.getuid()}")
    try:
        os.makedirs(private, mode=0o700, exist_ok=True)
        # Another user could have made it first, to plant programs in it.
        status = os.lstat(private)
        if status.st_uid == os.getuid() and not status.st_mode & 0o077:
            os.makedirs(os.path.join(private, part), exist_ok=True)
            return os.path.join(private, part)
    except OSError:
        pass
    raise ArenaError(f"cannot write to the cache {instead_of}. Set XDG_CACHE_HOME to a folder of your own.")
