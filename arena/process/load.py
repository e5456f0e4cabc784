"""Measuring how much of the machine an engine got, and how long it waited for it."""

import os
from contextlib import suppress
from time import monotonic
from typing import NamedTuple

import psutil

_TREE_KEPT = 1.0
"""Seconds for which a list of an engine's processes is reused: making it reads every process."""


class Usage(NamedTuple):
    """Seconds that a thread has spent."""

    running: float
    queued: float
    """Ready, but waiting for a core. Always 0 outside Linux."""


_UNUSED = Usage(0.0, 0.0)
Sample = dict[int, Usage]


class Meter:
    """Samples the threads of every descendant of a process."""

    def __init__(self, ancestor: int) -> None:
        self._ancestor = ancestor
        self._tree: list[psutil.Process] = []
        self._tree_expires = 0.0

    def sample(self, *, fresh: bool = False) -> Sample:
        if fresh or monotonic() > self._tree_expires:
            self._tree_expires = monotonic() + _TREE_KEPT
            with suppress(psutil.Error, OSError):
                self._tree = psutil.Process(self._ancestor).children(recursive=True)
        sample: Sample = {}
        for process in self._tree:
            with suppress(psutil.Error, OSError):
                sample |= _threads(process)
        return sample

    def wants_a_core(self) -> bool:
        """Whether one of the processes last sampled is running or ready to."""
        for process in self._tree:
            with suppress(psutil.Error, OSError):
                if process.status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP):
                    return True
        return False


def spent_between(before: Sample, after: Sample) -> list[Usage]:
    """What each thread spent between two samples."""
    return [
        Usage(now.running - then.running, now.queued - then.queued)
        for thread, now in after.items()
        for then in [before.get(thread, _UNUSED)]
    ]


def stolen_time() -> float:
    """Seconds that a hypervisor has kept from this machine, on average over its cores."""
    try:
        with open("/proc/stat", "rb") as file:
            ticks = int(file.readline().split()[8])
    except (OSError, IndexError):
        return 0.0
    return ticks / os.sysconf("SC_CLK_TCK") / (os.cpu_count() or 1)


def _threads(process: psutil.Process) -> Sample:
    tasks = f"/proc/{process.pid}/task"
    if not os.path.exists(f"{tasks}/{process.pid}/schedstat"):
        times = process.cpu_times()
        return {process.pid: Usage(times.user + times.system, 0.0)}
    sample = {}
    for thread in os.listdir(tasks):
        with suppress(OSError), open(f"{tasks}/{thread}/schedstat", "rb", buffering=0) as file:
            running, queued = file.read(128).split()[:2]
            sample[int(thread)] = Usage(int(running) / 1e9, int(queued) / 1e9)
    return sample
