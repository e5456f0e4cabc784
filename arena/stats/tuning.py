"""Tuning by simultaneous perturbation (SPSA), with steps that are found from the games.

Most pairs of games are between two opposite nudges of the current values, and move those towards the winner.
The rest are *probes*: some options are nudged, against the current values. They set each option's width so
that nudging all at once costs about `_COST`. That fixes the curvature, and with it the right step.

A trial is drawn from the results of a fixed number of earlier pairs, which lags behind its own number. So
many games can be played at once, and how many there are, or which ends first, changes no trial.
"""

import math
from collections import deque
from collections.abc import Sequence
from random import Random
from statistics import fmean
from typing import NamedTuple

from arena.model.kinds import Range

_COST = 100.0
"""How many Elo a nudge of all the options at once should cost.

Less would drown the slope in noise, and with more the tuner would be misled by a lopsided hill.
"""
_ELO_A_POINT = 1600 / math.log(10)
"""How many Elo one whole point of score is worth, at the rate that holds near an even score."""
_FIRST_WIDTH, _WIDEST, _NARROWEST = 0.2, 0.3, 1e-6
"""The first, largest and smallest width of a nudge, each as a share of the option's range."""
_NOISE = 0.12
"""The Elo by which noise alone moves the values, as a share of what a nudge costs."""
_SURE = 3.2
"""How many standard errors show that an option matters.

It is high because the test is made after each pair.
"""
_GAIN = 3.0
"""The step as a multiple of the ideal one on a round hill. It is above 1 to climb flatter directions too."""
_FIRST_LAG, _LONGEST_LAG = 16, 1024
"""The first and the largest number of recent pairs of games whose results a new trial does not wait for."""
_PAIRS_A_STEP_OF_LAG = 16
"""The lag grows by one after this many pairs. Steps shrink as pairs add up, so that does not overshoot."""


def lag_of(number: int) -> int:
    """Return how many of the pairs just before pair `number` may be unfinished when its trial is drawn."""
    return min(_FIRST_LAG + number // _PAIRS_A_STEP_OF_LAG, _LONGEST_LAG, number)


class Trial(NamedTuple):
    """The option values for the two sides of one pair of games, each in the order of the tuner's ranges."""

    first: list[float]
    second: list[float]


class _Centre(NamedTuple):
    """The tuner's values and the sizes of its nudges after some number of pairs. Trials are drawn from it."""

    values: list[float]
    widths: list[float]
    scale: float


class Tuner:
    """The search for an engine's best option values. Draw each pair's `trial`, play it, and `add` its score.

    Its state follows only from the trials and scores that are added, which must come in order of their
    numbers.
    """

    def __init__(self, ranges: Sequence[Range]) -> None:
        self.ranges = ranges
        self.pairs = 0
        self.values = [each.default for each in ranges]
        self.widths = [_FIRST_WIDTH * (each.high - each.low) for each in ranges]
        self._mean = self.values.copy()
        self._probes = [0] * len(ranges)
        self._leads, self._squares = [0.0] * len(ranges), [0.0] * len(ranges)
        self.matters = [False] * len(ranges)
        """For each option, whether the games have ever pulled it one way by more than chance explains."""
        self._centres = deque([self._centre()], maxlen=_LONGEST_LAG + 1)

    def is_probe(self, number: int) -> bool:
        """Return whether pair `number`, from 0, is a probe, which measures what a nudge costs and moves no
        value.

        Probes become rarer as the widths of the nudges settle.
        """
        early = 60 + 25 * len(self.ranges)
        return number % (2 if number < early else 4 if number < 4 * early else 10) == 0

    def can_draw(self, number: int) -> bool:
        """Return whether every result that the trial of pair `number` depends on has been added."""
        return number - lag_of(number) <= self.pairs

    def trial(self, number: int, rng: Random) -> Trial:
        """Draw the option values for pair `number`, whose result is not yet added.

        `can_draw(number)` must hold.
        """
        centre = self._centres[number - lag_of(number) - self.pairs - 1]
        count = len(self.ranges)
        probe = self.is_probe(number)
        chosen = rng.sample(range(count), -(-count // 3) if probe else count)
        scale = math.sqrt(count / len(chosen)) if probe else centre.scale
        first, second = [], []
        for index, (each, value) in enumerate(zip(self.ranges, centre.values, strict=True)):
            nudge = rng.choice((-1, 1)) * _width(each, centre.widths[index] * scale) * (index in chosen)
            # Rounding at random lets a value that lies between two whole numbers feel both.
            chance = rng.random()
            first.append(_allowed(each, value + nudge, chance))
            second.append(_allowed(each, value - nudge * (not probe), chance))
        return Trial(first, second)

    def add(self, trial: Trial, score: float) -> None:
        """Learn from the next pair of games, in which `trial.first` took the share `score` of the points."""
        lead, probe, count = (score - 0.5) * _ELO_A_POINT, self.is_probe(self.pairs), len(self.ranges)
        self.pairs += 1
        scale = self._scale()
        step = _GAIN / (self.pairs + 30 * count) * count / (4 * _COST * scale**2)
        for index, (each, one, other) in enumerate(zip(self.ranges, *trial, strict=True)):
            if one != other and probe:
                self._resize(index, -lead)
            elif one != other:
                pull = lead if one > other else -lead
                value = self.values[index] + self._width(index, scale) * step * pull
                self.values[index] = min(max(value, each.low), each.high)
                self._leads[index] += pull
                self._squares[index] += pull**2
                self.matters[index] |= self._leads[index] ** 2 > _SURE**2 * self._squares[index]
            # Late values count most, since early ones were still on their way.
            self._mean[index] += (self.values[index] - self._mean[index]) * 4 / (self.pairs + 3)
        self._centres.append(self._centre())

    def best(self) -> list[float]:
        """Return the best estimate of each option's value.

        It is the average of the recent values, drawn back towards the defaults by as much as noise alone
        would have moved it.
        """
        moves = [value - each.default for each, value in zip(self.ranges, self._mean, strict=True)]
        gain = _COST * fmean((move / self._width(index, 1)) ** 2 for index, move in enumerate(moves))
        kept = max(1 - _NOISE * _COST * self._scale() ** 2 / gain, 0) if gain else 0
        values = (each.default + kept * move for each, move in zip(self.ranges, moves, strict=True))
        return [
            round(value) if each.whole else value for each, value in zip(self.ranges, values, strict=True)
        ]

    def _centre(self) -> _Centre:
        return _Centre(self.values.copy(), self.widths.copy(), self._scale())

    def _scale(self) -> float:
        """Return the factor, at most 1, by which the nudges are narrowed at this point.

        It falls as games add up, so that the bias of a lopsided hill stays level with the noise.
        """
        return math.sqrt(min(2.6 * len(self.ranges) / math.sqrt(self.pairs + 1), 1))

    def _width(self, index: int, scale: float) -> float:
        return _width(self.ranges[index], self.widths[index] * scale)

    def _resize(self, index: int, cost: float) -> None:
        span = self.ranges[index].high - self.ranges[index].low
        self._probes[index] += 1
        change = (_COST - cost) / _COST * 0.6 / (self._probes[index] + 10) ** 0.8
        self.widths[index] = min(
            max(self.widths[index] * math.exp(change), _NARROWEST * span), _WIDEST * span
        )


def _width(option: Range, wanted: float) -> float:
    return max(wanted, 0.5) if option.whole else wanted


def _allowed(option: Range, value: float, chance: float) -> float:
    return min(max(math.floor(value + chance) if option.whole else value, option.low), option.high)
