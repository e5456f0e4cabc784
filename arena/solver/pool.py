"""The pool of threads on which positions are solved and games are graded."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Generic, TypeVar

_TASKS_QUEUED_PER_THREAD = 16
_Tool = TypeVar("_Tool")
_Task = TypeVar("_Task")
_Result = TypeVar("_Result")


class SearchPool(Generic[_Tool]):
    """Runs tasks on threads, and lends each running task a tool, such as a solver, that no other is using.

    `new_tool` is given a function that returns true once the pool is closing. The tool must then give up its
    search, because `close` waits for the running tasks.
    """

    def __init__(self, new_tool: Callable[[Callable[[], bool]], _Tool], threads: int) -> None:
        self._new_tool, self._closing = new_tool, threading.Event()
        # Making the first tool may compile the search, and Ctrl-C can stop that only in this thread.
        self._idle = [new_tool(self._closing.is_set)]
        self._executor = ThreadPoolExecutor(threads)
        self.backlog = _TASKS_QUEUED_PER_THREAD * threads
        """How many submitted tasks are enough to keep every thread busy."""

    def submit(self, work: Callable[[_Tool, _Task], _Result], task: _Task) -> Future[_Result]:
        """Queue a call of `work(tool, task)`, and return its future."""
        return self._executor.submit(self._run, work, task)

    def map(self, work: Callable[[_Tool, _Task], _Result], tasks: Iterable[_Task]) -> Iterator[_Result]:
        """Yield `work(tool, task)` for each task in order, reading no more than `backlog` tasks ahead."""
        running = deque[Future[_Result]]()
        for task in tasks:
            running.append(self.submit(work, task))
            if len(running) > self.backlog:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()

    def close(self) -> None:
        """Drop the queued tasks, tell the running ones to give up, and wait for them."""
        self._closing.set()
        self._executor.shutdown(cancel_futures=True)

    def _run(self, work: Callable[[_Tool, _Task], _Result], task: _Task) -> _Result:
        try:
            tool = self._idle.pop()
        except IndexError:
            tool = self._new_tool(self._closing.is_set)
        try:
            return work(tool, task)
        finally:
            self._idle.append(tool)
