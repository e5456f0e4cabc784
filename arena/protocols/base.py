"""What the referee needs from any protocol."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from arena.games import Game, State
from arena.model import Engine, Evaluation, Limit
from arena.process.channel import Channel


class RefusalError(Exception):
    """The engine works, but not with this game or these options. The text follows its name."""


class Protocol(ABC):
    """One running engine, seen through its protocol. The caller sets the channel's deadline for each call."""

    farewell: ClassVar[bytes] = b""
    """Sent before its input is closed."""
    one_game_only: ClassVar[bool] = False
    """Each game needs a new process."""

    def __init__(self, engine: Engine, game: Game, channel: Channel) -> None:
        self.engine = engine
        self.game = game
        self.channel = channel
        self.takes_seed = False
        self.remarks: tuple[Evaluation | None, str] | None = None
        """The evaluation and table talk that came with the last move. The referee clears it."""

    @abstractmethod
    def handshake(self) -> None:
        """Get a new process ready, or raise `RefusalError`."""

    @abstractmethod
    def new_game(self, seat: int, limits: Sequence[Limit], seed: int) -> None:
        """Get ready to play `seat`, from 1. `limits` go by seat; `seed` is 0 unless it `takes_seed`."""

    @abstractmethod
    def move(self, state: State, banks: Sequence[float]) -> str:
        """The engine's move in our notation, unchecked. `banks` are the milliseconds left, by seat."""

    def hear(self, seat: int, text: str) -> None:  # noqa: B027 (most protocols have no table talk)
        """Pass on what another seat said."""

    def trial_position(self) -> State:
        """Where it must find a move before it may join a run."""
        return self.game.start()
