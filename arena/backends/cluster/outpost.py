"""One Dask worker as the client sees it, from its joining to its loss."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple
from uuid import uuid4

from distributed import Client, Future
from msgspec import msgpack

from arena.backends.cluster import station
from arena.backends.cluster.connecting import promptly
from arena.backends.cluster.parcels import Parcels
from arena.errors import ArenaError
from arena.model import Setup
from arena.text import printable

_SECONDS_BETWEEN_CALLS = 1.0
_log = logging.getLogger(__name__)


class Ready(NamedTuple):
    outpost: "Outpost"


class Arrived(NamedTuple):
    outpost: "Outpost"
    mail: station.Mail


class Lost(NamedTuple):
    outpost: "Outpost"
    reason: str


class Refused(NamedTuple):
    """It cannot play this run, and will not be asked again."""

    outpost: "Outpost"
    reason: str


Event = Ready | Arrived | Lost | Refused


class Outpost:
    """Tasks are tied to its address, so that Dask never plays a block again without our knowing."""

    def __init__(self, client: Client, address: str, threads: int, tell: Callable[[Event], None]) -> None:
        self.address = address
        self.threads = threads
        self.host = ""
        self.was_ready = False
        self._client = client
        self._tell = tell
        self._station = uuid4().hex
        self._loop = asyncio.get_running_loop()
        self._blocks: asyncio.Queue[tuple[int, bytes]] = asyncio.Queue()

    def __str__(self) -> str:
        return printable(f"the worker {self.address}" + (f" on {self.host}" if self.host else ""))

    def play(self, slot: int, block: bytes) -> None:
        """May be called from any thread."""
        with suppress(RuntimeError):  # The scheduler is lost, which the caller is about to hear.
            self._loop.call_soon_threadsafe(self._blocks.put_nowait, (slot, block))

    async def serve(self, setup: Setup, parcels: Parcels, same_disk: asyncio.Lock) -> None:
        """Ends only with an exception. An `ArenaError` says why this worker can never play the run."""
        async with same_disk:
            await self._send_bots(parcels)
        arguments = (self._station, msgpack.encode((setup, parcels.labels)))
        opened = self._submit(station.open_station, *arguments, key=station.task_key(self._station))
        try:
            await opened
            self.was_ready = True
            self._tell(Ready(self))
            await self._relay()
        finally:
            opened.release()

    async def close(self) -> None:
        with suppress(Exception):
            await self._call(station.close_station, self._station)

    async def _send_bots(self, parcels: Parcels) -> None:
        names = [label.name for label in parcels.labels]
        try:
            self.host, code, lacking = await promptly(self._call(station.introduce, names))
        except ImportError as error:
            raise ArenaError(f"the arena is not installed there ({error}).") from None
        if code != station.code_hash():
            raise ArenaError("it has another version of the arena.")
        for name in lacking:
            _log.info("sending the files %s to %s", name, self)
            await self._call(station.receive, name, parcels.read(name))

    async def _relay(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._keep_asking_for_mail())
            while True:
                tasks.create_task(self._play(*await self._blocks.get()))

    async def _keep_asking_for_mail(self) -> None:
        while True:
            await asyncio.sleep(_SECONDS_BETWEEN_CALLS)
            self._tell(Arrived(self, await promptly(self._call(station.mail, self._station))))

    async def _play(self, slot: int, block: bytes) -> None:
        future = self._submit(station.play, self._station, slot, block, key=f"arena-block-{uuid4().hex}")
        try:
            self._tell(Arrived(self, await future))
        finally:
            future.release()

    def _submit(self, function: Callable[..., object], *arguments: object, key: str) -> Future[Any]:
        return self._client.submit(function, *arguments, key=key, workers=[self.address])

    async def _call(self, function: Callable[..., object], *arguments: object) -> Any:
        """Runs it beside the worker's tasks, even if all its threads are busy."""
        return (await self._client.run(function, *arguments, workers=[self.address]))[self.address]
