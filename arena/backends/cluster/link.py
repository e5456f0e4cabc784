"""The thread that talks to Dask, and follows workers as they join and leave."""

import asyncio
import logging
import threading
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from queue import SimpleQueue

from distributed import Client

from arena.backends.cluster.connection import connected, promptly, quiet_dask
from arena.backends.cluster.remote_worker import Event, Lost, Refused, RemoteWorker
from arena.backends.worker import SECONDS_TO_QUIT
from arena.bots import UnfitError, as_snapshot
from arena.errors import ArenaError, InputError
from arena.model import Conditions, Engine
from arena.text import printable

_SECONDS_BETWEEN_ROLL_CALLS = 0.5
_MOST_TRIES = 3
"""How many times we try to get a worker ready before refusing it."""
_log = logging.getLogger(__name__)


class Link:
    """Runs the thread that talks to Dask, and puts whatever happens on the queue `events`.

    An exception on that queue means that the cluster is lost, and is the last thing to come.
    """

    def __init__(
        self, address: str, local_jobs: int, conditions: Conditions, engines: Sequence[Engine]
    ) -> None:
        self.events: SimpleQueue[Event | Exception] = SimpleQueue()
        self.hopeful = 0
        """How many workers are playing, or are getting ready to."""
        self._address = address
        self._conditions = conditions
        self._as_snapshot = {engine.id: _as_snapshot(engine) for engine in engines}
        """Each engine as a snapshot, by id.

        They are taken once, so that a late worker gets the same bots as the first.
        """
        self._remotes: dict[str, tuple[RemoteWorker, asyncio.Task[None]]] = {}
        self._failures: Counter[str] = Counter()
        self._disks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._connected = threading.Event()
        self._closing = asyncio.Event()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._run, args=(local_jobs,), daemon=True)
        self._thread.start()

    def wait_until_connected(self) -> None:
        while not self._connected.wait(0.02):
            if not self._thread.is_alive() and isinstance(error := self.events.get(), Exception):
                raise error

    def close(self) -> None:
        with suppress(RuntimeError):  # The loop has ended.
            self._loop.call_soon_threadsafe(self._closing.set)
        self._thread.join(SECONDS_TO_QUIT + 0.3)

    def _run(self, local_jobs: int) -> None:
        # What Dask leaves pending when a connection breaks is no news to the user.
        self._loop.set_exception_handler(lambda *_: None)
        with quiet_dask(), asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            try:
                runner.run(self._serve(local_jobs))
            except Exception as error:
                self.events.put(error)

    async def _serve(self, local_jobs: int) -> None:
        async with connected(self._address, local_jobs) as client:
            self._connected.set()
            following = asyncio.create_task(self._follow_workers(client))
            await self._closing.wait()
            following.cancel()
            await asyncio.gather(*(remote.close() for remote, _ in self._remotes.values()))
            for _, task in self._remotes.values():
                task.cancel()

    async def _follow_workers(self, client: Client) -> None:
        first_id = None
        try:
            while True:
                if client.status != "running" or client.scheduler is None:
                    raise ConnectionError("the connection closed")
                identity = await promptly(client.scheduler.identity(n_workers=-1))
                if (first_id := first_id or identity["id"]) != identity["id"]:
                    raise ConnectionError("it was restarted")
                self._dismiss_absent(set(identity["workers"]))
                for address, worker in identity["workers"].items():
                    if address not in self._remotes and self._failures[address] < _MOST_TRIES:
                        self._enlist(
                            RemoteWorker(client, address, worker["nthreads"], self.events.put), worker["host"]
                        )
                self.hopeful = len(self._remotes)
                await asyncio.sleep(_SECONDS_BETWEEN_ROLL_CALLS)
        except Exception as error:
            cause = str(error) if type(error) in (ConnectionError, TimeoutError) else "the connection closed"
            self.events.put(
                ArenaError(f"the Dask scheduler at {printable(self._address)} was lost: {cause}.")
            )

    def _enlist(self, remote: RemoteWorker, host: str) -> None:
        serving = remote.serve(self._conditions, self._as_snapshot, self._disks[host])
        self._remotes[remote.address] = remote, asyncio.create_task(serving)

    def _dismiss_absent(self, present: set[str]) -> None:
        """Forget each worker that has left or whose task has failed, and report any lost or refused."""
        for address, (remote, task) in list(self._remotes.items()):
            if address in present and not task.done():
                continue
            del self._remotes[address]
            error = None if task.cancel() or task.cancelled() else task.exception()
            _log.info("lost %s: %r", remote, error)
            if remote.was_ready:
                self.events.put(Lost(remote, "stopped answering" if address in present else "left"))
            elif address in present and not isinstance(error, TimeoutError):
                self._failures[address] += _MOST_TRIES if isinstance(error, ArenaError) else 1
                if self._failures[address] >= _MOST_TRIES:
                    self.events.put(Refused(remote, printable(str(error), 2000)))


def _as_snapshot(engine: Engine) -> Engine:
    try:
        return as_snapshot(engine)
    except UnfitError as error:
        raise InputError(f"{printable(engine.name)} cannot be sent to a cluster: {error}") from None
