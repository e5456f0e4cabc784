"""Scores of bitboards: the compiled search, with its table and a way to stop it."""

import threading
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from arena.games import Connect4
from arena.solver import SEARCH_MODULE, context
from arena.solver.compiling import load_compiled

Words: TypeAlias = NDArray[np.int64]
Stop: TypeAlias = Callable[[], bool]

_LEAST_BUCKETS = 1 << 20  # fewer could confuse two positions; see `table`
_MIRRORED_PLIES = 12
_NODES_BETWEEN_LOOKS = 10_000
_SECONDS_BETWEEN_LOOKS = 0.001
_NO_LIMIT = 1 << 62


class StoppedError(Exception):
    """The search was told to stop before it had the answer."""


def new_table(megabytes: int) -> Words:
    """An empty table of the largest power of two that fits, and at least 16 MB."""
    buckets = max(_LEAST_BUCKETS, 1 << max(megabytes << 16, 1).bit_length() - 1)
    return np.zeros(2 * buckets, np.int64)


class Searcher:
    """Searches one board size, for one thread. Searchers of the same game may share a table."""

    def __init__(self, game: Connect4, table: Words) -> None:
        self.table = table
        self._search = load_compiled(SEARCH_MODULE)
        self._area = game.width * game.height
        self._context = _describe(game, table)
        self._address = self._context.ctypes.data

    @property
    def nodes(self) -> int:
        return int(self._context[context.NODES])

    def score(self, mover: int, filled: int, low: int, high: int, stop: Stop | None = None) -> int:
        """The score of an unfinished position, clamped to the range from `low` to `high`."""
        while low < high:
            # Asking about a quick win or loss is cheap, so close in on a draw from both sides.
            middle = (low + high) // 2
            target = 1 + (min(middle, int(low / 2)) if middle <= 0 else max(middle, high // 2))
            if (low, high) == (-1, 1):
                target = 1
            found = self.bound(mover, filled, target, stop)
            if found >= target:
                low = min(found, high)
            else:
                high = max(found, low)
        return low

    def bound(self, mover: int, filled: int, target: int, stop: Stop | None = None) -> int:
        """A lower bound on the score if that reaches `target`, else an upper bound below it."""
        arguments = (self._address, mover, filled, self._area - filled.bit_count(), target)
        self._context[context.NODE_LIMIT] = self.nodes + _NODES_BETWEEN_LOOKS
        found: int = self._search.bound(*arguments)
        return self._long_search(arguments, stop) if found == context.GAVE_UP else found

    def remember(self, movers: Words, boards: Words, plies: int, low: int, high: int) -> None:
        self._search.remember(self._address, movers, boards, self._area - plies, low, high)

    def _long_search(self, arguments: tuple[int, ...], stop: Stop | None) -> int:
        """Search in another thread, which leaves this one free to hear Ctrl-C and to ask `stop`."""
        if stop and stop():
            raise StoppedError
        results: list[int] = []
        self._context[context.NODE_LIMIT] = _NO_LIMIT
        thread = threading.Thread(target=lambda: results.append(self._search.bound(*arguments)))
        try:
            thread.start()
            while thread.is_alive() and not (stop and stop()):
                thread.join(_SECONDS_BETWEEN_LOOKS if stop else None)
        finally:
            self._context[context.NODE_LIMIT] = 0
            if thread.is_alive():
                thread.join()
        if results[0] == context.GAVE_UP:
            raise StoppedError
        return results[0]


def _describe(game: Connect4, table: Words) -> Words:
    words = np.zeros(context.SIZE, np.uint64)
    words[context.TABLE] = table.ctypes.data
    words[context.BUCKET_MASK] = len(table) // 2 - 1
    words[context.WIDTH] = game.width
    words[context.HEIGHT] = game.height
    words[context.CONNECT] = game.connect
    words[context.BOTTOM] = game.bottom_row
    words[context.CELLS] = game.all_cells
    words[context.GUARDS] = game.bottom_row << game.height
    words[context.TOP_PARITY] = sum(game.bottom_row << row for row in range(game.height - 1, -1, -2))
    words[context.MIRROR_EMPTIES] = max(0, game.width * game.height - _MIRRORED_PLIES)
    words[context.LANE_NUMBERS : context.COLUMNS] = range(8)
    from_centre = sorted(range(game.width), key=lambda column: abs(2 * column - game.width + 1))
    for place, column in enumerate(from_centre):
        words[context.COLUMNS + (place ^ 7)] = game.drops[game.columns[column]][1]
    return words.view(np.int64)
