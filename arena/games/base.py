"""The interface that every game implements: `Game` for its rules, and `State` for one position."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from arena.errors import InputError
from arena.games.options import Option
from arena.text import quoted

if TYPE_CHECKING:
    from typing import Self

    from arena.games.files import RulesFile


class IllegalMoveError(ValueError):
    """A move is not legal in the position. The state that refused it is unchanged."""


class Description(NamedTuple):
    """What a move does, for a person who follows a replay. Cells are (row, column) in `State.board_text`."""

    sentence: str = ""
    """A sentence that explains the move, or empty if it needs no explaining."""
    removed: Sequence[tuple[int, int]] = ()
    """The cells whose discs the move takes off the board."""
    line: Sequence[tuple[int, int]] = ()
    """Where the rest of a line that the move uses up lies after it, as when a Pop 10 player keeps a disc."""
    places: bool = True
    """Whether the move is marked at `State.last_cells`. It is False for one that only takes a disc out."""


class State(ABC):
    """One position of a game, with the moves that led to it. `play` changes it in place.

    A move is one lower-case word. Seats count from 1, and one seat may make several moves in a row.

    A subclass must keep `game`, `moves`, `to_move` and `scores` up to date, and give `legal_moves`, `play`,
    `copy`, `key` and `board_text`. The other methods have defaults, which it overrides for speed or to tell a
    reader more.

    A caller gets a state from `Game.start`, and then, while `scores` is None, picks one of `legal_moves()`
    for the seat `to_move` and passes it to `play`. Call `describe` before a move is played, and `last_cells`
    after.

    Callers may rely on these:
    - Only `play` changes a state, and a move that it refuses changes nothing.
    - There is no chance and nothing hidden, so the same moves always give the same position.
    - Every game ends after a finite number of moves.
    """

    __slots__ = ("game", "moves", "scores", "to_move")

    game: Game
    """The rules by which this position is played."""
    moves: list[str]
    """The moves played so far, in order."""
    to_move: int
    """The seat whose move it is, counting from 1."""
    scores: tuple[float, ...] | None
    """One score for each seat, adding up to 1, or None until the game ends. A win is 1."""

    @abstractmethod
    def legal_moves(self) -> list[str]:
        """Return a new list of the legal moves. It has at least one until the game ends, and none after."""

    @abstractmethod
    def play(self, move: str) -> None:
        """Make a move for the seat `to_move`, and update `moves`, `to_move` and `scores`.

        Raises `IllegalMoveError`, and changes nothing, if the move is not one of `legal_moves()`.
        """

    @abstractmethod
    def copy(self) -> Self:
        """Return a state with the same position and history, which is independent of this one."""

    @abstractmethod
    def key(self) -> Hashable:
        """Return a hashable value that is equal for equal positions of this game, however they arose."""

    @abstractmethod
    def board_text(self) -> str:
        """Return the board as text: the rows from the top, joined by `/`, with one character for each cell.

        A cell is its owner's seat as a digit, or `.` if it is empty. The text has the same length and layout
        in every position of a game.
        """

    @property
    def mid_turn(self) -> bool:
        """Whether the seat to move has already made part of a turn that takes several moves."""
        return False

    def symmetric_key(self) -> Hashable:
        """Return a value like `key` that is also equal for mirror images, if the game is symmetric."""
        return self.key()

    def after(self, move: str) -> Self:
        """Return a new state in which `move` has been played, leaving this one unchanged.

        Raises `IllegalMoveError` if the move is not legal.
        """
        child = self.copy()
        child.play(move)
        return child

    def rows(self) -> list[list[int]]:
        """Return the board as a list of rows, top row first.

        Each cell is its owner's seat, or 0 if it has none.
        """
        seats = "1234"[: self.game.seats]
        return [[seats.find(cell) + 1 for cell in row] for row in self.board_text().split("/")]

    def to_array(self, seat: int | None = None) -> Any:
        """Return the position as a NumPy array of int8, shaped (rows, columns, planes), with the top row
        first.

        Each seat has a plane that is 1 where it owns the cell. They are in turn order, starting from `seat`,
        or by default from the seat to move. Then each number of `counters` fills a plane of its own.

        In a user's game, each other piece of the starting position, such as `#`, has a plane before the
        counters'. If these planes cannot hold a position, `InputError` asks the game to define this method.
        """
        if self.game.version:
            from arena.games.arrays import planes_of

            return planes_of(self, seat or self.to_move)
        import numpy as np

        rows, seats, counters = self.board_text().split("/"), self.game.seats, self.counters()
        width = max(map(len, rows))
        cells = np.frombuffer("".join([row.ljust(width) for row in rows]).encode(), np.uint8)
        order = np.frombuffer((b"1234"[:seats] * 2)[(seat or self.to_move) - 1 :][:seats], np.uint8)
        planes = (cells.reshape(len(rows), width, 1) == order).view(np.int8)
        if not counters:
            return planes
        filled = np.broadcast_to(np.minimum(counters, 127).astype(np.int8), (len(rows), width, len(counters)))
        return np.concatenate([planes, filled], axis=2)

    def counters(self) -> list[int]:
        """Return the numbers that a player must know besides the board, such as how many chips each seat has.

        They are from the point of view of the seat to move, and there are as many in every position.
        """
        return []

    def winning_moves(self) -> list[str]:
        """Return the legal moves with which the seat to move wins at once."""
        return [
            move
            for move in self.legal_moves()
            if (scores := self.after(move).scores) and scores[self.to_move - 1] == 1
        ]

    def winning_cells(self) -> list[tuple[int, int]]:
        """Return the cells that won the game, each as (row, column) from 0 in `board_text`, if it was won."""
        return []

    def last_cells(self) -> list[tuple[int, int]]:
        """Return the cells at which the last move was made, each as (row, column) from 0 in `board_text`."""
        return []

    def describe(self, move: str) -> Description:
        """Explain what the legal `move` would do in this position. Call it before the move is played."""
        return Description()

    def label(self, move: str) -> str:
        """Return the legal `move` as people are shown it in this position. Bots get the move itself."""
        return move

    def holdings(self) -> list[str]:
        """Return a few words for each seat on what it holds besides the board, such as `3 chips`.

        The list is empty in a game where the seats hold nothing.
        """
        return []

    def status(self) -> str:
        """Return a few words on what kind of move is due, such as `pop again`, or nothing
        if that is plain.
        """
        return ""

    def opening_moves(self) -> list[str]:
        """Return the legal moves that a random opening may choose from.

        There is at least one until the game ends.
        """
        return self.legal_moves()

    def require_legal(self, move: str) -> None:
        """Raise `IllegalMoveError`, listing the legal moves, unless `move` is one of them."""
        if move not in self.legal_moves():
            raise self._refusal(move)

    def _refusal(self, move: str) -> IllegalMoveError:
        """Return the error for `play` to raise at an illegal move. Its message lists the legal ones."""
        reason = "the game is over" if self.scores else f"the legal moves are {' '.join(self.legal_moves())}"
        return IllegalMoveError(f"{quoted(str(move))} is not legal: {reason}")

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Self:
        return self.copy()

    def __str__(self) -> str:
        """Return the position in lines of text, which people are shown if the board cannot be drawn."""
        return self.board_text().replace("/", "\n")


class Game(ABC):
    """The rules of one game, with its options set. `load_game` makes one from a spec such as `connect4:9x7`.

    A subclass must give `start`, and `actions` if networks are to play it. The other members have defaults.
    A bundled game also gives `name` and `summary`, and sets `alternates` to False if a turn can take several
    moves.

    The calls come in this order:
    1. `load_game` reads each option of the spec with `options`, and fills in the defaults.
    2. It calls the constructor with the canonical spec, and then every option by keyword.
    3. `start` is called for each game that is played, and all play happens on the `State` that it returns.

    A `Game` is cached and shared by all its states, so it must not change after it is made. Callers may rely
    on two games with equal `spec` having the same rules.
    """

    name: ClassVar[str]
    """The word that starts this game's spec, such as `connect4`."""
    title: ClassVar[str] = ""
    """The game's name as a heading shows it, such as `Connect Four`."""
    summary: ClassVar[str]
    """One line that describes the game in a list of games."""
    options: ClassVar[Mapping[str, Option]] = {}
    """The options that a spec may set, by name. Each is also a keyword of the constructor."""
    spec: str
    """The canonical spelling of this game. Defaults are left out, so that equal games have equal specs."""
    seats: int = 2
    """How many players take part in one game, from 2 to 4."""
    alternates: ClassVar[bool] = True
    """Whether every turn is one move, so that the seats move in rotation."""
    notation: ClassVar[str] = "A move is one word from the list of legal moves."
    """A sentence that tells a person how to write a move."""
    most_moves: int = 10_000
    """A user's game that has not ended after this many moves is taken to be endless, which is a fault."""
    version: ClassVar[str] = ""
    """The arena sets this to the hash of a game's file, or OpenSpiel's release. Bundled games have none."""
    file: ClassVar[RulesFile | None] = None
    """The arena sets this to the file that defines the game, if a user's file does."""

    def __init__(self, spec: str, **options: object) -> None:
        """Keep the spec, and keep each option as an attribute of the same name."""
        self.spec = spec
        vars(self).update(options)

    @property
    def bundled_name(self) -> str:
        """The game's name if it is a bundled one, and otherwise "".

        Whatever relies on knowing the rules goes by this, since a user's game may have any name or base.
        """
        return "" if self.version else self.name

    @property
    def may_be_slow(self) -> bool:
        """Whether the game may have so many moves, or such slow rules, that a search must ration its work.

        That is so of every game that is not bundled.
        """
        return bool(self.version)

    @abstractmethod
    def start(self) -> State:
        """Return a new state at the starting position, with no moves played."""

    @cached_property
    def actions(self) -> tuple[str, ...]:
        """Every move that can ever be legal, in a fixed order, by which a network's outputs are numbered."""
        raise InputError(
            f"{self.spec} has no `actions`, which networks and training need. Give its Game that attribute: "
            "a tuple of every move that can ever be legal."
        )

    def rules(self) -> list[str]:
        """Return a few sentences of rules, from which a newcomer can follow a game."""
        return [self.summary]

    def drawing(self) -> dict[str, object]:
        """Return data on how to draw the board. With none, a grid is drawn as one, and anything else as text.

        `shape` is `squares`, `frame`, `hexagons` or `text`. The other keys are `layout`, `columns`, `rows`,
        `pieces`, `sides` and `key`, which docs/drawing.md explains.
        """
        return {}

    def from_fen(self, fen: str) -> State:
        """Return the position that the text of UGI's `position fen` describes, with no moves in its history.

        Raises `ValueError` if the text is not a valid position, or if the game has no FEN.
        """
        raise ValueError(f"{self.name} has no FEN; use startpos and moves")

    @cached_property
    def opening_plies(self) -> int:
        """How many moves a random opening has by default: enough for variety, with most of the game left."""
        return 2 * self.seats

    def moves_in(self, word: str) -> list[str]:
        """Return the moves that a person means by one lower-case word, such as `d`, `d` and `c` for `443`.

        They need not be legal. A word that is not understood is returned as it is, for `State.play` to
        refuse.
        """
        return [word]

    def __repr__(self) -> str:
        return f"<game {self.spec}>"
