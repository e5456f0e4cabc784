"""What the referee needs from any protocol."""

import ast
import os
import re
import threading
import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from arena.files import head_of
from arena.games import Connect4, Game, State
from arena.model import Engine, Evaluation, Limit
from arena.process.channel import Channel

if TYPE_CHECKING:
    from arena.protocols.options import EngineOption

LARGEST_READ_BYTES = 4_000_000
"""Of one file. The rest is hashed, but not searched."""
LINE_START = rb"(?m)^(?:[ \t\r\0]|\xef\xbb\xbf){0,99}"
_PARSING = threading.Lock()
"""Neither the parser nor the filter of warnings may be used by two threads at once."""


def parsed(source: str | Path, largest_bytes: int = LARGEST_READ_BYTES) -> ast.Module:
    """Empty if it is too large, or cannot be read or parsed. Starting the bot will say why."""
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError, OSError):
        if os.path.isfile(source) and os.path.getsize(source) <= largest_bytes:
            with _PARSING, warnings.catch_warnings(action="ignore"):
                return ast.parse(Path(source).read_bytes())
    return ast.Module([], [])


class Code:
    """A bot's files, the main one first, in which to look for signs of a protocol."""

    def __init__(self, files: Sequence[str]) -> None:
        self.contents = [head_of(path, LARGEST_READ_BYTES) for path in files]
        self.text = b"\n".join(content for content in self.contents if b"\0" not in content[:512])
        is_python = bool(files) and files[0].lower().endswith(".py")
        self.python_files = [path for path in files if is_python and path.lower().endswith(".py")]

    def has(self, *words: bytes) -> bool:
        return all(any(word in content for content in self.contents) for word in words)


class Question(NamedTuple):
    """What to send a new process, and the pattern of an answer that shows the protocol."""

    request: str
    answer: bytes
    order: int = 0
    """Those of one order are asked together, the lowest first."""
    conclusive: bool = False
    """No other kind of bot would answer so."""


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
    answers: ClassVar[str]
    """What a bot must do, as advice to one that fails."""
    launcher_flags: ClassVar[tuple[str, ...]] = ()
    """If its bots are Python functions: what makes `arena.sdk.launch` call one."""
    own_game: ClassVar[str] = ""
    """The game to play if none is named and all the bots are of this kind."""
    setting_keys: ClassVar[tuple[str, ...]] = ()
    """The keys of `Engine.settings` that mean something to it."""
    platform_limit: ClassVar[Limit | None] = None
    """The clock that its bots were written for. They take no options, and no depth or node limit."""
    takes_any_limit: ClassVar[bool] = False
    """Even so, it takes options and is told any limit."""
    usual_startup: ClassVar[float] = 0.0
    """The seconds that its platform gives a bot to load, if that is more than we do."""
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
        self.declared: dict[str, EngineOption] = {}
        """The options that the engine declared in the handshake, by their names in lower case."""
        self.remarks: tuple[Evaluation | None, str] | None = None
        """The evaluation and table talk that came with the last move. The referee clears it."""

    @classmethod
    def has_signs(cls, code: Code) -> bool:
        return False

    @classmethod
    def question(cls) -> Question | None:
        return None

    @classmethod
    def harder_question(cls) -> Question | None:
        """For a bot that has answered the `question` of several protocols."""
        return None

    @classmethod
    def settings_for(cls, main: str, given: Mapping[str, str]) -> tuple[dict[str, str], str]:
        """The settings that a bot with this main file needs besides, and a remark to follow its name."""
        return {}, ""

    @classmethod
    def other_settings(cls, engine: Engine, game: Game) -> Iterable[dict[str, str]]:
        """Changes to try, smallest first, for a bot that does not follow the game."""
        return ()

    @classmethod
    def hints(cls, engine: Engine, end: str, stderr: str) -> list[str]:
        """Likely causes of a failure."""
        if engine.detected == "source" and end in ("time", "protocol"):
            return [f"Its source suggests {engine.protocol}; if that is wrong, write the protocol's prefix."]
        return []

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

    def set_options(self, options: Mapping[str, str]) -> None:  # noqa: B027 (most protocols have none)
        """Change some of the engine's own options, between games."""

    @abstractmethod
    def new_game(self, seat: int, limits: Sequence[Limit], seed: int) -> None:
        """Get ready to play `seat`, from 1. `limits` go by seat; `seed` is 0 unless it `takes_seed`."""

    @abstractmethod
    def move(self, state: State, banks: Sequence[float]) -> str:
        """The engine's move in our notation, unchecked. `banks` are the milliseconds left, by seat."""

    def catch_up(self, seat: int, opening: Sequence[str]) -> None:  # noqa: B027
        """Off the clock, for a game that starts after these moves."""

    def hear(self, seat: int, text: str) -> None:  # noqa: B027 (most protocols have no table talk)
        """Pass on what another seat said."""

    def trial_position(self) -> State:
        """Where it must find a move before it may join a run."""
        return self.game.start()
