"""Iterative-deepening alpha-beta. With more than two seats it assumes that all the others play against it."""

from collections.abc import Hashable

from arena.sdk import State, Turn
from arena_engines.heuristics import heuristic_for

_WIN = 1_000_000
"""Less the game's length in moves, so that a position has one value however deep in a search it lies."""
_DECIDED = _WIN // 2
_MAX_DEPTH = 100
_TABLE_ENTRIES = 500_000
_FREE_STEPS = 3
"""Depth counts turns, but a turn with more steps than this counts again."""
_REDUCTION = 2
"""A move that is no candidate is first searched this much less deeply, and not at all near the horizon."""


class _OutOfBudgetError(Exception):
    pass


class _Search:
    """The search for one move. Values are always from the searching seat's view."""

    def __init__(self, state: State, turn: Turn) -> None:
        self.root, self.turn, self.seat = state, turn, turn.seat
        self.heuristic = heuristic_for(state.game)
        self.moves, self.more = self.heuristic.first_moves(state)
        """The root's candidates, with the best so far first."""
        turn.rng.shuffle(self.moves)
        self.moves.sort(key=self.heuristic.preference, reverse=True)
        self.score = 0
        self.lost: set[str] = set()
        """The root's moves that are proved to lose."""
        self.nodes = 0
        self.guessed = False
        """Whether this iteration met its horizon anywhere; if not, it saw the game out."""
        self.table: dict[Hashable, tuple[int, int, int, str]] = {}
        """Depth, lower bound, upper bound and best move, by position."""

    def run(self) -> str:
        if wins := self.heuristic.winning_turn(self.root):
            self.turn.report(depth=1, nodes=1, mate=len(wins), pv=wins)
            return wins[0]
        last_depth = _MAX_DEPTH if self.turn.depth is None else min(max(self.turn.depth, 1), _MAX_DEPTH)
        for depth in range(1, last_depth + 1):
            earlier_score = self.score
            try:
                self._search_root(depth)
            except _OutOfBudgetError:
                if self.score < -_DECIDED:
                    # The moves tried at this depth lose, but one of the rest may not.
                    self.moves.sort(key=self.lost.__contains__)
                    self.score = earlier_score
                self._report(depth - 1)
                break
            self._report(depth)
            if abs(self.score) > _DECIDED or not self.guessed or len(self.root.legal_moves()) == 1:
                break
        return self.moves[0]

    def _search_root(self, depth: int) -> None:
        self.guessed = False
        best = -_WIN
        candidates = self.moves.copy()
        others = [move for move in self.root.legal_moves() if move not in candidates] if self.more else []
        for move in candidates + others:
            # One iteration is full width, so that a double threat is found whichever move makes it.
            if move in candidates or best < -_DECIDED or depth == _REDUCTION:
                value = self._value_of_move(self.root, move, depth, 0, best, _WIN)
                if value < -_DECIDED:
                    self.lost.add(move)
            else:
                value = self._value_of_long_shot(self.root, move, depth, 0, best, _WIN)
            if value > best:
                self.score = best = value
                self.moves = [move, *(other for other in self.moves if other != move)]

    def _value_of_move(self, state: State, move: str, depth: int, steps: int, alpha: int, beta: int) -> int:
        child = state.after(move)
        if child.mid_turn and steps < _FREE_STEPS:
            return self._value(child, depth, steps + 1, alpha, beta)
        return self._value(child, depth - 1, 0, alpha, beta)

    def _value_of_long_shot(
        self, state: State, move: str, depth: int, steps: int, alpha: int, beta: int
    ) -> int:
        mine = state.to_move == self.seat
        if depth <= _REDUCTION:
            self.guessed = True
            return -_WIN if mine else _WIN
        value = self._value_of_move(state, move, depth - _REDUCTION, steps, alpha, beta)
        if value > alpha if mine else value < beta:
            return self._value_of_move(state, move, depth, steps, alpha, beta)
        return value

    def _value(self, state: State, depth: int, steps: int, alpha: int, beta: int) -> int:
        if self.turn.should_stop(self.nodes):
            raise _OutOfBudgetError
        self.nodes += 1
        if state.scores:
            score = state.scores[self.seat - 1]
            return _WIN - len(state.moves) if score == 1 else 0 if score else len(state.moves) - _WIN
        if wins := self.heuristic.winning_turn(state):
            return (1 if state.to_move == self.seat else -1) * (_WIN - len(state.moves) - len(wins))
        if depth == 0:
            self.guessed = True
            return self.heuristic.evaluate(self.heuristic.settled(state), self.seat)

        key = state.key()
        first = ""
        if entry := self.table.get(key):
            known_depth, lower, upper, first = entry
            if known_depth == depth and (lower >= beta or upper <= alpha or lower == upper):
                return lower if lower >= beta else upper
        best, best_move = self._best_move(state, first, depth, steps, alpha, beta)
        if entry or len(self.table) < _TABLE_ENTRIES:
            self.table[key] = (
                depth,
                best if best > alpha else -_WIN,
                best if best < beta else _WIN,
                best_move,
            )
        return best

    def _best_move(
        self, state: State, first: str, depth: int, steps: int, low: int, high: int
    ) -> tuple[int, str]:
        sign = 1 if state.to_move == self.seat else -1
        moves, more = self.heuristic.candidates(state)
        if first:
            moves = [first, *[move for move in moves if move != first]]
        candidates = len(moves)
        best, best_move = -sign * _WIN, moves[0]
        for index, move in enumerate(moves, 1):
            # A loss is only believed once every defence has been tried in full.
            if index <= candidates or sign * best < -_DECIDED:
                value = self._value_of_move(state, move, depth, steps, low, high)
            else:
                value = self._value_of_long_shot(state, move, depth, steps, low, high)
            if sign * value > sign * best:
                best, best_move = value, move
                low, high = (max(low, value), high) if sign > 0 else (low, min(high, value))
                if low >= high:
                    break
            if more and index == candidates:
                if depth > _REDUCTION or sign * best < -_DECIDED:
                    moves += [other for other in state.legal_moves() if other not in moves]
                else:
                    self.guessed = True
        return best, best_move

    def _report(self, depth: int) -> None:
        mate = None
        if abs(self.score) > _DECIDED:
            plies = max(1, _WIN - abs(self.score) - len(self.root.moves))
            mate = plies if self.score > 0 else -plies
        self.turn.report(depth=depth, nodes=self.nodes, score=self.score, mate=mate, pv=self.moves[:1])


def choose(state: State, turn: Turn) -> str:
    return _Search(state, turn).run()
