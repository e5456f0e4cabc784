"""Measures how much processor time an engine got, and how long it waited for it."""

import os
from contextlib import suppress
from typing import NamedTuple

import psutil

_HAS_SCHEDSTAT = os.path.exists("/proc/thread-self/schedstat")
_HAS_CHILDREN = os.path.exists("/proc/thread-self/children")


class Usage(NamedTuple):
    """The seconds that one thread has spent running and waiting. Only Linux reports more than `running`."""

    running: float = 0.0
    queued: float = 0.0
    """The seconds for which the thread was ready but waited for a core.

    A wait counts only once it is over.
    """
    state: bytes = b""
    """The thread's state: `R` while it runs or is ready to, and `D` while it waits for a disk."""


Sample = dict[int, Usage]
"""The usage of each of a set of threads, by the thread's id."""


class LoadMeter:
    """Samples the threads of every descendant of a process."""

    def __init__(self, ancestor: int) -> None:
        self.latest: Sample = {}
        self.own_threads: Sample = {}
        """The usage of the arena's own threads, as it was when a deadline last sampled them."""
        self._ancestor = ancestor

    def sample(self) -> Sample:
        """Measure every thread of every descendant now, keep the result in `latest`, and return it."""
        # Descendants are found afresh each time. One that a sample missed would seem to have spent its
        # whole past by the next.
        self.latest = {}
        for pid in _descendants(self._ancestor):
            self.latest |= threads_of(pid)
        return self.latest


def spent_between(before: Sample, after: Sample) -> Sample:
    """Return what each thread of `after` has spent since `before`."""
    return {
        thread: Usage(now.running - then.running, now.queued - then.queued, now.state)
        for thread, now in after.items()
        for then in [before.get(thread, Usage())]
    }


def demand(spent: Sample) -> float:
    """Return the total seconds for which the threads ran, or waited for a core."""
    return sum(usage.running + usage.queued for usage in spent.values())


def stolen_times() -> list[float]:
    """Return, for each core, the seconds that a hypervisor has kept from it since the machine started."""
    return [getattr(core, "steal", 0.0) for core in psutil.cpu_times(percpu=True)]


def threads_of(pid: int) -> Sample:
    """Return the usage of each thread of a process, or of the whole process where that is all we get."""
    sample = {}
    with suppress(psutil.Error, OSError):
        if not _HAS_SCHEDSTAT:
            # The state is left out, because on macOS psutil calls a sleeping process "running".
            times = psutil.Process(pid).cpu_times()
            return {pid: Usage(times.user + times.system)}
        for thread in os.listdir(f"/proc/{pid}/task"):
            with suppress(OSError, ValueError):
                state = _read(f"/proc/{pid}/task/{thread}/stat").rpartition(b") ")[2][:1]
                running, queued = _read(f"/proc/{pid}/task/{thread}/schedstat").split()[:2]
                sample[int(thread)] = Usage(int(running) / 1e9, int(queued) / 1e9, state)
    return sample


def _descendants(ancestor: int) -> list[int]:
    if not _HAS_CHILDREN:
        with suppress(psutil.Error, OSError):
            return [process.pid for process in psutil.Process(ancestor).children(recursive=True)]
        return []
    # psutil would read every process of the machine, which is too slow for a running clock.
    found = [ancestor]
    for pid in found:
        with suppress(OSError):
            for thread in os.listdir(f"/proc/{pid}/task"):
                with suppress(OSError):
                    found += map(int, _read(f"/proc/{pid}/task/{thread}/children").split())
    return found[1:]


def _read(path: str) -> bytes:
    with open(path, "rb", buffering=0) as file:
        return file.read()


def is_crowded() -> bool:
    """Say whether more threads want a core at this moment than there are cores."""
    with suppress(OSError, ValueError, IndexError):
        return int(_read("/proc/loadavg").split()[3].partition(b"/")[0]) > (os.cpu_count() or 1)
    return False
