"""Measure the score of `alphabeta` against Fairy-Stockfish at equal time. Run it on an idle machine."""

import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from statistics import fmean, stdev

import click

ARENA = [sys.executable, "-P", "-m", "arena"]
TARGETS = {"connect4": 0.75, "connect4:9x7": 0.65}
# Fairy-Stockfish is told to keep no time in reserve. The wide margin keeps both sides from losing on time.
RIVAL_OPTIONS = "Move Overhead=0,Minimum Thinking Time=0"
MARGIN_MS = 2000


def play(spec: str, rival: str, options: dict[str, int]) -> list[dict]:
    with tempfile.TemporaryDirectory() as folder:
        flags = [f"--{key}={value}" for key, value in options.items()]
        flags += [f"--game={spec}", "--openings=random:4", f"--margin={MARGIN_MS}", f"--out={folder}/run"]
        engines = ["alphabeta", f"rival=uci:{rival}:{RIVAL_OPTIONS}"]
        subprocess.run([*ARENA, "run", *engines, *flags, "--no-report", "--quiet"], check=True)
        export = subprocess.run([*ARENA, "export", f"{folder}/run"], check=True, capture_output=True)
    return [json.loads(line) for line in export.stdout.splitlines()]


def summary(games: list[dict]) -> str:
    rounds, times = defaultdict(list), defaultdict(list)
    for game in games:
        rounds[game["round"]].append(game["scores"][game["players"].index("alphabeta")])
        for ply, spent in enumerate(game["times_ms"]):
            if spent is not None:
                times[game["players"][ply % 2]].append(spent)
    scores = [score for pair in rounds.values() for score in pair]
    margin = 1.96 * stdev(map(fmean, rounds.values())) / len(rounds) ** 0.5
    return (
        f"{fmean(scores):.1%} ± {margin:.1%} (+{scores.count(1)} ={scores.count(0.5)} -{scores.count(0)}), "
        f"{sum(game['culprit'] is not None for game in games)} forfeits; "
        f"{fmean(times['alphabeta']):.1f} ms a move against {fmean(times['rival']):.1f}"
    )


@click.command(help=__doc__)
@click.option("--rival", default="/usr/games/fairy-stockfish", show_default=True)
@click.option("--game", "specs", multiple=True, type=click.Choice(list(TARGETS)), default=list(TARGETS))
@click.option("--games", type=click.IntRange(4), default=400, show_default=True)
@click.option("--movetime", default=20, show_default=True)
@click.option("--jobs", default=1, show_default=True)
@click.option("--seed", default=1, show_default=True)
def main(rival: str, specs: tuple[str, ...], **options: int) -> None:
    for spec in specs:
        click.echo(f"{spec}: {summary(play(spec, rival, options))}; target {TARGETS[spec]:.0%}")


if __name__ == "__main__":
    main()
