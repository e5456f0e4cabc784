"""Iterative-deepening alpha-beta. With more than two seats it assumes that all the others play against it."""

from collections.abc import Hashable

from arena.sdk import State, Turn
from arena_engines.heuristics import heuristic_for

_WIN = 1_000_000
"""Less the game's length in moves, so that a position has one value however deep in a search it lies."""
_DECIDED = _WIN // 2
_MAX_DEPTH = 200
_TABLE_ENTRIES = 500_000


class _OutOfBudgetError(Exception):
    pass


class _Search:
    """The search for one move. Values are always from the searching seat's view."""

    def __init__(self, state: State, turn: Turn) -> None:
        self.root, self.turn, self.seat = state, turn, turn.seat
        self.heuristic = heuristic_for(state.game)
        self.moves = state.legal_moves()
        """The root's moves, with the best so far first."""
        turn.rng.shuffle(self.moves)
        self.moves.sort(key=self.heuristic.preference, reverse=True)
        self.score = 0
        self.nodes = 0
        self.guessed = False
        """Whether this iteration met its horizon anywhere; if not, it saw the game out."""
        self.table: dict[Hashable, tuple[int, int, int, str]] = {}
        """Depth, lower bound, upper bound and best move, by position."""

    def run(self) -> str:
        if wins := self.root.winning_moves():
            self.turn.report(depth=1, nodes=1, mate=1, pv=wins[:1])
            return wins[0]
        last_depth = _MAX_DEPTH if self.turn.depth is None else min(max(self.turn.depth, 1), _MAX_DEPTH)
        for depth in range(1, last_depth + 1):
            try:
                self._search_root(depth)
            except _OutOfBudgetError:
                self._report(depth - 1)
                break
            self._report(depth)
            if abs(self.score) > _DECIDED or not self.guessed or len(self.moves) == 1:
                break
        return self.moves[0]

    def _search_root(self, depth: int) -> None:
        self.guessed = False
        best = -_WIN
        for move in self.moves.copy():
            value = self._value(self.root.after(move), depth - 1, best, _WIN)
            if value > best:
                self.score = best = value
                self.moves.remove(move)
                self.moves.insert(0, move)

    def _value(self, state: State, depth: int, alpha: int, beta: int) -> int:
        if self.turn.should_stop(self.nodes):
            raise _OutOfBudgetError
        self.nodes += 1
        if state.scores:
            score = state.scores[self.seat - 1]
            return _WIN - len(state.moves) if score == 1 else 0 if score else len(state.moves) - _WIN
        sign = 1 if state.to_move == self.seat else -1
        if state.winning_moves():
            return sign * (_WIN - len(state.moves) - 1)
        if depth == 0:
            self.guessed = True
            return self.heuristic.evaluate(state, self.seat)

        key = state.key()
        moves = self.heuristic.ordered(state)
        if entry := self.table.get(key):
            known_depth, lower, upper, known_best = entry
            if known_depth == depth and (lower >= beta or upper <= alpha or lower == upper):
                return lower if lower >= beta else upper
            moves.sort(key=known_best.__ne__)

        best, best_move = -sign * _WIN, moves[0]
        low, high = alpha, beta
        for move in moves:
            value = self._value(state.after(move), depth - 1, low, high)
            if sign * value > sign * best:
                best, best_move = value, move
                low, high = (max(low, value), high) if sign > 0 else (low, min(high, value))
                if low >= high:
                    break
        if entry or len(self.table) < _TABLE_ENTRIES:
            self.table[key] = (
                depth,
                best if best > alpha else -_WIN,
                best if best < beta else _WIN,
                best_move,
            )
        return best

    def _report(self, depth: int) -> None:
        mate = None
        if abs(self.score) > _DECIDED:
            plies = _WIN - abs(self.score) - len(self.root.moves)
            mate = plies if self.score > 0 else -plies
        self.turn.report(depth=depth, nodes=self.nodes, score=self.score, mate=mate, pv=self.moves[:1])


def choose(state: State, turn: Turn) -> str:
    return _Search(state, turn).run()
