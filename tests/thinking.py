"""Asking a bundled engine for a move, in this process."""

from importlib import import_module
from random import Random

from arena.sdk import Turn
from arena_engines import alphabeta


def think(name, state, go, seed=0, same_game=False):
    """The engine's move, and its last report."""
    if name == "alphabeta" and not same_game:
        alphabeta.new_game(state.game)  # or its table would hold what other tests and players found
    reports = [""]
    turn = Turn(go.split(), state.to_move, Random(seed), {}, reports.append, lambda _: False)
    return import_module(f"arena_engines.{name}").choose(state.copy(), turn), reports[-1]


def reported(report, key):
    """The number that follows `key`, if the report has it."""
    words = report.split()
    return int(words[words.index(key) + 1]) if key in words else None
