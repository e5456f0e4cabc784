"""How a pool's ratings changed as its games accumulated."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from arena.analysis.standings import Pool
from arena.stats.games import Floats, Games, Ints, find_replays
from arena.stats.model import ELO, Model, NoFitError, contests_of
from arena.stats.ratings import find_pools
from arena.store.results import Results

_MOST_FITS = 20
_FEWEST_FITS = 4
_GAMES_FOR_ALL_FITS = 8_000_000
_ENGINES_FOR_ALL_FITS = 2000


class History(NamedTuple):
    """A pool's ratings at several steps of its schedule."""

    games: Ints
    """For each step, how many games had been played by then, in schedule order."""
    elo: Floats
    """At [step, index in the pool], an engine's rating then, or NaN until its games link it to the rest."""


def rating_history(results: Results, pool: Pool) -> History:
    """Refit a pool's ratings at several points of its schedule. The last point is the pool's own ratings."""
    engines = len(pool.players)
    index_of = {player.name: index for index, player in enumerate(pool.players)}
    seated = np.array([index_of.get(name, -1) for name in results.names])[results.games.players]
    games = replace(results.games, players=seated).where(np.asarray((seated >= 0).all(axis=1)))
    counts = find_replays(games)[0]
    final = np.array([player.elo for player in pool.players])
    firm = np.array([each.name in pool.anchors if pool.anchors else not each.rough for each in pool.players])

    steps = _steps(games, engines)
    elo = np.full((len(steps), engines), np.nan)
    for step, played in enumerate(steps[:-1]):
        so_far = games.where(counts & (np.arange(len(games)) < played))
        members = find_pools(so_far, engines)[0]
        so_far = so_far.where(np.isin(so_far.players[:, 0], members))
        contests = contests_of(replace(so_far, players=np.searchsorted(members, so_far.players)))
        anchors = dict(
            zip(np.flatnonzero(firm[members]).tolist(), final[members][firm[members]], strict=True)
        )
        with suppress(NoFitError):
            fitted = (
                Model(contests, len(members), prior=True).fit(anchors if pool.anchors else None)[0][
                    : len(members)
                ]
                * ELO
            )
            # Matching the final zero point keeps a late entry from shifting everyone else.
            fixed = firm[members] if firm[members].any() else np.ones(len(members), bool)
            elo[step, members] = fitted + (final[members] - fitted)[fixed].mean()
    elo[-1] = final
    return History(steps, elo)


def _steps(games: Games, engines: int) -> Ints:
    """Return the numbers of games, about evenly spaced, after which the ratings are refitted.

    Each falls at the end of a round if there are several rounds, because a whole round is balanced.
    """
    affordable = min(_GAMES_FOR_ALL_FITS // len(games), _ENGINES_FOR_ALL_FITS // engines)
    fits = min(max(affordable, _FEWEST_FITS), _MOST_FITS)
    ends = np.append(np.flatnonzero(np.diff(games.round)) + 1, len(games))
    if len(ends) < 3:
        ends = np.arange(1, len(games) + 1)
    return np.unique(ends[np.searchsorted(ends, np.linspace(0, len(games), fits + 1)[1:])])
