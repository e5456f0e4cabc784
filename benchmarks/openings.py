"""Compare how many games it takes to tell two close engines apart on the default and on random openings.

The number of games is proportional to the variance of a pair's score, divided by the square of the mean lead.
"""

import json
import subprocess
from collections import defaultdict
from pathlib import Path
from statistics import fmean, variance
from tempfile import TemporaryDirectory

import click
from measuring import ARENA, judge, measure


def games_needed(engines: tuple[str, str], openings: str, games: int, seed: int) -> tuple[float, float]:
    """Play a match, and estimate how many games it takes for the lead to reach two standard errors.

    Return that number of games, and its relative standard error.
    """
    options = [f"--openings={openings}", f"--games={games}", f"--seed={seed}", "--out=run", "--no-report"]
    with TemporaryDirectory() as folder:
        measure([*ARENA, "run", f"new={engines[0]}", f"old={engines[1]}", *options], Path(folder))
        lines = subprocess.check_output([*ARENA, "export", "run"], cwd=folder).splitlines()
    leads: dict[int, float] = defaultdict(float)
    for game in map(json.loads, lines):
        leads[game["round"]] += (game["scores"][game["players"].index("new")] - 0.5) / 2
    lead = fmean(leads.values())
    needed = 2 * 4 * variance(leads.values()) / lead**2
    click.echo(f"{openings}: {0.5 + lead:.1%} in {len(lines):,} games; {needed:.0f} games separate the two")
    return needed, (needed / len(lines)) ** 0.5


@click.command(help=__doc__)
@click.option(
    "--engines", nargs=2, default=("alphabeta:nodes=4000", "alphabeta:nodes=1000"), show_default=True
)
@click.option("--against", default="random:8", show_default=True)
@click.option("--games", type=click.IntRange(100), default=14000, show_default=True)
@click.option("--seed", default=1, show_default=True)
def main(engines: tuple[str, str], against: str, games: int, seed: int) -> None:
    (ours, our_error), (theirs, their_error) = (
        games_needed(engines, openings, games, seed) for openings in ("auto", against)
    )
    error = ours / theirs * (our_error**2 + their_error**2) ** 0.5
    judge(f"Share of the games, with a standard error of {error:.2f}", ours / theirs, at_most=0.7)


if __name__ == "__main__":
    main()
