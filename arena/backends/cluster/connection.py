"""Connects to a Dask scheduler, or starts one that only this process can use."""

import asyncio
import logging
import os
from collections.abc import AsyncIterator, Awaitable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import dask
from distributed import Client, Scheduler, Worker
from distributed.comm import inproc

from arena.backends.cluster import LOCAL_CLUSTER
from arena.errors import ArenaError, InputError
from arena.text import printable, quoted

SECONDS_TO_CONNECT = 5
SECONDS_OF_SILENCE = 20
"""A scheduler or worker that is silent for this long counts as lost. Dask itself would wait five minutes."""

# Dask runs whatever it is sent, and a port on loopback is open to every user of the machine.
_PRIVATE: dict[str, Any] = {"protocol": "inproc", "dashboard": False, "dashboard_address": "127.0.0.1:0"}
# Dask opens a port for HTTP even with no dashboard. It is kept on loopback, with nothing to serve.
_NO_PAGES: dict[str, Any] = {"distributed.scheduler.http.routes": [], "distributed.worker.http.routes": []}
_Answer = TypeVar("_Answer")


@asynccontextmanager
async def connected(address: str, local_jobs: int) -> AsyncIterator[Client]:
    """Yield a client of the scheduler at `address`.

    For `local`, first start a cluster of `local_jobs` threads.
    """
    async with AsyncExitStack() as resources:
        if address == LOCAL_CLUSTER:
            address = await _start_local_cluster(resources, local_jobs)
        yield await _connect(resources, address)


async def promptly(awaitable: Awaitable[_Answer], seconds: int = SECONDS_OF_SILENCE) -> _Answer:
    """Return the result of `awaitable`, or raise `TimeoutError` after `seconds`.

    Unlike `asyncio.wait_for`, this does not count time for which this process was suspended.
    """
    task = asyncio.ensure_future(awaitable)
    try:
        for _ in range(seconds):
            if (await asyncio.wait([task], timeout=1))[0]:
                return task.result()
        raise TimeoutError(f"no answer for {seconds} s")
    finally:
        task.cancel()


async def _connect(resources: AsyncExitStack, address: str) -> Client:
    place = {"scheduler_file" if os.path.isfile(address) else "address": address}
    try:
        client = Client(**place, asynchronous=True, set_as_default=False, timeout=SECONDS_TO_CONNECT)
        resources.push_async_callback(client.close)
        await promptly(client, SECONDS_TO_CONNECT + 2)
    except (ValueError, KeyError):
        raise InputError(
            f"--cluster takes an address such as tcp://HOST:8786, a scheduler file, or {LOCAL_CLUSTER}, "
            f"not {quoted(address)}."
        ) from None
    except Exception as error:
        silent = isinstance(error, TimeoutError) or "Timed out" in str(error)
        raise ArenaError(
            f"no Dask scheduler answered at {printable(address)} within {SECONDS_TO_CONNECT} s."
            if silent
            else f"cannot connect to the Dask scheduler at {printable(address)}: {printable(str(error), 300)}"
        ) from None
    return client


async def _start_local_cluster(resources: AsyncExitStack, jobs: int) -> str:
    """Start a scheduler and a worker with `jobs` threads in this process, and return the scheduler's address.

    That costs the games nothing, because referees are processes of their own.
    """
    scratch = resources.enter_context(TemporaryDirectory(prefix="arena-dask-"))
    resources.enter_context(
        dask.config.set({"temporary-directory": scratch, "distributed.worker.profile.enabled": False})
    )
    resources.enter_context(dask.config.set(_NO_PAGES))
    # The address is only a label, for which Dask would look for a route to the internet, and warn of none.
    inproc.global_manager._ip = inproc.global_manager._ip or "127.0.0.1"
    scheduler = await resources.enter_async_context(Scheduler(**_PRIVATE))
    await resources.enter_async_context(Worker(scheduler.address, nthreads=jobs, memory_limit=0, **_PRIVATE))
    return str(scheduler.address)


@contextmanager
def quiet_dask() -> Iterator[None]:
    """Silence Dask's loggers in this context.

    They print tracebacks for faults that we report in a sentence.
    """
    levels = {
        log: log.level
        for log in map(logging.getLogger, ["distributed", "distributed.client", "tornado.application"])
    }
    for log in levels:
        log.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        for log, level in levels.items():
            log.setLevel(level)
