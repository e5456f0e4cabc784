"""This module lists the ways to read a column out of what a bot has returned or done."""

from __future__ import annotations

import numbers
import re
from collections.abc import Iterator, Mapping
from typing import Any

from arena.games import State
from arena.sdk.search.grids import grids_in, parts_of
from arena.sdk.search.positions import COLUMNS

_FREE = '["abcdefg".index(move) for move in state.legal_moves()]'
_NAMES_A_MOVE = re.compile(r"(move|col|column|action|choice|decision|best)\w*(\[\d\])?$", re.IGNORECASE)


def as_column(value: Any) -> int | None:
    """Return the column that an adapter's result stands for, as the arena would take it, or else None."""
    if isinstance(value, str):
        return COLUMNS.index(value) if len(value) == 1 and value in COLUMNS else None
    return int(value) if hasattr(value, "__index__") and not isinstance(value, bool) else None


def readings_of(variables: Mapping[str, Any], state: State) -> dict[str, int]:
    """Map each expression that could turn an adapter's variables into a column to the column that it gives.

    The plainest expression comes first. There are none if the call has spoilt the board that it was given,
    which shows that the board was of the wrong kind, such as lists where a copy of an array was meant.
    """
    answer, board = variables.get("answer"), variables.get("board")
    played = list(_played_on(board, "board", state))
    if (
        not played
        and (grids := grids_in(board))
        and not any(each.shows(state) or each.is_empty for each in grids)
    ):
        return {}
    plain = [pair for path, part in parts_of(answer, 2, "answer") for pair in _numbers(path, part, state)]
    kept = [
        pair
        for name in ("player", "board")
        for path, part in parts_of(variables.get(name), 2, name)
        if _NAMES_A_MOVE.search(path) and not isinstance(part, (list, dict))
        for pair in _numbers(path, part, state)
    ]
    from_one = [
        (f"{source} - 1", column - 1) for source, column in [*plain, *kept] if not source.startswith("max")
    ]
    return dict([*plain, *played, *_played_on(answer, "answer", state), *kept, *from_one])


def _numbers(path: str, value: Any, state: State) -> Iterator[tuple[str, int]]:
    """Yield the column that a value is, or that it scores highest if it has a score for each column."""
    free = [COLUMNS.index(move) for move in state.legal_moves()]
    items = value.tolist() if hasattr(type(value), "tolist") else value
    if (column := as_column(value if not getattr(value, "ndim", 0) else None)) is not None:
        yield path, column
    elif (isinstance(items, float) and items.is_integer()) or (isinstance(items, str) and items.isdecimal()):
        yield f"int({path})", int(items)
    elif isinstance(items, (list, tuple, dict)) and len(items) in (7, len(free)):
        scores = dict(enumerate(items)) if not isinstance(items, dict) else items
        is_whole = isinstance(items, dict) or len(items) == 7
        if is_whole and all(isinstance(scores.get(each), numbers.Real) for each in free):
            yield f"max({_FREE}, key=lambda column: {path}[column])", max(free, key=scores.__getitem__)


def _played_on(value: Any, name: str, state: State) -> Iterator[tuple[str, int]]:
    """Yield the column of the one new disc, if the value holds a grid of the position after one more move."""
    for grid in grids_in(value):
        for move in state.legal_moves() if grid.lines else ():
            if seen := grid.shows(state.after(move)):
                layout, values = seen
                cell = (
                    f"{name}{grid.path}[column][row]"
                    if layout.by_column
                    else f"{name}{grid.path}[row][column]"
                )
                empty = values.get(0, "")
                if empty is None or isinstance(empty, (int, float, str)):
                    height = f"sum({cell} != {empty!r} for row in range(6))"
                    is_new = f'{height} > state.moves.count("abcdefg"[column])'
                    yield f"next(column for column in range(7) if {is_new})", COLUMNS.index(move)
