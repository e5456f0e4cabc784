"""Compare the simulations a second of `mcts` with those of OpenSpiel's C++ MCTSBot with one random rollout.

PYTHON is an interpreter that has open_spiel installed. The two take turns to search the empty 7x6 board, with
proofs of wins and losses switched on, and are timed by CPU time.
"""

import subprocess
from random import Random
from statistics import median
from time import process_time

import click

from arena.sdk import Turn, load_game
from arena_engines import mcts

TARGET = 15
# OpenSpiel scores from -1 to 1, so its exploration constant of 1.8 equals our 0.9.
RIVAL = """
import sys, time, pyspiel
simulations, seed = map(int, sys.argv[1:])
game = pyspiel.load_game("connect_four")
rollout = pyspiel.RandomRolloutEvaluator(1, seed)
bot = pyspiel.MCTSBot(game, rollout, 1.8, simulations, 4000, True, seed, False)
start = time.process_time()
root = bot.mcts_search(game.new_initial_state())
print(root.explore_count / (time.process_time() - start))
"""


def our_rate(simulations: int, seed: int) -> float:
    state, reports = load_game("connect4").start(), []
    turn = Turn(["nodes", str(simulations)], 1, Random(seed), {}, reports.append, lambda _: False)
    start = process_time()
    mcts.choose(state, turn)
    seconds = process_time() - start
    words = reports[-1].split()
    return int(words[words.index("nodes") + 1]) / seconds


def rival_rate(python: str, simulations: int, seed: int) -> float:
    return float(subprocess.check_output([python, "-c", RIVAL, str(simulations), str(seed)]))


@click.command(help=__doc__)
@click.argument("python", type=click.Path(exists=True, dir_okay=False))
@click.option("--simulations", "sizes", multiple=True, default=[1_000, 10_000, 100_000], show_default=True)
@click.option("--repeats", default=5, show_default=True)
def main(python: str, sizes: tuple[int, ...], repeats: int) -> None:
    our_rate(max(sizes), 0)  # This loads the search, so that loading is not timed.
    for size in sizes:
        rates = [(our_rate(size, seed), rival_rate(python, size, seed)) for seed in range(repeats)]
        ours, theirs = map(median, zip(*rates, strict=True))
        click.echo(
            f"{size:>9,} simulations a search: {ours:,.0f} a second against {theirs:,.0f}, "
            f"{ours / theirs:.1f} times; target {TARGET}"
        )


if __name__ == "__main__":
    main()
