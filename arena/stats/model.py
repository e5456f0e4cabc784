"""The rating model and its fit.

A seat expects the softmax, over the seats, of its engine's strength plus the seat's advantage. The
parameters are the strengths followed by the advantages of every seat but the last.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations, combinations_with_replacement

import numpy as np
from scipy import sparse
from scipy.special import expit, softmax

from arena.stats.games import Flags, Floats, Games, Ints, classify, totals

ELO = 400 / math.log(10)
"""Elo per unit of strength."""
MOST_STEPS = 200
TOLERANCE = 1e-9


@dataclass(frozen=True)
class Contests:
    """One row a game. A forfeit among more than two has a row for each other seat against the culprit."""

    game: Ints
    """The row of the game that it comes from."""
    players: Ints
    active: Flags
    """The seats that take part."""
    points: Floats
    """By seat. A row adds up to the contest's weight."""

    def head_to_head(self, engines: int) -> Floats:
        """At [i, j], the points that i scored in contests with j."""
        points = np.zeros(engines * engines)
        for seat, rival in np.argwhere(~np.eye(self.players.shape[1], dtype=bool)):
            pair = self.players[:, seat] * engines + self.players[:, rival]
            points += totals(pair, self.points[:, seat] * self.active[:, rival], len(points))
        table = points.reshape(engines, engines)
        np.fill_diagonal(table, 0)
        return table


def contests_of(games: Games) -> Contests:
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
    """The games do not pin the parameters down to finite values."""


class _Differences:
    """Rows that are sums of parameter[plus] - parameter[minus], where the index `size` stands for 0."""

    def __init__(self, size: int, *terms: tuple[Ints, Ints]) -> None:
        self._size = size
        self._columns = [column for term in terms for column in zip(term, (1.0, -1.0), strict=True)]
        index = np.column_stack([index for index, _ in self._columns])
        signs = np.where(index < size, [sign for _, sign in self._columns], 0)
        starts = np.arange(len(index) + 1) * index.shape[1]
        self.rows = sparse.csr_array((signs.ravel(), index.ravel() % size, starts), shape=(len(index), size))
        self.transposed = self.rows.T

    def weighted_square(self, weights: Floats) -> Floats:
        """As rows.T @ diag(weights) @ rows, which takes SciPy longer to set up than a small fit takes."""
        width = self._size + 1
        half = np.zeros(width * width)
        for (one, sign), (other, other_sign) in combinations_with_replacement(self._columns, 2):
            np.add.at(half, one * width + other, weights * (0.5 if one is other else sign * other_sign))
        square = half.reshape(width, width)[:-1, :-1]
        return np.asarray(square + square.T)


class Model:
    """The likelihood of one pool's contests. Contests with the same line-up are summed into one term."""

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
        """The best parameters, by Newton's method, and the inverse of the information there.

        The engines in `anchors` stay at those Elo ratings. With none, the mean strength is 0.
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
                if np.linalg.eigvalsh(information)[0] < TOLERANCE:
                    break
                return parameters, np.linalg.inv(information) - shift
        raise NoFitError

    def expected(self, parameters: Floats) -> Floats:
        """Each line-up's expected scores."""
        padded = np.append(parameters, 0.0)
        logits = np.where(self._active, padded[self._strength] + padded[self._advantage], -np.inf)
        # NumPy is several times quicker across long columns than along short rows.
        return np.asarray(softmax(np.ascontiguousarray(logits.T), axis=0).T)

    def cluster_gradients(self, expected: Floats, cluster: Ints) -> sparse.csr_array:
        """A row a cluster: the sum of its contests' gradients."""
        points = self.contests.points
        surprise = (points - points.sum(axis=1, keepdims=True) * expected[self.lineup]).ravel()
        rows = np.repeat(cluster, points.shape[1])
        shape = (int(cluster.max()) + 1, self.size + 1)
        of_strength, of_advantage = (
            sparse.csr_array((surprise, (rows, columns[self.lineup].ravel())), shape=shape)
            for columns in (self._strength, self._advantage)
        )
        return sparse.csr_array((of_strength + of_advantage)[:, :-1])

    def information_along(self, expected: Floats, directions: Floats) -> Floats:
        """What one game of each line-up (a row) tells about each of the directions (a column)."""
        information = np.zeros((len(expected), directions.shape[1]))
        for (one, other), gaps in zip(self._seat_pairs, self._gaps, strict=True):
            information += (expected[:, one] * expected[:, other])[:, None] * (gaps.rows @ directions) ** 2
        return information

    def prior_scatter(self) -> Floats:
        """What the virtual draws add to the scatter of the gradients."""
        return self._prior.weighted_square(self._prior_weight)

    def _virtual_draws(self) -> tuple[_Differences, Floats]:
        """The differences that the prior pulls to 0, and the number of draws with which it pulls each."""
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
