"""95% confidence intervals that allow for the games of one cluster, such as an opening, being alike."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import stdtr, stdtrit

from arena.stats.games import Floats, Ints
from arena.stats.model import Model

FEWEST_CLUSTERS = 1.5
"""The fewest effective clusters of games from which an interval is given."""
AMPLE_CLUSTERS = 5
"""The fewest clusters of games that count as enough evidence. With fewer, the standings carry a note."""
WIDEST_MARGIN = 800
"""The largest half-width, in Elo, of an interval that is shown. A wider one allows scores from 1% to 99%."""
_CELLS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class Spread:
    """The uncertainty of several estimates, with one item in each array for each estimate."""

    error: Floats
    """The standard error of each estimate, or NaN where there are too few clusters of games."""
    clusters: Floats
    """The effective number of independent clusters of games behind each estimate."""

    @property
    def margin(self) -> Floats:
        """Half the width of each estimate's 95% interval."""
        return np.asarray(stdtrit(self._freedom, 0.975) * self.error)

    def likelihood_positive(self, estimates: Floats) -> Floats:
        """Return, for each of the estimates, the likelihood that its true value is above 0."""
        return np.asarray(stdtr(self._freedom, estimates / self.error))

    @property
    def _freedom(self) -> Floats:
        return np.maximum(self.clusters - 1, 1)


def spread_from(scatter: Floats, prior: Floats, information: Floats, information_squared: Floats) -> Spread:
    """Return the cluster-robust uncertainty of several estimates, given sums over the clusters for each.

    `scatter` sums the squared gradients, `information` the information, and `information_squared` its square.
    `prior` is the variance that the prior adds.
    """
    clusters = information**2 / np.where(information_squared > 1e-40, information_squared, np.inf)
    usable = np.where(clusters >= FEWEST_CLUSTERS, clusters, np.nan)
    return Spread(np.sqrt(usable / (usable - 1) * np.maximum(scatter, 0) + np.maximum(prior, 0)), clusters)


def clustered_spread(model: Model, parameters: Floats, directions: Floats, cluster: Ints) -> Spread:
    """Return the cluster-robust uncertainty of some contrasts, which are weighted sums of the parameters.

    `directions` has a column for each contrast, multiplied by the inverse information. `cluster` has the
    cluster of each of the model's contests.
    """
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
    """Return at [i, j] half the width of the 95% interval of contrast i minus contrast j.

    The arguments are those of `clustered_spread`. The error that the two share, such as that of a far anchor,
    cancels. Counting the effective clusters of every pair would take too long, so a pair takes the smaller
    count of its two contrasts.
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
    """Return the least Elo gap that winning every game of this many clusters shows, with 95% confidence.

    Returns None if there are too few clusters to show a gap of 100 Elo.
    """
    if clusters < AMPLE_CLUSTERS:
        return None
    chance = 0.05 ** (1 / clusters)
    bound = float(400 * np.log10(chance / (1 - chance)))
    # Beside the large gap that such a sweep is rated at, a small bound says nothing and reads as an error.
    return bound if bound >= 100 else None
