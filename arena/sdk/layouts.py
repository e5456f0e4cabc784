"""This module defines how a board is laid out as a network's input, and which input shapes a layout fits."""

from __future__ import annotations

import re
from collections.abc import Sequence
from math import prod
from typing import NamedTuple

from arena.errors import InputError, unknown
from arena.text import quoted

AUTO = "auto"
KEYS = ("planes", "rows", "axes")
"""These are the options that spell out a layout."""
WORDS = ("mine", "theirs", "first", "second", "empty", "playable", "last", "turn", "ones", "zeros")
WHOLE_ARRAY = "state.to_array()"
"""This stands for `Layout.planes` in a game whose array has more than the planes of two seats."""
PLANES_FIRST, PLANES_LAST = "planes+rows+columns", "rows+columns+planes"
AXES = (PLANES_FIRST, PLANES_LAST, "planes+columns+rows", "columns+rows+planes")
ROWS = ("top", "bottom")
_MOST_PLANES = 256
_TERM = re.compile(r"(^-?|[-_])(\d{0,3})([a-z]+)")


class Layout(NamedTuple):
    """A layout says what each plane holds, which row comes first, and in which order the axes go."""

    planes: str
    rows: str
    axes: str


class Board(NamedTuple):
    """This is the shape of a game's `state.to_array()`."""

    rows: int
    columns: int
    planes: int

    def named_layouts(self) -> dict[str, Layout]:
        """Return the layouts that have names of their own, as they are on this board."""
        seats = "mine+theirs" if self.planes == 2 else WHOLE_ARRAY
        return {
            "pettingzoo": Layout(seats, "top", PLANES_LAST),
            "channels": Layout(seats, "top", PLANES_FIRST),
            "openspiel": Layout("first+second+empty", "bottom", PLANES_FIRST),
            "alphazero": Layout("mine-theirs", "top", PLANES_FIRST),
        }

    def sizes(self, layout: Layout) -> list[int]:
        """Return the length of each of a layout's axes, in the layout's order."""
        planes = self.planes if layout.planes == WHOLE_ARRAY else layout.planes.count("+") + 1
        lengths = {"planes": planes, "rows": self.rows, "columns": self.columns}
        return [lengths[axis] for axis in layout.axes.split("+")]


def terms_of(plane: str) -> list[tuple[int, str]]:
    """Split a plane such as `mine-theirs` or `first_2second` into its words, each with its factor.

    Raises `InputError` if it is not written in that way.
    """
    terms = _TERM.findall(plane)
    if not terms or "".join(map("".join, terms)) != plane:
        raise InputError(
            f"{quoted(plane)} is no plane. Write a word such as mine, or a sum such as mine-theirs or "
            "first_2second, and put + between planes."
        )
    for _, _, word in terms:
        if word not in WORDS:
            raise InputError(unknown("plane", word, [*WORDS, *Board(0, 0, 2).named_layouts()]))
    return [(int(factor or 1) * (-1 if sign == "-" else 1), word) for sign, factor, word in terms]


class Input(NamedTuple):
    """This is a network's input for one position, together with the board that has to fit into it."""

    shape: tuple[int | None, ...]
    """The length of each dimension but the batch's, or None for one that the model leaves open."""
    board: Board

    def shape_for(self, layout: Layout) -> list[int] | None:
        """Return the input's shape with its open lengths filled in, or None if the layout does not fit it."""
        sizes = [size for size in self.board.sizes(layout) if size > 1]
        return _matched([size or 1 for size in self.shape], sizes) or _matched(self.shape, sizes)

    def names(self) -> list[str]:
        """Return the names of the named layouts that fit."""
        return [name for name, layout in self.board.named_layouts().items() if self.shape_for(layout)]

    def layout(self, planes: str = AUTO, rows: str = AUTO, axes: str = AUTO) -> Layout:
        """Return the layout that these options spell, taking what they leave out from the input's shape.

        Raises `InputError` if they are badly written or do not fit.
        """
        if planes == AUTO:
            if len(names := self.names()) != 1:
                raise InputError(f"its input, of shape {self}, does not tell its layout. Add :planes=.")
            [planes] = names
        if not (layout := self.board.named_layouts().get(planes)):
            if planes.count("+") >= _MOST_PLANES:
                raise InputError(f"planes names more than the limit of {_MOST_PLANES} planes.")
            for plane in planes.split("+"):
                terms_of(plane)
            orders = [Layout(planes, "top", order) for order in AXES]
            layout = next(filter(self.shape_for, orders), orders[0])
        layout = Layout(
            layout.planes, layout.rows if rows == AUTO else rows, layout.axes if axes == AUTO else axes
        )
        sizes = self.board.sizes(layout)
        if not self.shape_for(layout) and prod(sizes) != prod(size or 1 for size in self.shape):
            raise InputError(
                f"its input has the shape {self}, but planes={planes} makes {'x'.join(map(str, sizes))}."
            )
        return layout

    def options_for(self, layout: Layout) -> dict[str, str]:
        """Return the fewest options that spell out a layout, which always include `planes`."""
        for name, named in self.board.named_layouts().items():
            if named == layout or (layout.planes == WHOLE_ARRAY and named.axes == layout.axes):
                return {"planes": name} | ({"rows": layout.rows} if layout.rows != named.rows else {})
        usual = self.layout(layout.planes)
        return {
            key: value for key, value in layout._asdict().items() if key == "planes" or value not in usual
        }

    def __str__(self) -> str:
        return "x".join(str(size or "?") for size in self.shape if size != 1) or "1"


def _matched(shape: Sequence[int | None], sizes: Sequence[int]) -> list[int] | None:
    """Fill in `shape` so that each dimension holds the next few axes of `sizes`, or return None if none does.

    A flat input holds all the axes in one dimension. An open dimension takes one axis if it can.
    """
    if not shape:
        return None if sizes else []
    for count in (*range(1, len(sizes) + 1), 0):
        length = prod(sizes[:count])
        if shape[0] in (None, length) and (rest := _matched(shape[1:], sizes[count:])) is not None:
            return [length, *rest]
    return None
