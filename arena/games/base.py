"""The interface that every game shares."""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from typing import Self


class IllegalMoveError(ValueError):
    """The move is not legal here. The state is as it was."""


class State(ABC):
    """One position, and the moves that led to it. Seats count from 1; players need not alternate."""

    __slots__ = ("game", "moves", "scores", "to_move")

    game: "Game"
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


class Game(ABC):
    """Rules with their options set."""

    name: str
    spec: str
    """The one spelling of this game: defaults left out, so that equal games have equal specs."""
    seats: int

    @abstractmethod
    def start(self) -> State:
        """The starting position."""
