"""Measure how long grading takes, and how many moves get no grade.

Connect Four is graded by the solver. In the other games, the compiled proofs run beside those in Python.
"""

import json
import subprocess
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from time import thread_time

import click
from measuring import ARENA, Cost, judge, measure

from arena.analysis.forced_wins import OutOfTimeError, WinSearch
from arena.analysis.proofs import PROOF_BUDGET, Prover
from arena.games import Game, State, load_game
from arena.model import Record
from arena.model.grade import Grade
from arena.store.reader import RunReader

SPECS = ("connect4", "roundfour", "popout", "pop10", "powerup", "roundfour:players=3")
ENGINES = ("alphabeta:depth=2", "greedy", "alphabeta:depth=1", "halfgreedy")


class PythonProver(Prover):
    """Searches in Python, and notes how many values it finished for each move, and how long those took."""

    def __init__(self, game: Game) -> None:
        super().__init__(game, PROOF_BUDGET, bool)
        self._search = WinSearch(thorough=True, should_stop=self._should_stop)
        self.finished: list[int] = []
        self.useful_seconds = 0.0

    def grade_move(self, state: State, move: str) -> Grade | None:
        self.finished.append(0)
        return super().grade_move(state, move)

    def value(self, state: State, seat: int, plies: int) -> int | None:
        started, value = thread_time(), super().value(state, seat, plies)
        self.useful_seconds += thread_time() - started
        self.finished[-1] += 1
        return value


class MatchingProver(Prover):
    """Searches in compiled code, and stops each move where a `PythonProver` had to."""

    def __init__(self, game: Game, finished: Iterable[int]) -> None:
        super().__init__(game, 60, bool)
        self._finished, self._left = iter(finished), 0

    def grade_move(self, state: State, move: str) -> Grade | None:
        self._left = next(self._finished)
        return super().grade_move(state, move)

    def value(self, state: State, seat: int, plies: int) -> int | None:
        if not self._left:
            raise OutOfTimeError
        self._left -= 1
        return super().value(state, seat, plies)


def timed(prover: Prover, records: list[Record]) -> tuple[list[Grade | None], float]:
    """Return the grades of the moves after the openings, and the CPU seconds that they took."""
    started = thread_time()
    grades = [grade for record in records for grade in prover.grade(record)[len(record.job.opening) :]]
    return grades, thread_time() - started


def grade_by_default(folder: Path) -> tuple[Cost, int, float]:
    """Run `arena grade`, and return its cost, the number of games, and the percentage of unknown moves."""
    cost = measure([*ARENA, "grade", "run", "--quiet"], folder)
    lines = subprocess.check_output([*ARENA, "export", "run"], cwd=folder).splitlines()
    grades = [grade for game in map(json.loads, lines) for grade in game["grades"][len(game["opening"]) :]]
    click.echo(f"{len(lines):,} games and {len(grades):,} moves, in {cost.peak_mb:.0f} MB")
    return cost, len(lines), 100 * grades.count(None) / len(grades)


def measure_solver(folder: Path) -> None:
    cost, games, unknown = grade_by_default(folder)
    click.echo(cost.output)
    judge("Unknown moves", unknown, at_most=1, unit="%")
    judge("CPU time a game, starting up included", cost.cpu_seconds / games, at_most=0.2, unit=" s")


def measure_proofs(folder: Path, game: Game) -> None:
    with RunReader(folder / "run") as run:
        records = [run.game(each) for each in run.stored_ids()]
    plain = PythonProver(game)
    grades, plain_seconds = timed(plain, records)
    matched, seconds = timed(MatchingProver(game, plain.finished), records)
    cost, _, unknown = grade_by_default(folder)
    click.echo(
        f"In Python: {plain_seconds:.1f} s of CPU time, {grades.count(None) / len(grades):.0%} unknown"
    )
    click.echo(
        f"By default: {cost.cpu_seconds:.1f} s of CPU time in {cost.seconds:.1f} s, {unknown:.0f}% unknown"
    )
    differing = sum(grade != other for grade, other in zip(grades, matched, strict=True))
    click.echo(f"What Python finished: {plain.useful_seconds:.1f} s, and compiled {seconds:.2f} s")
    click.echo(f"Grades that differ after those: {differing}")
    judge("Speed for the same proofs", plain.useful_seconds / seconds, at_least=20, unit=" times")
    judge(
        "CPU time by default, starting up included",
        100 * cost.cpu_seconds / plain_seconds,
        at_most=20,
        unit="%",
    )


@click.command(help=__doc__)
@click.option("--game", "specs", multiple=True, default=SPECS, show_default=True, help="May be repeated.")
@click.option("--games", default=20, show_default=True, help="Per pairing.")
@click.option("--seed", default=1, show_default=True)
def main(specs: tuple[str, ...], games: int, seed: int) -> None:
    for game in map(load_game, specs):
        click.echo(f"\n{game.spec}")
        is_solved = game.spec == "connect4"
        options = [f"--game={game.spec}", f"--games={games}", f"--seed={seed}", "--out=run", "--no-report"]
        with TemporaryDirectory() as name:
            folder = Path(name)
            measure([*ARENA, "run", *(() if is_solved else ENGINES[: game.seats]), *options], folder)
            if is_solved:
                measure_solver(folder)
            else:
                measure_proofs(folder, game)


if __name__ == "__main__":
    main()
