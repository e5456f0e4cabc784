"""Sequences of moves: reading, replaying and counting them."""

from __future__ import annotations

from collections.abc import Iterable

from arena.games.base import Game, IllegalMoveError, State


def parse_moves(game: Game, text: str) -> list[str]:
    """The moves in `text` as people type them: `d d c`, `D, D, C`, `ddc` or `443`.

    A word that is no move stays as it is, for `replay` to refuse.
    """
    return [move for word in text.lower().replace(",", " ").split() for move in game.moves_in(word)]


def replay(game: Game, moves: Iterable[str]) -> State:
    """The position after `moves`. Raises `IllegalMoveError` with the number of the move at fault."""
    state = game.start()
    try:
        for move in moves:
            state.play(move)
    except IllegalMoveError as error:
        raise IllegalMoveError(f"move {len(state.moves) + 1}: {error}") from None
    return state


def perft(state: State, depth: int) -> int:
    """How many sequences of exactly `depth` moves lead on from `state`."""
    if depth == 0:
        return 1
    count = 0
    pending = [(state, depth)]
    while pending:
        state, depth = pending.pop()
        if depth == 1:
            count += len(state.legal_moves())
        else:
            pending += [(state.after(move), depth - 1) for move in state.legal_moves()]
    return count
