"""One Dask worker as the client sees it, from its joining to its loss."""

import asyncio
import logging
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, NamedTuple
from uuid import uuid4

from distributed import Client, Future
from msgspec import msgpack

from arena.backends.cluster import on_worker
from arena.backends.cluster.connection import promptly
from arena.bots import as_snapshot, packed
from arena.errors import ArenaError
from arena.games import load_game
from arena.model import Conditions, Engine
from arena.model.game import Order
from arena.text import printable

_SECONDS_BETWEEN_CALLS = 1.0
_log = logging.getLogger(__name__)


class Ready(NamedTuple):
    """The event that a worker has got the run's engines ready, and can now be given blocks."""

    remote: "RemoteWorker"


class Arrived(NamedTuple):
    """The event that messages have come from a worker's referees."""

    remote: "RemoteWorker"
    mail: on_worker.Mail


class Lost(NamedTuple):
    """The event that a worker which was ready has left the cluster or stopped answering."""

    remote: "RemoteWorker"
    reason: str


class Refused(NamedTuple):
    """The event that a worker cannot play this run, and will not be asked again."""

    remote: "RemoteWorker"
    reason: str


class Unfit(NamedTuple):
    """The event that a worker did not begin a slot's block, because it cannot run an entrant that joined
    late.
    """

    remote: "RemoteWorker"
    slot: int
    entrant: int
    reason: str


Event = Ready | Arrived | Lost | Refused | Unfit


class RemoteWorker:
    """One Dask worker, which is sent blocks and reports events through `tell`.

    Each task is tied to this worker's address, so that Dask never plays a block again without our knowing.
    """

    def __init__(self, client: Client, address: str, threads: int, tell: Callable[[Event], None]) -> None:
        self.address = address
        self.threads = threads
        self.host = ""
        self.was_ready = False
        self._client = client
        self._tell = tell
        self._run = uuid4().hex
        self._loop = asyncio.get_running_loop()
        self._blocks: asyncio.Queue[tuple[int, Order]] = asyncio.Queue()
        self._sent: set[int] = set()
        """The ids of the engines that the worker has got ready."""

    def __str__(self) -> str:
        return printable(f"the worker {self.address}" + (f" on {self.host}" if self.host else ""))

    def play(self, slot: int, order: Order) -> None:
        """Queue an order for one of the worker's slots. This may be called from any thread."""
        with suppress(RuntimeError):  # The scheduler is lost, which the caller is about to hear.
            self._loop.call_soon_threadsafe(self._blocks.put_nowait, (slot, order))

    async def serve(
        self, conditions: Conditions, snapshots: dict[int, Engine], same_disk: asyncio.Lock
    ) -> None:
        """Get the worker ready for the run, then relay its blocks and their results until something fails.

        This ends only with an exception. An `ArenaError` says why this worker can never play the run.
        """
        self._snapshots, self._same_disk = snapshots, same_disk
        try:
            self.host, code = await promptly(self._call(on_worker.introduce))
        except ImportError as error:
            raise ArenaError(f"the arena is not installed there ({error}).") from None
        if code != on_worker.code_hash():
            raise ArenaError("it has another version of the arena.")
        terms = map(msgpack.encode, (conditions, load_game(conditions.game).file))
        opened = self._submit(on_worker.open_run, self._run, *terms, key=on_worker.task_key(self._run))
        try:
            await opened
            await self._send(list(snapshots.values()))
            self.was_ready = True
            self._tell(Ready(self))
            await self._relay()
        finally:
            opened.release()

    async def close(self) -> None:
        with suppress(Exception):
            await self._call(on_worker.close_run, self._run)

    async def _send(self, engines: Iterable[Engine]) -> None:
        """Send the worker any of `engines` that it has not met, and have it get them ready."""
        new = [
            self._snapshots.get(engine.id) or as_snapshot(engine)
            for engine in engines
            if engine.id not in self._sent
        ]
        if not new:
            return
        async with self._same_disk:
            for snapshot in await promptly(
                self._call(on_worker.lacking, [each.recipe.snapshot for each in new])
            ):
                _log.info("sending the files %s to %s", snapshot, self)
                await self._call(on_worker.receive, snapshot, packed(snapshot))
        await self._call(on_worker.meet, self._run, msgpack.encode(new))
        self._sent.update(engine.id for engine in new)

    async def _relay(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._keep_asking_for_mail())
            while True:
                tasks.create_task(self._play(*await self._blocks.get()))

    async def _keep_asking_for_mail(self) -> None:
        while True:
            await asyncio.sleep(_SECONDS_BETWEEN_CALLS)
            self._tell(Arrived(self, await promptly(self._call(on_worker.mail, self._run))))

    async def _play(self, slot: int, order: Order) -> None:
        for engine in order.engines.values():
            try:
                await self._send([engine])
            except ArenaError as error:
                # A late entry that cannot run here must not cost everybody else the worker.
                self._tell(Unfit(self, slot, engine.id, f"{self} cannot start it: {error}"))
                return
        future = self._submit(
            on_worker.play, self._run, slot, msgpack.encode(order), key=f"arena-block-{uuid4().hex}"
        )
        try:
            self._tell(Arrived(self, await future))
        finally:
            future.release()

    def _submit(self, function: Callable[..., object], *arguments: object, key: str) -> Future[Any]:
        return self._client.submit(function, *arguments, key=key, workers=[self.address])

    async def _call(self, function: Callable[..., object], *arguments: object) -> Any:
        """Call a function on the worker and return its result.

        It runs even if all the worker's threads are busy.
        """
        return (await self._client.run(function, *arguments, workers=[self.address]))[self.address]
