"""This module says whether a track's last checkpoint is really stronger than the earlier ones.

It is compared with each of them, and the gaps' intervals are widened to hold all at once (Bonferroni).
So the verdict may single out any earlier checkpoint, even the one that was luckiest.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from scipy.special import stdtrit

from arena.analysis.scale import Rating
from arena.text import counted

_RISK = 0.05


class Point(NamedTuple):
    """One checkpoint on the curve. Its name must be safe to show."""

    name: str
    rating: Rating
    clusters: float
    """The effective number of independent clusters of games behind the rating."""

    @property
    def freedom(self) -> float:
        return max(self.clusters - 1, 1)

    @property
    def variance(self) -> float:
        assert self.rating.high is not None
        return float((self.rating.high - self.rating.elo) / stdtrit(self.freedom, 0.975)) ** 2


class _Gap(NamedTuple):
    """How far the last checkpoint is above the earlier one with this name."""

    name: str
    elo: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{round(self.elo):+d} Elo against {self.name} ({round(self.low):+d} to {round(self.high):+d})"


def progress(points: Sequence[Point]) -> tuple[str, str]:
    """Return the verdict on the last of two or more checkpoints, in order of step, and its evidence."""
    *earlier, last = points
    measured = [point for point in earlier if point.rating.high is not None]
    if last.rating.high is None or not measured:
        return (
            f"The games do not show whether {last.name} is stronger than earlier checkpoints.",
            "That needs ratings with intervals, which more --games may give.",
        )
    gaps = [_gap(last, point, len(measured)) for point in measured]
    closest = min(gaps, key=lambda gap: gap.elo)
    beaten = [place for place, gap in enumerate(gaps) if gap.low > 0]
    others = "earlier checkpoint" + ("" if measured == earlier else " that has an interval")
    if above := [gap for gap in gaps if gap.high < 0]:
        cited = [min(above, key=lambda gap: gap.elo)]
        verdict = f"is weaker than the earlier {cited[0].name}"
    elif len(beaten) == len(gaps):
        cited = [closest]
        verdict = f"is stronger than {closest.name if len(gaps) == 1 else f'every {others}'}"
    elif beaten:
        rival = min((gap for gap in gaps if gap.low <= 0), key=lambda gap: gap.elo)
        cited = [gaps[beaten[-1]], rival]
        verdict = f"is stronger than {cited[0].name}, but not clearly stronger than {rival.name}"
    else:
        cited = list(dict.fromkeys([gaps[0], gaps[-1]]))
        verdict = f"is not clearly stronger than {closest.name if len(gaps) == 1 else f'any {others}'}"
    allowance = f", widened for {counted(len(gaps), 'comparison')}" if len(gaps) > 1 else ""
    intervals = "The interval is" if len(cited) == 1 else "The intervals are"
    return (
        f"{last.name} {verdict}.",
        f"It is {' and '.join(map(str, cited))}. {intervals} 95%{allowance}.",
    )


def _gap(last: Point, other: Point, comparisons: int) -> _Gap:
    """Return a gap with Welch's interval.

    It takes the two errors as independent. Checkpoints share their openings, so that errs on the wide side.
    """
    elo, variance = last.rating.elo - other.rating.elo, last.variance + other.variance
    spread = sum(point.variance**2 / point.freedom for point in (last, other))
    freedom = variance**2 / spread if spread else 1
    margin = float(stdtrit(freedom, 1 - _RISK / (2 * comparisons))) * math.sqrt(variance)
    return _Gap(other.name, elo, elo - margin, elo + margin)
