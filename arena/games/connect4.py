"""Connect Four, on any board, with an optional swap rule."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import ClassVar

from arena.games.base import Description
from arena.games.discs import DRAW, WIN_FOR, DiscState
from arena.games.grid import GRID_OPTIONS, GridGame
from arena.games.options import Flag, Option

SWAP = "swap"


class Connect4(GridGame):
    name = "connect4"
    title = "Connect Four"
    summary = "Drop discs into columns; the first line wins"
    options: ClassVar[Mapping[str, Option]] = {**GRID_OPTIONS, "swap": Flag(False)}
    words = (SWAP,)

    def __init__(self, spec: str, width: int, height: int, connect: int, swap: bool) -> None:
        super().__init__(spec, width, height, connect)
        self.swap = swap

    def other_moves(self) -> Iterable[str]:
        return [SWAP] if self.swap else []

    def rules(self) -> list[str]:
        rules = super().rules()
        if self.swap:
            rules.append("Instead of a first move, the second player may swap, and own the first disc.")
        return [*rules, "A full board is a draw."]

    def start(self) -> Connect4State:
        return Connect4State(self)

    def from_fen(self, fen: str) -> Connect4State:
        state = self.start()
        first, second, state.to_move = self.read_fen(fen)
        state.mover, state.waiter = (first, second) if state.to_move == 1 else (second, first)
        state.filled = (first | second) & self.all_cells
        state.find_open_columns()
        if state.mover & self.full_lines:
            raise ValueError("in the FEN the side to move has already won")
        if state.waiter & self.full_lines:
            state.scores = WIN_FOR[3 - state.to_move]
        elif not state.open_columns:
            state.scores = DRAW
        return state


class Connect4State(DiscState):
    """A position of Connect Four or Five-in-a-Row.

    This is the hottest code in the arena, so it repeats inline what `DiscState` has methods for.
    """

    __slots__ = ()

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
            self.scores = WIN_FOR[self.to_move]
        elif disc == top:
            index = self.open_columns.index(move)
            self.open_columns = self.open_columns[:index] + self.open_columns[index + 1 :]
            if not self.open_columns:
                self.scores = DRAW
        self.to_move = 3 - self.to_move

    def key(self) -> int:
        return ((self.mover & self.filled) + self.filled) * 4 + self.to_move

    def symmetric_key(self) -> int:
        return self.symmetric_board_key()

    def describe(self, move: str) -> Description:
        return Description("Swaps: the first disc is now its own." if move == SWAP else "")

    def last_cells(self) -> list[tuple[int, int]]:
        return self.game.places(self.filled) if self.moves[-1:] == [SWAP] else super().last_cells()
