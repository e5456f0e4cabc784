"""The back end for `--cluster`."""

import logging
from collections.abc import Callable
from contextlib import suppress
from queue import Empty
from time import monotonic

from msgspec import msgpack, structs

from arena.backends.base import Backend
from arena.backends.cluster.link import Link
from arena.backends.cluster.outpost import Arrived, Event, Lost, Outpost, Ready, Refused
from arena.backends.slots import Dealer, Slot
from arena.backends.worker import decode_delivery
from arena.errors import ArenaError
from arena.model import Block, Delivery, Setup
from arena.process.machine import usable_cores
from arena.text import counted

_SECONDS_OF_QUIET_WAITING = 2.0
_log = logging.getLogger(__name__)


class _RemoteSlot(Slot):
    def __init__(self, outpost: Outpost, number: int) -> None:
        super().__init__()
        self._outpost = outpost
        self._number = number

    def start(self, block: Block) -> None:
        self._outpost.play(self._number, msgpack.encode(block))


class ClusterBackend(Backend):
    """A game for each thread of each worker, and at most `jobs` in all."""

    def __init__(self, setup: Setup, address: str, jobs: int | None, say: Callable[[str], None]) -> None:
        self._jobs = jobs
        self._say = say
        self._slots: dict[Outpost, list[_RemoteSlot]] = {}
        self._dealer = Dealer()
        self._refusal = ""
        self._idle_since: float | None = monotonic()
        self._link = Link(address, jobs or usable_cores(), setup)
        try:
            self._link.wait_until_connected()
        except BaseException:
            self.close()
            raise

    @property
    def slots(self) -> int:
        threads = sum(map(len, self._slots.values()))
        return min(threads, self._jobs or threads)

    @property
    def busy(self) -> bool:
        return any(slot.owed for slots in self._slots.values() for slot in slots)

    def take(self, blocks: list[Block]) -> None:
        every = [slot for slots in self._slots.values() for slot in slots]
        idle = [slot for slot in every if not slot.owed]
        room = self.slots - (len(every) - len(idle))
        for slot in idle[: max(min(room, len(blocks)), 0)]:
            self._dealer.deal(slot, blocks)

    def collect(self, timeout: float) -> Delivery:
        delivery = Delivery()
        with suppress(Empty):
            event = self._link.events.get(timeout=timeout)
            while not isinstance(event, Exception):
                self._handle(event, delivery)
                event = self._link.events.get_nowait()
            if not delivery.records:
                raise event
            self._link.events.put(event)
        self._mind_the_lack_of_workers()
        return delivery

    def close(self) -> None:
        self._link.close()

    def _handle(self, event: Event, delivery: Delivery) -> None:
        match event:
            case Ready(outpost):
                _log.info("%s joined, with %s", outpost, counted(outpost.threads, "thread"))
                self._slots[outpost] = [_RemoteSlot(outpost, number) for number in range(outpost.threads)]
                self._refusal = ""
            case Arrived(outpost, mail) if outpost in self._slots:
                for number, message in mail:
                    delivery.extend(self._read(outpost, self._slots[outpost][number], message))
            case Lost(outpost, reason) if outpost in self._slots:
                self._say(f"Going on without {outpost}, which {reason}.")
                for slot in self._slots.pop(outpost):
                    delivery.extend(slot.lose(f"{outpost} {reason}"))
            case Refused(outpost, reason):
                self._refusal = f"{outpost} cannot play this run: {reason}"
                if self._slots or self._link.hopeful > 1:
                    self._say(f"Not used: {self._refusal}")

    @staticmethod
    def _read(outpost: Outpost, slot: Slot, message: bytes) -> Delivery:
        if not message:
            return slot.lose(f"a referee of {outpost} died")
        delivery = slot.settled(decode_delivery(message))
        delivery.records = [structs.replace(record, host=outpost.host) for record in delivery.records]
        for line in delivery.log:
            _log.log(line.level, "%s: %s", outpost.host, line.text)
        return delivery

    def _mind_the_lack_of_workers(self) -> None:
        if self._slots or self._link.hopeful:
            self._idle_since = monotonic()
        elif self._refusal:
            raise ArenaError(self._refusal)
        elif self._idle_since and monotonic() - self._idle_since > _SECONDS_OF_QUIET_WAITING:
            self._idle_since = None
            self._say("The cluster has no workers. Waiting for one to join; Ctrl-C stops the run.")
