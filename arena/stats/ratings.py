"""Rating a pool of engines, and finding what its games cannot show."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from arena.stats.games import Flags, Floats, Games, Ints, find_clusters, find_replays, totals
from arena.stats.intervals import clustered_spread, gap_margins
from arena.stats.model import ELO, Model, contests_of


class SplitPoolError(Exception):
    """Without the prior, engines in different groups are infinitely far apart."""


@dataclass(frozen=True)
class PoolFit:
    """Arrays go by engine unless they say otherwise, and hold NaN where the games give no value."""

    elo: Floats
    margin: Floats
    """Half the width of the 95% interval."""
    effective_clusters: Floats
    order: Ints
    """The engines, strongest first."""
    stronger_than_next: Floats
    """The likelihood of being stronger than the engine that follows in `order`."""
    seat_advantage: Floats
    """By seat, in Elo over the last."""
    seat_margin: Floats
    group: Ints
    main: Flags
    """In the main group, or in any that holds an anchor."""
    scored_against: Flags
    """At [i, j], whether i ever scored against j."""
    only_replays: Flags
    """With no openings to vary them, all of its games were replayed move for move."""
    winning_seat: int | None
    """The seat, from 1, that won every game."""
    counted: Games
    """The games, without replays."""
    cluster: Ints
    """By counted game."""
    gap_margin: Floats | None = None
    """At [i, j], half the width of the 95% interval of the gap between the two, if that was asked for."""


def find_pools(games: Games, engines: int) -> list[Ints]:
    """The sets of engines that are linked by games, largest first."""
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
) -> PoolFit:
    """Rates the engines 0 to `engines` - 1, one pool, with `anchors` at those ratings or the mean at 0.

    Raises SplitPoolError or NoFitError where only the prior would keep the ratings finite.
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
    unit = np.eye(model.size)
    zero_point = 0 if anchors else unit[:engines][main].mean(axis=0)
    # Three blocks: each engine against the zero point, each against the next, and the seats.
    following = np.empty_like(order)
    following[order] = np.append(order[1:], order[-1])
    contrasts = np.vstack([unit[:engines] - zero_point, unit[:engines] - unit[following], unit[engines:]])
    estimates = contrasts @ parameters
    spread = clustered_spread(model, parameters, inverse @ contrasts.T, cluster[contests.game])

    winning_seat = _winning_seat(games)
    only_replays = (np.bincount(games.players[~replayed].ravel(), minlength=engines) == 0) & (
        not games.varied
    )
    measured = ~only_replays & (prior and winning_seat is None)
    comparable = measured & measured[following] & ((group == group[following]) | (main & main[following]))
    shown = np.concatenate([measured & main, comparable, np.full(games.seats - 1, measured.any())])
    margin = np.where(shown, spread.margin * ELO, np.nan)
    likelihood = np.where(shown, spread.likelihood_positive(estimates), np.nan)
    elo = estimates[:engines] * ELO
    elo[list(anchors)] = list(anchors.values())
    estimated = ~np.isin(np.arange(engines), list(anchors)) & contrasts[:engines].any(axis=1)
    gaps = None
    if with_gaps:
        from_the_mean = inverse @ (unit[:engines] - unit[:engines].mean(axis=0)).T
        gaps = gap_margins(model, parameters, from_the_mean, cluster[contests.game]) * ELO
        gaps[~np.outer(measured, measured)] = np.nan
    return PoolFit(
        elo=elo,
        margin=margin[:engines],
        effective_clusters=np.where(shown[:engines] & estimated, spread.clusters[:engines], np.nan),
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
    slope: float
    """In Elo for each unit."""
    margin: float
    """Half the width of its 95% interval; NaN with too few clusters."""


def fit_trend(
    games: Games, engines: int, members: Ints, positions: Floats, anchors: Mapping[int, float]
) -> Trend:
    """The least-squares line through the ratings of `members`, in a pool of the engines 0 to `engines` - 1.

    The slope is a contrast of the ratings, so its interval allows for their errors being related.
    """
    counted = games.where(find_replays(games)[0])
    contests = contests_of(counted)
    model = Model(contests, engines, prior=True)
    parameters, inverse = model.fit(anchors)
    centred = positions - positions.mean()
    contrast = np.zeros(model.size)
    contrast[members] = centred / (centred @ centred)
    cluster = find_clusters(counted)[contests.game]
    spread = clustered_spread(model, parameters, inverse @ contrast[:, None], cluster)
    return Trend(float(contrast @ parameters * ELO), float(spread.margin[0] * ELO))
