"""The arrays of a user's game, which networks are given only if they hold all that the board shows."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from arena.errors import InputError
from arena.text import printable, quoted

if TYPE_CHECKING:
    from arena.games.base import Game, State

_EMPTY = ". "
_LARGEST_COUNTER = 127


def planes_of(state: State, seat: int) -> Any:
    """Return what `State.to_array` describes for a user's game, or raise `InputError` if that cannot be."""
    rows, counters = state.board_text().split("/"), list(state.counters())
    lengths, marks, counter_count = _layout(state.game)
    seats = "1234"[: state.game.seats]
    if list(map(len, rows)) != lengths or len(counters) != counter_count:
        raise _refusal(state, "the shape of `board_text` or the number of `counters` changes during a game")
    if strange := set("".join(rows)).difference(_EMPTY, seats, marks):
        raise _refusal(state, f"`board_text` has the piece {quoted(min(strange))}, which is no seat's digit")
    if not all(0 <= each <= _LARGEST_COUNTER and each == int(each) for each in counters):
        shown = printable(repr(counters), 80)
        raise _refusal(state, f"`counters` gives {shown}, and not whole numbers from 0 to {_LARGEST_COUNTER}")
    width, pieces = max(*lengths, 1), seats[seat - 1 :] + seats[: seat - 1] + marks
    cells = np.frombuffer("".join([row.ljust(width) for row in rows]).encode("utf-32-le"), "<u4")
    array = np.empty((len(rows), width, len(pieces) + len(counters)), np.int8)
    array[..., : len(pieces)] = cells.reshape(len(rows), width, 1) == list(map(ord, pieces))
    array[..., len(pieces) :] = counters
    return array


def array_like(first: Any, state: State, seat: int | None = None) -> Any:
    """Return `state.to_array(seat)`, and raise `InputError` unless it has the shape and type of `first`."""
    array = state.to_array(seat)
    if not (isinstance(array, np.ndarray) and array.shape == first.shape and array.dtype == first.dtype):
        raise _wrong_array(state.game)
    return array


def first_array(game: Game) -> Any:
    """Return the array of the starting position, and raise `InputError` if it is no array of a board."""
    array = game.start().to_array(None)
    if not (isinstance(array, np.ndarray) and array.ndim == 3 and array.dtype.kind in "biuf"):
        raise _wrong_array(game)
    return array


@lru_cache(maxsize=64)
def _layout(game: Game) -> tuple[list[int], str, int]:
    """Return the start's row lengths, its pieces other than digits, and how many counters it has."""
    start = game.start()
    rows = start.board_text().split("/")
    marks = sorted(each for each in set("".join(rows)) if each not in _EMPTY and not each.isdigit())
    return list(map(len, rows)), "".join(marks), len(start.counters())


def _refusal(state: State, reason: str) -> InputError:
    return InputError(
        f"{state.game.spec} cannot be made into arrays, as {reason}. Give {type(state).__name__} a method "
        "to_array(self, seat=None) that returns a NumPy array of one shape: (rows, columns, planes)."
    )


def _wrong_array(game: Game) -> InputError:
    return InputError(
        f"{game.spec}: `to_array` must return a NumPy array of numbers, shaped (rows, columns, planes), with "
        "the same shape and dtype in every position."
    )
