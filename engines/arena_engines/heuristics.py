"""What the engines know about each game beyond its rules."""

from collections.abc import Callable
from functools import cache
from typing import Any

from arena.games import Game, State
from arena.games.connect4 import Connect4, Connect4State


class Heuristic:
    """Knows nothing, which is enough to play any game."""

    def __init__(self, game: Game) -> None:
        self.game = game

    def evaluate(self, state: Any, seat: int) -> int:
        """How well `seat` stands in an unfinished game: 0 is level, and 100 a clear lead."""
        return 0

    def preference(self, move: str) -> int:
        """How promising a move is without a look at the board. Higher is better."""
        return 0

    def ordered(self, state: State) -> list[str]:
        """The legal moves, most promising first."""
        return sorted(state.legal_moves(), key=self.preference, reverse=True)


class Connect4Heuristic(Heuristic):
    """Counts lines that can still be completed, and threats by who would get them as the board fills."""

    game: Connect4
    _WEIGHT_BY_DISCS_MISSING = ((3, 1), (2, 4), (1, 4))
    _THREAT = 12
    _THREAT_ON_OWN_ROW = 36

    def __init__(self, game: Connect4) -> None:
        super().__init__(game)
        self._centrality = {move: -abs(2 * at - game.width + 1) for at, move in enumerate(game.columns)}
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

    def preference(self, move: str) -> int:
        return self._centrality.get(move, -1)

    def evaluate(self, state: Connect4State, seat: int) -> int:
        parity = state.filled.bit_count() & 1
        lead = self._prospects(state.mover, state.waiter, state.filled, parity)
        lead -= self._prospects(state.waiter, state.mover, state.filled, 1 - parity)
        return lead if seat == state.to_move else -lead

    def _prospects(self, own: int, other: int, filled: int, parity: int) -> int:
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


_HEURISTICS: dict[str, Callable[[Any], Heuristic]] = {
    "connect4": Connect4Heuristic,
}


@cache
def heuristic_for(game: Game) -> Heuristic:
    return _HEURISTICS.get(game.name, Heuristic)(game)
