"""The compiled search. Import it through `arena.solver.compiling.load_compiled`.

A score is for the player to move: 0 for a draw, and for a win 1 more than the number of turns that the winner
has to spare. Each search only asks whether the score reaches a target.
"""

from typing import Any

import numba
from numba import int64

from arena.solver.context import COLUMNS, CONNECT, GAVE_UP, LANE_NUMBERS, NODE_LIMIT, NODES, WIDTH
from arena.solver.lanes import (
    LANES,
    POINTER,
    Lanes,
    Pointer,
    any_lane,
    count_bits,
    greatest,
    inlined,
    lane,
    load_lanes,
    pointer,
    prefetch,
    spread,
)
from arena.solver.patterns import follow_up, playable, safe_moves, threats, useful_lines
from arena.solver.table import NO_BOUND, bucket_of, hashed, look_up, store

_compiled: Any = numba.njit
_OPTIONS = {"cache": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_EMPTIES_TO_LOOK_AHEAD = 24
"""Nearer the end, a search costs less than fetching every child's entry."""


@inlined
def _best_known(context: Pointer, waiter: int, children: Lanes, empties: int) -> int:
    """The best score that the table promises for a move to one of `children`."""
    for index in range(LANES):
        if lane(children, index):
            prefetch(bucket_of(context, hashed(context, waiter, lane(children, index), empties)))
    best = -NO_BOUND
    for index in range(LANES):
        if lane(children, index):
            code = hashed(context, waiter, lane(children, index), empties)
            _, high = look_up(bucket_of(context, code), code)
            best = max(best, -high)
    return best


@_compiled(int64(POINTER, int64, int64, int64, int64, int64), no_cpython_wrapper=True, **_OPTIONS)
def _search(context: Pointer, mover: int, filled: int, moves: int, empties: int, target: int) -> int:
    """As `bound`, for a mover who cannot win at once and has the safe `moves`."""
    floor = -(empties - 2 >> 1)
    if empties <= 2:
        return 0
    if floor >= target:
        return floor
    nodes_before = context[NODES]
    if nodes_before >= context[NODE_LIMIT]:
        return GAVE_UP
    context[NODES] = nodes_before + 1

    waiter = mover ^ filled
    has_choice = moves & moves - 1 != 0
    code = hashed(context, mover, filled, empties)
    bucket = bucket_of(context, code)
    low, high = -NO_BOUND, NO_BOUND
    best = floor
    for group in range(0, context[WIDTH], LANES):
        drops = load_lanes(context, COLUMNS + group) & moves
        legal = drops != 0
        own, after = drops | mover, drops | filled
        own_threats = threats(context, own, after)
        replies = safe_moves(playable(context, after), own_threats)
        if any_lane(legal & (replies == 0)):
            best = empties - 1 >> 1
            if best >= target:
                return best
        if target > empties - 3 >> 1:
            best = max(best, empties - 3 >> 1)
            if group + LANES >= context[WIDTH]:
                return best
            continue
        if context[CONNECT] == 4:
            sure = legal & follow_up(context, own, after, own_threats, empties - 1)
            if any_lane(sure) and greatest(sure) > target:
                return greatest(sure) - 1
        if has_choice and group == 0:
            low, high = look_up(bucket, code)
            if low >= target:
                return low
            if high < target:
                return high

        merit = spread(1)
        if has_choice:
            if empties >= _EMPTIES_TO_LOOK_AHEAD:
                known = _best_known(context, waiter, after & legal, empties - 1)
                if known >= target:
                    return known
            made = count_bits(own_threats)
            merit = merit + made + (made << 2) + useful_lines(context, mover, waiter, drops)
        ranks = legal & (merit << 3 | load_lanes(context, LANE_NUMBERS))
        rank = greatest(ranks)
        while rank and best < target:
            chosen = rank & 7
            child = lane(after, chosen)
            prefetch(bucket_of(context, hashed(context, waiter, child, empties - 1)))
            ranks = ranks & (ranks != rank)
            rank = greatest(ranks)
            if rank:
                prefetch(bucket_of(context, hashed(context, waiter, lane(after, rank & 7), empties - 1)))
            score = _search(context, waiter, child, lane(replies, chosen), empties - 1, 1 - target)
            if score == GAVE_UP:
                return GAVE_UP
            best = max(best, -score)
        if best >= target:
            break
    if has_choice:
        if best >= target:
            low = best
        else:
            high = best
        store(bucket, code, low, high, context[NODES] - nodes_before)
    return best


@_compiled(int64(int64, int64, int64, int64, int64), **_OPTIONS)
def bound(address: int, mover: int, filled: int, empties: int, target: int) -> int:
    """A lower bound on the score if that reaches `target`, else an upper bound below it, or `GAVE_UP`."""
    context = pointer(address)
    board = spread(filled)
    drops = playable(context, board)
    if any_lane(threats(context, spread(mover), board) & drops):
        return empties + 1 >> 1
    moves = lane(safe_moves(drops, threats(context, board ^ mover, board)), 0)
    if not moves:
        return -(empties >> 1)
    score: int = _search(context, mover, filled, moves, empties, target)
    return score


@_compiled("void(int64, int64[::1], int64[::1], int64, int64, int64)", **_OPTIONS)
def remember(address: int, movers: Any, boards: Any, empties: int, low: int, high: int) -> None:
    """Put bounds that are known from elsewhere in the table, to stay."""
    context = pointer(address)
    for index in range(len(movers)):
        code = hashed(context, movers[index], boards[index], empties)
        store(bucket_of(context, code), code, low, high, 1 << 62)
