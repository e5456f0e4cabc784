"""The back end that plays in worker processes on this machine."""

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
    """Return the start method that the calling program set for multiprocessing, or None if it set none.

    The first answer is kept, since starting a process makes it seem that one was set.
    """
    return multiprocessing.get_start_method(allow_none=True)


def _safe_to_fork() -> bool:
    return sys.platform == "linux" and threading.active_count() == 1 and _chosen_method() is None


@contextmanager
def clean_start() -> Iterator[str | None]:
    """Keep a process that is spawned in this context from importing the caller's own code.

    That is the caller's script, and any module in the current folder. The context yields the user's own
    PYTHONSAFEPATH, or None if there is none, so that the new process can restore it.
    """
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
    """Block a signal in this context, so that a process started meanwhile begins with it blocked too."""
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
        """The worker's log if it is forked, as the library requires.

        A spawned worker logs in its deliveries.
        """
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
        """Read the worker's next delivery. If the worker has died, return one that gives up its block."""
        try:
            delivery = self.settle(decode_delivery(self.connection.recv_bytes()))
        except (EOFError, OSError):
            self.alive = False
            return self.lose(f"{self._process.name} died")
        for line in delivery.log:
            level = {"levelno": line.level, "levelname": logging.getLevelName(line.level)}
            _log.handle(logging.makeLogRecord({"msg": line.text, "processName": self._process.name, **level}))
        return delivery

    def ask_to_end(self) -> None:
        """Ask an idle worker to finish, and kill one that is still playing."""
        if self.owed:
            self._process.kill()
        else:
            self._send(b"")

    def end(self, deadline: float) -> None:
        """Wait until `monotonic()` is `deadline` for the worker to exit, then kill it and clean up."""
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
    """Plays in up to `jobs` long-lived worker processes, and replaces any that dies."""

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
