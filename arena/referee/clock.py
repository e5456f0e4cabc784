"""The clocks of a game, which say how long each seat may take over its next move."""

from collections.abc import Sequence

from arena.model import Conditions, Limit


class Clock:
    """The clocks of one game, in lists that are indexed by seat from 0.

    A player reads `allowed` before each move, and afterwards calls `charge` if the seat's clock is `running`.
    """

    __slots__ = ("_conditions", "_free", "_grace", "_limits", "allowed", "banks", "running")

    def __init__(self, limits: Sequence[Limit], conditions: Conditions, grace: float = 0) -> None:
        """Set up a clock for each seat's limit.

        A move may take `grace` seconds more than its engine is told.
        """
        self._limits, self._grace = limits, grace
        self._conditions = conditions
        self.running = [bool(limit.bank or limit.first_movetime) for limit in limits]
        """For each seat, whether the time that it is allowed changes from move to move."""
        self._wind_up()

    def reset(self) -> None:
        """Put the clocks back to where they stand at the start of a game."""
        if True in self.running:
            self._wind_up()

    def _wind_up(self) -> None:
        self._free = [limit.first_movetime or limit.movetime for limit in self._limits]
        self.banks = [float(limit.bank) for limit in self._limits]
        """The milliseconds left in each seat's bank."""
        self.allowed = [self._allowance(index) for index in range(len(self._limits))]
        """The seconds after which each seat's next move is late, with the margin included."""

    def charge(self, index: int, used_ms: float) -> None:
        """Take a move of `used_ms` milliseconds off the clock of seat `index`, and add its increment."""
        # This runs for every move, and a call to `min` or `max` would double its cost.
        limit, left = self._limits[index], self.banks[index]
        if limit.bank:
            if (over := used_ms - self._free[index]) > 0:
                # An overrun within the margin empties the bank, and is not carried over as a debt.
                left = left - over if over < left else 0
            left += limit.increment
            self.banks[index] = left = limit.bank_cap if 0 < limit.bank_cap < left else left
        self._free[index] = free = limit.movetime
        self.allowed[index] = (free + left + self._conditions.margin) / 1000 + self._grace

    def least_allowed(self, index: int) -> float:
        """Return the seconds within which any move of seat `index` is in time, however low its bank is."""
        return self._conditions.margin / 1000 if self.running[index] else self.allowed[index]

    def _allowance(self, index: int) -> float:
        if not self._limits[index].timed:
            return self._conditions.hang + self._grace
        return (self._free[index] + self.banks[index] + self._conditions.margin) / 1000 + self._grace
