"""This module settles how a game's board is drawn, for the page and the terminal alike.

What `Game.drawing` returns is checked here and never passed on as it is, so a game can choose only among
fixed shapes and colours, and give text.
"""

import re
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, NoReturn

from arena.errors import unknown
from arena.games import Game, GridGame, RoundFour, State
from arena.games.faults import blaming_rules, fault_in
from arena.rules import sampling
from arena.text import printable, printable_lines

SHAPES = ("squares", "frame", "hexagons", "text")
LAYOUTS = ("rhombus", "odd", "even", "centred")
LOOKS = ("disc", "block", "text", "empty", "absent")
SIDES = ("top", "bottom", "left", "right")
COLOURS = {
    "black": "#20242e",
    "white": "#f8f9fb",
    "grey": "#8a92a3",
    "red": "#e5394a",
    "orange": "#f58a2b",
    "yellow": "#fcc419",
    "green": "#37b24d",
    "blue": "#74c0fc",
    "purple": "#a77bf3",
    "pink": "#f78fb3",
    "brown": "#a0703c",
}
LONGEST_SIDE = 40
_KEYS = ("shape", "layout", "columns", "rows", "pieces", "sides", "key")
_LONGEST_LABEL = 3
_LONGEST_MOVE = 80
_LONGEST_TEXT = 10_000


@dataclass(frozen=True)
class Piece:
    """How one character of `State.board_text` is drawn."""

    look: str
    seat: int = 0
    colour: str = ""
    """A colour as `#rrggbb`, or "" for that of the seat or the look."""
    text: str = ""
    name: str = ""
    """What the piece is called in the legend."""


@dataclass(frozen=True, kw_only=True)
class Drawing:
    """All that is needed to draw a game's positions, with every default filled in."""

    shape: str
    """One of `SHAPES`, or `rings` for Round Four."""
    lengths: Sequence[int] = ()
    """How many cells each row has."""
    indents: Sequence[int] = ()
    """How far each row is moved to the right, in half cells."""
    columns: Sequence[str] = ()
    rows: Sequence[str] = ()
    pieces: Mapping[str, Piece] = field(default_factory=dict)
    """The pieces by their characters. Any other character is drawn as itself."""
    sides: Mapping[str, int] = field(default_factory=dict)
    key: str = ""
    falls: bool = False
    """Whether a disc falls down its column."""
    in_columns: bool = False
    """Whether a move that is shown as one character names a column."""
    is_guess: bool = False
    """Whether the game left the shape to the arena."""

    def fits(self, board: str) -> bool:
        """Return whether a position with this `board_text` can be drawn. Any other is shown as text."""
        if self.shape == "text" or [len(row) for row in board.split("/")] != list(self.lengths):
            return False
        # A digit that is no seat is a count, and then so may the others be.
        has_counts = any(cell.isdigit() and cell not in self.pieces for cell in set(board))
        return board.isprintable() and not (self.is_guess and has_counts)


def text_of(state: State) -> str:
    """Return the position as text that is safe to show, for a board that is not drawn."""
    text = str(state)
    text = printable_lines(f"{text[:_LONGEST_TEXT]}…" if len(text) > _LONGEST_TEXT else text)
    return text.rstrip().lstrip("\n") or "(empty)"


def label_of(state: State, move: str) -> str:
    """Return a legal move as people are shown it, on one line that is safe to show."""
    return printable(" ".join(str(state.label(move)).split()) or move, _LONGEST_MOVE)


@lru_cache(maxsize=64)
def drawing_of(game: Game) -> Drawing:
    """Return how to draw the game. Raises `RulesError` if its `drawing` returns bad data."""
    with blaming_rules():
        try:
            drawing = _declared(game)
        except _DataError as error:
            raise fault_in(type(game), "drawing", f"in `drawing`, {error}") from None
        if drawing.shape in ("text", "rings"):
            return drawing
        if isinstance(game, GridGame) and not game.version:
            return replace(drawing, columns=game.columns, falls=True, in_columns=True)
        return _completed(drawing, sampling.sample_moves(game), game.drawing())


