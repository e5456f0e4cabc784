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
    """Return whether the book covers the game's board.

    The swap rule makes no difference: it changes nothing once it has passed, and before that the solver
    applies it.
    """
    return (game.width, game.height, game.connect) == (_WIDTH, _HEIGHT, 4)


@cache
def score_ranges() -> dict[int, tuple[int, int]]:
    """Return the lowest and highest possible score of each position in the book.

    The key is the bitboard of the mover's discs plus that of all discs. Of two mirror images only one is
    listed.
    """
    ranges: dict[int, tuple[int, int]] = {}
    for plies in range(book.PLIES + 1):
        for outlook in Outlook:
            movers, boards = _bitboards(plies, outlook)
            ranges.update(dict.fromkeys((movers + boards).tolist(), _SCORES[outlook]))
    return ranges


def put_in_table(searcher: Searcher) -> None:
    """Put the book's last ply into the table, to shorten the search for an earlier position's exact score."""
    for outlook in Outlook:
        searcher.remember(*_bitboards(book.PLIES, outlook), book.PLIES, *_SCORES[outlook])


@cache
def _bitboards(plies: int, outlook: Outlook) -> tuple[Words, Words]:
    """Return the mover's discs, and all discs, of each of the book's positions with this ply and outlook."""
    sequences = np.array(book.sequences(plies, outlook), np.int64)
    movers, boards = np.zeros_like(sequences), np.zeros_like(sequences)
    for later_moves in reversed(range(plies)):
        columns = sequences // _WIDTH**later_moves % _WIDTH
        movers ^= boards
        boards |= boards + (1 << columns * (_HEIGHT + 1))
    return movers, boards
