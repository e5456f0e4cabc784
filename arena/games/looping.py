"""The rule that ends games which could otherwise go on for ever."""

from __future__ import annotations

from collections.abc import Hashable

from arena.games.base import State
from arena.games.options import Number


def max_moves_option(default: int) -> Number:
    return Number(default, 1, 100_000)


def note_position(state: State, seen: tuple[Hashable, ...], max_moves: int) -> tuple[Hashable, ...]:
    """Draw an unfinished game at `max_moves`, or if its position is twice among the keys in `seen`.

    Returns `seen` with this position added. After a move that cannot be undone, pass an empty `seen`.
    """
    key = state.key()
    if not state.scores and (len(state.moves) >= max_moves or seen.count(key) == 2):
        state.scores = (1 / state.game.seats,) * state.game.seats
    return (*seen, key)
