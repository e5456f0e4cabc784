"""Sequences of moves: reading, replaying and counting them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

from arena.games.base import Game, IllegalMoveError, State
from arena.games.grid import GridGame

LONGEST_LINE = 10_000
_SPREADSHEET_PUNCTUATION = str.maketrans('";\ufeff\x1a', "    ")
_COLUMNS, _STATS = r"(?: \w+=-?\d+)", r"(?: \d+ \d+)?"
_SCORED = re.compile(
    "|".join(
        [
            rf"(?!0$)(|.*?[^ ,])(?:^|[ ,]+)(?:(?:[+-]\d+|0){_COLUMNS}*|\d+{_COLUMNS}+){_STATS}",
            # A bare number could be a column. It is a score after letters, or after digits run together.
            rf"([a-z ,]*[a-z])[ ,]+\d+{_STATS}",
            rf"(\d{{3,}})[ ,]+[12]?\d{_STATS}",
            r"(\d\d)[ ,]+[12]?\d",
        ]
    ),
    re.IGNORECASE,
)
_SOLVED_START = re.compile(rf" [01]{_STATS}")


def parse_moves(game: Game, text: str) -> list[str]:
    """Return the moves in `text`, written as people type them: `d d c`, `D, D, C`, `ddc` or `443`.

    A word that is not a move is returned as it is, for `replay` to refuse.
    """
    return [move for word in text.lower().replace(",", " ").split() for move in game.moves_in(word)]


def position_in(game: Game, line: str) -> str | None:
    """Return the text of the moves on one line of a file of positions, or None if the line has no position.

    A `#` comment is dropped, and so are the scores that `arena solve` writes after the moves. Empty text is
    the starting position. Raises `IllegalMoveError` if the line is longer than `LONGEST_LINE`.
    """
    line = line.partition("#")[0].rstrip("\r\n")
    if len(line) > LONGEST_LINE:
        raise IllegalMoveError(f"too long. The limit is {LONGEST_LINE:,} characters.")
    text = " ".join(line.translate(_SPREADSHEET_PUNCTUATION).split())
    if isinstance(game, GridGame) and text[-1:].isdigit():
        if _SOLVED_START.fullmatch(line):
            return ""
        if scored := _SCORED.fullmatch(text):
            return scored[scored.lastindex or 0]
    return text or None


def replay(game: Game, moves: Iterable[str]) -> State:
    """Play `moves` from the start of the game, and return the position that they lead to.

    Raises `IllegalMoveError`, with the number of the move at fault.
    """
    state = game.start()
    try:
        for move in moves:
            state.play(move)
    except IllegalMoveError as error:
        raise IllegalMoveError(f"move {len(state.moves) + 1}: {error}") from None
    return state


def perft(state: State, depth: int) -> int:
    """Count the sequences of exactly `depth` legal moves that can be played from `state`."""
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


def movers(game: Game, moves: Sequence[str]) -> list[int]:
    """Return the seat, from 1, that made each of the moves.

    In a game whose seats need not alternate, the list stops at the first illegal move.
    """
    if game.alternates:
        return [ply % game.seats + 1 for ply in range(len(moves))]
    state, seats = game.start(), []
    with suppress(IllegalMoveError):
        for move in moves:
            seat = state.to_move
            state.play(move)
            seats.append(seat)
    return seats
