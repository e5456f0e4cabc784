"""This module gives the page a game's board, and the changes that take it from one position to the next."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import asdict

from rich.cells import cell_len

from arena.games import Game, RoundFour, State
from arena.rules.drawing import drawing_of, text_of
from arena.text import printable

Edit = tuple[int, int, str]
"""An edit of a text is where it starts, how many characters it takes out, and what it puts in."""
Changes = dict[int, str] | list[Edit]
_LONGEST_PHRASE = 300


class MisfitError(Exception):
    """A position does not have the shape in which its game is drawn."""


def board_of(rules: Game | None) -> dict[str, object] | None:
    """Return what the page needs to draw the game's board and starting position, or None if it cannot."""
    if rules is None:
        return None
    start, drawing = rules.start(), drawing_of(rules)
    board = asdict(drawing) | {
        "cells": "" if drawing.shape == "text" else start.board_text(),
        "text": text_of(start),
        "holdings": holdings_of(start),
        "status": phrase(start.status()),
    }
    if isinstance(rules, RoundFour):
        board |= {"rings": rules.depths, "spokes": len(rules.spokes)}
    return board


def phrase(text: object) -> str:
    """Return some words of a game's own as text that is safe to show."""
    return printable(str(text or ""), _LONGEST_PHRASE)


def holdings_of(state: State) -> list[str]:
    return [phrase(each) for each in state.holdings()]


class CellBoard:
    """This follows a game on a board that is drawn. A cell is an offset in the text of `State.board_text`."""

    size = None

    def __init__(self, start: State) -> None:
        self._drawing, self._cells = drawing_of(start.game), start.board_text()
        self._row_starts = [0, *(offset + 1 for offset, cell in enumerate(self._cells) if cell == "/")]

    def move_to(self, state: State) -> Changes:
        """Return the cells that differ in the next position. Raises `MisfitError` if it cannot be drawn."""
        before, self._cells = self._cells, state.board_text()
        if state.game.version and not self._drawing.fits(self._cells):
            raise MisfitError
        return {offset: cell for offset, cell in enumerate(self._cells) if cell != before[offset]}

    def offsets(self, places: Iterable[tuple[int, int]]) -> list[int]:
        lengths = self._drawing.lengths
        return [
            self._row_starts[row] + column
            for row, column in places
            if 0 <= row < len(lengths) and 0 <= column < lengths[row]
        ]


class TextBoard:
    """This follows a game that is shown as text. Only the changes are kept, so that long games fit a page."""

    def __init__(self, start: State) -> None:
        self._text, self.size = "", (1, 1)
        self.move_to(start)

    def move_to(self, state: State) -> Changes:
        """Return the edits that give the next position's text, if they are made in order."""
        before, self._text = self._text, text_of(state)
        lines = self._text.split("\n")
        self.size = max(self.size[0], *map(cell_len, lines)), max(self.size[1], len(lines))
        start, length, middle = _edit(before, self._text, 0)
        taken, edits = before[start : start + length], []
        breaks = min(taken.count("\n"), middle.count("\n"))
        for old, new in zip(taken.split("\n", breaks), middle.split("\n", breaks), strict=True):
            if old != new:
                edits.append(_edit(old, new, start))
            start += len(new) + 1
        return edits

    def offsets(self, places: Iterable[tuple[int, int]]) -> list[int]:
        """Return no cells, since text has none to mark."""
        return []


def _shared(one: str, other: str) -> int:
    """Return how many characters two texts share at their start."""
    ends = range(1, min(len(one), len(other)) + 1)
    return bisect_left(ends, True, key=lambda end: one[:end] != other[:end])


def _edit(old: str, new: str, start: int) -> Edit:
    """Return the one edit that turns `old`, which lies at `start`, into `new`."""
    head = _shared(old, new)
    tail = _shared(old[head:][::-1], new[head:][::-1])
    return start + head, len(old) - head - tail, new[head : len(new) - tail]
