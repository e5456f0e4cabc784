"""What the runner needs from a back end, and how one keeps track of its referees."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from arena.model import Block, Delivery, Engine, Job, Void
from arena.model.game import Order
from arena.referee.lineup import MOST_LIVE_ENGINES

_MOST_TIMES_PASSED_OVER = 8


class Backend(ABC):
    """Plays blocks of jobs in other processes.

    Every job that it takes comes back exactly once in a `Delivery`: played, void or not begun.
    """

    @property
    @abstractmethod
    def slots(self) -> int:
        """How many games the back end can play at once."""

    @property
    @abstractmethod
    def busy(self) -> bool:
        """Whether any job that was taken has yet to come back."""

    @abstractmethod
    def take(self, blocks: list[Block], engines: Sequence[Engine]) -> None:
        """Start on as many `blocks` as there is room for, favouring the first, and take them off the list.

        `engines` has all the run's engines, indexed by id.
        """

    @abstractmethod
    def collect(self, timeout: float) -> Delivery:
        """Return what has come back since the last call.

        If nothing has, wait up to `timeout` seconds for it.
        """

    @abstractmethod
    def close(self) -> None:
        """End every process that the back end started. Games under way are dropped."""


class Slot(ABC):
    """The main process's view of one referee in another process, which plays one block at a time."""

    def __init__(self) -> None:
        self.owed: dict[int, Job] = {}
        """The jobs that the referee has been given and that have not come back, by their ids."""
        self._recent_engines: list[int] = []
        self._met: set[int] = set()

    def starts_needed(self, block: Block) -> int:
        """Return how many of the block's engines the referee is unlikely to have running already."""
        return sum(index not in self._recent_engines for index in block[0].players)

    def give(self, block: Block, engines: Sequence[Engine], pace: float | None = None) -> None:
        """Hand the referee a block, with any of its engines that the referee has not been sent before."""
        self.owed = {job.id: job for job in block}
        table = block[0].players
        others = [index for index in self._recent_engines if index not in table]
        self._recent_engines = [*table, *others][:MOST_LIVE_ENGINES]
        new = {index: engines[index] for index in table if index not in self._met}
        self._met.update(table)
        self.start(Order(block, new, pace))

    @abstractmethod
    def start(self, order: Order) -> None:
        """Send the order to the referee."""

    def settle(self, delivery: Delivery) -> Delivery:
        """Strike the delivery's jobs off those that are owed, and return the delivery.

        Any job that was not owed is removed from it, so that none comes back twice.
        """
        settle = self.owed.pop
        delivery.records = [record for record in delivery.records if settle(record.job.id, None)]
        delivery.voids = [void for void in delivery.voids if settle(void.job.id, None)]
        delivery.returned = [job for job in delivery.returned if settle(job.id, None)]
        return delivery

    def lose(self, reason: str, unstartable: int | None = None) -> Delivery:
        """Give up the referee's block. In the delivery, the game under way is void and the rest return."""
        jobs, self.owed, self._met = list(self.owed.values()), {}, set()
        return Delivery(voids=[Void(job, reason, unstartable) for job in jobs[:1]], returned=jobs[1:])


class Dealer:
    """Chooses the block for an idle slot.

    That is the one that needs the fewest engines started, unless the first block has been passed over too
    often.
    """

    def __init__(self, pace: float | None = None) -> None:
        """`pace` is the seconds to pause after each move for a spectator, or None if nobody is watching."""
        self._first_passed_over, self._pace = 0, pace

    def deal(self, slot: Slot, blocks: list[Block], engines: Sequence[Engine]) -> None:
        """Remove the best of `blocks` for this slot from the list, and give it to the slot."""
        costs = [slot.starts_needed(block) for block in blocks]
        choice = costs.index(min(costs)) if self._first_passed_over < _MOST_TIMES_PASSED_OVER else 0
        self._first_passed_over = self._first_passed_over + 1 if choice else 0
        slot.give(blocks.pop(choice), engines, self._pace)
