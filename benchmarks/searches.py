"""Measure the nodes a second of `alphabeta` and `mcts` in each game, relative to Connect Four."""

import re
import sys
from importlib import import_module
from random import Random
from time import process_time

from arena.games import load_game
from arena.sdk import Turn

GAMES = ("connect4", "popout", "pop10", "powerup", "roundfour", "roundfour:players=4")


def rate(engine, spec):
    game, rng, nodes, seconds = load_game(spec), Random(1), 0, 0.0
    engine.new_game(game)
    for plies in (4, 6, 8, 10, 12) * 4:
        state, said = game.start(), []
        for _ in range(plies + 38 * (spec == "pop10")):
            safe = [move for move in state.opening_moves() if not state.after(move).winning_moves()]
            state.play(rng.choice(safe or state.legal_moves()))
        turn = Turn(["nodes", "50000"], state.to_move, rng, {}, said.append, lambda _: False)
        started = process_time()
        engine.choose(state, turn)
        seconds += process_time() - started
        nodes += int(re.findall(r"nodes (\d+)", "".join(said))[-1])
    return nodes / seconds


if __name__ == "__main__":
    for name in sys.argv[1:] or ("alphabeta", "mcts"):
        rates = {spec: rate(import_module(f"arena_engines.{name}"), spec) for spec in GAMES}
        for spec, value in rates.items():
            print(f"{name:10}{spec:22}{value:12,.0f}{value / rates['connect4']:7.2f}")
