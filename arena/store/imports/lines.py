"""The lines of a file of results, which may be read more than once."""

import io
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from arena.errors import InputError
from arena.store.imports.entry import UnreadableError
from arena.textfile import read_text

LARGEST_FILE = 16 * 2**30
LARGEST_IN_MEMORY = 128 * 2**20
"""Also the limit for a pipe and for UTF-16."""
LONGEST_LINE = 16 * 2**20


class Lines:
    """A small file or a pipe is kept in memory. A large one is read from disk each time."""

    def __init__(self, path: Path) -> None:
        self._path = path
        size = 0
        with suppress(OSError, ValueError):
            size = path.stat().st_size
        if size > LARGEST_FILE:
            raise InputError(f"{path}: too large. The limit for such a file is {LARGEST_FILE >> 30} GB.")
        self._content = read_text(path, LARGEST_IN_MEMORY).encode() if size <= LARGEST_IN_MEMORY else None

    def __iter__(self) -> Iterator[str]:
        with open(self._path, "rb") if self._content is None else io.BytesIO(self._content) as file:
            for number, line in enumerate(iter(partial(file.readline, LONGEST_LINE + 1), b""), 1):
                if b"\0" in line:
                    raise UnreadableError(number, "this is not UTF-8 text, which a file of this size must be")
                if len(line) > LONGEST_LINE:
                    raise UnreadableError(number, f"it is over the limit of {LONGEST_LINE >> 20} MB")
                try:
                    yield line.decode().removeprefix("\ufeff")
                except UnicodeDecodeError:
                    yield line.decode("cp1252", "replace")
