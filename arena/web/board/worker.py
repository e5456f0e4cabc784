"""A thread that does slow work for the board, one piece at a time, so that moves never wait for it."""

from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from threading import Thread

from arena.games.faults import blaming_rules


class Worker:
    """A worker is one lasting thread, because an engine's process ends with the thread that started it.

    Unlike an executor's threads, it does not keep the command from ending while an engine thinks.
    """

    def __init__(self) -> None:
        self._waiting: SimpleQueue[tuple[Callable[[], object], Future[object]]] = SimpleQueue()
        Thread(target=self._work, daemon=True).start()

    def submit(self, task: Callable[[], object]) -> Future[object]:
        """Queue a task. It is skipped if its future is cancelled before its turn."""
        self._waiting.put((task, future := Future[object]()))
        return future

    def _work(self) -> None:
        while True:
            task, future = self._waiting.get()
            if future.set_running_or_notify_cancel():
                try:
                    with blaming_rules():
                        future.set_result(task())
                except Exception as error:
                    future.set_exception(error)
