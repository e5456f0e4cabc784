"""The disk that an upload takes: a folder while it is checked, and entries of the cache once it plays."""

import fcntl
import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp

import msgspec

from arena.bots import KEPT_IN, keep_snapshots, on_disk
from arena.files import cache_entry, cache_folder, is_within
from arena.model import Engine
from arena.store.inbox import Inbox

_UNMEASURABLE = 1 << 62


def disk_used(top: Path, enough: int = _UNMEASURABLE) -> int:
    """Return the bytes of disk that a file or folder takes, stopping the count once it passes `enough`.

    The folder may change while it is counted. One that cannot be read counts as enormous.
    """
    used, seen, waiting = 0, set[int](), [str(top)]
    while waiting and used <= enough:
        path = waiting.pop()
        try:
            status = os.lstat(path)
            if status.st_ino not in seen:
                seen.add(status.st_ino)
                used += on_disk(max(status.st_size, status.st_blocks * 512))
            if os.path.isdir(path) and not os.path.islink(path):
                waiting += [os.path.join(path, name) for name in os.listdir(path)]
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:  # A folder that a build has locked, or nested too deep, could hold anything.
            return _UNMEASURABLE
    return used


@contextmanager
def scratch_folder(within: Path) -> Iterator[Path]:
    """A folder for one check, which is locked while it is in use and removed afterwards."""
    with _locked(within):
        folder = Path(mkdtemp(dir=within))
        lock = os.open(folder, os.O_RDONLY)
        fcntl.flock(lock, fcntl.LOCK_EX)
    try:
        yield folder
    finally:
        _remove(folder)
        os.close(lock)


def remove_abandoned(within: Path) -> None:
    """Removes the folders of checks that were killed before they could do so."""
    with _locked(within):
        for folder in within.iterdir():
            with suppress(OSError), _locked(folder, fcntl.LOCK_NB):
                _remove(folder)


@contextmanager
def _locked(folder: Path, flags: int = 0) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | flags)
        yield
    finally:
        os.close(descriptor)


def empty(folder: Path) -> None:
    """Remove everything inside a folder, leaving the folder itself."""
    # `shutil.rmtree` fails on what a build may leave: folders that are read-only, or nested very deep.
    if contents := list(map(str, folder.iterdir())):
        for command in (["chmod", "-R", "u+rwx", str(folder)], ["rm", "-rf", *contents]):
            subprocess.run(command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def _remove(folder: Path) -> None:
    with suppress(OSError):
        empty(folder)
        folder.rmdir()


def entries_of(engine: Engine, cache: Path) -> dict[str, int]:
    """Return the entries of `cache` that an engine plays from, as a map from `PART/KEY` to
    the bytes charged.
    """
    paths = [Path(path) for path in engine.visible if is_within(path, str(cache))]
    entries = {"/".join(path.relative_to(cache).parts[:2]) for path in paths}
    # A snapshot is charged twice, because it is kept in the contest's folder as well.
    return {entry: disk_used(cache / entry) * (2 if entry.startswith(KEPT_IN) else 1) for entry in entries}


def keep(engine: Engine, its_cache: Path, folder: Path) -> Engine:
    """Move an engine's files from its check's cache to the user's, and return the engine with its new paths.

    Its snapshot is also copied into the contest's `folder`.
    """
    for entry in entries_of(engine, its_cache):
        target = cache_entry(*entry.split("/"))
        try:
            (its_cache / entry).rename(target)
        except OSError:
            if not target.exists():  # If the target exists, the cache has the same entry already.
                raise
    old, new = (msgspec.json.encode(f"{each}/")[1:-1] for each in (its_cache, cache_folder("")))
    engine = msgspec.json.decode(msgspec.json.encode(engine).replace(old, new), type=Engine)
    keep_snapshots([engine], folder)
    return engine


def measure_versions(inbox: Inbox, folder: Path) -> None:
    """Charges people for the versions that a contest accepted before it had quotas."""
    for person in inbox.unmeasured():
        sizes: dict[str, int] = {}
        for engine in inbox.engines_of(person):
            snapshot = f"{KEPT_IN}/{engine.recipe.snapshot}"
            sizes |= entries_of(engine, cache_folder(""))
            if engine.recipe.snapshot:  # The cache may have lost its copy.
                sizes[snapshot] = 2 * disk_used(folder / snapshot)
        inbox.charge(person, sizes)
