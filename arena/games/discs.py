"""The position in a game of discs in columns, and the steps from which such games make their moves."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING

from arena.games.base import Description, State
from arena.games.grid import POP, GridGame, fall
from arena.games.options import Number

if TYPE_CHECKING:
    from typing import Self

WIN_FOR = {1: (1.0, 0.0), 2: (0.0, 1.0)}
DRAW = (0.5, 0.5)


class DiscState(State):
    """A position in a two-seat game of discs in columns. `grid.py` explains bitboards and tallies."""

    __slots__ = ("filled", "mover", "open_columns", "waiter")

    game: GridGame
    mover: int
    """The tally of the player to move: its bitboard, with a counter for each line in the bits above."""
    waiter: int
    """The tally of the player who is not to move."""
    filled: int
    """The bitboard of the cells that hold a disc."""
    open_columns: tuple[str, ...]
    """The letters of the columns that are not full."""

    def __init__(self, game: GridGame) -> None:
        self.game = game
        self.moves = []
        self.to_move = 1
        self.scores = None
        self.mover = self.waiter = game.empty_tally
        self.filled = 0
        self.open_columns = game.columns

    def copy(self) -> Self:
        twin = object.__new__(type(self))
        twin.game = self.game
        twin.moves = self.moves.copy()
        twin.to_move = self.to_move
        twin.scores = self.scores
        twin.mover = self.mover
        twin.waiter = self.waiter
        twin.filled = self.filled
        twin.open_columns = self.open_columns
        return twin

    def board_key(self) -> int:
        """Return a number that identifies the discs on the board and the seat to move."""
        # A column's filled cells plus one player's discs is a different number for each possible column.
        return ((self.mover & self.filled) + self.filled) * 4 + self.to_move

    def symmetric_board_key(self) -> int:
        """Return the smaller of `board_key` and the same number for the board's mirror image."""
        image = self.game.mirrored((self.mover & self.filled) + self.filled)
        return min(self.board_key(), image * 4 + self.to_move)

    def key(self) -> Hashable:
        return self.board_key()

    def symmetric_key(self) -> Hashable:
        return self.symmetric_board_key()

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
        if not self.scores or self.scores == DRAW:
            return []
        lines = [tally & self.game.full_lines for tally in (self.mover, self.waiter)]
        winners, losers = lines if self.scores[self.to_move - 1] else lines[::-1]
        return self.game.places(self.game.cells_of(winners or losers))  # In a twist, a line may lose.

    def last_cells(self) -> list[tuple[int, int]]:
        move = self.moves[-1] if self.moves else ""
        cells = self.game.drops.get(move.rpartition(":")[2])
        if cells is None:
            return []
        bottom, column, _ = cells
        return self.game.places(bottom if move.startswith(POP) else ((self.filled & column) + bottom) >> 1)

    def describe(self, move: str) -> Description:
        if move not in self.game.pops:
            return Description()
        bottom = self.game.pops[move][0]
        whose = "its own" if self.mover & bottom else "the rival's"
        sentence = f"Pops {whose} disc from the bottom of column {move[-1]}; those above fall."
        return Description(sentence, self.game.places(bottom), places=False)

    def _pops_of(self, tally: int) -> list[str]:
        """Return the pop moves for the columns whose bottom disc belongs to the owner of `tally`."""
        discs = tally & self.game.bottom_row
        return [move for move, cells in self.game.pops.items() if discs & cells[0]]

    def _drop(self, letter: str) -> None:
        """Drop the mover's disc into an open column."""
        bottom, column, top = self.game.drops[letter]
        disc = (self.filled + bottom) & column
        self.filled += disc
        self.mover += self.game.tally_steps[disc.bit_length()]
        if disc == top:
            self.find_open_columns()

    def _pop(self, move: str) -> None:
        """Take out a column's bottom disc, and let the others fall."""
        game = self.game
        bottom, column, top = game.pops[move]
        self.mover += fall(game, self.mover & column)
        self.waiter += fall(game, self.waiter & column)
        uppermost = ((self.filled & column) + bottom) >> 1
        self.filled -= uppermost
        if uppermost == top:
            self.find_open_columns()

    def find_open_columns(self) -> None:
        """Set `open_columns` afresh from `filled`."""
        filled = self.filled
        self.open_columns = tuple([move for move, cells in self.game.drops.items() if not filled & cells[2]])

    def _judge_lines(self) -> None:
        """End the game if either player has a line. If both have one, the player to move wins."""
        if self.mover & self.game.full_lines:
            self.scores = WIN_FOR[self.to_move]
        elif self.waiter & self.game.full_lines:
            self.scores = WIN_FOR[3 - self.to_move]

    def _end_turn(self) -> None:
        self.mover, self.waiter = self.waiter, self.mover
        self.to_move = 3 - self.to_move


def max_moves_option(default: int) -> Number:
    """Return the option `max_moves`, which is the number of moves after which a game is drawn."""
    return Number(default, 1, 100_000)


def note_position(state: State, seen: tuple[Hashable, ...], max_moves: int) -> tuple[Hashable, ...]:
    """Record the position after a move, and end the game as a draw if it has gone on too long or repeats.

    An unfinished game is drawn once it has `max_moves` moves, or if its key is already twice in `seen`.
    Returns `seen` with this key added. After a move that cannot be undone, pass an empty `seen`.
    """
    key = state.key()
    if not state.scores and (len(state.moves) >= max_moves or seen.count(key) == 2):
        state.scores = (1 / state.game.seats,) * state.game.seats
    return (*seen, key)


def why_cut_short(state: State) -> str:
    """Return the rule by which `note_position` drew a bundled game, or nothing if it did not."""
    seen = getattr(state, "seen", ()) if state.game.bundled_name else ()
    if not seen or not state.scores or 1 in state.scores:
        return ""
    if seen.count(seen[-1]) == 3:
        return "a third repetition of the position"
    limit = getattr(state.game, "max_moves", 0)
    return f"the limit of {limit:,} moves" if len(state.moves) == limit else ""
