"""Solving many positions on every core."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from arena.games import GridGame, State
from arena.solver.searcher import new_table
from arena.solver.solving import Solver

_TABLE_MEGABYTES = 256
_QUEUED_A_THREAD = 16
_Task = TypeVar("_Task")
_Result = TypeVar("_Result")


def solve_each(
    game: GridGame, tasks: Iterable[_Task], solve: Callable[[Solver, _Task], _Result], threads: int
) -> Iterator[_Result]:
    """In order, and in flat memory. The threads share one table."""
    table, closing = new_table(_TABLE_MEGABYTES), threading.Event()
    idle = [Solver(game, table) for _ in range(threads)]

    def work(task: _Task) -> _Result:
        solver = idle.pop()
        solver.searcher.allow(closing.is_set)
        try:
            return solve(solver, task)
        finally:
            idle.append(solver)

    pool, running = ThreadPoolExecutor(threads), deque[Future[_Result]]()
    try:
        for task in tasks:
            running.append(pool.submit(work, task))
            if len(running) > _QUEUED_A_THREAD * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        closing.set()
        pool.shutdown(cancel_futures=True)


def move_values(solver: Solver, state: State) -> dict[str, int]:
    return {move: solver.move_score(state, move, weak=True) for move in state.legal_moves()}
