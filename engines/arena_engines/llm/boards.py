"""This module writes the board of any game as text for a model, labelled as the game's moves are."""

from collections.abc import Sequence
from typing import NamedTuple

from arena.games import Game, RoundFour, State
from arena.games.roundfour import NO_PIT, RINGS
from arena.rules.drawing import Drawing, Piece, drawing_of

_LETTERS, _DIGITS = "XOHS", "1234"


class Picture(NamedTuple):
    text: str
    pieces: str
    """The character of each seat's pieces, or "" if the game's own text is shown."""


def picture_of(state: State) -> Picture:
    """Return the board with the sentences that explain it."""
    game, board, drawing = state.game, state.board_text(), drawing_of(state.game)
    if isinstance(game, RoundFour) and drawing.shape == "rings":
        return _rings(game, board.split("/"))
    if drawing.fits(board):
        return _grid(game, drawing, board.split("/"))
    return Picture("\n".join(filter(None, ["The position:", str(state), drawing.key])), "")


def _grid(game: Game, drawing: Drawing, rows: list[str]) -> Picture:
    present, columns, numbers = set("".join(rows)), drawing.columns, drawing.rows
    pieces = (_DIGITS if {*present, *drawing.pieces} & set(_LETTERS) else _LETTERS)[: game.seats]
    glyphs = dict(zip(_DIGITS, pieces, strict=False))
    pitch, margin = max(map(len, [" ", *columns])) + 1, max((len(each) + 1 for each in numbers), default=0)
    pitch += pitch % 2

    def line(at: int, label: str, cells: Sequence[str]) -> str:
        text = "".join(cell.ljust(pitch) for cell in cells)
        return (" " * (drawing.indents[at] * pitch // 2) + label.ljust(margin) + text).rstrip()

    lines = ["The board, top row first:"]
    if columns:
        lines = ["The board, top row first, under the names of its columns:", line(0, "", columns)]
    for at, row in enumerate(rows):
        lines.append(line(at, numbers[at] if numbers else "", [glyphs.get(cell, cell) for cell in row]))
    by_seat = sorted(drawing.pieces.items(), key=lambda item: item[0] not in glyphs)
    names = {cell: _name_of(piece) for cell, piece in by_seat if cell in present or piece.seat or piece.name}
    lines.append("; ".join(f"{glyphs.get(cell, cell)} = {name}" for cell, name in names.items() if name))
    if drawing.shape == "hexagons":
        lines.append("Cells are hexagons. Each touches two in its row, and the nearest two above and below.")
    lines += [f"The {side} side is player {seat}'s." for side, seat in drawing.sides.items()]
    return Picture("\n".join(filter(None, [*lines, drawing.key])), pieces)


def _name_of(piece: Piece) -> str:
    """Return what the legend calls a piece, or "" if there is nothing to say of it."""
    words = [piece.name or piece.text, f"player {piece.seat}" if piece.seat else ""]
    return ", ".join(filter(None, words)) or {"empty": "empty", "block": "blocked"}.get(piece.look, "")


def _rings(game: RoundFour, rows: list[str]) -> Picture:
    pieces = _LETTERS[: game.seats]
    glyphs = dict(zip(_DIGITS, pieces, strict=False))

    def hole(ring: int, at: int, *, in_full: bool = True) -> str:
        top, pit = (glyphs.get(row[at], row[at]) for row in (rows[ring], rows[len(RINGS) + ring]))
        shown = top
        if pit != NO_PIT:
            shown = f"{top}({pit})" if in_full else pit if top == "." else top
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
