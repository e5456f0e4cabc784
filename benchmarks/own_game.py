"""Measure what the arena adds to each move of a user's game, beyond the time of the rules themselves.

Two copies of a C engine that answers at once play on one job. A move's time is the difference between a long
run and a short one, so start-up is left out, while the pipes, the engine and storing the games are counted.
The rules' own time is that of replaying the same games here, with the calls that the referee needs.
"""

import shutil
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import click
from measuring import ARENA, compiled, judge, measure, query

from arena.sdk import load_game

HERE = Path(__file__).parent
EXAMPLES = HERE.parent / "engines/starters/games"
CASES = [("misere", "script"), ("misere", "assist"), ("blocked", "assist"), ("hex", "assist")]


def played(folder: Path, engine: Path, game: Path, mode: str, games: int) -> tuple[float, list[list[str]]]:
    """Play a run, and return its seconds and the moves of its games."""
    run = folder / "run"
    engines = [f'{name}="{engine} {mode}":plays=any' for name in "ab"]
    options = ["--games", games, "--jobs", 1, "--openings", "none", "--movetime", 1000, "--no-report"]
    cost = measure([*ARENA, "run", *engines, "--game", game, *options, "--out", run], folder)
    lines = [str(moves).split() for (moves,) in query(run, "SELECT moves FROM games WHERE culprit IS NULL")]
    if len(lines) != games:
        raise click.ClickException("the arena did not store every game whole")
    shutil.rmtree(run)
    return cost.seconds, lines


def rules_seconds(game: Path, lines: list[list[str]], *, assisted: bool) -> float:
    """Return the time of one `legal_moves` and one `play` a move, and of `board_text` too if `assisted`."""
    rules, started = load_game(str(game)), perf_counter()
    for line in lines:
        state = rules.start()
        for move in line:
            state.legal_moves()
            if assisted:
                state.board_text()
            state.play(move)
    return perf_counter() - started


@click.command(help=__doc__)
@click.option("--games", default=6000, show_default=True)
@click.option("--turns", default=3, show_default=True)
def main(games: int, turns: int) -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        engine = compiled(HERE / "instant.c", folder)
        for example, mode in CASES:
            game, totals, rules = EXAMPLES / f"{example}.py", [], []
            for _ in range(turns):
                short, few = played(folder, engine, game, mode, 20)
                long, lines = played(folder, engine, game, mode, games)
                moves = sum(map(len, lines))
                totals.append((long - short) / (moves - sum(map(len, few))) * 1e6)
                rules.append(rules_seconds(game, lines, assisted=mode == "assist") / moves * 1e6)
            added = median(total - own for total, own in zip(totals, rules, strict=True))
            title = f"{example}, {'with' if mode == 'assist' else 'without'} Assist"
            judge(f"{title}: added to the rules' {median(rules):.1f} µs", added, at_most=50, unit=" µs")


if __name__ == "__main__":
    main()
