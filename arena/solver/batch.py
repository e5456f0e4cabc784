"""The solving of many positions at once, on several threads."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from typing import TypeVar

from arena.games import GridGame, State
from arena.solver.pool import SearchPool
from arena.solver.searcher import new_table
from arena.solver.solving import Solver

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")


def solve_each(
    game: GridGame,
    tasks: Iterable[_Task],
    solve: Callable[[Solver, _Task], _Result],
    threads: int,
    *,
    megabytes: int = 256,
    use_book: bool = True,
) -> Iterator[_Result]:
    """Yield `solve(solver, task)` for each task in order, from threads whose solvers share one table.

    `megabytes` is the size of that table.
    """
    table = new_table(megabytes)

    def new_solver(should_stop: Callable[[], bool]) -> Solver:
        solver = Solver(game, table, use_book=use_book)
        solver.searcher.allow(should_stop)
        return solver

    with closing(SearchPool(new_solver, threads)) as pool:
        yield from pool.map(solve, tasks)


def move_values(solver: Solver, state: State) -> dict[str, int]:
    """Return the value of each legal move with perfect play: 1 for a win, 0 for a draw and -1 for a loss."""
    return {move: solver.move_score(state, move, weak=True) for move in state.legal_moves()}
