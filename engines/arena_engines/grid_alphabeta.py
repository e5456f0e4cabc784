"""Alpha-beta for games of dropped discs: Python deepens and applies the swap rule, and a kernel searches."""

from arena.games.grid import GridGame
from arena.sdk import State, Turn
from arena_engines import KERNELS
from arena_engines.grid_position import MOVES, NUMBERS, set_discs, set_rules
from arena_engines.layouts import FULL, SCOUT, SWAP, TABLE_ENTRIES, UNBOUNDED, WIN, AlphaBeta
from arena_engines.line_tables import Weights, fill_tables
from arena_engines.machine_code import allocate, entry_point

_NODES_PER_SLICE = 2000
"""How many positions the kernel visits between two looks at the clock: a fraction of a millisecond."""


class _OutOfBudgetError(Exception):
    """The turn's limit was reached in the middle of a search."""

    pass


class GridAlphaBeta:
    """The `alphabeta` engine's search for one game of Connect Four or Five-in-a-Row."""

    def __init__(self, game: GridGame, weights: Weights | None = None) -> None:
        self.search = search = allocate(AlphaBeta)
        self._root = search.frames[0]
        self._set_root = entry_point(KERNELS["alphabeta"], "set_root", search)
        self._advance = entry_point(KERNELS["alphabeta"], "advance", search)
        set_rules(search.position, game)
        fill_tables(search, game, weights or Weights())
        search.reduce_after, search.reduce_from = 2, 4
        self._moves: list[int] = []
        """The columns that can be played at the root, with the best so far first."""
        self._score = 0
        self._lost: set[int] = set()
        """The columns that this search has proved to lose."""
        self._unsteady: dict[tuple[int, int], int] = {}
        """The values that `_steady` was given in this search, by move and depth."""
        self.forget()

    def forget(self) -> None:
        """Make the table's entries stop matching, so that the search plays as a new process would."""
        # The salt's low bits stay zero, so that no key of an earlier game can match in the same slot.
        self.search.salt += 0x9E3779B97F5 * TABLE_ENTRIES

    def choose(self, state: State, turn: Turn) -> str:
        """Search within the turn's limit, report, and return the best move. The mover has no win at once."""
        position = self.search.position
        set_discs(position, state)
        self._set_root()
        empty = position.empty
        self._moves = [NUMBERS[move] for move in state.legal_moves() if move != MOVES[SWAP]]
        turn.rng.shuffle(self._moves)
        self._moves.sort(key=lambda column: abs(2 * column + 1 - position.width))
        self._score = 0
        self._lost.clear()
        self._unsteady.clear()
        for depth in range(1, min(empty if turn.depth is None else max(turn.depth, 1), empty) + 1):
            earlier_score = self._score
            try:
                self._search_root(depth, turn)
            except _OutOfBudgetError:
                if self._score <= -WIN:
                    # The moves tried at this depth lose, but one of the rest may not.
                    self._moves.sort(key=self._lost.__contains__)
                    self._score = earlier_score
                return self._announce(depth - 1, empty, turn)
            if abs(self._score) >= WIN or len(state.legal_moves()) == 1:
                break
        return self._announce(depth, empty, turn)

    def _search_root(self, depth: int, turn: Turn) -> None:
        """Search every column to `depth`, and keep the best one first in `_moves`."""
        position = self.search.position
        best = -UNBOUNDED
        for column in self._moves.copy():
            if position.swap_at == position.empty - 1:
                # The opponent takes whichever side is better.
                value = -abs(self._steady(column, depth, self._value(column, depth, -UNBOUNDED, turn)))
            else:
                value = self._value(column, depth, best, turn)
            if value <= -WIN:
                self._lost.add(column)
            if value > best:
                best = value
                self._score = self._steady(SWAP, depth, best) if position.swap_at == position.empty else best
                self._moves.remove(column)
                self._moves.insert(0, column)

    def _steady(self, move: int, depth: int, value: int) -> int:
        """Return the mean of a move's value at this depth and at the one before, unless the value is exact.

        Whether to swap turns on the value's sign, and the evaluation favours whoever moved last.
        """
        self._unsteady[move, depth] = value
        if abs(value) >= WIN or depth == self.search.position.empty:
            return value
        return (value + self._unsteady.get((move, depth - 1), value)) // 2

    def _value(self, column: int, depth: int, alpha: int, turn: Turn) -> int:
        """Return the value of a drop in `column`, or a bound on it if that is no more than `alpha`."""
        search, root = self.search, self._root
        root.moves[0], root.count, root.tried = column, 1, 0
        root.depth, root.alpha, root.beta, root.best = depth, alpha, UNBOUNDED, -UNBOUNDED
        root.stage = FULL if alpha == -UNBOUNDED or depth == 1 else SCOUT
        while True:
            # The first ply takes microseconds, and without it a short clock would overlook a threat.
            late = depth > 1 and turn.should_stop()
            if late or (turn.nodes is not None and search.nodes >= turn.nodes):
                raise _OutOfBudgetError
            pause_at = search.nodes + _NODES_PER_SLICE
            search.pause_at = pause_at if turn.nodes is None else min(pause_at, turn.nodes)
            if self._advance():
                return int(root.best)

    def _announce(self, depth: int, empty: int, turn: Turn) -> str:
        """Report the search, and return its move: the best drop, or a swap if that is better."""
        move, score, mate = self._moves[0], self._score, None
        swaps = self.search.position.swap_at == empty and score < 0
        if swaps:
            move, score = SWAP, -score
        if abs(score) >= WIN:
            plies = empty - (abs(score) - WIN) + swaps
            mate = plies if score > 0 else -plies
        turn.report(depth=depth, nodes=self.search.nodes, score=score, mate=mate, pv=[MOVES[move]])
        return MOVES[move]
