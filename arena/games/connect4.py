"""Connect Four, on any board, with an optional swap rule."""

from __future__ import annotations

from collections.abc import Mapping
from typing import ClassVar

from arena.games.base import State
from arena.games.grid import GRID_OPTIONS, GridGame
from arena.games.options import Flag, Option

SWAP = "swap"
_WIN_FOR = {1: (1.0, 0.0), 2: (0.0, 1.0)}
_DRAW = (0.5, 0.5)
_blank = object.__new__


class Connect4(GridGame):
    name = "connect4"
    summary = "Drop discs into columns; the first line wins"
    options: ClassVar[Mapping[str, Option]] = {**GRID_OPTIONS, "swap": Flag(False)}
    words = (SWAP,)

    def __init__(self, spec: str, width: int, height: int, connect: int, swap: bool) -> None:
        super().__init__(spec, width, height, connect)
        self.swap = swap
        self.drops: dict[str, tuple[int, int, int]] = {}
        """By move, the bitboards of the column's bottom cell, of all its cells and of its top cell."""
        for index, letter in enumerate(self.columns):
            bottom = 1 << index * self.stride
            self.drops[letter] = (bottom, (bottom << height) - bottom, bottom << height - 1)

    def start(self) -> Connect4State:
        state = _blank(Connect4State)
        state.game = self
        state.moves = []
        state.to_move = 1
        state.scores = None
        state.mover = state.waiter = self.empty_tally
        state.filled = 0
        state.open_columns = self.columns
        return state

    def from_fen(self, fen: str) -> Connect4State:
        state = self.start()
        first, second, state.to_move = self.read_fen(fen)
        state.mover, state.waiter = (first, second) if state.to_move == 1 else (second, first)
        state.filled = (first | second) & self.all_cells
        state.open_columns = tuple(move for move in self.columns if not state.filled & self.drops[move][2])
        if state.mover & self.full_lines:
            raise ValueError("in the FEN the side to move has already won")
        if state.waiter & self.full_lines:
            state.scores = _WIN_FOR[3 - state.to_move]
        elif not state.open_columns:
            state.scores = _DRAW
        return state


class Connect4State(State):
    __slots__ = ("filled", "mover", "open_columns", "waiter")

    game: Connect4
    mover: int
    """The tally of the player to move."""
    waiter: int
    filled: int
    open_columns: tuple[str, ...]

    def legal_moves(self) -> list[str]:
        if self.scores:
            return []
        if self.game.swap and self.to_move == 2 and not self.mover & self.filled:
            return [*self.open_columns, SWAP]
        return [*self.open_columns]

    def play(self, move: str) -> None:
        game = self.game
        try:
            bottom, column, top = game.drops[move]
        except KeyError:
            if move not in self.legal_moves():
                raise self._refusal(move) from None
            # After a swap the disc still belongs to whoever waits, so only the turn changes.
            self.moves.append(move)
            self.to_move = 1
            return
        disc = (self.filled + bottom) & column
        if not disc or self.scores:
            raise self._refusal(move)
        self.filled += disc
        tally = self.mover + game.tally_steps[disc.bit_length()]
        self.mover = self.waiter
        self.waiter = tally
        self.moves.append(move)
        if tally & game.full_lines:
            self.scores = _WIN_FOR[self.to_move]
        elif disc == top:
            index = self.open_columns.index(move)
            self.open_columns = self.open_columns[:index] + self.open_columns[index + 1 :]
            if not self.open_columns:
                self.scores = _DRAW
        self.to_move = 3 - self.to_move

    def copy(self) -> Connect4State:
        twin = _blank(Connect4State)
        twin.game = self.game
        twin.moves = self.moves.copy()
        twin.to_move = self.to_move
        twin.scores = self.scores
        twin.mover = self.mover
        twin.waiter = self.waiter
        twin.filled = self.filled
        twin.open_columns = self.open_columns
        return twin

    def key(self) -> int:
        # A column's filled cells plus one player's discs is a different number for each possible column.
        return ((self.mover & self.filled) + self.filled) * 4 + self.to_move

    def symmetric_key(self) -> int:
        image = self.game.mirrored((self.mover & self.filled) + self.filled)
        return min(self.key(), image * 4 + self.to_move)

    def board_text(self) -> str:
        if self.to_move == 1:
            return self.game.board_text(self.mover, self.waiter)
        return self.game.board_text(self.waiter, self.mover)

    def winning_moves(self) -> list[str]:
        game = self.game
        cells = game.threats(self.mover, self.filled) & (self.filled + game.bottom_row)
        if not cells or self.scores:
            return []
        return [move for move in self.open_columns if cells & game.drops[move][1]]

    def winning_cells(self) -> list[tuple[int, int]]:
        return self.game.places(self.game.cells_of(self.waiter & self.game.full_lines))
