"""Openings of proven value for the standard game. Needs neither NumPy nor Numba, so a run starts at once."""

from collections.abc import Iterator
from random import Random

from arena.solver import book
from arena.solver.book import Outlook

_MIRROR = dict(zip(book.COLUMNS, reversed(book.COLUMNS), strict=True))
_EVENEST_FIRST = (
    (Outlook.DRAW,),
    (Outlook.SLOW_WIN, Outlook.SLOW_LOSS),
    (Outlook.QUICK_WIN, Outlook.QUICK_LOSS),
)


def book_openings(plies: int, seed: int, value: int | None = None) -> Iterator[tuple[str, ...]]:
    """Each position once: the drawn ones, then those won slowly, then those won quickly but not at once.

    With a `value`, only those that have it for the player to move.
    """
    rng = Random(f"openings {seed}")
    for outlooks in _EVENEST_FIRST:
        left = [
            sequence
            for outlook in outlooks
            if value is None or outlook.result == value
            for sequence in book.sequences(plies, outlook)
        ]
        while left:
            # Of a generator's methods, only `random` is promised to stay the same across Python versions.
            index = int(rng.random() * len(left))
            left[index], left[-1] = left[-1], left[index]
            moves = book.moves_of(left.pop(), plies)
            # The book holds whichever of two mirror images leans left, which would favour some bots.
            yield tuple(_MIRROR[move] for move in moves) if rng.random() < 0.5 else moves
