"""The grading of a run's stored games, on several threads that share the solver's table."""

import shlex
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing, nullcontext
from itertools import islice
from operator import call
from pathlib import Path
from time import monotonic

from arena.analysis.proofs import Prover
from arena.games import Game, IllegalMoveError, load_game
from arena.model import Record
from arena.model.grade import Grades, best_known
from arena.process.machine import usable_cores
from arena.runner.signals import on_stop_signal
from arena.solver import is_solvable
from arena.solver.pool import SearchPool
from arena.store.reader import RunReader
from arena.store.writer import RunWriter
from arena.terminal import Meter, say
from arena.text import counted, printable

DEFAULT_BUDGET = 5.0
"""The CPU seconds that the solver may spend on one position, unless the user gives a budget."""
_TABLE_MEGABYTES = 256
_SECONDS_BETWEEN_WRITES = 0.25
_GradeGame = Callable[[Record], Grades]


def grade_run(
    folder: Path, *, jobs: int | None, budget: float | None, quiet: bool, only: Iterable[int] | None = None
) -> int:
    """Grade the run's games that have no grades yet, store the grades, and return how many games that was.

    `budget` is the CPU seconds for a position, and giving one also retries the games that have moves of
    unknown value. `only` limits the work to the games with those ids, and retries none.
    """
    with RunReader(folder) as run:
        game = load_game(run.tournament.conditions.game)
        ids = run.stored_ids() if only is None else only
        owed = [each for each in ids if _is_owed(run.grades(each), budget if only is None else None)]
    if not owed:
        return 0
    with on_stop_signal(), RunWriter.open(folder) as writer, RunReader(folder) as run:
        meter, tell = Meter(len(owed), "graded"), (lambda _: None) if quiet else say
        try:
            tell(f"Grading {counted(len(owed), 'game')}.")
            pool = _new_pool(game, jobs or usable_cores(), budget)
            with nullcontext() if quiet else meter.shown(), closing(pool):
                for graded in _grade_in_batches(pool, run, owed):
                    writer.add_grades(graded)
                    meter.advance(0 if quiet else len(graded))
        except KeyboardInterrupt:
            tell(f"Stopped. To go on: {printable(shlex.join(['arena', 'grade', str(folder)]))}")
            raise
    tell(f"Graded {counted(len(owed), 'game')} in {meter.elapsed}.")
    return len(owed)


def _is_owed(grades: Grades | None, budget: float | None) -> bool:
    """Return whether a game needs grading: it has no grades, or has inexact ones and there is a `budget`."""
    if grades is None:
        return True
    return budget is not None and not all(grade and grade.is_exact for grade in grades)


def _new_pool(game: Game, jobs: int, budget: float | None) -> SearchPool[_GradeGame]:
    """Make a pool that grades with the solver, or with short proofs in a game that cannot be solved."""
    if not is_solvable(game):
        return SearchPool(lambda stop: Prover(game, budget, stop).grade, jobs)
    from arena.analysis.grading import Grader
    from arena.solver.searcher import new_table
    from arena.solver.solving import Solver

    table = new_table(_TABLE_MEGABYTES)
    return SearchPool(lambda stop: Grader(Solver(game, table), budget or DEFAULT_BUDGET, stop).grade, jobs)


def _grade_in_batches(
    pool: SearchPool[_GradeGame], run: RunReader, ids: Iterable[int]
) -> Iterator[list[tuple[int, Grades]]]:
    """Grade the games, and a few times a second yield the id and grades of each that has been finished.

    They come in any order, so that one slow game does not keep the others from being stored.
    """
    records = map(run.game, ids)
    running: dict[Future[Grades], int] = {}
    batch: list[tuple[int, Grades]] = []
    due = monotonic() + _SECONDS_BETWEEN_WRITES
    while True:
        for record in islice(records, pool.backlog - len(running)):
            running[pool.submit(call, record)] = record.job.id
        if not running:
            yield batch
            return
        for future in wait(running, _SECONDS_BETWEEN_WRITES, FIRST_COMPLETED).done:
            game_id = running.pop(future)
            try:
                batch.append((game_id, best_known(run.grades(game_id), future.result())))
            except IllegalMoveError as error:
                raise run.invalid_game(game_id, error) from None
        if monotonic() > due:
            yield batch
            batch, due = [], monotonic() + _SECONDS_BETWEEN_WRITES
