"""The book as bitboards, for looking positions up."""

from functools import cache

import numpy as np

from arena.games import GridGame
from arena.solver import book
from arena.solver.book import Outlook
from arena.solver.searcher import Searcher, Words

_WIDTH, _HEIGHT = len(book.COLUMNS), 6
_HIGHEST = _WIDTH * _HEIGHT // 2
_WINS = {
    Outlook.DRAW: (0, 0),
    Outlook.SLOW_WIN: (1, book.QUICK_SCORE - 1),
    Outlook.QUICK_WIN: (book.QUICK_SCORE, _HIGHEST),
    Outlook.WIN_AT_ONCE: (book.QUICK_SCORE, _HIGHEST),
}
_SCORES = _WINS | {Outlook(-outlook): (-high, -low) for outlook, (low, high) in _WINS.items()}


def has_book(game: GridGame) -> bool:
    """The swap rule changes nothing once it has passed, and before that the solver looks after it."""
    return (game.width, game.height, game.connect) == (_WIDTH, _HEIGHT, 4)


@cache
def score_ranges() -> dict[int, tuple[int, int]]:
    """The lowest and highest possible score, by the mover's discs plus all discs, on one side of a mirror."""
    ranges: dict[int, tuple[int, int]] = {}
    for plies in range(book.PLIES + 1):
        for outlook in Outlook:
            movers, boards = _bitboards(plies, outlook)
            ranges.update(dict.fromkeys((movers + boards).tolist(), _SCORES[outlook]))
    return ranges


def put_in_table(searcher: Searcher) -> None:
    """Shortens the search for the exact score of an earlier position."""
    for outlook in Outlook:
        searcher.remember(*_bitboards(book.PLIES, outlook), book.PLIES, *_SCORES[outlook])


@cache
def _bitboards(plies: int, outlook: Outlook) -> tuple[Words, Words]:
    sequences = np.array(book.sequences(plies, outlook), np.int64)
    movers, boards = np.zeros_like(sequences), np.zeros_like(sequences)
    for later_moves in reversed(range(plies)):
        columns = sequences // _WIDTH**later_moves % _WIDTH
        movers ^= boards
        boards |= boards + (1 << columns * (_HEIGHT + 1))
    return movers, boards
