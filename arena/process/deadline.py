"""Deciding whose fault it is that an answer is late."""

from time import perf_counter

from arena.process.load import Meter, Sample, spent_between, stolen_time
from arena.process.machine import usable_threads

SLICE_MS = 25
"""Waits are cut into slices, because a slice that takes too long shows that we ourselves were held up."""

FREEZE = 0.5
"""A slice that overruns by this many seconds was no queue for a core: the arena was suspended."""

_LONGEST_SLICE = SLICE_MS / 1000 + 0.005


class Deadline:
    """One wait that has turned out not to be instant.

    Time that the host withheld is never refunded, since that would let slow moves through. It only
    tells a void game from a forfeit.
    """

    def __init__(self, started: float, allowed: float, meter: Meter) -> None:
        self.frozen = False
        self._started = self._last_tick = started
        self._allowed = allowed
        self._meter = meter
        self._stalled = 0.0
        self._baseline: Sample | None = None
        self._baseline_time = started
        self._stolen_before = 0.0
        self._running_when_due: float | None = None

    def tick(self) -> None:
        """Note that a slice has ended."""
        now = perf_counter()
        overrun = now - self._last_tick - _LONGEST_SLICE
        if overrun > 0:
            self._stalled += overrun
            self.frozen |= overrun > FREEZE
        self._last_tick = now

    def start_measuring(self) -> bool:
        """Take the engine's measure once a whole slice has passed; true the time that it does."""
        if self._baseline is not None or self._last_tick - self._started < SLICE_MS / 1000:
            return False
        self._baseline = self._meter.sample()
        self._baseline_time = perf_counter()
        self._stolen_before = stolen_time()
        return True

    def expired(self) -> bool:
        """Whether an engine that has not answered has had all its time."""
        if self._last_tick - self._started <= self._allowed or self.excused():
            return False
        # The kernel counts a wait for a core only once it is over, so a queued engine gets to run again.
        running = sum(usage.running for usage in self._meter.sample().values())
        if self._running_when_due is None:
            self._running_when_due = running
        if running == self._running_when_due and self._meter.wants_a_core():
            return self._last_tick - self._started > self._allowed + 5
        return not self.excused()

    def excused(self) -> bool:
        """Whether the engine would be in time, but for what the host withheld."""
        elapsed = self._last_tick - self._started
        withheld = self._stalled
        if self._baseline is not None:
            threads = spent_between(self._baseline, self._meter.sample(fresh=True))
            running = sum(usage.running for usage in threads)
            queued = sum(usage.queued for usage in threads)
            measured = perf_counter() - self._baseline_time
            crowded_by_itself = running + queued > 1.1 * measured * len(usable_threads())
            if not self.frozen and (running > self._allowed or crowded_by_itself):
                return False
            withheld += max((usage.queued for usage in threads), default=0.0)
            withheld += stolen_time() - self._stolen_before
        return elapsed - withheld <= self._allowed
