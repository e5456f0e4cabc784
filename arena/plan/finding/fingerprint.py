"""Telling whether an engine's sources and executables are still the ones that were entered."""

import hashlib
import os
import time
from collections.abc import Sequence
from functools import lru_cache

from arena.model import Engine, Recipe

_SETTLED_SECONDS = 3
"""A file that changed more lately than this could change again and keep its time stamps."""


def fingerprint(files: Sequence[str], recipe: Recipe) -> str:
    """A hash of the contents of `files` and of the command's arguments, wherever the files are."""
    if not files:
        return ""
    digest = hashlib.sha256()
    for path in files:
        digest.update(digest_of(path))
    # `bot --level 1` and `bot --level 2` are different players.
    for word in arguments(files, recipe):
        digest.update(os.fsencode(word) + b"\0")
    return digest.hexdigest()


def digest_of(path: str) -> bytes:
    status = os.stat(path)
    if time.time() - status.st_ctime < _SETTLED_SECONDS:
        return _read_digest(path)
    return _remembered_digest(path, (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))


def arguments(files: Sequence[str], recipe: Recipe) -> list[str]:
    """The words of a command that the user added to the program, without the folders of paths."""
    words = [word for word in (*recipe.words[1:], *recipe.arguments) if word not in files]
    return [os.path.basename(word) if os.path.isabs(word) else word for word in words]


def changed_files(engine: Engine) -> bool:
    """Whether any of the engine's files has changed or gone since it was entered."""
    try:
        return fingerprint(engine.files, engine.recipe) != engine.fingerprint
    except OSError:
        return True


def _read_digest(path: str) -> bytes:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


@lru_cache(maxsize=1 << 15)
def _remembered_digest(path: str, _stamps: tuple[int, ...]) -> bytes:
    return _read_digest(path)
