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
_CELLS_IN_CACHE = 65_536
_CONTRASTS_AT_ONCE = 64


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


class ClusteredErrors:
    """This gives the cluster-robust uncertainty of contrasts, which are weighted sums of a fit's parameters.

    `cluster` has the cluster of each of the model's contests. The methods take `directions`, which has a
    column for each contrast, multiplied by the inverse information.
    """

    def __init__(self, model: Model, parameters: Floats, cluster: Ints) -> None:
        self._model, self._expected = model, model.expected(parameters)
        self._gradients = model.cluster_gradients(self._expected, cluster)
        self._prior = model.prior_scatter()
        self._games = sparse.csc_array((model.contests.points.sum(axis=1), (cluster, model.lineup)))
        """At [c, l], how many games of line-up l are in cluster c."""

    def spread(self, directions: Floats) -> Spread:
        """Return the uncertainty of each contrast."""
        left, right = self._scatter_factors(directions)
        return spread_from(
            np.einsum("ij,ij->j", left, right),
            np.einsum("ij,ij->j", directions, self._prior @ directions),
            *self._information(directions),
        )

    def gap_margins(self, directions: Floats) -> Floats:
        """Return at [i, j] half the width of the 95% interval of contrast i minus contrast j.

        The error that the two share, such as that of a far anchor, cancels. Counting the effective clusters
        of every pair would take too long, so a pair takes the smaller count of its two contrasts.
        """

        def of_gaps(covariance: Floats) -> Floats:
            return np.maximum(np.add.outer(covariance.diagonal(), covariance.diagonal()) - 2 * covariance, 0)

        own = self.spread(directions).clusters
        clusters = np.minimum.outer(own, own)
        usable = np.where(clusters >= FEWEST_CLUSTERS, clusters, np.nan)
        left, right = self._scatter_factors(directions)
        variance = usable / (usable - 1) * of_gaps(left.T @ right)
        variance += of_gaps(directions.T @ (self._prior @ directions))
        # Quantiles are slow, and that of the smaller count is the larger of the two contrasts' own.
        quantiles = Spread(np.ones(len(own)), own).margin
        return np.asarray(np.maximum.outer(quantiles, quantiles) * np.sqrt(variance))

    def _scatter_factors(self, directions: Floats) -> tuple[Floats, Floats]:
        """Return two matrices for which `left.T @ right` is the scatter of the contrasts' gradients."""
        gradients = self._gradients
        if gradients.shape[0] <= gradients.shape[1]:
            along = gradients @ directions
            return along, along
        return directions, (gradients.T @ gradients).toarray() @ directions

    def _information(self, directions: Floats) -> tuple[Floats, Floats]:
        """Return for each contrast the sums, over the clusters, of their information and of its square."""
        games, (clusters, lineups) = self._games, self._games.shape
        sums, squares = np.empty((2, directions.shape[1]))
        if np.bincount(games.indices).max() <= 4:
            # Many small clusters are cheaper to square once, as a matrix, than for each contrast.
            overlap, played = games.T @ games, games.sum(axis=0)
            whole = self._model.information(self._expected, slice(None))
            for columns in _slices(len(sums), _CELLS_AT_ONCE // lineups):
                information = whole.along(directions[:, columns])
                sums[columns] = played @ information
                squares[columns] = (information * (overlap @ information)).sum(axis=0)
            return sums, squares

        # The line-ups times the contrasts can be a billion cells, so they go by tiles that stay in the cache.
        width = max(min(_CONTRASTS_AT_ONCE, _CELLS_AT_ONCE // clusters, len(sums)), 1)
        height = min(max(_CELLS_IN_CACHE // width, 4 * clusters), _CELLS_AT_ONCE // width)
        # Even a full tile is sparse, as BLAS shares a dense product among threads, which crawl on busy cores.
        tiles = [
            (self._model.information(self._expected, rows), games[:, rows])
            for rows in _slices(lineups, height)
        ]
        for columns in _slices(len(sums), width):
            some = np.ascontiguousarray(directions[:, columns])
            by_cluster = np.zeros((clusters, some.shape[1]))
            for each, its_games in tiles:
                by_cluster += its_games @ each.along(some)
            sums[columns], squares[columns] = by_cluster.sum(axis=0), (by_cluster**2).sum(axis=0)
        return sums, squares


def _slices(length: int, step: int) -> list[slice]:
    return [slice(start, start + max(step, 1)) for start in range(0, length, max(step, 1))]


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
