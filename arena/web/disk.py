"""The disk that an upload takes: a folder while it is checked, and entries of the cache once it plays."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp

import msgspec
from filelock import FileLock

from arena.bots import KEPT_IN, keep_snapshots, on_disk
from arena.files import cache_entry, cache_folder, is_within
from arena.model import Engine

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
    """Yield a new folder inside `within` for one check, and remove it afterwards.

    The folder is locked while it is in use, so that `remove_abandoned` leaves it alone.
    """
    # The parent's lock keeps the new folder from being taken for abandoned before it has a lock of its own.
    with FileLock(_lock_file(within)):
        folder = Path(mkdtemp(dir=within))
        lock = FileLock(_lock_file(folder))
        lock.acquire()
    try:
        yield folder
    finally:
        _remove(folder)
        lock.release()


def remove_abandoned(within: Path) -> None:
    """Remove the scratch folders inside `within` whose checks were killed before they could do so."""
    with FileLock(_lock_file(within)):
        for folder in {path.with_suffix("") for path in within.iterdir()}:
            with suppress(OSError), FileLock(_lock_file(folder), blocking=False):
                _remove(folder)


def _lock_file(folder: Path) -> Path:
    """Return the path of a folder's lock, which lies beside it so that emptying the folder leaves it."""
    return folder.with_suffix(".lock")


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
    with suppress(OSError):
        _lock_file(folder).unlink()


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


def kept_entries_of(engine: Engine, folder: Path) -> dict[str, int]:
    """Return `entries_of` for an engine that the contest in `folder` has already accepted."""
    sizes = entries_of(engine, cache_folder(""))
    if engine.recipe.snapshot:  # The cache may have lost its copy, so the contest's is measured.
        snapshot = f"{KEPT_IN}/{engine.recipe.snapshot}"
        sizes[snapshot] = 2 * disk_used(folder / snapshot)
    return sizes
