"""Alpha-beta in plain Python, for any game. With more than two seats, all the others play against it."""

from collections.abc import Hashable

from arena.sdk import State, Turn
from arena_engines.deepening import deepen
from arena_engines.heuristics import heuristic_for
from arena_engines.heuristics.look_ahead import win_in_time
from arena_engines.rule_layouts import DECIDED, REDUCTION, WIN

_TABLE_ENTRIES = 500_000
_DEPTH_OF_A_STEP = 0.25
"""Depth counts turns. A move that does not end its turn counts for this much, so that long turns end too."""


class _OutOfBudgetError(Exception):
    """The turn's limit was reached in the middle of a search."""


class _Search:
    """The search for one move. A value is for the side to move: the searching seat, or all the others."""

    def __init__(self, state: State, turn: Turn) -> None:
        self.root, self.turn, self.heuristic = state, turn, heuristic_for(state.game)
        self.nodes, self.guessed = 0, False
        self.table: dict[Hashable, tuple[float, int, int, str]] = {}
        """The depth, lower bound, upper bound and best move that were found for each position's key."""

    def search_move(self, move: str, depth: int, alpha: int, is_long_shot: bool, _: Turn) -> int | None:
        """Value one move of the root, as `deepening.MoveSearch` describes."""
        try:
            return self._value_of_move(self.root, move, depth, alpha, WIN, is_long_shot)
        except _OutOfBudgetError:
            return None

    def _side(self, state: State) -> int:
        return 1 if state.to_move == self.turn.seat else -1

    def _value_of_move(
        self, state: State, move: str, depth: float, alpha: int, beta: int, is_long_shot: bool = False
    ) -> int:
        if (
            is_long_shot
            and (value := self._value_of_move(state, move, depth - REDUCTION, alpha, beta)) <= alpha
        ):
            return value
        child = state.after(move)
        depth -= _DEPTH_OF_A_STEP if child.mid_turn else 1
        if self._side(child) == self._side(state):
            return self._value(child, depth, alpha, beta)
        return -self._value(child, depth, -beta, -alpha)

    def _value(self, state: State, depth: float, alpha: int, beta: int) -> int:
        if self.turn.should_stop(self.nodes):
            raise _OutOfBudgetError
        self.nodes += 1
        if state.scores:
            result = {1.0: 1, 0.0: -1}.get(state.scores[self.turn.seat - 1], 0)
            return self._side(state) * result * (WIN - len(state.moves))
        if wins := win_in_time(state, self.heuristic, self.turn):
            return WIN - len(state.moves) - len(wins)
        if depth <= 0:
            self.guessed = True
            return self._side(state) * self.heuristic.evaluate(self.heuristic.settle(state), self.turn.seat)
        known_depth, lower, upper, first = self.table.get(key := state.key(), (0, -WIN, WIN, ""))
        if known_depth == depth and (lower >= beta or upper <= alpha or lower == upper):
            return lower if lower >= beta else upper
        best, move = self._best_move(state, first, depth, alpha, beta)
        if first or len(self.table) < _TABLE_ENTRIES:
            self.table[key] = depth, best if best > alpha else -WIN, best if best < beta else WIN, move
        return best

    def _best_move(self, state: State, first: str, depth: float, alpha: int, beta: int) -> tuple[int, str]:
        """Search the moves, beginning with `first` if it is one, and return the best value and its move."""
        moves, promising = self.heuristic.ordered_moves(state)
        promising += first in moves[promising:]
        moves.sort(key=first.__ne__)
        best, best_move = -WIN, moves[0]
        for index, move in enumerate(moves):
            # A loss is only believed once every defence has been tried in full.
            is_long_shot = index >= promising and best > -DECIDED
            if is_long_shot and depth <= REDUCTION:
                self.guessed = True
                break
            if (
                value := self._value_of_move(state, move, depth, max(alpha, best), beta, is_long_shot)
            ) > best:
                best, best_move = value, move
                if best >= beta:
                    break
        return best, best_move


def choose(state: State, turn: Turn) -> str:
    """Search within the turn's limit, report what was found, and return the best move."""
    search = _Search(state, turn)
    return deepen(state, turn, search.search_move, search)
