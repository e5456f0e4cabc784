"""Worker processes on this machine."""

import multiprocessing
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from multiprocessing.connection import wait
from time import monotonic
from types import ModuleType
from typing import Any

from msgspec import msgpack

from arena.backends.base import Backend
from arena.backends.worker import serve
from arena.backends.worker_log import WorkerLog
from arena.model import Block, Delivery, Setup, Void
from arena.play.lineup import MOST_LIVE_ENGINES
from arena.process.machine import require_descriptors

_SECONDS_TO_QUIT = 1.2
_MOST_TIMES_PASSED_OVER = 8
_decode_delivery = msgpack.Decoder(Delivery).decode


@cache
def _context() -> Any:
    """Spawn, which is safe beside threads, unless the calling program has chosen fork."""
    chosen = multiprocessing.get_start_method(allow_none=True)
    return multiprocessing.get_context("fork" if chosen == "fork" else "spawn")


@contextmanager
def _clean_start() -> Iterator[str | None]:
    """Keeps the caller's script, the current folder's modules and Ctrl-C from a process that is starting."""
    main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    safe_path = os.environ.get("PYTHONSAFEPATH")
    os.environ["PYTHONSAFEPATH"] = safe_path or "1"
    try:
        yield safe_path
    finally:
        sys.modules["__main__"] = main
        if safe_path is None:
            del os.environ["PYTHONSAFEPATH"]


class _Worker:
    def __init__(self, name: str, setup: Setup) -> None:
        self.owed: Block = []
        self.recent_engines: list[int] = []
        self.alive = True
        context = _context()
        with _clean_start() as safe_path:
            self._log = WorkerLog(name, context)
            self.connection, far_end = context.Pipe()
            arguments = (far_end, self._log.queue, setup, safe_path)
            self._process = context.Process(target=serve, args=arguments, name=name)
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            try:
                self._process.start()
            finally:
                signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        far_end.close()
        self._log.worker_started()

    def starts_needed(self, block: Block) -> int:
        return sum(index not in self.recent_engines for index in block[0].players)

    def give(self, block: Block) -> None:
        self.owed = block
        table = block[0].players
        others = [index for index in self.recent_engines if index not in table]
        self.recent_engines = [*table, *others][:MOST_LIVE_ENGINES]
        self._send(msgpack.encode(block))

    def receive(self) -> Delivery:
        try:
            delivery = _decode_delivery(self.connection.recv_bytes())
        except (EOFError, OSError):
            self.alive = False
            voids = [Void(job, f"{self._process.name} died") for job in self.owed[:1]]
            delivery = Delivery(voids=voids, returned=self.owed[1:])
        self.owed = self.owed[len(delivery.records) + len(delivery.voids) + len(delivery.returned) :]
        return delivery

    def ask_to_end(self) -> None:
        if self.owed:
            self._process.kill()
        else:
            self._send(b"")

    def end(self, deadline: float) -> None:
        self._process.join(max(deadline - monotonic(), 0))
        self._process.kill()
        self._process.join()
        self._process.close()
        self.connection.close()
        self._log.close()

    def _send(self, message: bytes) -> None:
        with suppress(OSError):  # Its death shows when we next read.
            self.connection.send_bytes(message)


class LocalBackend(Backend):
    """Up to `jobs` long-lived workers, started as they are needed and replaced if they die."""

    def __init__(self, setup: Setup, jobs: int) -> None:
        require_descriptors(40 + 4 * MOST_LIVE_ENGINES + 6 * jobs)
        self._setup = setup
        self._jobs = jobs
        self._workers: list[_Worker] = []
        self._workers_started = 0
        self._first_passed_over = 0

    @property
    def slots(self) -> int:
        return self._jobs

    @property
    def busy(self) -> bool:
        return any(worker.owed for worker in self._workers)

    def take(self, blocks: list[Block]) -> None:
        while blocks and (worker := self._idle_worker()):
            worker.give(blocks.pop(self._choice(worker, blocks)))

    def collect(self, timeout: float) -> Delivery:
        delivery = Delivery()
        by_connection = {worker.connection: worker for worker in self._workers}
        for connection in wait(list(by_connection), timeout):
            worker = by_connection[connection]
            delivery.extend(worker.receive())
            if not worker.alive:
                self._workers.remove(worker)
                worker.end(deadline=0)
        return delivery

    def close(self) -> None:
        deadline = monotonic() + _SECONDS_TO_QUIT
        for worker in self._workers:
            worker.ask_to_end()
        while self._workers:
            self._workers.pop().end(deadline)

    def _idle_worker(self) -> _Worker | None:
        for worker in self._workers:
            if not worker.owed:
                return worker
        if len(self._workers) == self._jobs:
            return None
        self._workers_started += 1
        self._workers.append(_Worker(f"worker-{self._workers_started}", self._setup))
        return self._workers[-1]

    def _choice(self, worker: _Worker, blocks: list[Block]) -> int:
        """The block that needs the fewest engines started, unless the first has waited long enough."""
        costs = [worker.starts_needed(block) for block in blocks]
        choice = costs.index(min(costs)) if self._first_passed_over < _MOST_TIMES_PASSED_OVER else 0
        self._first_passed_over = self._first_passed_over + 1 if choice else 0
        return choice
