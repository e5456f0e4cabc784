"""Finds how many cores and open files this machine allows us, and keeps a fast game on one core."""

import math
import os
import resource
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import psutil

from arena.errors import ArenaError

_INSTANT_SECONDS = 0.0003
"""A game counts as instant if its moves take at most this many seconds on average."""
_GAMES_TO_BE_SURE = 5


def usable_threads() -> set[int]:
    """Return the numbers of the logical processors that this process may run on."""
    if hasattr(os, "sched_getaffinity"):
        return os.sched_getaffinity(0)
    return set(range(os.cpu_count() or 1))


def usable_cores() -> int:
    """Return how many physical cores this process may use, within any quota of its container."""
    threads = usable_threads()
    try:
        topology = "/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list"
        cores = len({Path(topology.format(thread)).read_text() for thread in threads})
    except OSError:
        cores = min(len(threads), psutil.cpu_count(logical=False) or len(threads))
    with suppress(OSError, ValueError):
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        cores = min(cores, math.floor(int(quota) / int(period)))
    return max(cores, 1)


def require_descriptors(needed: int) -> None:
    """Raise this process's limit on open files to at least `needed`, or else raise `ArenaError`."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY or soft >= needed:
        return
    if hard != resource.RLIM_INFINITY and hard < needed:
        raise ArenaError(
            f"this run needs {needed} open files, and the limit is {hard}. Raise it: ulimit -n {needed}"
        )
    # Engines inherit the limit, so they get room too where there is some.
    roomy = max(needed, 1024 if hard == resource.RLIM_INFINITY else min(hard, 1024))
    resource.setrlimit(resource.RLIMIT_NOFILE, (roomy, hard))


def _wait_for_whole_answers(wanted: bool) -> None:
    """Make this process a batch process if `wanted`, and otherwise an ordinary one again.

    A batch process does not cut in when it wakes, so an engine on its core writes all its lines first.
    """
    with suppress(OSError, AttributeError):
        if os.sched_getscheduler(0) == (os.SCHED_OTHER if wanted else os.SCHED_BATCH):
            os.sched_setscheduler(0, os.SCHED_BATCH if wanted else os.SCHED_OTHER, os.sched_param(0))


class SharedCore:
    """Keeps a referee and its engines on one core while the engines answer at once.

    Only one of them runs at a time, and waking a process on another core can cost more than such a move does.
    Call `release` before starting a process, which would inherit the restriction.
    """

    def __init__(self) -> None:
        self._instant_games = 0
        self._core: set[int] = set()
        self._former_cores: dict[int, set[int]] = {}

    def is_due(self, seconds: float, moves: int) -> bool:
        """Note a game's length, and say whether enough in a row have been instant to call `hold` now."""
        if seconds > moves * _INSTANT_SECONDS:
            self.release()
            return False
        self._instant_games += 1
        return self._instant_games == _GAMES_TO_BE_SURE and hasattr(os, "sched_setaffinity")

    def hold(self, pids: Iterable[int]) -> None:
        """Keep this process and the processes `pids` on the core where this one is running now.

        The system chose that core, so several referees spread out with no plan of ours.
        """
        self._core = {psutil.Process().cpu_num()}
        _wait_for_whole_answers(True)
        for pid in (os.getpid(), *pids):
            with suppress(OSError):
                if self._core < (cores := os.sched_getaffinity(pid)):
                    os.sched_setaffinity(pid, self._core)
                    self._former_cores[pid] = cores

    def release(self) -> None:
        """Give every held process its former cores back, and start counting instant games afresh."""
        if self._instant_games >= _GAMES_TO_BE_SURE:
            _wait_for_whole_answers(False)
        self._instant_games = 0
        while self._former_cores:
            pid, cores = self._former_cores.popitem()
            # Threads that it started meanwhile are on that core too.
            with suppress(OSError):
                for thread in map(int, os.listdir(f"/proc/{pid}/task")):
                    with suppress(OSError):
                        if os.sched_getaffinity(thread) == self._core:
                            os.sched_setaffinity(thread, cores)
