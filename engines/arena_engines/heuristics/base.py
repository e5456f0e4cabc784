"""The questions that the engines ask about a game."""

from collections.abc import Sequence
from math import tanh
from typing import Any, ClassVar

from arena.games import Game


class Heuristic:
    """Knows nothing, which is enough to play any game."""

    guides_greedy: ClassVar[bool] = False
    """Whether `greedy` chooses by `evaluate`, in a game where `preference` says too little."""
    ends_playouts: ClassVar[bool] = False
    """Whether `mcts` asks for `expected_scores`, in a game where random play says too little."""
    visits_to_widen: ClassVar[int] = 1000
    """From then on `mcts` tries all of a position's moves, not only the candidates."""

    def __init__(self, game: Game) -> None:
        self.game = game

    def evaluate(self, state: Any, seat: int) -> int:
        """How well `seat` stands in an unfinished game: 0 is level, and 100 a clear lead."""
        return 0

    def expected_scores(self, state: Any) -> Sequence[float]:
        """An estimate of each seat's score. This one is for two seats."""
        first = 0.5 + 0.5 * tanh(self.evaluate(state, 1) / 150)
        return first, 1 - first

    def settled(self, state: Any) -> Any:
        """The position to evaluate at a search's horizon, once any obvious gains are taken."""
        return state

    def preference(self, move: str) -> int:
        """How promising a move is without a look at the board. Higher is better."""
        return 0

    def candidates(self, state: Any) -> tuple[list[str], bool]:
        """The legal moves that deserve a full search, best first, and whether there may be others."""
        return sorted(state.legal_moves(), key=self.preference, reverse=True), False

    def first_moves(self, state: Any) -> tuple[list[str], bool]:
        """As `candidates`, for the position that a search starts from."""
        return self.candidates(state)

    def winning_turn(self, state: Any) -> Sequence[str]:
        """Moves that win for the player to move before the turn ends, if any are seen."""
        wins: list[str] = state.winning_moves()
        return wins[:1]
