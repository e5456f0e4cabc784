"""The search, compiled for boards of up to 128 bits."""

from typing import TYPE_CHECKING

from numba import int64

from arena.solver import SEARCH_MODULE
from arena.solver.compiling import load_compiled
from arena.solver.lanes import POINTER, WIDE, compiled, pointer, wide

if TYPE_CHECKING:
    # Named here so that a change to it makes a new build.
    from arena.solver.search import search  # noqa: F401

_narrow = load_compiled(SEARCH_MODULE)
_search, _from_root = _narrow.search, _narrow.from_root
_search.disable_compile(False)
_search.compile(int64(POINTER, WIDE, WIDE, WIDE, int64, int64))
_search.disable_compile()


@compiled(int64(int64, int64, int64, int64, int64, int64, int64))
def bound(
    address: int, mover: int, mover_high: int, filled: int, filled_high: int, empties: int, target: int
) -> int:
    """Bound the score as `arena.solver.search.bound` does, with each bitboard given in two halves."""
    return int(
        _from_root(pointer(address), wide(mover, mover_high), wide(filled, filled_high), empties, target)
    )
