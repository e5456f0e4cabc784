"""How fast ratings rise along a row of engines."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from arena.stats.contests import contests_of
from arena.stats.games import Floats, Games, Ints, find_clusters, find_replays
from arena.stats.intervals import clustered_spread
from arena.stats.model import ELO, Model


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
