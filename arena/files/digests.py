"""This module hashes files, and remembers the hash of a file for as long as it is unchanged."""

import hashlib
import os
import time
from functools import lru_cache

_SETTLED_SECONDS = 3
"""A file's hash is remembered only once the file has been unchanged for this many seconds.

Before that it could change again and keep its time stamps.
"""


def digest_of(path: str) -> bytes:
    """Return the SHA-256 digest of a file, which is read again only if it may have changed."""
    status = os.stat(path)
    if time.time() - status.st_ctime < _SETTLED_SECONDS:
        return _read_digest(path)
    return _remembered_digest(path, (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))


def _read_digest(path: str) -> bytes:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


@lru_cache(maxsize=1 << 15)
def _remembered_digest(path: str, _stamps: tuple[int, ...]) -> bytes:
    return _read_digest(path)
