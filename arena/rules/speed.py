"""This module tells the user when their rules are slow enough to lose games for bots that have a clock."""

from random import Random
from statistics import median
from time import thread_time

from arena.games import Game

_MOVES_TIMED = 20
_SLOW_SECONDS = 0.001
"""A bot that only looks for a win in one makes dozens of moves, so at this pace it nears the usual clock."""


def notes_on_speed(game: Game) -> list[str]:
    """Return a note if a move of a user's game takes long, and otherwise none."""
    if not game.file:
        return []
    state, rng, seconds = game.start(), Random(1), list[float]()
    while len(seconds) < _MOVES_TIMED and not state.scores:
        started = thread_time()
        state = state.after(rng.choice(state.legal_moves()))
        seconds.append(thread_time() - started)
    if median(seconds) < _SLOW_SECONDS:
        return []
    return [
        f"The rules in {game.file.name} take over {_SLOW_SECONDS * 1000:g} ms a move, and a Python bot runs "
        "them on its own clock, so it may lose on time through them. Use --nodes, or a long --movetime."
    ]
