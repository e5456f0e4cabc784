"""What the runner needs from a back end."""

from abc import ABC, abstractmethod

from arena.model import Block, Delivery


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
    def take(self, blocks: list[Block]) -> None:
        """Remove from `blocks` those that it has room for, favouring the first, and start on them."""

    @abstractmethod
    def collect(self, timeout: float) -> Delivery:
        """What has come back. Waits up to `timeout` seconds, but not once it has room for more."""

    @abstractmethod
    def close(self) -> None:
        """End every process that it started. Games under way are dropped."""
