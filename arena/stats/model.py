"""The rating model and its fit.

A seat expects the softmax, over the seats, of its engine's strength plus the seat's advantage. The
parameters are the strengths followed by the advantages of every seat but the last.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from itertools import combinations, combinations_with_replacement
from operator import iadd

import numpy as np
from scipy import sparse
from scipy.special import expit, softmax

from arena.stats.games import Flags, Floats, Games, Ints, classify, totals

ELO = 400 / math.log(10)
"""How many Elo points make one unit of the model's strength."""
MOST_STEPS = 200
TOLERANCE = 1e-9


@dataclass(frozen=True)
class Contests:
    """The games as the rating model counts them, with one row in each array for each contest.

    A contest is normally a whole game. A forfeit among more than two seats becomes several contests: one for
    each other seat against the seat that forfeited.
    """

    game: Ints
    """For each contest, the row in `Games` of the game that it comes from."""
    players: Ints
    active: Flags
    """For each contest and seat, whether that seat takes part in the contest."""
    points: Floats
    """For each contest and seat, the points scored. A row adds up to the contest's weight."""

    def head_to_head(self, engines: int) -> Floats:
        """Return at [i, j] the points that engine i scored in its contests with engine j."""
        points = np.zeros(engines * engines)
        for seat, rival in np.argwhere(~np.eye(self.players.shape[1], dtype=bool)):
            pair = self.players[:, seat] * engines + self.players[:, rival]
            points += totals(pair, self.points[:, seat] * self.active[:, rival], len(points))
        table = points.reshape(engines, engines)
        np.fill_diagonal(table, 0)
        return table


def contests_of(games: Games) -> Contests:
    """Turn games into contests, splitting each forfeit among more than two seats into one for each winner."""
    seats = games.seats
    split = (games.culprit > 0) & (seats > 2)
    whole = np.flatnonzero(~split)
    forfeit, winner = np.nonzero(split[:, None] & (np.arange(1, seats + 1) != games.culprit[:, None]))
    seat_flags = np.eye(seats, dtype=bool)
    duels = seat_flags[winner] | seat_flags[games.culprit[forfeit] - 1]
    game = np.concatenate([whole, forfeit])
    return Contests(
        game=game,
        players=games.players[game],
        active=np.concatenate([np.ones((len(whole), seats), bool), duels]),
        points=np.concatenate([games.scores[whole], seat_flags[winner] / (seats - 1)]),
    )


class NoFitError(Exception):
    """The fit failed, because the games do not pin the model's parameters down to finite values."""


def _is_definite(information: Floats) -> bool:
    """Return whether every eigenvalue is above `TOLERANCE`. Finding them would take 20 times as long."""
    try:
        np.linalg.cholesky(information - TOLERANCE * np.eye(len(information)))
    except np.linalg.LinAlgError:
        return False
    return True


class _Differences:
    """A sparse matrix whose rows each give a sum of differences between the model's parameters.

    Each term is two arrays of indexes, (plus, minus), and adds parameter[plus] - parameter[minus] to each
    row. The index `size` stands for a constant 0.
    """

    def __init__(self, size: int, *terms: tuple[Ints, Ints]) -> None:
        self._size = size
        self._columns = [column for term in terms for column in zip(term, (1.0, -1.0), strict=True)]
        index = np.column_stack([index for index, _ in self._columns])
        signs = np.where(index < size, [sign for _, sign in self._columns], 0)
        starts = np.arange(len(index) + 1) * index.shape[1]
        self.rows = sparse.csr_array((signs.ravel(), index.ravel() % size, starts), shape=(len(index), size))
        self.transposed = self.rows.T

    def scaled_rows(self, chosen: slice, factors: Floats) -> sparse.csr_array:
        """Return the `chosen` rows, each multiplied by its factor."""
        rows = self.rows[chosen]
        rows.data = rows.data * np.repeat(factors, np.diff(rows.indptr))
        rows.eliminate_zeros()
        return rows

    def weighted_square(self, weights: Floats) -> Floats:
        """Return `rows.T @ diag(weights) @ rows` as a dense matrix.

        It is summed directly, because SciPy takes longer to set up that product than a small fit takes in
        all.
        """
        width = self._size + 1
        half = np.zeros(width * width)
        for (one, sign), (other, other_sign) in combinations_with_replacement(self._columns, 2):
            np.add.at(half, one * width + other, weights * (0.5 if one is other else sign * other_sign))
        square = half.reshape(width, width)[:-1, :-1]
        return np.asarray(square + square.T)


@dataclass(frozen=True)
class Information:
    """The Fisher information that one game of each of some line-ups gives."""

    roots: list[sparse.csr_array]
    """For each two seats, the rows whose products with a direction square to those seats' share."""

    def along(self, directions: Floats) -> Floats:
        """Return the information of each line-up (a row) on each direction (a column)."""
        shares = (root @ directions for root in self.roots)
        return np.asarray(reduce(iadd, (np.square(share, out=share) for share in shares)))


