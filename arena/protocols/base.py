"""The interface that every protocol implements, and the helpers that several of them share."""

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
from arena.model.problem import Advice, Problem
from arena.process.channel import Channel

if TYPE_CHECKING:
    from arena.protocols.options import EngineOption
    from arena.protocols.service import Service

LARGEST_READ_BYTES = 4_000_000
"""How many bytes of one file are searched for signs of a protocol."""
LINE_START = rb"(?m)^(?:[ \t\r\0]|\xef\xbb\xbf){0,99}"
"""A pattern for the start of a line of output, which passes over blanks, NULs and byte order marks."""
_PARSING = threading.Lock()
"""This lock is held while parsing, as neither the parser nor the filter of warnings is safe in two threads.
"""


def parsed(source: str | Path, largest_bytes: int = LARGEST_READ_BYTES) -> ast.Module:
    """Return the syntax tree of the Python file at `source`.

    The tree is empty if the file is too large, or cannot be read or parsed. Starting the bot will say why.
    """
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError, OSError):
        if os.path.isfile(source) and os.path.getsize(source) <= largest_bytes:
            with _PARSING, warnings.catch_warnings(action="ignore"):
                return ast.parse(Path(source).read_bytes())
    return ast.Module([], [])


class Code:
    """The contents of a bot's files, the main one first, in which to look for signs of a protocol."""

    def __init__(self, files: Sequence[str]) -> None:
        self.contents = [head_of(path, LARGEST_READ_BYTES) for path in files]
        self.text = b"\n".join(content for content in self.contents if b"\0" not in content[:512])
        """The contents of the files that are not binary, joined together."""
        is_python = bool(files) and files[0].lower().endswith(".py")
        self.python_files = [path for path in files if is_python and path.lower().endswith(".py")]
        """The paths of the bot's Python files. It is empty unless the main file is one."""

    def has(self, *words: bytes) -> bool:
        """Say whether each of the words occurs in at least one of the files."""
        return all(any(word in content for content in self.contents) for word in words)


class Question(NamedTuple):
    """A way to find out whether a program speaks a protocol, by sending something to a new process of it."""

    request: str
    """The text to send to the program."""
    answer: bytes
    """A regular expression that the program's output matches if it speaks the protocol."""
    order: int = 0
    """Questions with a lower order are asked first, and those with the same order are asked together."""
    conclusive: bool = False
    """Whether a matching answer settles the matter, because no other kind of bot would give it."""


class RefusalError(Exception):
    """The engine works, but will not play this game or take these options.

    The message is in words that follow the engine's name, such as "cannot play pop10".
    """

    def __init__(self, summary: str, *advice: str | Advice) -> None:
        super().__init__(summary, *advice)
        self.problem = Problem("refusal", summary, advice)

    def __str__(self) -> str:
        return self.problem.text("host")


def plain_board(game: Game) -> Connect4 | None:
    """Return `game` if it is Connect Four of any size with no swap, and otherwise None."""
    return game if isinstance(game, Connect4) and game.bundled_name == "connect4" and not game.swap else None


def column_named(number: str, game: Game) -> str:
    """Return the move for the column that a bot gave as a number from 0.

    Any other text is returned in a form that is no legal move, so that the referee rejects it.
    """
    assert isinstance(game, Connect4)
    if re.fullmatch(r"\+?[0-9]{1,9}", number) and int(number) < game.width:
        return game.columns[int(number)]
    return f"{number} (not a number)" if number.isalpha() else number


