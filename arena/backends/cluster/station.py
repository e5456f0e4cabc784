"""What runs inside a Dask worker: one station for each run that uses it."""

import asyncio
import socket
import threading
import time
from collections import defaultdict, deque
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib import import_module
from pathlib import Path

from distributed import Worker, get_worker
from distributed.core import Status
from msgspec import msgpack, structs

from arena.backends.cluster import parcels
from arena.backends.cluster.referee_process import RefereeProcess
from arena.backends.worker import ends_block
from arena.errors import ArenaError
from arena.model import Engine, Setup
from arena.plan.finding.startable import UnfitError
from arena.plan.launch.portable import rebuilt_from
from arena.plan.launch.warm_up import warm_up
from arena.play.lineup import MOST_LIVE_ENGINES
from arena.process.machine import require_descriptors
from arena.process.sandbox import require_sandbox

Mail = list[tuple[int, bytes]]
"""Messages from referees, each with its slot's number. An empty one says that the referee has died."""

_WORKING = (Status.running, Status.paused, Status.closing_gracefully)
_stations: dict[str, "_Station"] = {}


class _Station:
    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._referees: dict[int, RefereeProcess] = {}
        self._playing: defaultdict[int, threading.Lock] = defaultdict(threading.Lock)
        self._mail: deque[tuple[int, bytes]] = deque()
        self._changing = threading.Lock()
        self._closed = False

    def play(self, slot: int, block: bytes) -> None:
        with self._playing[slot]:
            try:
                connection = self._referee(slot).connection
                connection.send_bytes(block)
                while True:
                    self._mail.append((slot, message := connection.recv_bytes()))
                    if ends_block(message):
                        return
            except (EOFError, OSError):
                with self._changing:
                    if referee := self._referees.pop(slot, None):
                        referee.end(at_once=True)
                self._mail.append((slot, b""))

    def mail(self) -> Mail:
        mail = []
        with suppress(IndexError):
            while True:
                mail.append(self._mail.popleft())
        return mail

    def close(self) -> None:
        with self._changing:
            self._closed = True
            for referee in self._referees.values():
                referee.ask_to_end()
            while self._referees:
                slot, referee = self._referees.popitem()
                referee.end(at_once=self._playing[slot].locked())

    def _referee(self, slot: int) -> RefereeProcess:
        with self._changing:
            if self._closed:
                raise EOFError
            if slot not in self._referees:
                self._referees[slot] = RefereeProcess(self._setup)
            return self._referees[slot]


@cache
def code_hash() -> str:
    """Stricter than a version number: the rules and the bundled engines must be the same everywhere."""
    digest = sha256()
    for package in ("arena", "arena_engines"):
        for path in sorted(Path(import_module(package).__path__[0]).rglob("*.py")):
            digest.update(path.read_bytes())
    return digest.hexdigest()


def introduce(parcel_names: Sequence[str]) -> tuple[str, str, list[str]]:
    """This machine's name, the hash of its arena, and the parcels that it lacks."""
    lacking = sorted({name for name in parcel_names if not parcels.folder_of(name).is_dir()})
    return socket.gethostname(), code_hash(), lacking


async def receive(name: str, parcel: bytes) -> None:
    await asyncio.to_thread(parcels.unpack, name, parcel)


def task_key(station: str) -> str:
    """Not the station's name itself: Dask takes an argument that is a key for that task's result."""
    return f"arena-station-{station}"


def open_station(station: str, orders: bytes) -> None:
    """The station lasts as long as the client holds this task's future, so a client that dies closes it."""
    worker = get_worker()
    setup, labels = msgpack.decode(orders, type=tuple[Setup, list[parcels.Label]])
    if setup.conditions.sandbox:
        require_sandbox()
    require_descriptors(100 + 4 * MOST_LIVE_ENGINES + 4 * worker.state.nthreads)
    engines = tuple(_rebuilt(*pair, setup) for pair in zip(setup.engines, labels, strict=True))
    warm_up(engines, setup.conditions.game)
    _stations[station] = _Station(structs.replace(setup, engines=engines))
    threading.Thread(target=_close_once_released, args=(worker, station), daemon=True).start()


def play(station: str, slot: int, block: bytes) -> Mail:
    """A task that holds one of the worker's threads while the block is played."""
    _stations[station].play(slot, block)
    return mail(station)


def mail(station: str) -> Mail:
    """What has come from the referees, so that finished games need not wait for the end of their block."""
    return _stations[station].mail()


async def close_station(station: str) -> None:
    await asyncio.to_thread(_stations[station].close)


def _rebuilt(engine: Engine, label: parcels.Label, setup: Setup) -> Engine:
    try:
        return rebuilt_from(engine, label.origin, str(parcels.folder_of(label.name)), setup.conditions)
    except UnfitError as error:
        raise ArenaError(f"{engine.name} {error}") from None


def _close_once_released(worker: Worker, station: str) -> None:
    while worker.status in _WORKING and task_key(station) in worker.state.tasks:
        time.sleep(0.2)
    _stations.pop(station).close()
