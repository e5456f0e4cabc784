"""What the referee needs from any protocol."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from arena.games import Connect4, Game, State
from arena.model import Engine, Evaluation, Limit
from arena.process.channel import Channel


class RefusalError(Exception):
    """The engine works, but not with this game or these options. The text follows its name."""


def plain_board(game: Game) -> Connect4 | None:
    """`game` if it is Connect Four with no swap, of any size."""
    return game if isinstance(game, Connect4) and game.name == "connect4" and not game.swap else None


def column_named(number: str, game: Game) -> str:
    """The move for a column counted from 0. Anything else is left so that it is no legal move."""
    assert isinstance(game, Connect4)
    if re.fullmatch(r"\+?[0-9]{1,9}", number) and int(number) < game.width:
        return game.columns[int(number)]
    return f"{number} (not a number)" if number.isalpha() else number


class Protocol(ABC):
    """One running engine, seen through its protocol. The caller sets the channel's deadline for each call."""

    title: ClassVar[str]
    setting_keys: ClassVar[tuple[str, ...]] = ()
    """The keys of `Engine.settings` that mean something to it."""
    platform_limit: ClassVar[Limit | None] = None
    """The clock that its bots were written for. They take no options, and no depth or node limit."""
    told_the_time: ClassVar[bool] = True
    takes_openings: ClassVar[bool] = True
    """False if its bots may count on starting from the empty board."""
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

    @classmethod  # noqa: B027
    def require_playable(cls, engine: Engine, game: Game) -> None:
        """Raise `RefusalError` if the protocol itself cannot carry `game`."""

    @classmethod
    def files_to_read(cls, game: Game) -> tuple[str, ...]:
        """Files of ours that an engine will be told to read, and so must see in a sandbox."""
        return ()

    @classmethod
    def cannot_play(cls, game: Game, playable: str) -> RefusalError:
        return RefusalError(f"cannot play {game.spec}: a {cls.title} bot plays only {playable}.")

    def handshake(self) -> None:  # noqa: B027 (some protocols have none)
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
