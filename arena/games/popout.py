"""PopOut: drop a disc, or take one of your own out of the bottom row."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from typing import TYPE_CHECKING, ClassVar

from arena.games.base import Description
from arena.games.discs import DRAW, DiscState, max_moves_option, note_position
from arena.games.grid import GRID_OPTIONS, GridGame, fall
from arena.games.options import Option

if TYPE_CHECKING:
    from typing import Self

CLAIM_DRAW = "draw"


class PopOut(GridGame):
    name = "popout"
    title = "PopOut"
    summary = "PopOut: drop a disc, or pop one of your own from the bottom row"
    options: ClassVar[Mapping[str, Option]] = {**GRID_OPTIONS, "max_moves": max_moves_option(500)}
    words = (CLAIM_DRAW,)
    notation = "A move is a column (d), a pop of your own bottom disc (pop:d), or on a full board draw."

    def __init__(self, spec: str, width: int, height: int, connect: int, max_moves: int) -> None:
        super().__init__(spec, width, height, connect)
        self.max_moves = max_moves

    def other_moves(self) -> Iterable[str]:
        return [*self.pops, CLAIM_DRAW]

    def rules(self) -> list[str]:
        return [
            *super().rules(),
            "Instead, a player may pop a disc of their own from the bottom row (pop:c). If that gives both a "
            "line, the popper wins.",
            "The game is drawn by a claim on a full board, by a third repetition, or after "
            f"{self.max_moves:,} moves.",
        ]

    def start(self) -> PopOutState:
        return PopOutState(self)


class PopOutState(DiscState):
    __slots__ = ("seen",)

    game: PopOut
    seen: tuple[Hashable, ...]

    def __init__(self, game: PopOut) -> None:
        super().__init__(game)
        self.seen = (self.key(),)

    def legal_moves(self) -> list[str]:
        if self.scores:
            return []
        pops = self._pops_of(self.mover)
        return [*self.open_columns, *pops] if self.open_columns else [*pops, CLAIM_DRAW]

    def opening_moves(self) -> list[str]:
        return [move for move in self.legal_moves() if move in self.open_columns] or self.legal_moves()

    def play(self, move: str) -> None:
        game = self.game
        if self.scores:
            raise self._refusal(move)
        if move in self.open_columns:
            self._drop(move)
        elif move in game.pops and self.mover & game.pops[move][0]:
            self._pop(move)
        elif move == CLAIM_DRAW and not self.open_columns:
            self.scores = DRAW
        else:
            raise self._refusal(move)
        self.moves.append(move)
        self._judge_lines()
        self._end_turn()
        self.seen = note_position(self, self.seen, game.max_moves)

    def describe(self, move: str) -> Description:
        if move == CLAIM_DRAW:
            return Description("Claims a draw, as the board is full.")
        return super().describe(move)

    def copy(self) -> Self:
        twin = super().copy()
        twin.seen = self.seen
        return twin

    def winning_moves(self) -> list[str]:
        if self.scores:
            return []
        game, tally = self.game, self.mover
        wins = super().winning_moves()
        for move, (bottom, column, _) in game.pops.items():
            if tally & bottom and (tally + fall(game, tally & column)) & game.full_lines:
                wins.append(move)
        return wins
