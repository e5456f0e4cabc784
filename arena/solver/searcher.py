"""The Python side of the solver's compiled search: its table, its threads, and a way to stop it."""

from collections.abc import Callable
from threading import Thread
from time import thread_time
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from arena.errors import ArenaError
from arena.games import GridGame
from arena.solver import context, is_wide, search_modules
from arena.solver.compiling import load_compiled

Words: TypeAlias = NDArray[np.int64]

_LEAST_BUCKETS = 1 << 20  # fewer could confuse two positions; see `table`
_MIRRORED_PLIES = 12
_SHORTEST_SLICE = 2000
_LONGEST_SLICE = 1_000_000
_NODES_ALONE = 100_000
_NO_LIMIT = 1 << 62


class StoppedError(Exception):
    """The search was told to stop before it had the answer."""


def after_cpu_seconds(seconds: float) -> Callable[[], bool]:
    """Return a function that is true once this thread has used `seconds` more of CPU time."""
    deadline = thread_time() + seconds
    return lambda: thread_time() > deadline


def new_table(megabytes: int) -> Words:
    """Allocate an empty table of the largest power of two that fits in `megabytes`, and at least 16 MB."""
    buckets = max(_LEAST_BUCKETS, 1 << max(megabytes << 16, 1).bit_length() - 1)
    try:
        return np.zeros(2 * buckets, np.int64)
    except MemoryError:
        raise ArenaError(f"there is not enough memory for a table of {buckets >> 16:,} MB.") from None


class Searcher:
    """Searches one board size, for one thread. Searchers of the same game may share a table.

    The search runs in slices, between which Python can hear Ctrl-C or look at a clock. Each starts again from
    the root, and the table leads it back to where it was.
    """

    def __init__(self, game: GridGame, table: Words, threads: int = 1) -> None:
        """Load the search. With several `threads`, the others join in once a search proves long."""
        self.table = table
        *_, self._search = map(load_compiled, search_modules(game))
        self._is_wide = is_wide(game)
        self._area = game.width * game.height
        self._context = _describe(game, table)
        self._address = self._context.ctypes.data
        self._helpers = [self._context.copy() for _ in range(threads - 1)]
        self._busy = np.zeros(context.BUSY_SLOTS, np.int64)
        self.allow()

    @property
    def nodes(self) -> int:
        """How many positions this searcher and its helper threads have visited so far."""
        return int(self._context[context.NODES])

    def allow(self, stop: Callable[[], bool] | None = None, nodes: int | None = None) -> None:
        """From now on, raise `StoppedError` once `stop` says so or `nodes` more have been searched."""
        self._stop, self._first_node = stop, self.nodes
        self._last_node = _NO_LIMIT if nodes is None else min(self.nodes + nodes, _NO_LIMIT)
        self._begin_slice()

    def bound(self, mover: int, filled: int, target: int) -> int:
        """Return a lower bound on the score if that reaches `target`, and else an upper bound below it.

        `mover` is the bitboard of the mover's discs, and `filled` that of all discs. Raises `StoppedError` at
        the limit that `allow` set.
        """
        empties = self._area - filled.bit_count()
        boards = (*_halves(mover), *_halves(filled)) if self._is_wide else (mover, filled)
        question = (*boards, empties, target)
        while (found := self._slice(question)) == context.GAVE_UP:
            if self.nodes >= self._last_node or (self._stop and self._stop()):
                raise StoppedError
            self._begin_slice()
        return found

    def remember(self, movers: Words, boards: Words, plies: int, low: int, high: int) -> None:
        """Store in the table that each of these positions, of `plies` discs, scores from `low` to `high`."""
        self._search.remember(self._address, movers, boards, self._area - plies, low, high)

    def _slice(self, question: tuple[int, ...]) -> int:
        """Search until the slice's nodes run out, and return the bound or `GAVE_UP`."""
        own = self._context
        if not self._helpers or self.nodes - self._first_node < _NODES_ALONE:
            return int(self._search.bound(self._address, *question))
        answers: list[int] = []

        def search(words: Words) -> None:
            answers.append(int(self._search.bound(words.ctypes.data, *question)))
            for each in (own, *self._helpers):
                each[context.NODE_LIMIT] = 0

        limit, own[context.BUSY] = own[context.NODE_LIMIT], self._busy.ctypes.data
        for words in self._helpers:
            words[[context.NODES, context.NODE_LIMIT, context.BUSY]] = 0, _NO_LIMIT, own[context.BUSY]
        threads = [Thread(target=search, args=(words,), daemon=True) for words in self._helpers]
        for thread in threads:
            thread.start()
        search(own)
        for thread in threads:
            thread.join()
        helped = sum(words[context.NODES] for words in self._helpers)
        own[context.NODES] += helped
        own[context.NODE_LIMIT] = limit + helped
        return next((each for each in answers if each != context.GAVE_UP), context.GAVE_UP)

    def _begin_slice(self) -> None:
        length = _LONGEST_SLICE
        if self._helpers and self.nodes - self._first_node < _NODES_ALONE:
            length = _NODES_ALONE
        if self._stop:
            length = min(length, _SHORTEST_SLICE + (self.nodes - self._first_node) // 64)
        self._context[context.NODE_LIMIT] = min(self.nodes + length, self._last_node)


def _halves(board: int) -> tuple[int, int]:
    """Split a bitboard into its low and its high 64 bits, each as a signed integer."""
    low, high = board & (1 << 64) - 1, board >> 64
    return low - (low >> 63 << 64), high - (high >> 63 << 64)


def _describe(game: GridGame, table: Words) -> Words:
    """Build the array, laid out as in `context`, that describes the board and the table to the search."""
    words = np.zeros(context.SIZE, np.int64)
    words[context.TABLE] = table.ctypes.data
    words[context.BUCKET_MASK] = len(table) // 2 - 1
    words[context.WIDTH] = game.width
    words[context.HEIGHT] = game.height
    words[context.CONNECT] = game.connect
    words[context.MIRROR_EMPTIES] = max(0, game.width * game.height - _MIRRORED_PLIES)
    centrality = {
        cells: max(0, 3 - abs(2 * column - game.width + 1) // 2)
        for column, (_, cells, _) in enumerate(game.drops.values())
    }
    for index, board in {
        context.BOTTOM: game.bottom_row,
        context.CELLS: game.all_cells,
        context.GUARDS: game.bottom_row << game.height,
        context.TOP_PARITY: sum(game.bottom_row << row for row in range(game.height - 1, -1, -2)),
        context.CENTRAL_ONES: sum(cells for cells, level in centrality.items() if level & 1),
        context.CENTRAL_TWOS: sum(cells for cells, level in centrality.items() if level & 2),
    }.items():
        words[index : index + 2] = _halves(board)
    return words
