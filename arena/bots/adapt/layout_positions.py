"""This module makes the positions with right answers that tell one layout of a network's input from another.

They are the bundled suite and some tactics. The suite has no win or forced block, and alone it tells little
about a weak network, or about whose discs are whose.
"""

from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from random import Random
from typing import Any, NamedTuple

import numpy as np

from arena.games import Connect4, load_game
from arena.solver import book

SUITE, WIN, BLOCK, BOTH = range(4)
"""A position is from the suite, or has a win to take, a threat to block, or both."""
_ROUNDS = 12
_TACTICS_OF_A_KIND = 120
"""There are this many positions for each seat, of each kind but `SUITE`."""
_STAGE_PLIES = 14
_MIRROR = str.maketrans("abcdefg", "gfedcba")


class Questions(NamedTuple):
    """This holds the positions, each of which is followed by its mirror image.

    Each array has a row for each of them.
    """

    rounds: list[str]
    """The positions, in equal parts that each have some of every kind. Each is a line of moves."""
    right: Any
    legal: Any
    kinds: Any
    seats: Any
    stages: Any


@cache
def questions() -> Questions:
    game = load_game(book.GAME)
    assert isinstance(game, Connect4)
    every = [*_suite(), *_tactics(game)]
    rounds, rows = [], []
    for start in range(_ROUNDS):
        lines = []
        for kind, *texts in every[start::_ROUNDS]:
            for moves, right in (texts, [text.translate(_MIRROR) for text in texts]):
                lines.append(" ".join(moves))
                is_right = [move in right for move in game.actions]
                is_legal = [moves.count(move) < game.height for move in game.actions]
                rows.append((is_right, is_legal, kind, len(moves) % 2, len(moves) // _STAGE_PLIES))
        rounds.append("\n".join(lines))
    return Questions(rounds, *map(np.array, zip(*rows, strict=True)))


def _suite() -> Iterator[tuple[int, str, str]]:
    """Yield the kind, the moves and the right answers of each position of the bundled suite."""
    for line in (files("arena.solver") / "suite.txt").read_text("utf-8").splitlines():
        moves, best, *values = line.split()
        yield SUITE, moves, "".join(value[0] for value in values if value[2:] == best)


def _tactics(game: Connect4) -> Iterator[tuple[int, str, str]]:
    """Yield positions as `_suite` does, from random games in which nobody takes a win."""
    rng = Random(1)
    found: dict[tuple[int, int], list[tuple[int, str, str]]] = {
        (kind, seat): [] for kind in (WIN, BLOCK, BOTH) for seat in (1, 2)
    }
    while any(len(each) < _TACTICS_OF_A_KIND for each in found.values()):
        state, taken = game.start(), set[int]()
        while len(state.legal_moves()) > 3 and len(taken) < 3:
            wins = state.winning_moves()
            if len(wins) > 1:
                break
            others = [move for move in state.legal_moves() if move not in wins]
            safe = [move for move in others if not state.after(move).winning_moves()]
            kind = (BOTH if len(safe) == 1 else WIN) if wins else BLOCK if len(safe) == 1 else None
            # A game gives one position of a kind, as two from one game would not be independent.
            if kind and safe and kind not in taken:
                taken.add(kind)
                found[kind, state.to_move].append((kind, "".join(state.moves), (wins or safe)[0]))
            state.play(rng.choice(others))
    for each in found.values():
        yield from each[:_TACTICS_OF_A_KIND]
