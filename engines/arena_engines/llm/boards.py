"""This module writes the board of any game as text for a model, labelled as the game's moves are."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from arena.games import Game, GridGame, RoundFour, State
from arena.games.roundfour import NO_PIT, RINGS

_LETTERS, _DIGITS = "XOHS", "1234"
_MOST_SAMPLES = 100
_COORDINATES = re.compile(r"([a-z]?)([0-9]{0,2})")


class Picture(NamedTuple):
    text: str
    pieces: str
    """The character of each seat's pieces, or "" if the game's own text is shown."""


def picture_of(state: State) -> Picture:
    """Return the board with the sentences that explain it."""
    game, rows = state.game, state.board_text().split("/")
    drawing: Mapping[str, Any] = game.drawing()
    if isinstance(game, RoundFour) and drawing.get("shape") == "rings":
        return _rings(game, rows)
    if _is_grid(game, drawing, rows):
        return _grid(game, drawing, rows)
    return Picture("\n".join(filter(None, ["The position:", str(state), drawing.get("key")])), "")


def _is_grid(game: Game, drawing: Mapping[str, Any], rows: list[str]) -> bool:
    start = game.start().board_text().split("/")
    if drawing.get("shape") == "text" or list(map(len, rows)) != list(map(len, start)):
        return False
    if drawing.keys() & {"shape", "layout"}:
        return True
    # A digit that is no seat is a count, and then so may the others be.
    others = set("".join(rows + start)) - {*_DIGITS[: game.seats], *drawing.get("pieces", ())}
    return (
        len(set(map(len, rows))) == 1
        and min(len(rows), len(rows[0])) > 1
        and not any(map(str.isdigit, others))
    )


def _grid(game: Game, drawing: Mapping[str, Any], rows: list[str]) -> Picture:
    own: Mapping[str, Mapping[str, Any]] = drawing.get("pieces", {})
    present = {*"".join(rows), *own}
    pieces = (_DIGITS if present & set(_LETTERS) else _LETTERS)[: game.seats]
    glyphs = dict(zip(_DIGITS, pieces, strict=False))
    columns, numbers = (game.columns, ()) if isinstance(game, GridGame) else _labels_from_moves(game)
    columns, numbers = (
        list(map(str, drawing.get(*each))) for each in (("columns", columns), ("rows", numbers))
    )
    is_hexagons = drawing.get("shape") == "hexagons" or "layout" in drawing
    indents = _indents(drawing.get("layout", "rhombus"), rows) if is_hexagons else [0] * len(rows)
    pitch, margin = max(map(len, [" ", *columns])) + 1, max((len(each) + 1 for each in numbers), default=0)
    pitch += pitch % 2

    def line(indent: int, label: str, cells: Sequence[str]) -> str:
        text = "".join(cell.ljust(pitch) for cell in cells)
        return (" " * (indent * pitch // 2) + label.ljust(margin) + text).rstrip()

    lines = [f"The board, top row first{', under the names of its columns' * bool(columns)}:"]
    lines += [line(indents[0], "", columns)] * bool(columns)
    for at, row in enumerate(rows):
        lines.append(
            line(indents[at], numbers[at] if numbers else "", [glyphs.get(cell, cell) for cell in row])
        )
    legend = {seat: f"player {seat}" for seat in glyphs}
    legend |= {cell: name for cell, name in ((".", "empty"), ("#", "blocked")) if cell in present}
    for cell, piece in own.items():
        owner = f"player {seat}" if (seat := piece.get("seat") or cell * (cell in glyphs)) else ""
        name = piece.get("name") or piece.get("text") or piece.get("colour")
        legend[cell] = ", ".join(filter(None, [name, owner])) or legend.get(cell, "")
    lines.append("; ".join(f"{glyphs.get(cell, cell)} = {name}" for cell, name in legend.items() if name))
    if is_hexagons:
        lines.append("Cells are hexagons. Each touches two in its row, and the nearest two above and below.")
    lines += [f"The {side} side is player {seat}'s." for side, seat in drawing.get("sides", {}).items()]
    return Picture("\n".join(filter(None, [*lines, drawing.get("key")])), pieces)


def _indents(layout: str, rows: list[str]) -> list[int]:
    """Return how far each row of hexagons is moved to the right, in half cells."""
    width = max(map(len, rows))
    return [
        {"rhombus": at, "odd": at % 2, "even": 1 - at % 2, "centred": width - len(row)}[layout]
        for at, row in enumerate(rows)
    ]


@lru_cache(maxsize=4)
def _labels_from_moves(game: Game) -> tuple[Sequence[str], Sequence[str]]:
    """Return the names of the columns and rows, if the first moves are such as `c`, `3` or `c4`."""
    start = game.start()
    before, across, down = start.board_text().split("/"), set(), set()
    for move in start.legal_moves()[:_MOST_SAMPLES]:
        after = start.after(move)
        cells = after.last_cells() or [
            (row, column)
            for row, (old, new) in enumerate(zip(before, after.board_text().split("/"), strict=False))
            for column, (one, other) in enumerate(zip(old, new, strict=False))
            if one != other
        ]
        if len(cells) == 1 and (found := _COORDINATES.fullmatch(move)):
            (row, column), (letter, number) = cells[0], found.groups()
            across.add((bool(letter), (ord(letter) if letter else int(number)) - column))
            down |= {(row, int(number))} if letter and number else set()
    width, height = len(before[0]), len(before)
    if len(across) != 1 or (first := across.pop()) not in ((True, ord("a")), (False, 0), (False, 1)):
        return (), ()
    columns = [chr(first[1] + at) if first[0] else str(first[1] + at) for at in range(width)]
    for numbers in (range(1, height + 1), range(height, 0, -1), range(height), range(height - 1, -1, -1)):
        if down and all(numbers[row] == number for row, number in down):
            return columns, list(map(str, numbers))
    return columns, ()


def _rings(game: RoundFour, rows: list[str]) -> Picture:
    pieces = _LETTERS[: game.seats]
    glyphs = dict(zip(_DIGITS, pieces, strict=False))

    def hole(ring: int, at: int, *, in_full: bool = True) -> str:
        top, pit = (glyphs.get(row[at], row[at]) for row in (rows[ring], rows[len(RINGS) + ring]))
        shown = (
            top + f"({pit})" * (pit != NO_PIT) if in_full else pit if top == "." and pit != NO_PIT else top
        )
        return f"{RINGS[ring]}{at + 1}={shown}"

    lines = ["The rings, from the centre outwards, each with its holes in clockwise order:"]
    for ring, depths in enumerate(game.depths):
        lines.append(f"Ring {RINGS[ring]}: " + " ".join(hole(ring, at) for at in range(len(depths))))
    lines.append("A hole's pit, if it has one, is in brackets after the chip that lies on top.")
    lines.append("The spokes, with the chip that counts in each hole:")
    for spoke in game.spokes:
        lines.append(" ".join(hole(ring, at, in_full=False) for ring, at in enumerate(spoke)))
    lines.append("; ".join([*(f"{piece} = player {seat}" for seat, piece in glyphs.items()), ". = empty"]))
    return Picture("\n".join(lines), pieces)
