"""What this machine lets us use."""

import math
import os
import resource
from contextlib import suppress
from pathlib import Path

from arena.errors import ArenaError


def usable_threads() -> set[int]:
    """The logical processors that we may run on."""
    if hasattr(os, "sched_getaffinity"):
        return os.sched_getaffinity(0)
    return set(range(os.cpu_count() or 1))


def usable_cores() -> int:
    """The physical cores that we may use, within a container's quota."""
    threads = usable_threads()
    try:
        topology = "/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list"
        cores = len({Path(topology.format(thread)).read_text() for thread in threads})
    except OSError:
        import psutil

        cores = min(len(threads), psutil.cpu_count(logical=False) or len(threads))
    with suppress(OSError, ValueError):
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        cores = min(cores, math.floor(int(quota) / int(period)))
    return max(cores, 1)


def require_descriptors(needed: int) -> None:
    """Raise the limit on open files to `needed`, or say that it cannot be."""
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
