"""Decides whether a late answer is the fault of the engine or of the machine."""

import os
from contextlib import suppress
from time import perf_counter, thread_time

from arena.process.load import LoadMeter, Sample, Usage, is_crowded, spent_between, stolen_times, threads_of
from arena.process.machine import usable_threads

SLICE_MS = 25
"""A wait is cut into slices of this many milliseconds.

One that takes too long shows that we were held up too.
"""

FREEZE = 0.5
"""A slice that overruns by this many seconds shows that the arena was suspended, not just short of a core."""

_SLICE = SLICE_MS / 1000
_LONGEST_SLICE = _SLICE + 0.005
_SAMPLES_A_MOVE = 40
_SAMPLING_SHARE = 0.02
"""The largest share of a core that measuring an engine may use while the engine is still in time."""


class Deadline:
    """The deadline of one wait for an engine, which is made once the answer has turned out not to be instant.

    It works out how long the engine would have taken on an idle machine, and gives the engine the benefit of
    any doubt. That only tells a void game from a forfeit: time that the machine withheld is never refunded,
    since that would let slow moves through. `owed` is the seconds that the machine took from the same bank on
    earlier moves.
    """

    def __init__(self, started: float, allowed: float, meter: LoadMeter, owed: float = 0.0) -> None:
        self.frozen = False
        """Whether the arena was suspended during this wait."""
        self._started = self._last_tick = self._sampled = started
        self._allowed = allowed + owed
        self._meter = meter
        self._next_sample = started + _SLICE
        self._stolen_before: list[float] | None = None
        self._stalled = 0.0
        """The seconds by which our own slices have overrun."""
        self._queued = 0.0
        """The seconds that the engine has waited for cores that other programs had."""
        self._worked = 0.0
        """The seconds that the engine's work so far would have taken if it had had every core."""
        self._in_queue: dict[int, float] = {}
        """For each thread that is ready to run, the most seconds that its present wait can have lasted."""

    def tick(self) -> None:
        """Note that a slice of the wait has ended, and whether it overran."""
        now = perf_counter()
        overrun = now - self._last_tick - _LONGEST_SLICE
        if overrun > 0:
            self._stalled += overrun
            self.frozen |= overrun > FREEZE
        self._last_tick = now

    def has_lasted_a_slice(self) -> bool:
        return self._last_tick - self._started >= _SLICE

    def expired(self) -> bool:
        """Say whether to stop waiting.

        If so, `excused` tells whether the machine or the engine is at fault.
        """
        elapsed = self._last_tick - self._started
        if self._last_tick >= self._next_sample:
            self._measure()
        if elapsed <= self._allowed:
            return False
        if elapsed - self._stalled > 20 * self._allowed + 30:
            return True
        if self.excused():
            return False
        self._measure()
        return not self.excused()

    def excused(self) -> bool:
        """Say whether an engine that has not answered could still be in time, but for the machine."""
        return self._own_time(max(self._in_queue.values(), default=0.0)) <= self._allowed

    def settle(self) -> float:
        """Return the seconds that the engine would have taken on an idle machine.

        Call it once it has answered.
        """
        self._measure(answered=True)
        return self._own_time()

    def _own_time(self, doubt: float = 0.0) -> float:
        stolen = (now - then for then, now in zip(self._stolen_before or (), stolen_times(), strict=False))
        withheld = self._stalled + self._queued + max(stolen, default=0.0) + doubt
        # An engine goes on working while the arena is suspended.
        return max(self._last_tick - self._started - withheld, 0.0 if self.frozen else self._worked)

    def _measure(self, *, answered: bool = False) -> None:
        cost = thread_time()
        before, after, own_threads = self._meter.latest, self._meter.sample(), threads_of(os.getpid())
        now = perf_counter()
        spent, interval = spent_between(before, after), now - self._sampled
        queued = max((usage.queued for usage in spent.values()), default=0.0)
        # We may wait for a core too, before the request is written and after the answer is.
        we_waited = _queued(spent_between(self._meter.own_threads, own_threads))
        if self._stolen_before is None:
            # A quick move is not measured, so `before` is from an earlier one and gives only a bound.
            self._stolen_before = stolen_times()
            self._queued = min(_queued(spent) + we_waited, interval)
            spent = {thread: Usage(state=usage.state) for thread, usage in spent.items()}
        else:
            longest = max((usage.running for usage in spent.values()), default=0.0)
            worked = max(longest, sum(usage.running for usage in spent.values()) / _cores_open_to(after))
            if _lost_a_queued_thread(before, after):
                # The kernel counts a wait once it is over, so one that spanned the last sample is lost too.
                earlier = (self._in_queue.get(thread, 0.0) for thread in before.keys() - after.keys())
                queued = max(queued, interval + max(earlier))
            self._worked += worked
            self._queued += max(queued - (worked - longest), 0.0) + (we_waited if answered else 0.0)
        self._in_queue = {
            thread: max(interval - usage.running, 0.0)
            + (0.0 if usage.running else self._in_queue.get(thread, 0.0))
            for thread, usage in spent.items()
            if usage.state == b"R"
        }
        self._meter.own_threads, self._sampled = own_threads, now
        pause = max(self._allowed / _SAMPLES_A_MOVE, (thread_time() - cost) / _SAMPLING_SHARE)
        self._next_sample = now + pause


def _queued(spent: Sample) -> float:
    return sum(usage.queued for usage in spent.values())


def _cores_open_to(threads: Sample) -> int:
    cores: set[int] = set()
    for thread in threads if hasattr(os, "sched_getaffinity") else ():
        with suppress(OSError):
            cores |= os.sched_getaffinity(thread)
    return len(cores or usable_threads())


def _lost_a_queued_thread(before: Sample, after: Sample) -> bool:
    """Say whether a thread that may have been waiting for a core has ended between two samples.

    A thread that ends takes its last figures with it, so that wait cannot be measured.
    """
    gone = (before[thread] for thread in before.keys() - after.keys())
    ready = [usage for usage in gone if usage.state == b"R"]
    return bool(ready) and (any(usage.queued >= usage.running / 10 for usage in ready) or is_crowded())
