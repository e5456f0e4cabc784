"""Rating a pool of engines, and finding what its games cannot show."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from arena.stats.games import Flags, Floats, Games, Ints, find_clusters, find_replays, totals
from arena.stats.intervals import ClusteredErrors
from arena.stats.model import ELO, Model, contests_of


class SplitPoolError(Exception):
    """A fit with no prior is impossible, because one group of engines took every point against another."""


@dataclass(frozen=True)
class PoolFit:
    """The fitted ratings of one pool of engines, with what its games show about their uncertainty.

    An array has an item for each engine unless it says otherwise, and holds NaN where the games give no
    value.
    """

    elo: Floats
    margin: Floats
    """Half the width of the 95% interval of each engine's rating, in Elo."""
    effective_clusters: Floats
    order: Ints
    """The engines' indexes, strongest first."""
    stronger_than_next: Floats
    """For each engine, the likelihood that it is stronger than the one that follows it in `order`."""
    seat_advantage: Floats
    """For each seat, its advantage in Elo over the last seat."""
    seat_margin: Floats
    group: Ints
    """For each engine, the number of its group.

    In a group, a chain of points scored leads from each to each.
    """
    main: Flags
    """For each engine, whether its rating is firm: it is in the largest group or, given
    anchors, in an anchor's.
    """
    scored_against: Flags
    """At [i, j], whether engine i ever scored against engine j."""
    only_replays: Flags
    """For each engine, whether all its games were replays, move for move, with no openings to vary them."""
    winning_seat: int | None
    """The seat, from 1, that won every game, or None if no seat did."""
    counted: Games
    """The games that the ratings rest on, in which a series of identical games appears only once."""
    cluster: Ints
    """For each game of `counted`, the number of its cluster."""
    gap_margin: Floats | None = None
    """At [i, j], half the width of the 95% interval of the Elo gap between two engines.

    It needs `with_gaps`.
    """


def find_pools(games: Games, engines: int) -> list[Ints]:
    """Return the pools, largest first. A pool is the indexes of engines that a chain of games links."""
    links = np.zeros((engines, engines))
    links[games.players[:, :1], games.players] = 1
    _, pool = connected_components(sparse.csr_array(links), directed=False)
    pools = [np.flatnonzero(pool == label) for label in np.unique(pool[np.flatnonzero(links.diagonal())])]
    return sorted(pools, key=len, reverse=True)


def _main_group(group: Ints, strength: Floats, anchors: Collection[int]) -> Flags:
    if anchors:
        return np.isin(group, group[list(anchors)])
    sizes = np.bincount(group)
    return np.asarray(group == np.lexsort((totals(group, strength, len(sizes)).round(7), sizes))[-1])


def _winning_seat(games: Games) -> int | None:
    seats = np.flatnonzero((games.scores == 1).all(axis=0))
    return int(seats[0]) + 1 if len(seats) else None


