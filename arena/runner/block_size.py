"""How many rounds of a table a worker gets at once."""

from time import monotonic

from arena.play.lineup import MOST_LIVE_ENGINES

_SECONDS_A_BLOCK = 0.4
"""Long enough that handing it out costs nothing, short enough that a stopped run is balanced."""
_MOST_GAMES = 2000
_GAMES_TO_REPAY_A_START = 10


class BlockSize:
    """Follows the measured pace of the games."""

    def __init__(self, engines: int, games_per_round: int) -> None:
        self._games_per_round = games_per_round
        self.engines_come_and_go = engines > MOST_LIVE_ENGINES
        self._fewest_games = _GAMES_TO_REPAY_A_START if self.engines_come_and_go else 1
        self._since = monotonic()
        self._finished = 0
        self._games_a_second = 0.0

    def count(self, finished: int) -> None:
        self._finished += finished
        elapsed = monotonic() - self._since
        if self._finished and elapsed > _SECONDS_A_BLOCK / 4:
            self._games_a_second = (self._games_a_second + self._finished / elapsed) / 2
            self._since, self._finished = monotonic(), 0

    def rounds(self, slots: int, tables: int, rounds_left: int) -> int:
        games = min(max(self._games_a_second * _SECONDS_A_BLOCK / slots, self._fewest_games), _MOST_GAMES)
        # Near the end, blocks shrink so that no worker is left to finish alone.
        fair_share = tables * rounds_left // (2 * slots)
        return max(min(int(-(-games // self._games_per_round)), fair_share), 1)
