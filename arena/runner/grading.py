"""Grading a run's games on several threads, which share the solver's table."""

import shlex
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing, nullcontext
from itertools import islice
from pathlib import Path
from time import monotonic

from arena.analysis.proofs import PROOF_BUDGET, Prover
from arena.games import Game, IllegalMoveError, load_game
from arena.model import Record
from arena.model.grade import Grades
from arena.process.machine import usable_cores
from arena.runner.signals import on_stop_signal
from arena.solver import is_solvable
from arena.store.reader import RunReader
from arena.store.writer import RunWriter
from arena.terminal import Meter, say
from arena.text import counted, printable

DEFAULT_BUDGET = 5.0
"""CPU seconds for one position."""
_TABLE_MEGABYTES = 256
_GAMES_QUEUED_PER_JOB = 8
_SECONDS_BETWEEN_WRITES = 0.25


def grade_run(
    folder: Path, *, jobs: int | None, budget: float | None, quiet: bool, only: Iterable[int] | None = None
) -> int:
    """Grade the games that are not yet graded, and count them. A `budget` also retries unknown moves."""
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
            graders = _Graders(run, game, jobs or usable_cores(), budget)
            with nullcontext() if quiet else meter.shown(), closing(graders):
                for graded in graders.batches(owed):
                    writer.add_grades(graded)
                    meter.advance(0 if quiet else len(graded))
        except KeyboardInterrupt:
            tell(f"Stopped. To go on: {printable(shlex.join(['arena', 'grade', str(folder)]))}")
            raise
    tell(f"Graded {counted(len(owed), 'game')} in {meter.elapsed}.")
    return len(owed)


def _is_owed(grades: Grades | None, budget: float | None) -> bool:
    if grades is None:
        return True
    return budget is not None and not all(grade and grade.is_exact for grade in grades)


class _Graders:
    def __init__(self, run: RunReader, game: Game, jobs: int, budget: float | None) -> None:
        self._run, self._jobs = run, jobs
        self._closing = threading.Event()
        self._new_grader: Callable[[], Callable[[Record], Grades]]
        if is_solvable(game):
            from arena.analysis.grading import Grader
            from arena.solver.searcher import new_table
            from arena.solver.solving import Solver

            table = new_table(_TABLE_MEGABYTES)
            self._new_grader = lambda: (
                Grader(Solver(game, table), budget or DEFAULT_BUDGET, self._closing.is_set).grade
            )
        else:
            self._new_grader = lambda: Prover(game, budget or PROOF_BUDGET, self._closing.is_set).grade
        # Compiles, if need be, where Ctrl-C can stop it.
        self._idle: list[Callable[[Record], Grades]] = [self._new_grader()]
        self._pool = ThreadPoolExecutor(jobs)

    def batches(self, ids: Iterable[int]) -> Iterator[list[tuple[int, Grades]]]:
        records = map(self._run.game, ids)
        running: dict[Future[Grades], int] = {}
        batch: list[tuple[int, Grades]] = []
        due = monotonic() + _SECONDS_BETWEEN_WRITES
        while True:
            for record in islice(records, _GAMES_QUEUED_PER_JOB * self._jobs - len(running)):
                running[self._pool.submit(self._grade, record)] = record.job.id
            if not running:
                yield batch
                return
            for future in wait(running, _SECONDS_BETWEEN_WRITES, FIRST_COMPLETED).done:
                game_id = running.pop(future)
                try:
                    batch.append((game_id, future.result()))
                except IllegalMoveError as error:
                    raise self._run.invalid_game(game_id, error) from None
            if monotonic() > due:
                yield batch
                batch, due = [], monotonic() + _SECONDS_BETWEEN_WRITES

    def close(self) -> None:
        self._closing.set()
        self._pool.shutdown(cancel_futures=True)

    def _grade(self, record: Record) -> Grades:
        try:
            grader = self._idle.pop()
        except IndexError:
            grader = self._new_grader()
        grades = grader(record)
        self._idle.append(grader)
        return grades
