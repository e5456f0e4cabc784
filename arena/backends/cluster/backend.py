"""The back end for `--cluster`, as the runner sees it."""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from queue import Empty
from time import monotonic

from msgspec import structs

from arena.backends.base import Backend, Dealer, Slot
from arena.backends.cluster.link import Link
from arena.backends.cluster.remote_worker import Arrived, Event, Lost, Ready, Refused, RemoteWorker, Unfit
from arena.backends.worker import decode_delivery
from arena.errors import ArenaError
from arena.model import Block, Conditions, Delivery, Engine
from arena.model.game import Order
from arena.process.machine import usable_cores
from arena.text import counted

_SECONDS_OF_QUIET_WAITING = 2.0
_log = logging.getLogger(__name__)


class _RemoteSlot(Slot):
    def __init__(self, remote: RemoteWorker, number: int) -> None:
        super().__init__()
        self._remote = remote
        self._number = number

    def start(self, order: Order) -> None:
        self._remote.play(self._number, order)


class ClusterBackend(Backend):
    """Plays a game at a time for each thread of each Dask worker, and at most `jobs` games at once in all.

    A worker is used once it has shown that it can run `engines`. It is sent any later engines as they are
    needed.
    """

    def __init__(
        self,
        conditions: Conditions,
        engines: Sequence[Engine],
        address: str,
        jobs: int | None,
        say: Callable[[str], None],
        pace: float | None = None,
    ) -> None:
        self._jobs = jobs
        self._say = say
        self._slots: dict[RemoteWorker, list[_RemoteSlot]] = {}
        self._dealer = Dealer(pace)
        self._refusal = ""
        self._idle_since: float | None = monotonic()
        self._link = Link(address, jobs or usable_cores(), conditions, engines)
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

    def take(self, blocks: list[Block], engines: Sequence[Engine]) -> None:
        every = [slot for slots in self._slots.values() for slot in slots]
        idle = [slot for slot in every if not slot.owed]
        room = self.slots - (len(every) - len(idle))
        for slot in idle[: max(min(room, len(blocks)), 0)]:
            self._dealer.deal(slot, blocks, engines)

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
            case Ready(remote):
                _log.info("%s joined, with %s", remote, counted(remote.threads, "thread"))
                self._slots[remote] = [_RemoteSlot(remote, number) for number in range(remote.threads)]
                self._refusal = ""
            case Arrived(remote, mail) if remote in self._slots:
                for number, message in mail:
                    delivery.extend(self._read(remote, self._slots[remote][number], message))
            case Lost(remote, reason) if remote in self._slots:
                self._say(f"Going on without {remote}, which {reason}.")
                for slot in self._slots.pop(remote):
                    delivery.extend(slot.lose(f"{remote} {reason}"))
            case Unfit(remote, number, entrant, reason) if remote in self._slots:
                delivery.extend(self._slots[remote][number].lose(reason, unstartable=entrant))
            case Refused(remote, reason):
                self._refusal = f"{remote} cannot play this run: {reason}"
                if self._slots or self._link.hopeful > 1:
                    self._say(f"Not used: {self._refusal}")

    @staticmethod
    def _read(remote: RemoteWorker, slot: Slot, message: bytes) -> Delivery:
        if not message:
            return slot.lose(f"a referee of {remote} died")
        delivery = slot.settle(decode_delivery(message))
        delivery.records = [structs.replace(record, host=remote.host) for record in delivery.records]
        for line in delivery.log:
            _log.log(line.level, "%s: %s", remote.host, line.text)
        return delivery

    def _mind_the_lack_of_workers(self) -> None:
        """Do nothing while any worker is playing or getting ready.

        Otherwise raise `ArenaError` if the last was refused, or else say once that we are waiting for one.
        """
        if self._slots or self._link.hopeful:
            self._idle_since = monotonic()
        elif self._refusal:
            raise ArenaError(self._refusal)
        elif self._idle_since and monotonic() - self._idle_since > _SECONDS_OF_QUIET_WAITING:
            self._idle_since = None
            self._say("The cluster has no workers. Waiting for one to join; Ctrl-C stops the run.")
