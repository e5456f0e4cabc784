"""Measure how long it takes to grade a run of the ladder, and how many moves get no grade."""

import json
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from measuring import ARENA, judge, measure


@click.command(help=__doc__)
@click.option("--games", default=20, show_default=True, help="Per pairing.")
@click.option("--seed", default=1, show_default=True)
def main(games: int, seed: int) -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        measure([*ARENA, "run", f"--games={games}", f"--seed={seed}", "--out=run", "--no-report"], folder)
        cost = measure([*ARENA, "grade", "run", "--quiet"], folder)
        lines = subprocess.check_output([*ARENA, "export", "run"], cwd=folder).splitlines()
    grades = [grade for game in map(json.loads, lines) for grade in game["grades"][len(game["opening"]) :]]
    click.echo(f"{cost.output}\n{len(lines):,} games and {len(grades):,} moves, in {cost.peak_mb:.0f} MB")
    judge("Unknown moves", 100 * grades.count(None) / len(grades), at_most=1, unit="%")
    judge("CPU time a game, starting up included", cost.cpu_seconds / len(lines), at_most=0.2, unit=" s")


if __name__ == "__main__":
    main()