def _completed(drawing: Drawing, sample: Sequence[sampling.Step], declared: Container[str]) -> Drawing:
    """Add what some games of random moves show: whether the board keeps its shape, and how moves are made."""
    if drawing.is_guess and not all(drawing.fits(step.after) for step in sample):
        return Drawing(shape="text", key=drawing.key)
    sample = [step for step in sample if drawing.fits(step.before) and drawing.fits(step.after)]
    width, height = max(drawing.lengths), len(drawing.lengths)
    named = sampling.column_names(sample, width, drawing.columns)
    columns, rows = (named, ()) if named else sampling.coordinates(sample, width, height)
    falls = sampling.discs_fall(sample)
    shape = "frame" if drawing.is_guess and falls and named else drawing.shape
    return replace(
        drawing,
        shape=shape,
        columns=drawing.columns if "columns" in declared or min(drawing.lengths) < width else columns,
        rows=drawing.rows if "rows" in declared else rows,
        falls=falls and shape == "frame",
        in_columns=bool(named) and all(step.label in named for step in sample if len(step.label) == 1),
    )


class _DataError(Exception):
    """A game's drawing data is wrong. The message is the end of a sentence."""


def _refuse(what: str, wanted: str, given: object) -> NoReturn:
    raise _DataError(f"{what} must be {wanted}, not {printable(repr(given), 60)}.")


def _declared(game: Game) -> Drawing:
    data = _without_inherited(game)
    key = _words(data.get("key", ""), "`key`", 300)
    shape = data.get("shape", "hexagons" if "layout" in data else "squares")
    if not (shape == "rings" and isinstance(game, RoundFour)):
        _choice(shape, "`shape`", SHAPES)
    layout = _choice(data.get("layout", "rhombus"), "`layout`", LAYOUTS)
    if "layout" in data and shape != "hexagons":
        raise _DataError("`layout` goes only with the shape hexagons.")
    pieces, sides = _pieces(data.get("pieces", {}), game.seats), _sides(data.get("sides", {}), game.seats)
    if shape == "text":
        return Drawing(shape="text", key=key)
    board, is_guess = game.start().board_text(), not data.keys() & {"shape", "layout"}
    lengths = [len(row) for row in board.split("/")]
    width, height = max(lengths), len(lengths)
    is_drawable = min(lengths) > 0 and max(width, height) <= LONGEST_SIDE
    if not (is_drawable or is_guess or shape == "rings"):
        raise _DataError(f"the shape {shape} needs 1 to {LONGEST_SIDE} rows of 1 to {LONGEST_SIDE} cells.")
    if sides and shape == "frame":
        raise _DataError("`sides` goes only with squares or hexagons.")
    if (sides or data.get("columns")) and min(lengths) < width:
        raise _DataError("`sides` and `columns` need rows of equal length. Fill short rows with spaces.")
    indents = {
        "rhombus": list(range(height)),
        "odd": [row % 2 for row in range(height)],
        "even": [1 - row % 2 for row in range(height)],
        "centred": [width - length for length in lengths],
    }
    drawing = Drawing(
        shape=shape,
        lengths=lengths,
        indents=indents[layout] if shape == "hexagons" else [0] * height,
        columns=_labels(data.get("columns", ()), "columns", width),
        rows=_labels(data.get("rows", ()), "rows", height),
        pieces=pieces,
        sides=sides,
        key=key,
        is_guess=is_guess,
    )
    is_grid = is_drawable and min(lengths) == width > 1 and height > 1 and drawing.fits(board)
    return Drawing(shape="text", key=key) if is_guess and not is_grid else drawing


