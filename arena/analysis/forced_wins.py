"""A short search, in any game, for a win that one seat can force against all the others together."""

from collections import Counter
from collections.abc import Callable

from arena.games import State


class OutOfTimeError(Exception):
    """The search for a forced win was stopped before it had the answer."""


class WinSearch:
    """Looks for forced wins, and learns from one search to the next which moves to try first.

    A search that is not `thorough` does a third of the work. It does not look for a win that a rival's last
    move hands over, or that takes both of the last two moves. `should_stop` can end a search early.
    """

    def __init__(self, *, thorough: bool, should_stop: Callable[[], bool] | None = None) -> None:
        self._thorough, self._should_stop = thorough, should_stop
        self._successes = {True: Counter[str](), False: Counter[str]()}
        """How well each move has served the attacker (under True) and the defenders (under False)."""
        self.nodes = 0
        """How many positions the searches have visited."""
        self.steps = 0
        """How many moves they may have tried. It is counted only in a game that `may_be_slow`."""

    def forget(self) -> None:
        """Forget what earlier searches taught."""
        for successes in self._successes.values():
            successes.clear()

    def forces_win(self, state: State, seat: int, plies: int) -> bool | None:
        """Return whether `seat` can force a win, or None if a search of `plies` moves cannot tell.

        Raises `OutOfTimeError` once `should_stop` returns true.
        """
        self.nodes += 1
        if state.scores:
            return state.scores[seat - 1] == 1
        attacks = state.to_move == seat
        if state.game.may_be_slow:  # Then even the look for a win at once may take long.
            if self._should_stop and self._should_stop():
                raise OutOfTimeError
            self.steps += 1 + (len(state.legal_moves()) if plies else 0)
        if plies and state.winning_moves():
            return attacks
        if self._thorough:
            if plies <= 0 or (plies == 1 and attacks and len(state.legal_moves()) > 1):
                return None
        elif plies <= (2 if attacks else 1):
            return None
        if self._should_stop and self._should_stop():
            raise OutOfTimeError
        successes, is_known = self._successes[attacks], True
        for move in sorted(state.legal_moves(), key=successes.__getitem__, reverse=True):
            outcome = self.forces_win(state.after(move), seat, plies - 1)
            if outcome if attacks else not outcome:
                successes[move] += plies * plies
                return outcome
            if outcome is None:
                is_known = False
        return not attacks if is_known else None
