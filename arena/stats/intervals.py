"""95% intervals that allow for games from one opening being alike."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import stdtr, stdtrit

from arena.stats.games import Floats, Ints
from arena.stats.model import Model

FEWEST_CLUSTERS = 1.5
"""With fewer effective clusters there is no interval."""
AMPLE_CLUSTERS = 5
WIDEST_MARGIN = 800
"""In Elo. A wider interval allows any score from 1% to 99%, so it is not shown to a reader."""
_CELLS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class Spread:
    """The uncertainty of several estimates."""

    error: Floats
    """The standard error; NaN where there are too few clusters."""
    clusters: Floats
    """The effective number of them."""

    @property
    def margin(self) -> Floats:
        """Half the width of the 95% interval."""
        return np.asarray(stdtrit(self._freedom, 0.975) * self.error)

    def likelihood_positive(self, estimates: Floats) -> Floats:
        return np.asarray(stdtr(self._freedom, estimates / self.error))

    @property
    def _freedom(self) -> Floats:
        return np.maximum(self.clusters - 1, 1)


def spread_from(scatter: Floats, prior: Floats, information: Floats, information_squared: Floats) -> Spread:
    """From sums over the clusters: of squared gradients, of information, and of its square."""
    clusters = information**2 / np.where(information_squared > 1e-40, information_squared, np.inf)
    usable = np.where(clusters >= FEWEST_CLUSTERS, clusters, np.nan)
    return Spread(np.sqrt(usable / (usable - 1) * np.maximum(scatter, 0) + np.maximum(prior, 0)), clusters)


def clustered_spread(model: Model, parameters: Floats, directions: Floats, cluster: Ints) -> Spread:
    """`directions` has a column for each contrast, times the inverse information; `cluster` is by contest."""
    expected = model.expected(parameters)
    gradients = model.cluster_gradients(expected, cluster)
    scatter = (gradients.T @ gradients).toarray()
    games = sparse.csr_array((model.contests.points.sum(axis=1), (cluster, model.lineup)))
    games_by_lineup = games.sum(axis=0)
    # Many small clusters are cheaper to square once, as a matrix, than for each contrast.
    overlap = games.T @ games if np.diff(games.indptr).max() <= 4 else None
    by_cluster = games.toarray() if games.shape[0] * games.shape[1] <= 16 * games.nnz else games

    width = max(_CELLS_AT_ONCE // (max(games.shape) if overlap is None else len(expected)), 1)
    sums, squares = [], []
    for start in range(0, directions.shape[1], width):
        information = model.information_along(expected, directions[:, start : start + width])
        sums.append(games_by_lineup @ information)
        squared = (
            (by_cluster @ information) ** 2 if overlap is None else information * (overlap @ information)
        )
        squares.append(squared.sum(axis=0))
    return spread_from(
        (directions * (scatter @ directions)).sum(axis=0),
        (directions * (model.prior_scatter() @ directions)).sum(axis=0),
        np.concatenate(sums),
        np.concatenate(squares),
    )


def gap_margins(model: Model, parameters: Floats, directions: Floats, cluster: Ints) -> Floats:
    """At [i, j], half the width of the 95% interval of one contrast less another.

    The error that the two share, such as that of a far anchor, cancels. Counting the effective clusters of
    every pair would take too long, so a pair has those of whichever of the two has fewer.
    """
    gradients = model.cluster_gradients(model.expected(parameters), cluster)

    def of_gaps(square: Floats) -> Floats:
        covariance = directions.T @ square @ directions
        return np.maximum(np.add.outer(covariance.diagonal(), covariance.diagonal()) - 2 * covariance, 0)

    own = clustered_spread(model, parameters, directions, cluster).clusters
    clusters = np.minimum.outer(own, own)
    usable = np.where(clusters >= FEWEST_CLUSTERS, clusters, np.nan)
    variance = usable / (usable - 1) * of_gaps((gradients.T @ gradients).toarray())
    return Spread(np.sqrt(variance + of_gaps(model.prior_scatter())), clusters).margin


def sweep_bound(clusters: int) -> float | None:
    """The Elo gap that winning every game of this many clusters shows at 95%, if they are enough."""
    if clusters < AMPLE_CLUSTERS:
        return None
    chance = 0.05 ** (1 / clusters)
    bound = float(400 * np.log10(chance / (1 - chance)))
    # Beside the large gap that such a sweep is rated at, a small bound says nothing and reads as an error.
    return bound if bound >= 100 else None