class Model:
    """The rating model for one pool of engines: the likelihood of its contests, and the means to fit it.

    Contests with the same line-up (the same engines in the same seats) are summed into one term. With
    `prior`, a few virtual draws keep every rating finite.
    """

    def __init__(self, contests: Contests, engines: int, *, prior: bool) -> None:
        seats = contests.players.shape[1]
        self.contests = contests
        self.engines = engines
        self.size = engines + seats - 1
        self.lineup, first = classify(*contests.players.T, *contests.active.T)
        self._active = contests.active[first]
        self._points = np.column_stack([totals(self.lineup, seat, len(first)) for seat in contests.points.T])
        self._weight = self._points.sum(axis=1)

        strength = contests.players[first]
        advantage = np.where(self._active.all(axis=1, keepdims=True), engines + np.arange(seats), self.size)
        self._seat_pairs = list(combinations(range(seats), 2))
        self._gaps = [
            _Differences(self.size, *((part[:, one], part[:, other]) for part in (strength, advantage)))
            for one, other in self._seat_pairs
        ]
        """For each two seats, the rows that give the gap between their logits in each line-up."""
        self._strength, self._advantage = strength, advantage
        self._prior, self._prior_weight = self._virtual_draws()
        self._prior_weight *= prior

    def fit(self, anchors: Mapping[int, float] | None = None) -> tuple[Floats, Floats]:
        """Fit the parameters by Newton's method, and return them with the inverse of the information matrix.

        The engines in `anchors` are held at those Elo ratings. With no anchors, the mean strength is 0.
        Raises `NoFitError` if the fit does not converge.
        """
        parameters, shift = np.zeros(self.size), np.zeros((self.size, self.size))
        free = np.ones(self.size)
        if anchors:
            fixed, strengths = list(anchors), np.array(list(anchors.values())) / ELO
            parameters[: self.engines] = strengths.mean()
            parameters[fixed], free[fixed], shift[fixed, fixed] = strengths, 0, 1
        else:
            shift[: self.engines, : self.engines] = 1 / self.engines
        for _ in range(MOST_STEPS):
            gradient, information = self._derivatives(parameters)
            information *= free
            information *= free[:, None]
            # `shift` stands in for what the games leave open or anchors settle, so that there is an inverse.
            information += shift
            try:
                step = np.linalg.solve(information, gradient * free)
            except np.linalg.LinAlgError:
                break
            largest = np.abs(step).max()
            parameters += step / max(largest, 1)
            if largest < TOLERANCE:
                # Steps also vanish on the way to infinity, once a probability rounds to 1.
                if not _is_definite(information):
                    break
                return parameters, np.linalg.inv(information) - shift
        raise NoFitError

    def expected(self, parameters: Floats) -> Floats:
        """Return the scores that the parameters predict, with a row for each line-up and a
        column for each seat.
        """
        padded = np.append(parameters, 0.0)
        logits = np.where(self._active, padded[self._strength] + padded[self._advantage], -np.inf)
        # NumPy is several times quicker across long columns than along short rows.
        return np.asarray(softmax(np.ascontiguousarray(logits.T), axis=0).T)

    def cluster_gradients(self, expected: Floats, cluster: Ints) -> sparse.csr_array:
        """Return the gradient of the log-likelihood summed over each cluster's contests,
        with a row for each.
        """
        points = self.contests.points
        surprise = (points - points.sum(axis=1, keepdims=True) * expected[self.lineup]).ravel()
        rows = np.repeat(cluster, points.shape[1])
        shape = (int(cluster.max()) + 1, self.size + 1)
        of_strength, of_advantage = (
            sparse.csr_array((surprise, (rows, columns[self.lineup].ravel())), shape=shape)
            for columns in (self._strength, self._advantage)
        )
        return sparse.csr_array((of_strength + of_advantage)[:, :-1])

    def information(self, expected: Floats, lineups: slice) -> Information:
        """Return the Fisher information of one game of each of these line-ups."""
        return Information(
            [
                gaps.scaled_rows(lineups, np.sqrt(expected[lineups, one] * expected[lineups, other]))
                for (one, other), gaps in zip(self._seat_pairs, self._gaps, strict=True)
            ]
        )

    def prior_scatter(self) -> Floats:
        """Return the matrix that the prior's virtual draws add to the scatter of the gradients."""
        return self._prior.weighted_square(self._prior_weight)

    def _virtual_draws(self) -> tuple[_Differences, Floats]:
        """Return the prior: the differences that it pulls towards 0, and how many virtual
        draws pull on each.
        """
        met = np.zeros((self.engines, self.engines), bool)
        for one, other in self._seat_pairs:
            both = self._active[:, one] & self._active[:, other]
            met[self._strength[both, one], self._strength[both, other]] = True
        met = (met | met.T) & ~np.eye(self.engines, dtype=bool)
        share = 1 / np.maximum(met.sum(axis=1), 1)
        engine, rival = np.nonzero(np.triu(met))
        advantages = np.arange(self.engines, self.size)
        plus, minus = np.append(engine, advantages), np.append(rival, np.full_like(advantages, self.size))
        weights = np.append((share[engine] + share[rival]) / 2, np.ones(len(advantages)))
        return _Differences(self.size, (plus, minus)), weights

    def _derivatives(self, parameters: Floats) -> tuple[Floats, Floats]:
        pulled = expit(self._prior.rows @ parameters)
        gradient = self._prior.transposed @ (self._prior_weight * (0.5 - pulled))
        information = self._prior.weighted_square(self._prior_weight * pulled * (1 - pulled))
        expected, points = self.expected(parameters), self._points
        # Summing by pairs of seats avoids subtracting nearly equal large numbers at a perfect score.
        for (one, other), gaps in zip(self._seat_pairs, self._gaps, strict=True):
            surprise = points[:, one] * expected[:, other] - points[:, other] * expected[:, one]
            gradient += gaps.transposed @ surprise
            information += gaps.weighted_square(self._weight * expected[:, one] * expected[:, other])
        return gradient, information
