"""Evaluations for the games that are won by a line of discs."""

from typing import Any

from arena.games import GridGame
from arena_engines.heuristics.base import Heuristic
from arena_engines.weights import BOTTOM_DISC


class GridHeuristic(Heuristic):
    """The order of moves in any game on a grid: drops before other moves, and the centre before the edges."""

    game: GridGame

    def __init__(self, game: GridGame) -> None:
        super().__init__(game)
        self.centrality = {move: -abs(2 * at - game.width + 1) for at, move in enumerate(game.columns)}
        self._preferences = {**self.centrality, "swap": -1}

    def preference(self, move: str) -> int:
        if move in self._preferences:
            return self._preferences[move]
        return self.centrality.get(move.rpartition(":")[2], 0) - self.game.width


class Connect4Heuristic(GridHeuristic):
    """An evaluation that counts open lines, and values a threat by who would get its cell in the end."""

    has_evaluation = True
    _WEIGHT_BY_DISCS_MISSING = ((3, 1), (2, 4), (1, 4))
    _THREAT = 12
    _THREAT_ON_OWN_ROW = 36

    def __init__(self, game: GridGame) -> None:
        super().__init__(game)
        # Added to a tally, these fill the counters of lines with any disc, or with few enough missing.
        self._any_disc = (game.connect - 1) * game.one_per_line
        self._nearly_full = [
            (missing * game.one_per_line, weight)
            for missing, weight in self._WEIGHT_BY_DISCS_MISSING
            if missing < game.connect
        ]
        # Once the other columns are full, these rows fall to whoever moves when the disc count is even.
        parity = (game.width - 1) * game.height % 2
        even_rows = sum(game.bottom_row << row for row in range(parity, game.height, 2))
        self._rows_by_parity = (even_rows, game.all_cells ^ even_rows)

    def evaluate(self, state: Any, seat: int) -> int:
        parity = state.filled.bit_count() & 1
        lead = self._prospects(state.mover, state.waiter, state.filled, parity)
        lead -= self._prospects(state.waiter, state.mover, state.filled, 1 - parity)
        return lead if seat == state.to_move else -lead

    def _prospects(self, own: int, other: int, filled: int, parity: int) -> int:
        """Return the worth of the open lines and threats of the player whose tally is `own`."""
        unblocked = self.game.full_lines & ~(other + self._any_disc)
        value = lines = 0
        for missing, weight in self._nearly_full:
            lines = (own + missing) & unblocked
            value += weight * lines.bit_count()
        if lines:
            threats = self.game.cells_of(lines) & ~filled
            value += self._THREAT * threats.bit_count()
            value += self._THREAT_ON_OWN_ROW * (threats & self._rows_by_parity[parity]).bit_count()
        return value


class PopOutHeuristic(Connect4Heuristic):
    """The evaluation for PopOut, which adds the discs in the bottom row, whose owner can make a column fall.

    A threat is worth the same on any row, since a pop upsets who would get its cell.
    """

    _THREAT = 20
    _THREAT_ON_OWN_ROW = 0

    def _prospects(self, own: int, other: int, filled: int, parity: int) -> int:
        control = BOTTOM_DISC * (own & self.game.bottom_row).bit_count()
        return control + super()._prospects(own, other, filled, parity)
