"""The table of bounds on scores.

A bucket has two entries: one keeps the position that took the most work, the other the latest. An entry is
one word, so threads can share a table. From the top it holds 44 bits of the hash, the logarithm of the work,
and both bounds. Hashing loses nothing and the other 20 bits choose the bucket, so no position is ever taken
for another. Past 64 bits, two positions share a hash with a chance of 1 in 2 ** 64.
"""

from arena.solver.context import BOTTOM, BUCKET_MASK, HEIGHT, MIRROR_EMPTIES, TABLE, WIDTH
from arena.solver.lanes import Pointer, folded, inlined, leading_zeros, mask, pointer

NO_BOUND = 64
_MIXER = 0x2545F4914F6CDD1D
_DATA_BITS = 20
_WORK = 63 << 14


@inlined
def hashed(context: Pointer, mover: int, filled: int, empties: int) -> int:
    """Return the position's hash, which early in the game is also that of its mirror image."""
    board = mover | (filled << 1 | mask(context, BOTTOM, filled)) & ~filled
    key = folded(board)
    if empties >= context[MIRROR_EMPTIES]:
        stride = context[HEIGHT] + 1
        image = board & 0
        for column in range(context[WIDTH]):
            image = image << stride | board >> column * stride & (1 << stride) - 1
        key = min(key, folded(image))
    product = key * _MIXER
    return product ^ product >> 32 & 0xFFFFFFFF


@inlined
def bucket_of(context: Pointer, code: int) -> Pointer:
    """Return a pointer to the two entries in which the position with the hash `code` may be stored."""
    return pointer(context[TABLE] + 16 * (code & context[BUCKET_MASK]))


@inlined
def look_up(bucket: Pointer, code: int) -> tuple[int, int]:
    """Return the lower and upper bounds that the bucket has for the hash `code`, or the widest if it has
    none.
    """
    kept, latest = bucket[0], bucket[1]
    entry = latest if (latest ^ code) >> _DATA_BITS == 0 else 0
    entry = kept if (kept ^ code) >> _DATA_BITS == 0 else entry
    return (entry & 127) - NO_BOUND, NO_BOUND - (entry >> 7 & 127)


@inlined
def store(bucket: Pointer, code: int, low: int, high: int, nodes: int) -> None:
    """Store a position's bounds.

    Of the bucket's two entries, the first keeps whichever position took more `nodes` to search.
    """
    work = 63 - leading_zeros(nodes | 1) << 14
    entry = code >> _DATA_BITS << _DATA_BITS | NO_BOUND - high << 7 | low + NO_BOUND
    kept = bucket[0]
    if (kept ^ code) >> _DATA_BITS == 0:
        bucket[0] = entry | max(work, kept & _WORK)
    elif work >= kept & _WORK:
        bucket[0] = entry | work
        bucket[1] = kept
    else:
        bucket[1] = entry | work
