"""What the games with discs in columns share: notation, bitboards and lines.

Cell (column, row), counted from the bottom left, is bit `column * (height + 1) + row`. The spare bit above
each column stops a carry from reaching the next one.

A *tally* is one player's bitboard with, in the bits above it, a counter for every line on the board. The
counters start so that a full line sets its top bit: a move is one addition, and a test for a win is one AND.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from typing import ClassVar

from arena.games.base import Game
from arena.games.options import Number, Option

LETTERS = "abcdefghijklmnopqrst"
GRID_OPTIONS: Mapping[str, Option] = {
    "width": Number(7, 1, len(LETTERS)),
    "height": Number(6, 1, 20),
    "connect": Number(4, 2, 20),
}
POP = "pop:"
_DIGITS_TO_LETTERS = str.maketrans("123456789", LETTERS[:9])
_SEAT_OF_SIDE = {"r": 1, "y": 2, "1": 1, "2": 2}


class GridGame(Game):
    """The rules that all two-seat games of discs in columns share, with the board's tables of bits."""

    seats = 2
    words: ClassVar[tuple[str, ...]] = ()
    """The moves that are words, such as `swap`, and so must not be read as column letters run together."""
    notation = "A move is a column's letter."
    swap = False

    def __init__(self, spec: str, width: int, height: int, connect: int) -> None:
        self.spec, self.width, self.height, self.connect = spec, width, height, connect
        self.columns = tuple(LETTERS[:width])
        self.stride = height + 1
        self.bottom_row = sum(1 << column * self.stride for column in range(width))
        self.all_cells = self.bottom_row * ((1 << height) - 1)
        self.drops: dict[str, tuple[int, int, int]] = {}
        """For each column's letter, the bitboards of its bottom cell, of all its cells and
        of its top cell.
        """
        for index, letter in enumerate(self.columns):
            bottom = 1 << index * self.stride
            self.drops[letter] = (bottom, (bottom << height) - bottom, bottom << height - 1)
        self.pops = {POP + letter: cells for letter, cells in self.drops.items()}

        self.tally_steps = [0] + [1 << cell for cell in range(width * self.stride)]
        """What a disc adds to its owner's tally, indexed by the `bit_length` of the disc's bit."""
        self.line_cells: dict[int, int] = {}
        """The bitboard of each line on the board, keyed by the `bit_length` of the top bit of its counter."""
        self.one_per_line = 0
        top = (connect - 1).bit_length()
        for index, line in enumerate(self._lines()):
            one = 1 << width * self.stride + index * (top + 1)
            self.one_per_line += one
            self.line_cells[one.bit_length() + top] = sum(1 << cell for cell in line)
            for cell in line:
                self.tally_steps[cell + 1] += one
        self.full_lines = self.one_per_line << top
        self.empty_tally = self.full_lines - connect * self.one_per_line

    def _lines(self) -> Iterator[range]:
        reach = self.connect - 1
        for across, up in ((0, 1), (1, 0), (1, 1), (1, -1)):
            step = across * self.stride + up
            for column in range(self.width - across * reach):
                for row in range(self.height):
                    if 0 <= row + up * reach < self.height:
                        first = column * self.stride + row
                        yield range(first, first + step * self.connect, step)

    @cached_property
    def opening_plies(self) -> int:
        return max(1, min(self.width * self.height // 7, 6))

    @cached_property
    def actions(self) -> tuple[str, ...]:
        return (*self.columns, *self.other_moves())

    def other_moves(self) -> Iterable[str]:
        """Return every move of the game that is not a plain drop, in the order in which
        `actions` lists them.
        """
        return ()

    def rules(self) -> list[str]:
        return [
            "Players take turns to drop a disc into a column, where it falls to the lowest free place.",
            f"The first with {self.connect} in a line, across, up or slanting, wins.",
        ]

    def drawing(self) -> dict[str, object]:
        return {"shape": "grid", "width": self.width, "height": self.height}

    def moves_in(self, word: str) -> list[str]:
        kind, colon, target = word.rpartition(":")
        if self.width <= 9 and target.isdigit():
            target = target.translate(_DIGITS_TO_LETTERS)
        if word in self.words or not target or not set(target) <= set(self.columns):
            return [word]
        return [kind + colon + target] if colon else list(target)

    def tally_of(self, cells: int) -> int:
        """Return the amount that the discs of the bitboard `cells` add to their owner's tally."""
        total = 0
        while cells:
            highest = cells.bit_length()
            total += self.tally_steps[highest]
            cells ^= 1 << highest - 1
        return total

    def read_fen(self, fen: str) -> tuple[int, int, int]:
        """Parse a FEN such as `7/7/7/7/3y3/3r3 r 2` into seat 1's tally, seat 2's tally and the seat to move.

        Raises `ValueError` if it is malformed, does not fit the board, or has a gap under a disc.
        """
        board, side, *_ = [*fen.lower().split(), "", ""]
        rows = re.sub("[0-9]{1,2}", lambda run: "." * int(run[0]), board).split("/")
        if len(rows) != self.height or not all(re.fullmatch(f"[ry.]{{{self.width}}}", row) for row in rows):
            raise ValueError(
                f"a FEN has {self.height} rows of {self.width} cells: r, y or a count of empties"
            )
        if side not in _SEAT_OF_SIDE:
            raise ValueError("the side to move in a FEN is r, y, 1 or 2")
        tallies = {"r": self.empty_tally, "y": self.empty_tally}
        for column, cells in enumerate(zip(*reversed(rows))):  # noqa: B905 (strict needs Python 3.10)
            discs = "".join(cells).rstrip(".")
            if "." in discs:
                raise ValueError(f"the FEN has a gap under a disc in column {LETTERS[column]}")
            for row, disc in enumerate(discs):
                tallies[disc] += self.tally_steps[column * self.stride + row + 1]
        return tallies["r"], tallies["y"], _SEAT_OF_SIDE[side]

    def cells_of(self, lines: int) -> int:
        """Return the bitboard of all the cells in some lines.

        `lines` has the top bit of each one's counter set.
        """
        cells = 0
        while lines:
            highest = lines.bit_length()
            cells |= self.line_cells[highest]
            lines ^= 1 << highest - 1
        return cells

    def threats(self, tally: int, filled: int) -> int:
        """Return the bitboard of the cells outside `filled` that would complete a line for
        the owner of `tally`.
        """
        return self.cells_of((tally + self.one_per_line) & self.full_lines) & ~filled

    def mirrored(self, cells: int) -> int:
        """Return the bitboard `cells` with its columns in reverse order."""
        column = (1 << self.stride) - 1
        image = 0
        for _ in range(self.width):
            image = image << self.stride | cells & column
            cells >>= self.stride
        return image

    def places(self, cells: int) -> list[tuple[int, int]]:
        """Return the cells of a bitboard as a list of (row from the top, column), both from 0."""
        return [
            (self.height - 1 - row, column)
            for row in reversed(range(self.height))
            for column in range(self.width)
            if cells >> column * self.stride + row & 1
        ]

    def board_text(self, first: int, second: int) -> str:
        """Return the board in the form of `State.board_text`, given the tallies of seats 1 and 2."""
        size = self.width * self.stride
        # Read as hexadecimal, binary digits get four bits each, so the two boards add up without carrying.
        seats = int(f"{first & self.all_cells:b}", 16) + 2 * int(f"{second & self.all_cells:b}", 16)
        cells = f"{seats:0{size}x}"[::-1].replace("0", ".")
        return "/".join([cells[row :: self.stride] for row in reversed(range(self.height))])


@lru_cache(maxsize=1 << 14)
def fall(game: GridGame, discs: int) -> int:
    """Return the change in a player's tally when a column is popped.

    `discs` is the bitboard of that player's discs in the column. Each moves down a row, or off the board.
    """
    return game.tally_of(discs >> 1 & game.all_cells) - game.tally_of(discs)
