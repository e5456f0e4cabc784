"""Pop 10: fill the board, then pop discs out of your lines until you have kept enough."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from typing import ClassVar

from arena.games.base import Description
from arena.games.discs import WIN_FOR, DiscState, max_moves_option, note_position
from arena.games.grid import GRID_OPTIONS, POP, GridGame
from arena.games.options import Number, Option

PASS = "pass"


class Pop10(GridGame):
    name = "pop10"
    title = "Pop 10"
    summary = "Pop 10: fill the board, then pop discs from your lines until you have kept ten"
    options: ClassVar[Mapping[str, Option]] = {
        **GRID_OPTIONS,
        "target": Number(10, 1, 1000),
        "max_moves": max_moves_option(1000),
    }
    alternates = False
    words = (PASS,)
    notation = "A move is a column (d), a pop of your own bottom disc (pop:d), or with nothing to pop, pass."

    def __init__(self, spec: str, width: int, height: int, connect: int, target: int, max_moves: int) -> None:
        super().__init__(spec, width, height, connect)
        self.target, self.max_moves = target, max_moves
        self.cells = width * height
        self.lines_through = {
            move: sum(1 << counter - 1 for counter, line in self.line_cells.items() if line & bottom)
            for move, (bottom, _, _) in self.pops.items()
        }
        """For each pop move, a mask of the top bits of the counters of the lines that pass
        through its disc.
        """

    @property
    def opening_plies(self) -> int:
        # The opening covers two rows, because one row can be filled in too few ways.
        return min(2 * self.width, (self.cells + 1) // 2)

    def other_moves(self) -> Iterable[str]:
        return [*self.pops, PASS]

    def rules(self) -> list[str]:
        return [
            "First the players take turns to fill the board, row by row. Lines do not win.",
            "Then a turn is to pop a disc of one's own from the bottom row (pop:c).",
            f"If it was in a line of {self.connect}, the player keeps it and pops "
            "again. If not, the player drops it back in, into another column if one has room.",
            f"The first to keep {self.target} wins. A third repetition or "
            f"{self.max_moves:,} moves is a draw.",
        ]

    def start(self) -> Pop10State:
        state = Pop10State(self)
        state.kept, state.in_hand, state.popping_again, state.seen = (0, 0), "", False, ()
        return state


class Pop10State(DiscState):
    __slots__ = ("in_hand", "kept", "popping_again", "seen")

    game: Pop10
    kept: tuple[int, int]
    """How many discs seats 1 and 2 have kept."""
    in_hand: str
    """The letter of the column whose popped disc must now be put back, or empty if no disc is in hand."""
    popping_again: bool
    """Whether the player to move has just kept a disc, and so moves again."""
    seen: tuple[Hashable, ...]

    @property
    def filling(self) -> bool:
        """Whether the game is in its first phase, in which the players fill the board."""
        return len(self.moves) < self.game.cells

    @property
    def mid_turn(self) -> bool:
        return not self.scores and (self.popping_again or bool(self.in_hand))

    def legal_moves(self) -> list[str]:
        if self.scores:
            return []
        if self.in_hand:
            return [move for move in self.open_columns if move != self.in_hand] or [self.in_hand]
        game = self.game
        if self.filling:
            row = len(self.moves) // game.width
            empty = ~self.filled >> row
            return [move for move in self.open_columns if empty & game.drops[move][0]]
        return self._pops_of(self.mover) or [PASS]

    def play(self, move: str) -> None:
        game = self.game
        if move not in self.legal_moves():
            raise self._refusal(move)
        self.moves.append(move)
        self.popping_again = False
        if move not in game.pops:
            if move != PASS:
                self._drop(move)
            self.in_hand = ""
            self._end_turn()
        elif self.mover & game.lines_through[move]:
            self._pop(move)
            self._keep()
        else:
            self._pop(move)
            self.in_hand = move.removeprefix(POP)
        irreversible = self.popping_again or len(self.moves) <= game.cells
        self.seen = note_position(self, () if irreversible else self.seen, game.max_moves)

    def _keep(self) -> None:
        first, second = self.kept
        self.kept = (first + 1, second) if self.to_move == 1 else (first, second + 1)
        self.popping_again = True
        if self.game.target in self.kept:
            self.scores = WIN_FOR[self.to_move]

    def keeping_moves(self) -> list[str]:
        """Return the legal pops whose disc is in a line, so that the player would keep it."""
        lines = self.mover & self.game.full_lines
        if not lines or self.scores or self.in_hand or self.filling:
            return []
        return [move for move, through in self.game.lines_through.items() if lines & through]

    def copy(self) -> Pop10State:
        twin = super().copy()
        twin.kept = self.kept
        twin.in_hand = self.in_hand
        twin.popping_again = self.popping_again
        twin.seen = self.seen
        return twin

    def key(self) -> Hashable:
        return self.board_key(), self.kept, self.in_hand

    def symmetric_key(self) -> Hashable:
        return self.key() if self.in_hand else (self.symmetric_board_key(), self.kept, "")

    def winning_moves(self) -> list[str]:
        return self.keeping_moves() if self.kept[self.to_move - 1] == self.game.target - 1 else []

    def winning_cells(self) -> list[tuple[int, int]]:
        return []

    def describe(self, move: str) -> Description:
        game = self.game
        if move == PASS:
            return Description("Passes, with no disc of its own in the bottom row.")
        if move not in game.pops:
            return Description(f"Puts the popped disc back, in column {move}." if self.in_hand else "")
        line = game.places(game.cells_of(self.mover & game.lines_through[move]))
        outcome = "in a line, so it is kept" if line else "in no line, so it must go back"
        sentence = f"Pops its disc from column {move[-1]}. It was {outcome}."
        [popped] = removed = super().describe(move).removed
        # The discs above the popped one fall by a row.
        rest = [(row + (column == popped[1]), column) for row, column in line if (row, column) != popped]
        return Description(sentence, removed, rest, places=False)

    def counters(self) -> list[int]:
        own = self.to_move - 1
        return [
            self.kept[own],
            self.kept[1 - own],
            self.game.columns.index(self.in_hand) + 1 if self.in_hand else 0,
        ]

    def holdings(self) -> list[str]:
        return [f"{count} of {self.game.target} kept" for count in self.kept]

    def status(self) -> str:
        if self.scores:
            return ""
        if self.in_hand:
            return f"put back the disc from {self.in_hand}"
        return "fill the lowest row" if self.filling else "pop again" if self.popping_again else "pop"
