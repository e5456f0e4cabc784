"""Keeping a referee and its engines on one core while the engines answer at once.

Only one of them runs at a time, and waking a process on another core can cost more than such a move does.
"""

import os
from collections.abc import Iterable
from contextlib import suppress

import psutil

_INSTANT_SECONDS = 0.0003
"""For a move, on average over a game."""
_GAMES_TO_BE_SURE = 5


class SharedCore:
    """Call `release` before starting a process, which would inherit the restriction."""

    def __init__(self) -> None:
        self._instant_games = 0
        self._core: set[int] = set()
        self._former_cores: dict[int, set[int]] = {}

    def is_due(self, seconds: float, moves: int) -> bool:
        """Take note of a game, and say whether to `hold` now."""
        if seconds > moves * _INSTANT_SECONDS:
            self.release()
            return False
        self._instant_games += 1
        return self._instant_games == _GAMES_TO_BE_SURE and hasattr(os, "sched_setaffinity")

    def hold(self, pids: Iterable[int]) -> None:
        """The core is the one that the system has us on, so referees spread out with no plan of ours."""
        self._core = {psutil.Process().cpu_num()}
        for pid in (os.getpid(), *pids):
            with suppress(OSError):
                if self._core < (cores := os.sched_getaffinity(pid)):
                    os.sched_setaffinity(pid, self._core)
                    self._former_cores[pid] = cores

    def release(self) -> None:
        self._instant_games = 0
        while self._former_cores:
            pid, cores = self._former_cores.popitem()
            # Threads that it started meanwhile are on that core too.
            with suppress(OSError):
                for thread in map(int, os.listdir(f"/proc/{pid}/task")):
                    with suppress(OSError):
                        if os.sched_getaffinity(thread) == self._core:
                            os.sched_setaffinity(thread, cores)
