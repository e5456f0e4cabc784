"""Positions with which to try a bot out. They are the same every time."""

from collections.abc import Callable, Iterator
from random import Random

from arena.games import Game, State

_GAMES_SEARCHED = 100
_LONGEST_GAME = 600


def positions_where(game: Game, wanted: Callable[[State], object]) -> Iterator[State]:
    """The first `wanted` position of each of a number of random games, which go on as long as they can."""
    for seed in range(_GAMES_SEARCHED):
        rng = Random(seed)
        state = game.start()
        while len(state.moves) < _LONGEST_GAME:
            if not state.mid_turn and wanted(state):
                yield state
                break
            following = [state.after(move) for move in state.legal_moves()]
            if not (unfinished := [each for each in following if not each.scores]):
                break
            state = rng.choice(unfinished)


def forced_positions(game: Game, count: int) -> list[State]:
    """Up to `count` positions with one legal move, each a different one. Only a bot that follows finds it."""
    found: dict[str, State] = {}
    for state in positions_where(game, lambda state: len(state.legal_moves()) == 1):
        found.setdefault(state.legal_moves()[0], state)
        if len(found) == count:
            break
    return list(found.values())
