"""Choosing the pairings that most sharpen a ranking, in games of two seats."""

from collections.abc import Sequence
from dataclasses import replace
from math import comb
from typing import NamedTuple

import numpy as np
from scipy.special import log_ndtr

from arena.stats.games import Floats, Games, find_replays, totals
from arena.stats.model import Model, contests_of
from arena.stats.ratings import find_pools

_GROWTH = 0.05
"""The share by which one step aims to increase the number of games, so that a long run needs few fits."""
_FEWEST_PAIRS = 8
"""The fewest pairs of games that a step aims for, so that a small field can keep several workers busy."""
_MOST_GROWTH = 0.25
"""The largest share by which a step aims to increase the games, so that a few early results decide little."""


class Step(NamedTuple):
    """The next batch of an adaptive run: each of `tables` plays one pair of games in each
    of `rounds` rounds.
    """

    tables: tuple[tuple[int, int], ...]
    rounds: int


def next_step(games: Games, active: Sequence[int], pairs_left: int) -> Step:
    """Choose what the `active` engines play next: at least one pair of games, and at most `pairs_left`.

    The engines must all have met already in `games`.
    """
    count = min(len(active), max(comb(len(active), 2) // 3, 1), pairs_left)
    pairs = len(games) / 2
    wanted = min(max(_GROWTH * pairs, _FEWEST_PAIRS), _MOST_GROWTH * pairs)
    chosen = _pick(_worth(games, active), count)
    return Step(
        tables=tuple(sorted((active[one], active[other]) for one, other in chosen)),
        rounds=min(max(round(wanted / count), 1), pairs_left // count),
    )


def _worth(games: Games, active: Sequence[int]) -> Floats:
    """Return a matrix of how much another game between each two active engines is worth, on a log scale.

    The worth is the chance that their order is wrong times the variance of their gap. Only the cells above
    the diagonal are used, and the rest are minus infinity.
    """
    engines = int(games.players.max()) + 1
    members = next(pool for pool in find_pools(games, engines) if active[0] in pool)
    counts = find_replays(games)[0]
    replays = totals(games.players @ (engines, 1), ~counts, engines**2).reshape(engines, engines)
    games = games.where(counts & np.isin(games.players[:, 0], members))
    games = replace(games, players=np.searchsorted(members, games.players))
    parameters, inverse = Model(contests_of(games), len(members), prior=True).fit()

    places = np.searchsorted(members, active)
    strength, covariance = parameters[places], inverse[np.ix_(places, places)]
    variance = covariance.diagonal()[:, None] + covariance.diagonal() - 2 * covariance
    np.fill_diagonal(variance, 1)
    worth = log_ndtr(-np.abs(strength[:, None] - strength) / np.sqrt(variance)) + np.log(variance)
    # Replays teach nothing, so a pairing that has run out of new games would otherwise be picked for ever.
    worth -= (replays + replays.T)[np.ix_(active, active)]
    # Rounding keeps the last bits of the arithmetic, which differ between machines, from breaking ties.
    return np.where(np.tri(len(active), dtype=bool), -np.inf, worth.round(6))


def _pick(worth: Floats, count: int) -> list[tuple[int, int]]:
    """Pick `count` pairings greedily from the matrix of log worths, which is changed in place.

    After each pick, the worth of both engines' other pairings is halved, to spread the games around.
    """
    chosen = []
    for _ in range(count):
        one, other = divmod(int(worth.argmax()), len(worth))
        chosen.append((one, other))
        worth[one, other] = -np.inf
        worth[[one, other], :] -= np.log(2)
        worth[:, [one, other]] -= np.log(2)
    return chosen
