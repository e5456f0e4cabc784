"""Compare the solver's speed with bitbully's, and its answers with published ones.

DATA is a folder with Pascal Pons's test sets, as L1_R1.txt to L3_R1.txt: a line has moves and a score.
PYTHON is an interpreter that has bitbully 0.0.79 installed.
"""

import subprocess
from pathlib import Path
from time import process_time

import click
from measuring import judge

from arena.games import State, load_game, parse_moves, replay
from arena.solver.searcher import new_table
from arena.solver.solving import Solver

GAME = load_game("connect4")
SETS = ("L3_R1", "L2_R1", "L2_R2", "L1_R1", "L1_R2", "L1_R3")
TIMED = {"L2_R2": 800, "L1_R2": 200, "L1_R3": 40}
KNOWN = {"4x4": 0, "5x4": 0, "6x4": -1, "5x5": 0, "6x5": 0, "7x5": 0, "6x6": -1, "7x6": 1}
# MTD(f) is bitbully's default search. Clearing the table is left out of both solvers' times.
RIVAL = """
import sys, time
from bitbully.bitbully_core import BitBullyCore, BoardCore
solver = BitBullyCore()
for line in sys.stdin:
    board = BoardCore()
    board.setBoard([int(digit) - 1 for digit in line.strip()])
    solver.resetTranspositionTable()
    start = time.process_time()
    score = solver.mtdf(board, 0)
    print(score, time.process_time() - start, flush=True)
"""
data_argument = click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))


def positions(data: Path, name: str) -> list[tuple[str, State, int]]:
    lines = map(str.split, (data / f"{name}.txt").read_text().splitlines())
    return [(moves, replay(GAME, parse_moves(GAME, moves)), int(score)) for moves, score in lines]


def require(found: int, expected: int, what: str) -> None:
    if found != expected:
        raise click.ClickException(f"{what}: {found}, not {expected}")


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@data_argument
@click.argument("python", type=click.Path(exists=True, dir_okay=False))
@click.option("--count", type=click.IntRange(1), help=f"Positions of each set.  [default: {TIMED}]")
def speed(data: Path, python: str, count: int | None) -> None:
    """Time both solvers in turn on exact scores, in CPU time, with no book, an empty table and one thread."""
    solver = Solver(GAME, new_table(64), use_book=False)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([python, "-c", RIVAL], text=True, **pipes) as rival:
        for name, usual in TIMED.items():
            sample, ours, theirs = positions(data, name)[: count or usual], 0.0, 0.0
            for moves, state, score in sample:
                solver.forget()
                start = process_time()
                require(solver.score(state), score, moves)
                ours += process_time() - start
                print(moves, file=rival.stdin, flush=True)
                answer, seconds = rival.stdout.readline().split()
                require(int(answer), score, f"bitbully on {moves}")
                theirs += float(seconds)
            each = f"{1000 * ours / len(sample):.1f} ms against {1000 * theirs / len(sample):.1f}"
            judge(f"{name}, {len(sample)} positions, {each}", theirs / ours, at_least=2.5, unit=" times")


@main.command()
@data_argument
@click.option("--no-book", is_flag=True)
def scores(data: Path, no_book: bool) -> None:
    """Check the solver's score for every position of every test set."""
    solver = Solver(GAME, new_table(1024), use_book=not no_book)
    for name in SETS:
        start, every = process_time(), positions(data, name)
        for moves, state, score in every:
            require(solver.score(state), score, moves)
        click.echo(f"{name}: all {len(every)} match, in {process_time() - start:.1f} s")


@main.command()
def boards() -> None:
    """Solve empty boards of several sizes with no book, and check the first player's result."""
    for board, value in KNOWN.items():
        game = load_game(f"connect4:{board}")
        solver, start = Solver(game, new_table(64), use_book=False), process_time()
        require(solver.score(game.start(), weak=True), value, board)
        click.echo(f"{board}: {value}, as known, in {process_time() - start:.2f} s")


if __name__ == "__main__":
    main()
