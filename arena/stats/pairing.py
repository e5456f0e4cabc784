"""Who plays next in a standing contest, and what ranks the ratings allow."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

NEW_PAIRS = 20
"""Pairs of games, until which a version counts as new."""
_NEIGHBOURS = 3
_OPPONENTS_AT_ONCE = 5
_FEWEST_PAIRINGS = 8
Pairing = tuple[int, int]
Estimate = tuple[float, float]
"""A rating and the half width of its 95% interval, which may be infinite."""


def next_pairings(
    active: Sequence[int], estimates: Mapping[int, Estimate], pairs: Counter[Pairing], most: int
) -> list[Pairing]:
    """New versions first, then the neighbours whose order is most in doubt. None once all is settled.

    `pairs` has the pairs of games that each pairing has had, and none gets more than `most`.
    """
    totals = Counter[int]()
    for (one, other), count in pairs.items():
        totals[one] += count
        totals[other] += count
    elo = {each: estimates.get(each, (0, 0))[0] for each in active}
    order, chosen = sorted(active, key=elo.__getitem__), []
    for new in sorted((each for each in active if totals[each] < NEW_PAIRS), key=totals.__getitem__):
        rivals = [each for each in order if each != new and pairs[pairing(new, each)] < most]
        if new in estimates:
            rivals.sort(key=lambda each: abs(elo[each] - elo[new]) + 50 * pairs[pairing(new, each)])
        else:
            rivals = rivals[
                len(rivals) // (2 * _OPPONENTS_AT_ONCE) :: max(len(rivals) // _OPPONENTS_AT_ONCE, 1)
            ]
        chosen += [pairing(new, each) for each in rivals[:_OPPONENTS_AT_ONCE]]
    if chosen:
        return list(dict.fromkeys(chosen))
    doubts = {}
    for place, one in enumerate(order):
        for other in order[place + 1 : place + 1 + _NEIGHBOURS]:
            margin = min(math.hypot(*(estimates.get(each, (0, math.inf))[1] for each in (one, other))), 400)
            if (doubt := margin - (elo[other] - elo[one])) > 0 and pairs[pairing(one, other)] < most:
                doubts[pairing(one, other)] = doubt
    return sorted(doubts, key=lambda each: -doubts[each])[: max(len(active) // 2, _FEWEST_PAIRINGS)]


def pairing(one: int, other: int) -> Pairing:
    return min(one, other), max(one, other)


def rank_ranges(estimates: Sequence[Estimate]) -> list[tuple[int, int]]:
    """For each, its best and worst rank: only those clearly above or below it are ruled out."""
    return [
        (
            1 + sum(other - elo > math.hypot(margin, its) for other, its in estimates),
            len(estimates) - sum(elo - other > math.hypot(margin, its) for other, its in estimates),
        )
        for elo, margin in estimates
    ]
