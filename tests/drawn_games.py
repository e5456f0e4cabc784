"""Small games of a user's own, one for each way of being drawn."""

import re

from arena.rules.accepting import load_typed
from support import ROOT

PLACING = """
from arena.sdk import BoardState, Game

class Placing(Game):
    def start(self):
        return PlacingState(self, {rows!r})

    def drawing(self):
        return {drawing!r}

class PlacingState(BoardState):
    def places(self):
        rows = list(enumerate(self.cells))
        return {{chr(97 + x) + str(len(rows) - y): (y, x) for y, row in rows for x in range(len(row))}}

    def choices(self):
        return [move for move, (y, x) in self.places().items() if self.cells[y][x] == "."]

    def make(self, move):
        self.put(cell := self.places()[move])
        if line := self.line_through(cell, 3):
            self.win(line)
        elif not self.choices():
            self.draw()
{more}
"""
# Each move rewrites a few cells of a large text, and the list under it grows and shrinks.
LONG = """
from arena.sdk import BoardState, Game

class Long(Game):
    def start(self):
        return LongState(self, ["."])

    def drawing(self):
        return {"shape": "text"}

class LongState(BoardState):
    def choices(self):
        return ["board", "resign", "m3"]

    def label(self, move):
        return "Take 3, Then Pass" if move == "m3" else move

    def make(self, move):
        if len(self.moves) == 1199:
            self.win()

    def __str__(self):
        ply = len(self.moves)
        rows = [" ".join("xo."[(ply + 7 * x + 31 * y) // 200 % 3] for x in range(25)) for y in range(19)]
        return "\\n".join([f"Move {ply} \\U0001f3b2", *rows, *self.moves[ply - ply % 3 :]])
"""
PIECES = {
    "K": {"seat": 1, "text": "K", "name": "king"},
    "k": {"seat": 2, "text": "K", "name": "the other king"},
    "o": {"colour": "black", "name": "hole"},
    "*": {"look": "empty", "colour": "#2f9e6e", "name": "home"},
    "$": {"text": "+10"},
}


def placing(rows=("....",) * 4, drawing=None, more=""):
    """A game of three in a line, whose moves are cells named as on a chessboard."""
    return PLACING.format(rows=list(rows), drawing={} if drawing is None else drawing, more=more)


def example(name):
    return (ROOT / "engines" / "starters" / "games" / f"{name}.py").read_text("utf-8")


def nim():
    """The manual's Nim, as it is written there."""
    pages = "".join(page.read_text("utf-8") for page in sorted((ROOT / "docs").glob("*.md")))
    return re.search(r"```python\n(# nim\.py\n.*?)```", pages, re.DOTALL)[1]


def loaded(folder, source):
    (path := folder / "game.py").write_text(source, "utf-8")
    return load_typed(str(path))
