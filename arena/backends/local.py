"""Worker processes on this machine, and their logs."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from multiprocessing import resource_tracker
from multiprocessing.connection import wait
from time import monotonic
from types import ModuleType
from typing import Any

from msgspec import msgpack

from arena.backends.base import Backend, Dealer, Slot
from arena.backends.worker import SECONDS_TO_QUIT, decode_delivery, serve
from arena.backends.worker_log import SECONDS_TO_DRAIN, WorkerLog
from arena.model import Block, Conditions, Delivery, Engine
from arena.model.game import Order
from arena.process.machine import require_descriptors
from arena.referee.lineup import MOST_LIVE_ENGINES

_log = logging.getLogger(__name__)


@cache
def _chosen_method() -> str | None:
    """The calling program's choice. Asked once, since starting a process makes it seem to have chosen."""
    return multiprocessing.get_start_method(allow_none=True)


def _safe_to_fork() -> bool:
    return sys.platform == "linux" and threading.active_count() == 1 and _chosen_method() is None


@contextmanager
def clean_start() -> Iterator[str | None]:
    """Keeps the caller's script and the current folder's modules from a process that is starting."""
    _chosen_method()
    main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    safe_path = os.environ.get("PYTHONSAFEPATH")
    os.environ["PYTHONSAFEPATH"] = safe_path or "1"
    try:
        yield safe_path
    finally:
        sys.modules["__main__"] = main
        if safe_path is None:
            del os.environ["PYTHONSAFEPATH"]


@contextmanager
def _blocked(number: signal.Signals) -> Iterator[None]:
    """A process that is started meanwhile begins with the signal blocked too."""
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [number])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


class _Worker(Slot):
    def __init__(self, name: str, conditions: Conditions, *, fork: bool) -> None:
        super().__init__()
        self.alive = True
        self.log = WorkerLog(name) if fork else None
        """A spawned worker has none, as the library needs a fork. Its log comes with its deliveries."""
        context: Any = multiprocessing.get_context("fork" if fork else "spawn")
        with clean_start() as safe_path:
            if not fork:
                # Spawning needs multiprocessing's resource tracker, which would die noisily of a hang-up.
                with _blocked(signal.SIGHUP):
                    resource_tracker.ensure_running()
            self.connection, far_end = context.Pipe()
            arguments = (far_end, self.log and self.log.handler, conditions, safe_path)
            self._process = context.Process(target=serve, args=arguments, name=name)
            with _blocked(signal.SIGINT):
                self._process.start()
        far_end.close()

    def start(self, order: Order) -> None:
        self._send(msgpack.encode(order))

    def receive(self) -> Delivery:
        try:
            delivery = self.settled(decode_delivery(self.connection.recv_bytes()))
        except (EOFError, OSError):
            self.alive = False
            return self.lose(f"{self._process.name} died")
        for line in delivery.log:
            level = {"levelno": line.level, "levelname": logging.getLevelName(line.level)}
            _log.handle(logging.makeLogRecord({"msg": line.text, "processName": self._process.name, **level}))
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
        if self.log:
            self.log.close(ended_cleanly=self._process.exitcode == 0)
        self._process.close()
        self.connection.close()

    def _send(self, message: bytes) -> None:
        with suppress(OSError):  # Its death shows when we next read.
            self.connection.send_bytes(message)


class LocalBackend(Backend):
    """`jobs` long-lived workers, which are replaced if they die."""

    def __init__(self, conditions: Conditions, jobs: int, pace: float | None = None) -> None:
        require_descriptors(40 + 4 * MOST_LIVE_ENGINES + 6 * jobs)
        self._conditions = conditions
        self._jobs = jobs
        self._workers: list[_Worker] = []
        self._workers_started = 0
        self._dealer = Dealer(pace)
        if _safe_to_fork():
            # Forking saves each worker its imports, and must be done before the display starts a thread.
            try:
                for _ in range(jobs):
                    self._add_worker(fork=True)
            except BaseException:
                self.close()
                raise

    @property
    def slots(self) -> int:
        return self._jobs

    @property
    def busy(self) -> bool:
        return any(worker.owed for worker in self._workers)

    def take(self, blocks: list[Block], engines: Sequence[Engine]) -> None:
        while blocks and (worker := self._idle_worker()):
            self._dealer.deal(worker, blocks, engines)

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
        deadline = monotonic() + SECONDS_TO_QUIT
        for worker in self._workers:
            worker.ask_to_end()
        logs = [worker.log for worker in self._workers if worker.log]
        while self._workers:
            self._workers.pop().end(deadline)
        deadline = monotonic() + SECONDS_TO_DRAIN
        for log in logs:
            log.wait_until_closed(deadline)

    def _idle_worker(self) -> _Worker | None:
        for worker in self._workers:
            if not worker.owed:
                return worker
        if len(self._workers) == self._jobs:
            return None
        return self._add_worker(fork=_chosen_method() == "fork")

    def _add_worker(self, *, fork: bool) -> _Worker:
        self._workers_started += 1
        self._workers.append(_Worker(f"worker-{self._workers_started}", self._conditions, fork=fork))
        return self._workers[-1]
