"""This module plays a few seeded games, to learn what a game does not say about its board.

A label or a falling disc is drawn only if every move of these games bears it out.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import product
from random import Random
from string import ascii_lowercase, ascii_uppercase
from typing import NamedTuple

from arena.games import Game
from arena.games.board import Cell

_GAMES = 12
_MOST_MOVES = 400
_CELL_NAME = re.compile("[a-zA-Z][0-9]+")


class Step(NamedTuple):
    """One move of a random game, with the text of the board before and after it."""

    move: str
    label: str
    before: str
    after: str
    marked: Sequence[Cell]
    """The move's `last_cells`."""
    has_line: bool
    """Whether the position after the move has `winning_cells`."""

    def cells(self) -> Sequence[Cell]:
        """Return where the move was made, or, if the game does not say, the cells that it changed."""
        rows = zip(self.before.split("/"), self.after.split("/"), strict=False)
        return self.marked or [
            (row, column)
            for row, (old, new) in enumerate(rows)
            for column, pair in enumerate(zip(old, new, strict=False))
            if pair[0] != pair[1]
        ]


@lru_cache(maxsize=8)
def sample_moves(game: Game) -> Sequence[Step]:
    """Return the moves of some random games, which are the same every time."""
    rng, steps = Random(1), list[Step]()
    for _ in range(_GAMES):
        state = game.start()
        while len(steps) < _MOST_MOVES and (legal := state.legal_moves()):
            move = rng.choice(legal)
            label, before = str(state.label(move)), state.board_text()
            state.play(move)
            marked, has_line = list(state.last_cells()), bool(state.winning_cells())
            steps.append(Step(move, label, before, state.board_text(), marked, has_line))
    return steps


def column_names(sample: Sequence[Step], width: int, declared: Sequence[str]) -> Sequence[str]:
    """Return the names of the columns, if every move of one character names the column that it is made in."""
    numbers = [str(number) for number in range(width + 1)]
    guesses = [declared] if declared else [*_letters(width), numbers[1:], numbers[:-1]]
    for words, names in product(_spellings(sample), guesses):
        short = [(word, cells) for word, cells in words if len(word) == 1]
        if short and all({names[column] for _, column in cells} == {word} for word, cells in short):
            return names
    return ()


def coordinates(sample: Sequence[Step], width: int, height: int) -> tuple[Sequence[str], Sequence[str]]:
    """Return the names of the columns and of the rows, if moves name their cells in the manner of `c4`."""
    numbers = [str(number) for number in range(height + 1)]
    guesses = [numbers[1:], numbers[:0:-1], numbers[:-1], numbers[-2::-1]]
    for words, columns, rows in product(_spellings(sample), _letters(width), guesses):
        named = [(names, cells) for word, cells in words if (names := _CELL_NAME.findall(word))]
        if named and all(any(columns[x] + rows[y] in names for y, x in cells) for names, cells in named):
            return columns, rows
    return (), ()


def discs_fall(sample: Sequence[Step]) -> bool:
    """Return whether every move into one empty cell goes down a clear column, as far as it can."""
    drops = []
    for step in sample:
        if len(cells := step.cells()) == 1:
            [(row, at)], rows = cells, step.before.split("/")
            column = "".join(each[at : at + 1] or " " for each in rows)
            if column[row] == ".":
                drops.append(len(column) - len(column.lstrip(".")) == row + 1)
    return bool(drops) and all(drops)


def _letters(count: int) -> list[Sequence[str]]:
    return [list(letters[:count]) for letters in (ascii_lowercase, ascii_uppercase) if count <= len(letters)]


def _spellings(sample: Sequence[Step]) -> Iterator[list[tuple[str, Sequence[Cell]]]]:
    """Yield the moves that were made at some cell, with those cells: first as labels, and then as moves."""
    placed = [(step, cells) for step in sample if (cells := step.cells())]
    yield [(step.label, cells) for step, cells in placed]
    yield [(step.move, cells) for step, cells in placed]
