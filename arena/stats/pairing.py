"""Choosing who plays next in an ongoing contest, and finding which ranks the ratings allow."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

NEW_PAIRS = 20
"""How many pairs of games a version of a bot must play before it stops counting as new."""
_NEIGHBOURS = 3
_OPPONENTS_AT_ONCE = 5
_FEWEST_PAIRINGS = 8
_WIDEST_DOUBT = 400
"""Two bots that are more than this many Elo apart learn little from more games."""
Pairing = tuple[int, int]


class Estimates(NamedTuple):
    """The entrants' ratings, with the uncertainty of the gap between each two."""

    elo: Mapping[int, float]
    """Each entrant's rating in Elo, by its id."""
    margins: Sequence[Sequence[float]]
    """At [i][j], half the width of the 95% interval of the gap in Elo between two entrants, or NaN.

    Rows and columns are in the order of the keys of `elo`.
    """


NO_ESTIMATES = Estimates({}, ())


def next_pairings(
    active: Sequence[int], estimates: Estimates, pairs: Counter[Pairing], most: int
) -> list[Pairing]:
    """Return the pairings of `active` entrants to play next, or an empty list once the ranking is settled.

    New versions come first. When there are none, the neighbours whose order is most in doubt are chosen.
    `pairs` counts the pairs of games that each pairing has had, and one that has had `most` is not chosen.
    """
    totals = pairs_by_entrant(pairs)
    elo = {each: estimates.elo.get(each, 0) for each in active}
    order, chosen = sorted(active, key=elo.__getitem__), []
    for new in sorted((each for each in active if totals[each] < NEW_PAIRS), key=totals.__getitem__):
        rivals = [each for each in order if each != new and pairs[pairing(new, each)] < most]
        if new in estimates.elo:
            rivals.sort(key=lambda each: abs(elo[each] - elo[new]) + 50 * pairs[pairing(new, each)])
        else:
            rivals = rivals[
                len(rivals) // (2 * _OPPONENTS_AT_ONCE) :: max(len(rivals) // _OPPONENTS_AT_ONCE, 1)
            ]
        chosen += [pairing(new, each) for each in rivals[:_OPPONENTS_AT_ONCE]]
    if chosen:
        return list(dict.fromkeys(chosen))
    doubts, row = {}, {entrant: place for place, entrant in enumerate(estimates.elo)}
    for place, one in enumerate(order):
        for other in order[place + 1 : place + 1 + _NEIGHBOURS]:
            margin = estimates.margins[row[one]][row[other]] if one in row and other in row else math.nan
            margin = margin if margin < _WIDEST_DOUBT else _WIDEST_DOUBT
            if (doubt := margin - (elo[other] - elo[one])) > 0 and pairs[pairing(one, other)] < most:
                doubts[pairing(one, other)] = doubt
    return sorted(doubts, key=lambda each: -doubts[each])[: max(len(active) // 2, _FEWEST_PAIRINGS)]


def pairs_by_entrant(pairs: Counter[Pairing]) -> Counter[int]:
    """Return how many pairs of games each entrant has had, given how many each pairing has had."""
    totals = Counter[int]()
    for (one, other), count in pairs.items():
        totals[one] += count
        totals[other] += count
    return totals


def pairing(one: int, other: int) -> Pairing:
    """Return the key for two entrants' pairing, which is their ids with the lower first."""
    return min(one, other), max(one, other)


def rank_ranges(estimates: Estimates) -> list[tuple[int, int]]:
    """Return the best and worst rank that each entrant could have, in the order of `estimates.elo`.

    Only the entrants that are clearly above or below it narrow its range.
    """
    ratings, ranges = list(estimates.elo.values()), []
    for elo, margins in zip(ratings, estimates.margins, strict=True):
        clear = [
            other - elo for other, margin in zip(ratings, margins, strict=True) if abs(other - elo) > margin
        ]
        ranges.append((1 + sum(gap > 0 for gap in clear), len(ratings) - sum(gap < 0 for gap in clear)))
    return ranges