def _without_inherited(game: Game) -> dict[str, Any]:
    """Return the game's drawing data without the measures of a bundled base, which follow from the board."""
    given: object = game.drawing()
    if not isinstance(given, Mapping):
        _refuse("the result", "a dictionary", given)
    inherited = ("width", "height") if isinstance(game, GridGame) else ()
    inherited = ("rings", "spokes") if isinstance(game, RoundFour) else inherited
    data = _fields({key: given[key] for key in given if key not in inherited}, "the result", _KEYS)
    if data.get("shape") == "grid":
        data["shape"] = "frame" if isinstance(game, GridGame) else "squares"
    return data


def _fields(given: object, what: str, keys: Sequence[str]) -> dict[str, Any]:
    if not isinstance(given, Mapping):
        _refuse(what, "a dictionary", given)
    for key in given:
        if key not in keys:
            raise _DataError(f"{what} has an {unknown('key', str(key), keys)}")
    return dict(given)


def _choice(given: object, what: str, choices: Sequence[str]) -> str:
    if given not in choices:
        _refuse(what, f"one of {', '.join(choices)}", given)
    return choices[choices.index(given)]


def _words(given: object, what: str, longest: int) -> str:
    if not (isinstance(given, str) and given.isprintable() and len(given) <= longest):
        _refuse(what, f"printable text of at most {longest} characters", given)
    return given


def _seat(given: object, what: str, seats: int) -> int:
    if type(given) is not int or not 1 <= given <= seats:
        _refuse(what, f"a seat from 1 to {seats}", given)
    return given


def _labels(given: object, key: str, count: int) -> list[str]:
    if not isinstance(given, Sequence) or len(given) not in (0, count):
        _refuse(f"`{key}`", f"a list of {count} labels, one for each of the board's {key}", given)
    texts = (str(each) if type(each) is int else each for each in given)
    return [_words(each, f"a label in `{key}`", _LONGEST_LABEL) for each in texts]


def _sides(given: object, seats: int) -> dict[str, int]:
    sides = _fields(given, "`sides`", SIDES)
    return {side: _seat(sides[side], f"the side {side}", seats) for side in SIDES if side in sides}


def _pieces(given: object, seats: int) -> dict[str, Piece]:
    if not isinstance(given, Mapping):
        _refuse("`pieces`", "a dictionary", given)
    pieces = {".": Piece("empty"), " ": Piece("absent"), "#": Piece("block")}
    pieces |= {str(seat): Piece("disc", seat) for seat in range(1, seats + 1)}
    for character, data in given.items():
        if not (isinstance(character, str) and len(character) == 1 and character.isprintable()):
            _refuse("a key of `pieces`", "one character of `board_text`", character)
        pieces[character] = _piece(character, data, pieces.get(character), seats)
    return pieces


def _piece(character: str, given: object, usual: Piece | None, seats: int) -> Piece:
    what = f"the piece {character!r}"
    data = _fields(given, what, ("look", "seat", "colour", "text", "name"))
    seat = _seat(data["seat"], f"the `seat` of {what}", seats) if "seat" in data else 0
    colour = data.get("colour", "")
    if not (isinstance(colour, str) and (colour in COLOURS or re.fullmatch("(#[0-9a-fA-F]{6})?", colour))):
        _refuse(f"the `colour` of {what}", f"#rrggbb or one of {', '.join(COLOURS)}", colour)
    text = _words(data.get("text", ""), f"the `text` of {what}", _LONGEST_LABEL)
    look = "disc" if seat or colour else "text"
    if usual and not seat and not (text and usual.look in ("empty", "absent")):
        look = usual.look
    look = _choice(data.get("look", look), f"the `look` of {what}", LOOKS)
    return Piece(
        look=look,
        seat=seat or (usual.seat if usual and look == "disc" else 0),
        colour=COLOURS.get(colour, colour),
        text=text or (character if look == "text" else ""),
        name=_words(data.get("name", ""), f"the `name` of {what}", 40),
    )
