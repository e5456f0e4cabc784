"""Telling whether an engine's sources and executables are still the ones that were entered."""

import hashlib
import os
from collections.abc import Sequence

from arena.model import PYTHON, Engine


def fingerprint(files: Sequence[str], command: Sequence[str]) -> str:
    """A hash of the contents of `files` and of the command's arguments, wherever the files are."""
    if not files:
        return ""
    digest = hashlib.sha256()
    for path in files:
        with open(path, "rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    # `bot --level 1` and `bot --level 2` are different players.
    for word in arguments(files, command):
        digest.update(os.fsencode(word) + b"\0")
    return digest.hexdigest()


def arguments(files: Sequence[str], command: Sequence[str]) -> list[str]:
    """The words of a command that the user added to the program, without the folders of paths."""
    start = command.index(files[0]) if command[0] == PYTHON else 1
    words = [word for word in command[start:] if word not in files]
    return [os.path.basename(word) if os.path.isabs(word) else word for word in words]


def changed_files(engine: Engine) -> bool:
    """Whether any of the engine's files has changed or gone since it was entered."""
    try:
        return fingerprint(engine.files, engine.command) != engine.fingerprint
    except OSError:
        return True
