"""Keeping track of what each referee owes, and choosing its next block."""

from abc import ABC, abstractmethod

from arena.model import Block, Delivery, Job, Void
from arena.play.lineup import MOST_LIVE_ENGINES

_MOST_TIMES_PASSED_OVER = 8


class Slot(ABC):
    """A referee in another process, which plays one block at a time."""

    def __init__(self) -> None:
        self.owed: dict[int, Job] = {}
        self._recent_engines: list[int] = []

    def starts_needed(self, block: Block) -> int:
        return sum(index not in self._recent_engines for index in block[0].players)

    def give(self, block: Block) -> None:
        self.owed = {job.id: job for job in block}
        table = block[0].players
        others = [index for index in self._recent_engines if index not in table]
        self._recent_engines = [*table, *others][:MOST_LIVE_ENGINES]
        self.start(block)

    @abstractmethod
    def start(self, block: Block) -> None:
        """Send the block to the referee."""

    def settled(self, delivery: Delivery) -> Delivery:
        """Without the jobs that it no longer owes, so that none comes back twice."""
        settle = self.owed.pop
        delivery.records = [record for record in delivery.records if settle(record.job.id, None)]
        delivery.voids = [void for void in delivery.voids if settle(void.job.id, None)]
        delivery.returned = [job for job in delivery.returned if settle(job.id, None)]
        return delivery

    def lose(self, reason: str) -> Delivery:
        """The game under way is void, and the rest were not begun."""
        jobs, self.owed = list(self.owed.values()), {}
        return Delivery(voids=[Void(job, reason) for job in jobs[:1]], returned=jobs[1:])


class Dealer:
    """Gives a slot the block that needs the fewest engines started, unless the first has waited too long."""

    def __init__(self) -> None:
        self._first_passed_over = 0

    def deal(self, slot: Slot, blocks: list[Block]) -> None:
        costs = [slot.starts_needed(block) for block in blocks]
        choice = costs.index(min(costs)) if self._first_passed_over < _MOST_TIMES_PASSED_OVER else 0
        self._first_passed_over = self._first_passed_over + 1 if choice else 0
        slot.give(blocks.pop(choice))
