"""The interface that every game shares."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from arena.games.options import Option
from arena.text import quoted

if TYPE_CHECKING:
    from typing import Self


class IllegalMoveError(ValueError):
    """The move is not legal here. The state is as it was."""


class Description(NamedTuple):
    """What a move does, for a reader. Cells are as in `State.winning_cells`."""

    sentence: str = ""
    """Empty for a move that needs no explaining."""
    removed: Sequence[tuple[int, int]] = ()
    line: Sequence[tuple[int, int]] = ()
    """The cells that earned it."""
    places: bool = True
    """False if it only takes a disc out."""


class State(ABC):
    """One position, and the moves that led to it. Seats count from 1; players need not alternate."""

    __slots__ = ("game", "moves", "scores", "to_move")

    game: Game
    moves: list[str]
    to_move: int
    scores: tuple[float, ...] | None
    """One score per seat, adding up to 1; None until the game ends."""

    @abstractmethod
    def legal_moves(self) -> list[str]:
        """At least one move until the game ends, and none after."""

    @abstractmethod
    def play(self, move: str) -> None:
        """Make a move, or raise `IllegalMoveError`."""

    @abstractmethod
    def copy(self) -> Self:
        """An independent state with the same history."""

    @abstractmethod
    def key(self) -> Hashable:
        """Equal for equal positions, however they arose."""

    @abstractmethod
    def board_text(self) -> str:
        """The rows from the top joined by `/`, with `.` or a seat's digit per cell."""

    @property
    def mid_turn(self) -> bool:
        """Whether the player to move has begun a turn of several moves."""
        return False

    def symmetric_key(self) -> Hashable:
        """As `key`, but also equal for mirror images, in a game that plays the same in a mirror."""
        return self.key()

    def after(self, move: str) -> Self:
        """The position after `move`. This one stays as it is."""
        child = self.copy()
        child.play(move)
        return child

    def rows(self) -> list[list[int]]:
        """The rows of `board_text`, top one first, with each cell's seat or 0."""
        return [[int(cell) if cell.isdigit() else 0 for cell in row] for row in self.board_text().split("/")]

    def to_array(self, seat: int | None = None) -> Any:
        """A NumPy array of int8: (rows, columns, planes), top row first.

        There is a plane for each seat, the mover's or else `seat`'s first, then one filled with each of
        `counters`.
        """
        import numpy as np

        rows, seats, counters = self.board_text().split("/"), self.game.seats, self.counters()
        width = max(map(len, rows))
        cells = np.frombuffer("".join([row.ljust(width) for row in rows]).encode(), np.uint8)
        order = np.frombuffer((b"1234"[:seats] * 2)[(seat or self.to_move) - 1 :][:seats], np.uint8)
        planes = (cells.reshape(len(rows), width, 1) == order).view(np.int8)
        if not counters:
            return planes
        filled = np.broadcast_to(np.minimum(counters, 127).astype(np.int8), (len(rows), width, len(counters)))
        return np.concatenate([planes, filled], axis=2)

    def counters(self) -> list[int]:
        """What a player must know besides the board, from the mover's point of view."""
        return []

    def winning_moves(self) -> list[str]:
        """The moves with which the player to move wins at once."""
        return [
            move
            for move in self.legal_moves()
            if (scores := self.after(move).scores) and scores[self.to_move - 1] == 1
        ]

    def winning_cells(self) -> list[tuple[int, int]]:
        """The cells that won the game, as (row, column) from 0 in `board_text`."""
        return []

    def last_cells(self) -> list[tuple[int, int]]:
        """Where the last move was made, in the form of `winning_cells`."""
        return []

    def describe(self, move: str) -> Description:
        """Of a legal move that is about to be made."""
        return Description()

    def holdings(self) -> list[str]:
        """By seat, a few words on what it has besides the board; empty in a game with no such thing."""
        return []

    def status(self) -> str:
        """A few words on what kind of move is due, where the board does not tell."""
        return ""

    def opening_moves(self) -> list[str]:
        """The legal moves that a random opening chooses from."""
        return self.legal_moves()

    def _refusal(self, move: str) -> IllegalMoveError:
        reason = "the game is over" if self.scores else f"the legal moves are {' '.join(self.legal_moves())}"
        return IllegalMoveError(f"{quoted(str(move))} is not legal: {reason}")

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Self:
        return self.copy()

    def __str__(self) -> str:
        return self.board_text().replace("/", "\n")


class Game(ABC):
    """Rules with their options set. The constructor takes the spec, then each option by name."""

    name: ClassVar[str]
    title: ClassVar[str] = ""
    summary: ClassVar[str]
    options: ClassVar[Mapping[str, Option]]
    spec: str
    """The one spelling of this game: defaults left out, so that equal games have equal specs."""
    seats: int
    alternates: ClassVar[bool] = True
    """Whether every turn is one move, so that the seats move in rotation."""
    notation: ClassVar[str]
    """A sentence that tells a person how to write a move."""

    @abstractmethod
    def start(self) -> State:
        """The starting position."""

    @property
    def actions(self) -> tuple[str, ...]:
        """Every move that can ever be legal, in a fixed order."""
        raise NotImplementedError

    def rules(self) -> list[str]:
        """A few sentences from which a newcomer can follow a game."""
        return [self.summary]

    def drawing(self) -> dict[str, object]:
        """For a page: the `shape` that draws the board, its measures and any `key`. Empty if none can."""
        return {}

    def from_fen(self, fen: str) -> State:
        """The position that UGI's `position fen` describes, with no history. Raises ValueError."""
        raise ValueError(f"{self.name} has no FEN; use startpos and moves")

    @property
    def opening_plies(self) -> int:
        """A length of random opening that gives variety and leaves most of the game to play."""
        return 2 * self.seats

    def moves_in(self, word: str) -> list[str]:
        """The moves that a person means by one lower-case word."""
        return [word]

    def __repr__(self) -> str:
        return f"<game {self.spec}>"