def fit_pool(
    games: Games,
    engines: int,
    *,
    anchors: Mapping[int, float] | None = None,
    prior: bool = True,
    with_gaps: bool = False,
    uncompared: Collection[int] = (),
) -> PoolFit:
    """Rate the engines 0 to `engines` - 1, which must form one pool.

    The `anchors` are held at their ratings. With none, the main group averages 0. `with_gaps` also fills in
    `gap_margin`. That and `stronger_than_next` are left unknown for the engines `uncompared`, to save time.
    Raises `SplitPoolError` or `NoFitError` if the ratings have no finite values, as can happen without the
    `prior`.
    """
    anchors = anchors or {}
    counts, replayed = find_replays(games)
    counted = games.where(counts)
    cluster = find_clusters(counted)
    contests = contests_of(counted)
    points = contests.head_to_head(engines)
    groups, labels = connected_components(sparse.csr_array(points), connection="strong")
    group = labels.astype(np.int64)
    if not prior and groups > max(len(set(group[list(anchors)])), 1):
        raise SplitPoolError
    model = Model(contests, engines, prior=prior)
    parameters, inverse = model.fit(anchors)

    strength = parameters[:engines]
    main = _main_group(group, strength, anchors)
    order = np.argsort(-strength.round(7), kind="stable")
    following = np.empty_like(order)
    following[order] = np.append(order[1:], order[-1])

    def contrasts(values: Floats) -> Floats:
        """Return three blocks: each engine against the zero point, each against the next, and the seats."""
        own = values[:engines]
        zero_point = 0 if anchors else own[main].mean(axis=0)
        return np.concatenate([own - zero_point, own - own[following], values[engines:]])

    winning_seat = _winning_seat(games)
    only_replays = (np.bincount(games.players[~replayed].ravel(), minlength=engines) == 0) & (
        not games.varied
    )
    measured = ~only_replays & (prior and winning_seat is None)
    compared = measured & ~np.isin(np.arange(engines), list(uncompared))
    comparable = compared & compared[following] & ((group == group[following]) | (main & main[following]))
    shown = np.concatenate([measured & main, comparable, np.full(games.seats - 1, measured.any())])
    errors, estimates = ClusteredErrors(model, parameters, cluster[contests.game]), contrasts(parameters)
    spread = errors.spread(np.ascontiguousarray(contrasts(inverse.T)[shown].T))
    margin, likelihood, clusters = np.full((3, len(shown)), np.nan)
    margin[shown], clusters[shown] = spread.margin * ELO, spread.clusters
    likelihood[shown] = spread.likelihood_positive(estimates[shown])
    elo = estimates[:engines] * ELO
    elo[list(anchors)] = list(anchors.values())
    is_zero_point = np.isin(np.arange(engines), list(anchors)) if anchors else main & (main.sum() == 1)
    gaps = None
    if with_gaps:
        from_the_mean = inverse[:, np.flatnonzero(compared)] - inverse[:, :engines].mean(
            axis=1, keepdims=True
        )
        gaps = np.full((engines, engines), np.nan)
        gaps[np.ix_(compared, compared)] = errors.gap_margins(from_the_mean) * ELO
    return PoolFit(
        elo=elo,
        margin=margin[:engines],
        effective_clusters=np.where(is_zero_point, np.nan, clusters[:engines]),
        order=order,
        stronger_than_next=likelihood[engines : 2 * engines],
        seat_advantage=np.append(parameters[engines:], 0) * ELO,
        seat_margin=np.append(margin[2 * engines :], np.nan),
        group=group,
        main=main,
        scored_against=points > 0,
        only_replays=only_replays,
        winning_seat=winning_seat,
        counted=counted,
        cluster=cluster,
        gap_margin=gaps,
    )


class Trend(NamedTuple):
    """The slope of a straight line through some engines' ratings, with its uncertainty."""

    slope: float
    """The gain in Elo for each unit of position, such as a training step."""
    margin: float
    """Half the width of the slope's 95% interval, or NaN if there are too few clusters of games."""


def fit_trend(
    games: Games, engines: int, members: Ints, positions: Floats, anchors: Mapping[int, float]
) -> Trend:
    """Fit a least-squares line to the ratings of the engines `members` against their `positions`.

    The games must form one pool of the engines 0 to `engines` - 1. The slope is a contrast of the ratings, so
    its interval allows for their errors being related.
    """
    counted = games.where(find_replays(games)[0])
    contests = contests_of(counted)
    model = Model(contests, engines, prior=True)
    parameters, inverse = model.fit(anchors)
    centred = positions - positions.mean()
    contrast = np.zeros(model.size)
    contrast[members] = centred / (centred @ centred)
    cluster = find_clusters(counted)[contests.game]
    spread = ClusteredErrors(model, parameters, cluster).spread(inverse @ contrast[:, None])
    return Trend(float(contrast @ parameters * ELO), float(spread.margin[0] * ELO))
