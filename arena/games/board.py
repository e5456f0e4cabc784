"""`BoardState`, the easiest start for a new game: a plain grid of cells, with no shortcuts to get wrong."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Hashable, Iterable, Mapping, Set
from copy import deepcopy
from enum import Enum
from typing import TYPE_CHECKING

from arena.games.base import Game, State
from arena.games.grid import LETTERS

if TYPE_CHECKING:
    from typing import Self

EMPTY = "."
Cell = tuple[int, int]
"""A cell is its row, from 0 at the top, and its column, from 0 on the left."""
_DIRECTIONS = ((0, 1), (1, 0), (1, 1), (1, -1))


class BoardState(State):
    """A position on a grid. A subclass gives `choices` and `make`, and everything else follows.

    Any attributes that the subclass adds are copied with the position, and are part of its key.
    """

    __slots__ = ("__dict__", "cells", "last", "line", "next_seat")

    cells: list[list[str]]
    """The rows from the top. A cell is `.` if it is empty, a seat's digit, or any other one character."""
    last: list[Cell]
    """The cells that `put` or `drop` filled in the last move, which a picture of the board marks."""
    line: list[Cell]
    """The cells that ended the game, which a picture of the board marks."""
    next_seat: int
    """The seat that moves after this move. `make` may change it, to give or to skip a turn."""

    def __init__(self, game: Game, rows: Iterable[Iterable[str]]) -> None:
        self.game, self.moves, self.to_move, self.scores = game, [], 1, None
        self.cells, self.last, self.line, self.next_seat = [list(row) for row in rows], [], [], 2

    @abstractmethod
    def choices(self) -> list[str]:
        """Return the moves that the seat `to_move` may make. It is not called once the game is over."""

    @abstractmethod
    def make(self, move: str) -> None:
        """Change the board by one of the `choices`, and call `win`, `lose` or `draw` if the game ends."""

    def legal_moves(self) -> list[str]:
        return [] if self.scores else list(self.choices())

    def play(self, move: str) -> None:
        self.require_legal(move)
        self.last, self.next_seat = [], self.to_move % self.game.seats + 1
        self.make(move)
        self.moves.append(move)
        self.to_move = self.next_seat

    def win(self, line: Iterable[Cell] = ()) -> None:
        """End the game as a win for the seat to move, which won by the cells of `line`."""
        self.line = list(line)
        self.scores = tuple(float(seat + 1 == self.to_move) for seat in range(self.game.seats))

    def lose(self, line: Iterable[Cell] = ()) -> None:
        """End the game as a loss for the seat to move, which lost by the cells of `line`."""
        self.line, rivals = list(line), self.game.seats - 1
        self.scores = tuple((seat + 1 != self.to_move) / rivals for seat in range(self.game.seats))

    def draw(self) -> None:
        """End the game as a draw between all the seats."""
        self.scores = (1 / self.game.seats,) * self.game.seats

    def put(self, cell: Cell) -> None:
        """Put a piece of the seat to move on a cell."""
        self.cells[cell[0]][cell[1]] = str(self.to_move)
        self.last.append(cell)

    def open_columns(self) -> list[str]:
        """Return the letters, from `a` on the left, of the columns whose top cell is empty."""
        return [LETTERS[column] for column, cell in enumerate(self.cells[0]) if cell == EMPTY]

    def drop(self, letter: str) -> Cell:
        """Drop a piece of the seat to move down an open column until something stops it. Return its cell."""
        cells, row, column = self.cells, 0, LETTERS.index(letter)
        while row + 1 < len(cells) and cells[row + 1][column] == EMPTY:
            row += 1
        self.put((row, column))
        return row, column

    def line_through(self, cell: Cell, length: int) -> list[Cell]:
        """Return the cells of a straight line of at least `length` equal pieces through `cell`, if any."""
        cells, piece = self.cells, self.cells[cell[0]][cell[1]]
        for down, right in _DIRECTIONS:
            line = [cell]
            for sign in (1, -1):
                row, column = cell[0] + sign * down, cell[1] + sign * right
                while 0 <= row < len(cells) and 0 <= column < len(cells[row]) and cells[row][column] == piece:
                    line.append((row, column))
                    row, column = row + sign * down, column + sign * right
            if len(line) >= length:
                return sorted(line)
        return []

    def copy(self) -> Self:
        twin = object.__new__(type(self))
        twin.game, twin.to_move, twin.scores, twin.next_seat = self.game, self.to_move, self.scores, 0
        twin.moves, twin.last, twin.line = self.moves.copy(), self.last.copy(), self.line.copy()
        twin.cells = [row.copy() for row in self.cells]
        if added := vars(self):
            vars(twin).update(deepcopy(added, {id(self.game): self.game}))
        return twin

    def key(self) -> Hashable:
        return self.board_text(), self.to_move, _frozen(vars(self))

    def board_text(self) -> str:
        return "/".join(map("".join, self.cells))

    def last_cells(self) -> list[Cell]:
        return self.last.copy()

    def winning_cells(self) -> list[Cell]:
        return self.line.copy()


def _frozen(value: object) -> Hashable:
    """Return a hashable value that is equal for values with equal contents."""
    if isinstance(value, Mapping):
        return frozenset((key, _frozen(each)) for key, each in value.items())
    if isinstance(value, Set):
        return frozenset(value)
    if isinstance(value, Iterable) and not isinstance(value, str):
        return tuple(map(_frozen, value))
    is_record = hasattr(value, "__dict__") and not isinstance(value, (Enum, Game, type))
    return _frozen(vars(value)) if is_record else value
