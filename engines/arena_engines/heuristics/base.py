"""The questions that the engines ask about a game."""

from collections.abc import Sequence
from random import Random
from typing import Any, ClassVar

from arena.games import Game


class Heuristic:
    """What the engines know about one game. This base class uses only `State`, and so serves for any game."""

    guides_greedy: ClassVar[bool] = False
    """Whether `greedy` chooses by `evaluate`, as it must in a game where `preference` says too little."""
    has_evaluation: ClassVar[bool] = False
    """Whether `evaluate` is overridden. If it is not, the plain `mcts` judges a position by random play."""

    def __init__(self, game: Game) -> None:
        self.game = game

    def evaluate(self, state: Any, seat: int) -> int:
        """Return how well `seat` stands in an unfinished game: 0 is level, and 100 is a clear lead."""
        return 0

    def settle(self, state: Any) -> Any:
        """Return the position that a plain search evaluates in place of `state`: after any obvious gains."""
        return state

    def preference(self, move: str) -> int:
        """Return how promising a move is without a look at the board. Higher is better."""
        return 0

    def candidates(self, state: Any) -> tuple[list[str], bool]:
        """Return the legal moves that deserve a full search, best first, and whether there may be others."""
        return sorted(state.legal_moves(), key=self.preference, reverse=True), False

    def root_candidates(self, state: Any) -> tuple[list[str], bool]:
        """Return the `candidates` of the position that a search starts from, where more care is affordable.

        If the flag is false, the search chooses among these moves alone.
        """
        return self.candidates(state)

    def ordered_moves(self, state: Any) -> tuple[list[str], int]:
        """Return every legal move, with the `candidates` first, and how many candidates there are."""
        moves, more = self.candidates(state)
        return _with_others(state, moves) if more else moves, len(moves)

    def root_moves(self, state: Any, rng: Random) -> tuple[list[str], int]:
        """Return the moves that a search from `state` may choose, and how many of the first are promising.

        The promising ones are in order of `preference`, and `rng` orders those that tie.
        """
        moves, more = self.root_candidates(state)
        rng.shuffle(moves)
        moves.sort(key=self.preference, reverse=True)
        return _with_others(state, moves) if more else moves, len(moves)

    def winning_turn(self, state: Any) -> Sequence[str]:
        """Return moves with which the player to move wins before the turn ends, or none if no win is seen."""
        wins: list[str] = state.winning_moves()
        return wins[:1]


def _with_others(state: Any, moves: list[str]) -> list[str]:
    return moves + [move for move in state.legal_moves() if move not in moves]
