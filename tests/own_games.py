"""Games in one file, sound and faulty, for the tests of a user's own game."""

from pathlib import Path

from support import ROOT

EXAMPLES = ROOT / "engines/starters/games"
QUICK = ["--nodes", 5, "--games", 2, "--seed", 1, "--jobs", 1, "--no-report"]
NIM = """\
from arena.games.base import Game, State
from arena.games.options import Number


class Nim(Game):
    name = "nim"
    summary = "Take one to three sticks; whoever takes the last wins"
    notation = "A move is the number of sticks to take."
    options = {"sticks": Number(21, 1, 99), "players": Number(2, 2, 4)}

    def __init__(self, spec, sticks, players):
        self.spec, self.sticks, self.seats = spec, sticks, players

    def start(self):
        return NimState(self, [], 1, None, self.sticks)


class NimState(State):
    def __init__(self, game, moves, to_move, scores, left):
        self.game, self.moves, self.to_move, self.scores, self.left = game, moves, to_move, scores, left

    def legal_moves(self):
        return ["1", "2", "3"][: self.left]

    def play(self, move):
        if move not in self.legal_moves():
            raise self._refusal(move)
        self.moves.append(move)
        self.left -= int(move)
        if not self.left:
            self.scores = tuple(float(seat + 1 == self.to_move) for seat in range(self.game.seats))
        self.to_move = self.to_move % self.game.seats + 1

    def copy(self):
        return NimState(self.game, self.moves.copy(), self.to_move, self.scores, self.left)

    def key(self):
        return self.left, self.to_move

    def board_text(self):
        return "." * self.left
"""
"""Nim as the manual of format 2 had users write it, which must load unchanged."""


def example(name):
    return (EXAMPLES / f"{name}.py").read_text(encoding="utf-8")


def saved(text, *changes, name="game.py"):
    """Save a game in the current folder, with each old text of `changes` replaced by the one after it."""
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    Path(name).write_text(text, encoding="utf-8")
    return name


def line_of(words, name="game.py"):
    """The place of the one line of a saved game that holds these words, as a message gives it."""
    lines = Path(name).read_text(encoding="utf-8").splitlines()
    [number] = [number for number, line in enumerate(lines, 1) if words in line]
    return f"{name}, line {number}:"
