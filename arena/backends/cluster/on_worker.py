"""The functions that the client calls inside a Dask worker, and the referees that they keep for each run."""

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
from msgspec import msgpack

from arena.backends.cluster.referee_process import RefereeProcess
from arena.backends.worker import ends_block
from arena.bots import UnfitError, ready_here, snapshot_folder, unpack, warm_up, with_options_moved
from arena.errors import ArenaError
from arena.games.files import RulesFile
from arena.model import Conditions, Engine
from arena.model.game import Order
from arena.process.machine import require_descriptors
from arena.process.sandbox import require_sandbox
from arena.referee.lineup import MOST_LIVE_ENGINES
from arena.rules.accepting import remember

Mail = list[tuple[int, bytes]]
"""Messages from referees, each with the number of its slot.

An empty message means that the referee has died.
"""

_WORKING = (Status.running, Status.paused, Status.closing_gracefully)
_runs: dict[str, "_Referees"] = {}


class _Referees:
    """The referee processes that one Dask worker keeps for one run, one for each slot."""

    def __init__(self, conditions: Conditions) -> None:
        if conditions.sandbox:
            require_sandbox()
        self._conditions = conditions
        self._engines: dict[int, Engine] = {}
        """Each entrant's engine as it is started on this machine, by its id."""
        self._referees: dict[int, RefereeProcess] = {}
        self._playing: defaultdict[int, threading.Lock] = defaultdict(threading.Lock)
        self._mail: deque[tuple[int, bytes]] = deque()
        self._changing = threading.Lock()
        self._closed = False

    def meet(self, engines: Sequence[Engine]) -> None:
        for engine in engines:
            try:
                here = ready_here(engine, self._conditions)
            except UnfitError as error:
                raise ArenaError(f"{engine.name} {error}") from None
            self._engines[engine.id] = with_options_moved(here)
        warm_up(engines, self._conditions.game)

    def play(self, slot: int, block: bytes) -> None:
        order = msgpack.decode(block, type=Order)
        engines = {entrant: self._engines[entrant] for entrant in order.engines}
        with self._playing[slot]:
            try:
                connection = self._referee(slot).connection
                connection.send_bytes(msgpack.encode(Order(order.jobs, engines, order.pace)))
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
                self._referees[slot] = RefereeProcess(self._conditions)
            return self._referees[slot]


@cache
def code_hash() -> str:
    """Return a hash of all the Python source of the arena and its bundled engines.

    It is stricter than a version number, because the rules and the engines must be the same on every machine.
    """
    digest = sha256()
    for package in ("arena", "arena_engines"):
        for path in sorted(Path(import_module(package).__path__[0]).rglob("*.py")):
            digest.update(path.read_bytes())
    return digest.hexdigest()


def introduce() -> tuple[str, str]:
    """Return this machine's name, and the hash of the arena that is installed on it."""
    return socket.gethostname(), code_hash()


def lacking(snapshots: Sequence[str]) -> list[str]:
    """Return those of the named snapshots that this machine's cache does not have."""
    return sorted({name for name in snapshots if name and not snapshot_folder(name).is_dir()})


async def receive(snapshot: str, data: bytes) -> None:
    """Unpack a snapshot that the client has sent into this machine's cache."""
    await asyncio.to_thread(unpack, snapshot, data)


async def meet(run: str, engines: bytes) -> None:
    """Get the encoded engines ready to start on this machine. Raise `ArenaError` if one cannot run here."""
    await asyncio.to_thread(_runs[run].meet, msgpack.decode(engines, type=list[Engine]))


def task_key(run: str) -> str:
    """Return the key of the Dask task that keeps a run open.

    It differs from the run's name, because Dask replaces an argument that is a key with that task's result.
    """
    return f"arena-run-{run}"


def open_run(run: str, conditions: bytes, rules: bytes) -> None:
    """Prepare this worker to referee a run under the encoded conditions, and its game's encoded file if any.

    The run stays open while the client holds this task's future, so a client that dies closes it.
    """
    worker = get_worker()
    require_descriptors(100 + 4 * MOST_LIVE_ENGINES + 4 * worker.state.nthreads)
    if file := msgpack.Decoder(RulesFile | None).decode(rules):
        remember(file)
    _runs[run] = _Referees(msgpack.decode(conditions, type=Conditions))
    threading.Thread(target=_close_once_released, args=(worker, run), daemon=True).start()


def play(run: str, slot: int, block: bytes) -> Mail:
    """Play an encoded order in the given slot, and return the mail.

    As a task, it holds one of the worker's threads.
    """
    _runs[run].play(slot, block)
    return mail(run)


def mail(run: str) -> Mail:
    """Return the referees' messages since the last call.

    The client asks every second, so that finished games need not wait for the end of their block.
    """
    return _runs[run].mail()


async def close_run(run: str) -> None:
    await asyncio.to_thread(_runs[run].close)


def _close_once_released(worker: Worker, run: str) -> None:
    while worker.status in _WORKING and task_key(run) in worker.state.tasks:
        time.sleep(0.2)
    _runs.pop(run).close()
