"""The generalised sequential probability ratio test, with the same values as Fishtest's.

`counts` has five entries, for pairs of games that scored 0, 0.5, 1, 1.5 and 2, or three, for losses, draws
and wins. This is plain Python, because it runs while games are played and NumPy is slower on five numbers.
"""

import math
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from arena.model import Sprt

_EMPTY_CELL = 0.001
_NORMALIZED_ELO = 800 / math.log(10)
_Z_975 = 1.959963984540054
_MOST_ROUNDS = 10
_MOST_ROOT_STEPS = 200
STRONGER = "stronger"
NOT_STRONGER = "not stronger"
REPLAYS_TO_GIVE_UP = 8
"""After this many pairs of games with no opening, all the same in moves and results, a test gives up."""


class Estimate(NamedTuple):
    """A match's result as Fishtest summarises it: the Elo gap, its 95% margin, and the chance that it is
    above 0.

    `error` and `los` claim far too much certainty when there are only a few pairs of games.
    """

    elo: float
    error: float
    los: float
    normalized_elo: float


class _Sample:
    def __init__(self, counts: Sequence[float]) -> None:
        filled = [count or _EMPTY_CELL for count in counts]
        self.size = sum(filled)
        self.shares = [count / self.size for count in filled]
        self.scores = [cell / (len(counts) - 1) for cell in range(len(counts))]
        self.games = len(counts) // 2
        """How many games make up each thing counted: 2 if `counts` is of pairs, and 1 if it
        is of single games.
        """

    def moments(self, shares: Sequence[float]) -> tuple[float, float]:
        """Return the mean and variance of the score, if the outcomes occur with the
        probabilities `shares`.
        """
        cells = list(zip(shares, self.scores, strict=True))
        mean = sum(share * score for share, score in cells)
        return mean, sum(share * (score - mean) ** 2 for share, score in cells)

    def likeliest(self, elo: float, model: str) -> list[float]:
        """Return the probabilities of the outcomes that best explain the sample, given a
        true gap of `elo`.
        """
        if model == "logistic":
            expected = _expected_score(elo)
            return _tilt(self.shares, [score - expected for score in self.scores])
        lead = math.sqrt(self.games) * elo / _NORMALIZED_ELO
        shares = [1 / len(self.scores)] * len(self.scores)
        for _ in range(_MOST_ROUNDS):
            mean, variance = self.moments(shares)
            half = lead * math.sqrt(variance) / 2
            gaps = [score - 0.5 - half * (1 + (score - mean) ** 2 / variance) for score in self.scores]
            if not min(gaps) < 0 < max(gaps):
                break
            previous, shares = shares, _tilt(self.shares, gaps)
            if max(abs(new - old) for new, old in zip(shares, previous, strict=True)) < 1e-9:
                break
        return shares


def _tilt(shares: Sequence[float], gaps: Sequence[float]) -> list[float]:
    """Return the distribution nearest to `shares` under which the mean of `gaps` is 0."""
    cells = list(zip(shares, gaps, strict=True))
    # No tilted share exceeds 1, which brackets the root clear of the poles.
    low = max((share - 1) / gap for share, gap in cells if gap > 0)
    high = min((share - 1) / gap for share, gap in cells if gap < 0)
    root = 0.0
    for _ in range(_MOST_ROOT_STEPS):
        mean = slope = 0.0
        for share, gap in cells:
            term = gap / (1 + root * gap)
            mean += share * term
            slope += share * term * term
        step = mean / slope
        if abs(step) < 1e-14 * (1 + abs(root)):
            break
        low, high = (root, high) if mean > 0 else (low, root)
        root = root + step if low < root + step < high else (low + high) / 2
    return [share / (1 + root * gap) for share, gap in cells]


def _expected_score(elo: float) -> float:
    return 1 / (1 + math.pow(10, -elo / 400))


def _elo(score: float) -> float:
    return -400 * math.log10(1 / min(max(score, 0.001), 0.999) - 1)


def log_likelihood_ratio(counts: Sequence[float], test: Sprt) -> float:
    """Return the log of how much likelier the counts are if the gap is the test's `elo1`
    than if it is `elo0`.
    """
    sample = _Sample(counts)
    null, alternative = sample.likeliest(test.elo0, test.model), sample.likeliest(test.elo1, test.model)
    cells = zip(sample.shares, null, alternative, strict=True)
    return sample.size * sum(share * math.log(high / low) for share, low, high in cells)


def bounds(test: Sprt) -> tuple[float, float]:
    """Return the log-likelihood ratio below which `elo0` is accepted, and that above which `elo1` is."""
    return math.log(test.beta / (1 - test.alpha)), math.log((1 - test.beta) / test.alpha)


