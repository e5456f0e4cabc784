"""This module makes positions of any game whose value is known, because the game is about to end."""

from __future__ import annotations

from collections.abc import Hashable
from random import Random
from typing import NamedTuple

from arena.games import Game, State

_GAMES = 600
_MOST_WORK = 600_000
"""No game is begun once this many moves have been looked at. A clock would differ between machines."""
_LONGEST_GAME = 1000


class Known(NamedTuple):
    state: State
    scores: tuple[float, ...]
    """How the game ends with best play."""


def known_positions(game: Game) -> tuple[list[Known], list[State]]:
    """Return distinct positions that are won in one move or lost in two, and some from earlier in the games.

    They end games whose players move at random, but take a win and avoid giving one.
    """
    rng, work = Random(1), 0
    known: dict[Hashable, Known] = {}
    others = []
    for _ in range(_GAMES):
        state, line = game.start(), list[State]()
        while not state.scores and len(line) < _LONGEST_GAME:
            moves = state.legal_moves()
            rng.shuffle(moves)
            line.append(state)
            work += len(moves)
            if wins := state.winning_moves():
                end = state.after(wins[0])
                known.setdefault(state.symmetric_key(), Known(state, end.scores or ()))
                break
            for move in moves:
                after = state.after(move)
                if not (loss := _loss_for(state.to_move, after)):
                    break
                work += len(moves)
            else:
                known.setdefault(state.symmetric_key(), Known(state, loss))
            state = after
        others.append(rng.choice(line))
        if work > _MOST_WORK:
            break
    return list(known.values()), others


def _loss_for(seat: int, state: State) -> tuple[float, ...]:
    """Return the scores if `seat` has lost, or if another seat is to move and can win. Else return ()."""
    if not state.scores and state.to_move != seat and (wins := state.winning_moves()):
        state = state.after(wins[0])
    return state.scores if state.scores and state.scores[seat - 1] == 0 else ()
