"""The compiled search. Import it through `arena.solver.compiling.load_compiled`.

Scores are as in `arena.solver.solving`. Each search only asks whether the score reaches a target.
"""

from typing import Any

from numba import int64

from arena.solver.context import BUSY, BUSY_SLOTS, CONNECT, GAVE_UP, NODE_LIMIT, NODES
from arena.solver.lanes import (
    LANES,
    POINTER,
    Pointer,
    any_lane,
    bits_in,
    compiled,
    count_bits,
    greatest,
    inlined,
    lane,
    lane_numbers,
    load_lanes,
    lowest_bits,
    pointer,
    prefetch,
    save_lanes,
    saved_board,
    spread,
    word_per_column,
)
from arena.solver.patterns import centrality, follow_up, playable, safe_moves, threats, useful_lines
from arena.solver.table import NO_BOUND, bucket_of, hashed, look_up, store

_EMPTIES_TO_LOOK_AHEAD = 24
"""The fewest empty cells at which the children's table entries are read first. Later, searching is cheaper.
"""
_EMPTIES_TO_SHARE = 22
"""The fewest empty cells at which a thread tells the others what it is searching. Later, that costs more than
it saves.
"""
_INDEX_MASK = 31
"""The bits of a move's rank that hold its index. Above them are its centrality, and then its merit."""


@inlined
def _best_known(context: Pointer, waiter: int, children: Pointer, count: int, empties: int) -> int:
    """Return the best score that the table promises for a move to one of `children`."""
    codes = word_per_column()
    for index in range(count):
        codes[index] = hashed(context, waiter, saved_board(children, index, waiter), empties)
        prefetch(bucket_of(context, codes[index]))
    best = -NO_BOUND
    for index in range(count):
        _, high = look_up(bucket_of(context, codes[index]), codes[index])
        best = max(best, -high)
    return best


@inlined
def _next_rank(ranks: Pointer, count: int, last: int) -> int:
    """Return the highest of the ranks that is below `last`, or 0 if there is none."""
    rank = 0
    for start in range(0, count, LANES):
        group = load_lanes(ranks, start)
        rank = max(rank, greatest(group & (group < last)))
    return rank


@compiled(int64(POINTER, int64, int64, int64, int64, int64), no_cpython_wrapper=True)
def search(context: Pointer, mover: int, filled: int, moves: int, empties: int, target: int) -> int:
    """Bound the score as `bound` does, for a mover who cannot win at once and has the safe `moves`."""
    best = -(empties - 2 >> 1)
    if empties <= 2:
        return 0
    if best >= target:
        return best
    nodes_before = context[NODES]
    if nodes_before >= context[NODE_LIMIT]:
        return GAVE_UP
    context[NODES] = nodes_before + 1

    waiter = mover ^ filled
    count = bits_in(moves)
    children, answers, ranks = word_per_column(), word_per_column(), word_per_column()
    out_of_reach = target > empties - 3 >> 1
    rank = 0
    for start in range(0, count, LANES):
        drops = lowest_bits(moves)
        moves = moves & 0 - (lane(drops, LANES - 1) << 1)
        legal = drops != 0
        own, after = drops | mover, drops | filled
        own_threats = threats(context, own, after)
        replies = safe_moves(playable(context, after), own_threats)
        if any_lane(legal & (replies == 0)):
            return empties - 1 >> 1
        if out_of_reach:
            continue
        if context[CONNECT] == 4:
            sure = legal & follow_up(context, own, after, own_threats, empties - 1)
            if any_lane(sure) and greatest(sure) > target:
                return greatest(sure) - 1
        merit = spread(1)
        if count > 1:
            made = count_bits(own_threats)
            merit = merit + made + (made << 2) + useful_lines(context, mover, waiter, drops)
        group = legal & (merit << 7 | centrality(context, drops) << 5 | lane_numbers() + start)
        rank = max(rank, greatest(group))
        save_lanes(children, start, after)
        save_lanes(answers, start, replies)
        save_lanes(ranks, start, group)
    if out_of_reach:
        return empties - 3 >> 1

    code = hashed(context, mover, filled, empties)
    bucket = bucket_of(context, code)
    low, high = -NO_BOUND, NO_BOUND
    if count > 1:
        low, high = look_up(bucket, code)
        if low >= target:
            return low
        if high < target:
            return high
        if empties >= _EMPTIES_TO_LOOK_AHEAD:
            known = _best_known(context, waiter, children, count, empties - 1)
            if known >= target:
                return known

    # After Weill's ABDADA (1996): a later move that another thread is searching is put off until the end.
    shares, first, put_off = context[BUSY] != 0 and empties >= _EMPTIES_TO_SHARE, rank, 0
    while (rank or put_off) and best < target:
        may_wait = shares and rank != 0 and rank != first
        index = rank & _INDEX_MASK if rank else bits_in((put_off & -put_off) - 1)
        put_off &= ~(1 << index)
        child, answer = saved_board(children, index, mover), saved_board(answers, index, mover)
        child_code = hashed(context, waiter, child, empties - 1)
        prefetch(bucket_of(context, child_code))
        rank = _next_rank(ranks, count, rank)
        if rank:
            following = saved_board(children, rank & _INDEX_MASK, mover)
            prefetch(bucket_of(context, hashed(context, waiter, following, empties - 1)))
        busy = pointer(context[BUSY] + 8 * (child_code & BUSY_SLOTS - 1))
        if may_wait and busy[0] == child_code:
            put_off |= 1 << index
            continue
        if may_wait:
            busy[0] = child_code
        score = search(context, waiter, child, answer, empties - 1, 1 - target)
        if may_wait:
            busy[0] = 0
        if score == GAVE_UP:
            return GAVE_UP
        best = max(best, -score)
    if count > 1:
        if best >= target:
            low = best
        else:
            high = best
        store(bucket, code, low, high, context[NODES] - nodes_before)
    return best


@inlined
def from_root(context: Pointer, mover: int, filled: int, empties: int, target: int) -> int:
    """Bound the score of any unfinished position: settle a win or a loss at once, and search the rest."""
    board = spread(filled)
    drops = playable(context, board)
    if any_lane(threats(context, spread(mover), board) & drops):
        return empties + 1 >> 1
    moves = lane(safe_moves(drops, threats(context, board ^ mover, board)), 0)
    if not bits_in(moves):
        return -(empties >> 1)
    return search(context, mover, filled, moves, empties, target)


@compiled(int64(int64, int64, int64, int64, int64))
def bound(address: int, mover: int, filled: int, empties: int, target: int) -> int:
    """Return a lower bound on the score if that reaches `target`, and else an upper bound below it.

    `address` is that of the context. The result is `GAVE_UP` if the context's node limit is reached.
    """
    return from_root(pointer(address), mover, filled, empties, target)


@compiled("void(int64, int64[::1], int64[::1], int64, int64, int64)")
def remember(address: int, movers: Any, boards: Any, empties: int, low: int, high: int) -> None:
    """Put bounds that are known from elsewhere into the table, where no search will displace them."""
    context = pointer(address)
    for index in range(len(movers)):
        code = hashed(context, movers[index], boards[index], empties)
        store(bucket_of(context, code), code, low, high, 1 << 62)