def estimate(counts: Sequence[float]) -> Estimate:
    sample = _Sample(counts)
    mean, variance = sample.moments(sample.shares)
    error = math.sqrt(variance / sample.size)
    return Estimate(
        elo=_elo(mean),
        error=(_elo(mean + _Z_975 * error) - _elo(mean - _Z_975 * error)) / 2,
        los=math.erfc((0.5 - mean) / error / math.sqrt(2)) / 2,
        normalized_elo=_NORMALIZED_ELO * (mean - 0.5) / math.sqrt(sample.games * variance),
    )


def samples_to_go(counts: Sequence[float], test: Sprt) -> float:
    """Estimate how many more samples (pairs or games, as in `counts`) the test needs for a verdict.

    This is the mean wait if the log-likelihood ratio goes on as a random walk with its drift so far.
    """
    lower, upper = bounds(test)
    ratio = log_likelihood_ratio(counts, test)
    if not lower < ratio < upper:
        return 0.0
    # A little in every cell keeps a short, uniform sample from seeming to have no variance.
    smoothed = _Sample([count + 0.25 for count in counts])
    if test.model == "logistic":
        gap = _expected_score(test.elo1) - _expected_score(test.elo0)
        variance = gap**2 / smoothed.moments(smoothed.shares)[1]
    else:
        variance = smoothed.games * ((test.elo1 - test.elo0) / _NORMALIZED_ELO) ** 2
    drift = abs(ratio) / max(sum(counts), 1)
    ahead, behind = (upper - ratio, ratio - lower) if ratio > 0 else (ratio - lower, upper - ratio)
    pull = 2 * drift / variance
    if pull * (ahead + behind) < 1e-6:
        return ahead * behind / variance
    chance_ahead = math.expm1(-pull * behind) / math.expm1(-pull * (ahead + behind))
    return (chance_ahead * (ahead + behind) - behind) / drift


class _Game(NamedTuple):
    score: float
    opening: Hashable
    moves: Hashable


class PairedTest:
    """A running sequential test of one engine against another, which counts the games in pairs.

    Games may be added in any order. A pair is counted only after all the rounds before it, since short games
    finish first and would bias the test. A pair whose opening has been counted already is skipped.
    """

    def __init__(self, test: Sprt) -> None:
        self.test = test
        self.counts = [0] * 5
        self.rounds: list[int] = []
        """The numbers of the rounds that have been counted, in order."""
        self.path: list[float] = []
        """The log-likelihood ratio after each round that has been counted."""
        self.verdict = ""
        """`STRONGER` or `NOT_STRONGER` once the log-likelihood ratio has crossed a bound,
        and empty until then.
        """
        self._next_round = 1
        self._waiting: dict[int, dict[int, _Game]] = {}
        self._openings: set[Hashable] = set()
        self._unopened_pairs: set[Hashable] = set()

    @property
    def llr(self) -> float:
        """The log-likelihood ratio of the pairs counted so far."""
        return self.path[-1] if self.path else 0.0

    @property
    def only_replays(self) -> bool:
        """Whether two or more pairs have been counted, and all those with no opening were
        the same two games.
        """
        return len(self._unopened_pairs) == 1 and len(self.path) > 1

    @property
    def over(self) -> bool:
        """Whether the test has ended, with a verdict or because its games only repeat."""
        return bool(self.verdict) or (self.only_replays and len(self.path) >= REPLAYS_TO_GIVE_UP)

    @property
    def more_games(self) -> int | None:
        """Roughly how many more games a verdict needs, or None if there is a verdict or nothing to go by."""
        if not self.path or self.verdict or self.only_replays:
            return None
        games = max(2 * samples_to_go(self.counts, self.test), 1)
        step = 10 ** max(math.floor(math.log10(games)) - 1, 1)
        return int(math.ceil(games / step) * step)

    def add(self, round_number: int, seat: int, score: float, opening: Hashable, moves: Hashable) -> None:
        """Add a game in which the tested engine sat in `seat`, 0 or 1, and scored `score`.

        `opening` and `moves` need only be equal for equal ones. `opening` is None for a game that had none.
        """
        self._waiting.setdefault(round_number, {})[seat] = _Game(score, opening, moves)
        while not self.over and len(self._waiting.get(self._next_round, ())) == 2:
            pair = self._waiting.pop(self._next_round)
            self._count(pair[0], pair[1])
            self._next_round += 1

    def _count(self, first: _Game, second: _Game) -> None:
        if first.opening in self._openings:
            return
        if first.opening is not None:
            self._openings.add(first.opening)
        elif len(self._unopened_pairs) < 2:
            self._unopened_pairs.add((first, second))
        self.counts[round(2 * (first.score + second.score))] += 1
        self.rounds.append(self._next_round)
        self.path.append(log_likelihood_ratio(self.counts, self.test))
        lower, upper = bounds(self.test)
        if not (lower <= self.llr <= upper or self.only_replays):
            self.verdict = STRONGER if self.llr > upper else NOT_STRONGER
