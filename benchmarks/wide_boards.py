"""Compare the solver's speed on 9x7 with another solver's. Each has one thread and an empty 256 MB table.

PEER is a program that reads one position a line, as column letters, and prints `SCORE CPU_SECONDS` for each.
Only positions that take PEER from 0.1 to 10 s count.
"""

import subprocess
import sys
from contextlib import suppress
from random import Random
from time import process_time

from arena.games import load_game
from arena.solver.searcher import new_table
from arena.solver.solving import Solver

GAME = load_game("connect4:9x7")


def positions(rng):
    while True:
        state = GAME.start()
        for _ in range(rng.randrange(22, 30)):
            if not (safe := [move for move in state.legal_moves() if not state.after(move).winning_moves()]):
                break
            state.play(rng.choice(safe))
            if state.scores:
                break
        else:
            yield state


def main(peer, count):
    solver, ours, theirs = Solver(GAME, new_table(256)), [], []
    for state in positions(Random(1)):
        with suppress(subprocess.TimeoutExpired):
            done = subprocess.run(
                [peer], input="".join(state.moves), capture_output=True, text=True, timeout=12
            )
            score, seconds = map(float, done.stdout.split())
            if 0.1 <= seconds <= 10:
                solver.forget()
                started = process_time()
                assert solver.score(state) == score, state.moves
                ours.append(process_time() - started)
                theirs.append(seconds)
        if len(ours) == count:
            break
    print(f"{count} positions, all scores equal: {sum(ours):.1f} s against {sum(theirs):.1f} s")
    ratios = sorted(its / own for its, own in zip(theirs, ours, strict=True))
    print(f"{sum(theirs) / sum(ours):.2f} times as fast; by position {ratios[0]:.1f} to {ratios[-1]:.1f}")


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else 20)
