"""The outlook of every position of the standard game up to ply 8, mirror images merged.

Reading it takes only the standard library and a millisecond or so, because a run's openings come from it.
The file has a zlib stream for each ply and outlook, after a table of their lengths. A stream lists, for each
position, one sequence of moves that reaches it as a number in base 7: ascending, and stored as differences.
"""

import struct
import zlib
from collections.abc import Iterable, Mapping
from enum import IntEnum
from functools import cache
from itertools import accumulate, pairwise, product
from pathlib import Path

GAME = "connect4"
COLUMNS = "abcdefg"
PLIES = 8
QUICK_SCORE = 10
"""A win with this score or more takes at most 12 of the winner's discs."""
PATH = Path(__file__).with_name("book.bin")


class Outlook(IntEnum):
    """How a position ends with perfect play, for the player to move."""

    LOSS_AT_ONCE = -3
    QUICK_LOSS = -2
    SLOW_LOSS = -1
    DRAW = 0
    SLOW_WIN = 1
    QUICK_WIN = 2
    WIN_AT_ONCE = 3

    @property
    def result(self) -> int:
        """The outlook without its speed: 1 for a win, 0 for a draw and -1 for a loss."""
        return (self > 0) - (self < 0)


_SECTIONS = list(product(range(PLIES + 1), Outlook))
_LENGTHS = struct.Struct(f"<{len(_SECTIONS)}I")


def sequences(plies: int, outlook: Outlook) -> list[int]:
    """Return a numbered sequence of moves for each position that has this outlook after `plies` moves."""
    data = zlib.decompress(_streams()[plies, outlook])
    return list(accumulate(struct.unpack(f"<{len(data) // 4}I", data)))


def moves_of(sequence: int, plies: int) -> tuple[str, ...]:
    """Return the `plies` moves that the number `sequence` stands for."""
    moves = []
    for _ in range(plies):
        sequence, column = divmod(sequence, len(COLUMNS))
        moves.append(COLUMNS[column])
    return tuple(reversed(moves))


def number_of(moves: Iterable[str]) -> int:
    """Return the number that stands for a sequence of moves in the book: its columns as digits in base 7."""
    return int("0" + "".join(str(COLUMNS.index(move)) for move in moves), len(COLUMNS))


def encode(sections: Mapping[tuple[int, Outlook], Iterable[int]]) -> bytes:
    """Return the bytes of a book file, given the numbered sequences for each ply and outlook."""
    streams = []
    for section in _SECTIONS:
        steps = [later - earlier for earlier, later in pairwise([0, *sorted(sections.get(section, ()))])]
        streams.append(zlib.compress(struct.pack(f"<{len(steps)}I", *steps), 9))
    return _LENGTHS.pack(*map(len, streams)) + b"".join(streams)


@cache
def _streams() -> dict[tuple[int, Outlook], bytes]:
    """Read the book file, and return the compressed stream for each ply and outlook."""
    data = PATH.read_bytes()
    ends = accumulate(_LENGTHS.unpack_from(data), initial=_LENGTHS.size)
    return {section: data[start:end] for section, (start, end) in zip(_SECTIONS, pairwise(ends), strict=True)}
