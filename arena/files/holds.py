"""Locks that show for certain which entries of a cache are in use, and that end with their process.

Each entry has one byte of a single empty file. A process that uses the entry has a shared lock on that byte,
and one that removes it needs the exclusive lock. So any number of entries cost one descriptor.

The `filelock` package cannot do this. It locks whole files, so it would take a file and a descriptor for each
entry, and its shared locks are SQLite connections or marker files, which a forked worker cannot share.
"""

import fcntl
import os
import struct
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path

_LOCK_FILE = "in-use.lock"


class Holds:
    """The locks that this process holds on one cache's entries.

    An entry is named by its path in the cache.
    """

    def __init__(self, home: Path) -> None:
        self._path = home / _LOCK_FILE
        self._descriptor: int | None = None
        self._bytes: set[int] = set()
        self._turn = threading.Lock()

    def hold(self, entry: str) -> None:
        """Keep other processes from removing the entry until this process ends.

        The entry need not exist yet.
        """
        # Where files cannot be locked nothing can be held, but nothing can be removed either.
        with self._turn, suppress(OSError):
            descriptor = self._open()
            if (byte := _byte_of(entry)) not in self._bytes:
                _lock(descriptor, byte, fcntl.F_RDLCK)
                self._bytes.add(byte)

    @contextmanager
    def excluding_users(self, entry: str) -> Iterator[None]:
        """Keep other processes from starting to use the entry while the `with` block runs.

        Raises `OSError` if any process holds the entry, this one included, or if the lock cannot be taken.
        """
        with self._turn:
            # The system sees no conflict between two locks of one owner, so our own holds are checked here.
            if (byte := _byte_of(entry)) in self._bytes:
                raise BlockingIOError
            _lock(descriptor := self._open(), byte, fcntl.F_WRLCK)
            try:
                yield
            finally:
                _lock(descriptor, byte, fcntl.F_UNLCK)

    def _open(self) -> int:
        """Return the lock file's descriptor.

        If the cache has been deleted, open a new file and lock it again.
        """
        if self._descriptor is not None:
            with suppress(OSError):
                if os.path.samestat(os.fstat(self._descriptor), self._path.stat()):
                    return self._descriptor
            stale, self._descriptor = self._descriptor, None
            os.close(stale)
        try:
            self._descriptor = os.open(self._path, os.O_RDWR | os.O_CREAT, 0o644)
        except OSError:
            self._descriptor = os.open(self._path, os.O_RDONLY)  # Reading is enough for a shared lock.
        for byte in self._bytes:
            _lock(self._descriptor, byte, fcntl.F_RDLCK)
        return self._descriptor


_by_home: dict[Path, Holds] = {}
# A forked child takes locks of its own. It leaves the inherited descriptors open, and so shares in those too.
os.register_at_fork(after_in_child=_by_home.clear)


def holds_in(home: Path) -> Holds:
    """Return this process's one `Holds` for the cache in the folder `home`."""
    return _by_home.setdefault(home, Holds(home))


def _byte_of(entry: str) -> int:
    """Return the offset of the byte that is locked for an entry, which is a hash of its name.

    It is kept below 2**30, since old network file systems lock only 31 bits. Two entries that share a byte
    are merely kept for longer.
    """
    return int.from_bytes(sha256(os.fsencode(entry)).digest()[:4]) >> 2


def _lock(descriptor: int, byte: int, kind: int) -> None:
    """Take or release a lock on one byte. Raises `OSError` if an exclusive lock is not free at once.

    A shared lock is waited for, since an exclusive one lasts only as long as a rename.
    """
    waits = kind == fcntl.F_RDLCK
    if sys.platform == "linux":
        # Unlike `lockf`'s, these locks pass through a fork, and survive if other code reads the file.
        command = fcntl.F_OFD_SETLKW if waits else fcntl.F_OFD_SETLK
        fcntl.fcntl(descriptor, command, struct.pack("hhqqi0q", kind, os.SEEK_SET, byte, 1, 0))
    elif kind == fcntl.F_UNLCK:
        fcntl.lockf(descriptor, fcntl.LOCK_UN, 1, byte)
    else:
        fcntl.lockf(descriptor, fcntl.LOCK_SH if waits else fcntl.LOCK_EX | fcntl.LOCK_NB, 1, byte)