class Protocol(ABC):
    """The conversation with one process of an engine. A subclass knows what one protocol says on the wire.

    Before any process is started, the class itself is consulted. `has_signs`, `question` and
    `harder_question` detect the protocol, `settings_for` completes the engine's settings, `require_playable`
    refuses a game, and `files_to_read` widens a sandbox. After a failure, `hints` and `other_settings` help
    to explain it.

    A `Player` makes one instance for each process, and calls it in this order:

    1. `handshake`, once.

    2. For each game: `set_options` if the game has options of its own, then `new_game`, then `catch_up` if
    the game starts after an opening.

    3. During that game: `move` at each of the engine's turns, and `hear` when another seat talks. Nothing
    says that a game is over, and it may stop at any move. Step 2 then comes again, unless the protocol is
    `one_game_only`.

    4. At the end, `farewell` is sent and the engine's input is closed. A process may also be ended without
    it.

    The player sets the channel's deadline before each step and each `move`, so a subclass only sends and
    reads. Only `move` is charged to the engine's clock, and the player checks that the move is legal. `hear`
    has no deadline, so it must not wait.

    A method raises `EngineFaultError` if the engine breaks the protocol, and lets the channel's errors pass.
    Steps 1 and 2 may raise `RefusalError` too. After any error the process is ended, and is asked nothing
    more.

    A subclass must define `title`, `answers`, `new_game` and `move`. It needs `has_signs` or `question` to be
    detected.
    """

    title: ClassVar[str]
    """The name of the protocol as people are shown it, such as "UGI"."""
    answers: ClassVar[str]
    """A sentence on how a bot of this protocol must answer, which is given as advice to one that fails."""
    launcher_flags: ClassVar[tuple[str, ...]] = ()
    """The flags with which `arena.sdk.launch` hosts a bot of this protocol.

    It is empty if the bots are programs, and not Python functions.
    """
    own_game: ClassVar[str] = ""
    """The spec of the game to play if the user names none and all the bots speak this protocol."""
    setting_keys: ClassVar[tuple[str, ...]] = ()
    """The keys of `Engine.settings` that this protocol reads."""
    platform_limit: ClassVar[Limit | None] = None
    """The limit that this protocol's bots were written for, or None if they expect to be told one.

    Bots that have one take no options, and no limit of depth or nodes, unless `takes_any_limit` is true.
    """
    takes_any_limit: ClassVar[bool] = False
    """Whether its bots take options and any kind of limit, although it has a `platform_limit`."""
    usual_startup: ClassVar[float] = 0.0
    """The seconds that the protocol's own platform gives a bot to load.

    It replaces the default of `--startup` if it is longer.
    """
    told_the_time: ClassVar[bool] = True
    """Whether a bot is told how much time it has for a move."""
    takes_openings: ClassVar[bool] = True
    """Whether a bot can start from any position. If not, it may count on starting from the empty board."""
    farewell: ClassVar[bytes] = b""
    """The bytes that ask an engine to quit, which are sent before its input is closed. It may be empty."""
    one_game_only: ClassVar[bool] = False
    """Whether each game needs a new process, because the protocol has no way to begin another."""

    def __init__(self, engine: Engine, game: Game, channel: Channel) -> None:
        self.engine = engine
        self.game = game
        self.channel = channel
        self.takes_seed = False
        """Whether the engine can be given a seed for each game.

        A subclass sets it by the end of `handshake`.
        """
        self.declared: dict[str, EngineOption] = {}
        """The options that the engine declared in the handshake, by their names in lower case."""
        self.is_trusted = False
        """Whether the engine may have a service, and say that it is unavailable. The player sets it."""
        self.service: Service | None = None
        """The engine's paid answers, if `handshake` found that it has a service."""
        self.output = b""
        """What the engine printed for its last move, if its protocol lets it print more than the move."""
        self.remarks: tuple[Evaluation | None, str] | None = None
        """The evaluation and the table talk that came with the last move.

        `move` may set it, and the player clears it.
        """

    @classmethod
    def has_signs(cls, code: Code) -> bool:
        """Say whether a bot's files, read without running them, suggest that it speaks this protocol."""
        return False

    @classmethod
    def question(cls) -> Question | None:
        """Return the question that shows whether a program speaks this protocol, or None if there is none."""
        return None

    @classmethod
    def harder_question(cls) -> Question | None:
        """Return a second question, for a bot that has answered the first of several protocols, or None."""
        return None

    @classmethod
    def settings_for(cls, main: str, given: Mapping[str, str]) -> tuple[dict[str, str], str]:
        """Return the settings to add to those `given` for the bot whose main file is `main`, and a remark.

        The remark tells the user of that choice, in words that follow the bot's name. Both may be empty.
        """
        return {}, ""

    @classmethod
    def other_settings(cls, engine: Engine, game: Game) -> Iterable[dict[str, str]]:
        """Return the changes of settings to try, smallest first, on a bot that loses track of the game."""
        return ()

    @classmethod
    def hints(cls, engine: Engine, end: str, stderr: str) -> list[str | Advice]:
        """Return sentences on the likely causes of the engine's failure. `end` is one of `FORFEITS`."""
        if engine.detected == "source" and end in ("time", "protocol"):
            guess = f"Its source suggests {engine.protocol}; if that is wrong,"
            return [
                Advice(
                    f"{guess} write the protocol's prefix.", f"{guess} name its `protocol` in an arena.toml."
                )
            ]
        return []

    @classmethod  # noqa: B027
    def require_playable(cls, engine: Engine, game: Game) -> None:
        """Raise `RefusalError` if the protocol itself cannot carry `game`."""

    @classmethod
    def files_to_read(cls, game: Game) -> tuple[str, ...]:
        """Return the paths of our files that an engine will be told to read, which a sandbox must show it."""
        return ()

    @classmethod
    def cannot_play(cls, game: Game, playable: str) -> RefusalError:
        """Return the error to raise for `game`. `playable` describes the games that the protocol has."""
        return RefusalError(f"cannot play {game.spec}: a {cls.title} bot plays only {playable}.")

    def handshake(self) -> None:  # noqa: B027 (some protocols have none)
        """Greet a new process, and tell it the game and the engine's options.

        Raise `RefusalError` if it declines.
        """

    def set_options(self, options: Mapping[str, str]) -> None:  # noqa: B027 (most protocols have none)
        """Change some of the engine's own options before a game. They stay so until they are set again."""

    @abstractmethod
    def new_game(self, seat: int, limits: Sequence[Limit], seed: int) -> None:
        """Tell the engine that it plays `seat` in a new game, and wait until it is ready.

        Seats count from 1. `limits` has the limit of each seat. `seed` is 0 unless `takes_seed` is true.
        """

    def before_move(self, state: State) -> None:  # noqa: B027 (most protocols need nothing)
        """Ask the rules for whatever `move` will send. This is off the clock, since rules may be slow."""

    @abstractmethod
    def move(self, state: State, banks: Sequence[float]) -> str:
        """Ask the engine for its move in `state`, and return it in our notation, whether it is legal or not.

        `banks` has the milliseconds left on each seat's clock. `state` must be left as it was.
        """

    def catch_up(self, seat: int, opening: Sequence[str]) -> None:  # noqa: B027
        """Give the engine, off the clock, whatever it needs to join a game after the moves of `opening`."""

    def hear(self, seat: int, text: str) -> None:  # noqa: B027 (most protocols have no table talk)
        """Pass on to the engine, now or with its next move, the table talk of the player in `seat`."""

    def trial_position(self) -> State:
        """Return the position in which the engine must find a legal move before it may join a run."""
        return self.game.start()
