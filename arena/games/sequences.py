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
    """The moves in `text` as people type them: `d d c`, `D, D, C`, `ddc` or `443`.

    A word that is no move stays as it is, for `replay` to refuse.
    """
    return [move for word in text.lower().replace(",", " ").split() for move in game.moves_in(word)]


def position_in(game: Game, line: str) -> str | None:
    """The moves on a line of a file, less a comment and what `arena solve` adds. None if there are none."""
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


def movers(game: Game, moves: Sequence[str]) -> list[int]:
    """The seat that made each move. Where seats need not alternate, only as far as the moves are legal."""
    if game.alternates:
        return [ply % game.seats + 1 for ply in range(len(moves))]
    state, seats = game.start(), []
    with suppress(IllegalMoveError):
        for move in moves:
            seat = state.to_move
            state.play(move)
            seats.append(seat)
    return seats
