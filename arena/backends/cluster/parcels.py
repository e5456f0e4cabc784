"""A bot's files as one parcel, named by its hash, and a worker's cache of unpacked parcels."""

import os
import shutil
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryFile, mkdtemp

from msgspec import Struct, msgpack

from arena.cache import cache_folder
from arena.errors import InputError
from arena.model import Engine
from arena.plan.launch.portable import Belongings, belongings
from arena.text import printable

LARGEST_MB = 1000


class Label(Struct, frozen=True):
    name: str
    origin: str
    """The folder that its files were taken from."""


class _File(Struct, array_like=True):
    path: str
    executable: bool
    content: bytes


class Parcels:
    """A snapshot, so that a worker that joins late gets the same bots as the first."""

    def __init__(self, engines: Sequence[Engine]) -> None:
        self._file = TemporaryFile()  # noqa: SIM115
        self._places: dict[str, tuple[int, int]] = {}
        self.labels: list[Label] = []
        """By engine."""
        for engine in engines:
            found = belongings(engine)
            self.labels.append(Label(self._add(_packed(engine, found)), found.root))

    def read(self, name: str) -> bytes:
        return os.pread(self._file.fileno(), *self._places[name])

    def close(self) -> None:
        self._file.close()

    def _add(self, parcel: bytes) -> str:
        name = sha256(parcel).hexdigest()[:32]
        if name not in self._places:
            self._places[name] = len(parcel), self._file.tell()
            self._file.write(parcel)
            self._file.flush()
        return name


def _packed(engine: Engine, found: Belongings) -> bytes:
    paths = {name: Path(found.root, name) for name in sorted(found.files)}
    if sum(path.stat().st_size for path in paths.values()) > LARGEST_MB * 10**6:
        raise InputError(
            f"the files of {printable(engine.name)} come to more than {LARGEST_MB:,} MB, "
            "which is the most that is sent to a cluster."
        )
    files = [_File(name, os.access(path, os.X_OK), path.read_bytes()) for name, path in paths.items()]
    return msgpack.encode(files)


def folder_of(name: str) -> Path:
    """Where this machine keeps that parcel's files, if it has them."""
    return Path(cache_folder("parcels"), name)


def unpack(name: str, parcel: bytes) -> None:
    draft = Path(mkdtemp(dir=cache_folder("parcels")))
    try:
        for file in msgpack.decode(parcel, type=list[_File]):
            path = draft / file.path
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(file.content)
            path.chmod(0o755 if file.executable else 0o644)
        draft.rename(folder_of(name))
    except OSError:
        shutil.rmtree(draft)
        if not folder_of(name).is_dir():  # Else a worker that shares this disk was quicker.
            raise
