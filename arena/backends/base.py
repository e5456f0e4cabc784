"""What the runner needs from a back end, and how one keeps track of its referees."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from arena.model import Block, Delivery, Engine, Job, Void
from arena.model.game import Order
from arena.referee.lineup import MOST_LIVE_ENGINES

_MOST_TIMES_PASSED_OVER = 8


class Backend(ABC):
    """Every job that it takes comes back exactly once in a `Delivery`: played, void or not begun."""

    @property
    @abstractmethod
    def slots(self) -> int:
        """How many games it plays at once."""

    @property
    @abstractmethod
    def busy(self) -> bool:
        """Whether any job has yet to come back."""

    @abstractmethod
    def take(self, blocks: list[Block], engines: Sequence[Engine]) -> None:
        """Remove from `blocks` those that it has room for, favouring the first, and start on them."""

    @abstractmethod
    def collect(self, timeout: float) -> Delivery:
        """What has come back. Waits up to `timeout` seconds, but not once it has room for more."""

    @abstractmethod
    def close(self) -> None:
        """End every process that it started. Games under way are dropped."""


class Slot(ABC):
    """A referee in another process, which plays one block at a time."""

    def __init__(self) -> None:
        self.owed: dict[int, Job] = {}
        self._recent_engines: list[int] = []
        self._met: set[int] = set()

    def starts_needed(self, block: Block) -> int:
        return sum(index not in self._recent_engines for index in block[0].players)

    def give(self, block: Block, engines: Sequence[Engine], pace: float | None = None) -> None:
        self.owed = {job.id: job for job in block}
        table = block[0].players
        others = [index for index in self._recent_engines if index not in table]
        self._recent_engines = [*table, *others][:MOST_LIVE_ENGINES]
        new = {index: engines[index] for index in table if index not in self._met}
        self._met.update(table)
        self.start(Order(block, new, pace))

    @abstractmethod
    def start(self, order: Order) -> None:
        """Send it to the referee."""

    def settled(self, delivery: Delivery) -> Delivery:
        """Without the jobs that it no longer owes, so that none comes back twice."""
        settle = self.owed.pop
        delivery.records = [record for record in delivery.records if settle(record.job.id, None)]
        delivery.voids = [void for void in delivery.voids if settle(void.job.id, None)]
        delivery.returned = [job for job in delivery.returned if settle(job.id, None)]
        return delivery

    def lose(self, reason: str, unstartable: int | None = None) -> Delivery:
        """The game under way is void, and the rest were not begun."""
        jobs, self.owed, self._met = list(self.owed.values()), {}, set()
        return Delivery(voids=[Void(job, reason, unstartable) for job in jobs[:1]], returned=jobs[1:])


class Dealer:
    """Gives a slot the block that needs the fewest engines started, unless the first has waited too long."""

    def __init__(self, pace: float | None = None) -> None:
        """`pace` is as in an `Order`."""
        self._first_passed_over, self._pace = 0, pace

    def deal(self, slot: Slot, blocks: list[Block], engines: Sequence[Engine]) -> None:
        costs = [slot.starts_needed(block) for block in blocks]
        choice = costs.index(min(costs)) if self._first_passed_over < _MOST_TIMES_PASSED_OVER else 0
        self._first_passed_over = self._first_passed_over + 1 if choice else 0
        slot.give(blocks.pop(choice), engines, self._pace)
