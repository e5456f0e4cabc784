"""Measuring game lengths, times, accuracy and tokens, in one pass that keeps no game in memory."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from arena.analysis.accuracy import Accuracy
from arena.analysis.breakdown import Breakdown
from arena.analysis.models import Bill, Bills
from arena.games import Game
from arena.games.sequences import movers
from arena.model import Record
from arena.stats.games import Ints, totals
from arena.store.records import games_in, lacks_own_rules, rules_of
from arena.store.results import Results

_SHORTEST_MS = 1e-3
_DECADES = 11
_BINS_A_DECADE = 200
"""How many histogram bins cover each tenfold range of move times.

This many makes a quantile right to 0.6%.
"""
_BINS = _DECADES * _BINS_A_DECADE
_MOVES_AT_ONCE = 500_000


class TimeUsed(NamedTuple):
    """Statistics of the time that one engine took over its timed moves.

    All but `moves` are in milliseconds.
    """

    moves: int
    total: float
    longest: float
    low: float
    """The 5th percentile of the move times, in milliseconds."""
    lower_quartile: float
    median: float
    upper_quartile: float
    high: float
    """The 95th percentile of the move times, in milliseconds."""


class MoveTimes:
    """A histogram of each engine's move times, which gives quantiles without keeping every time."""

    def __init__(self, engines: int) -> None:
        self._counts = np.zeros((engines, _BINS), np.int64)
        self._total, self._longest = np.zeros(engines), np.zeros(engines)
        self._movers: list[int] = []
        self._times: list[float | None] = []

    def add(self, movers: Sequence[int], times_ms: Sequence[float | None]) -> None:
        """Add the moves of one game, given for each move the engine that made it and its time, if known."""
        known = min(len(movers), len(times_ms))
        self._movers += movers[:known]
        self._times += times_ms[:known]
        if len(self._times) >= _MOVES_AT_ONCE:
            self._count()

    def by_engine(self) -> list[TimeUsed | None]:
        self._count()
        return [
            self._used(engine, counts) if counts.any() else None for engine, counts in enumerate(self._counts)
        ]

    def _count(self) -> None:
        times = np.array(self._times, np.float64)
        timed = (times >= 0) & (times < _SHORTEST_MS * 10**_DECADES)
        movers, times = np.array(self._movers, np.int64)[timed], times[timed]
        self._movers, self._times = [], []
        bins = (np.log10(np.maximum(times / _SHORTEST_MS, 1)) * _BINS_A_DECADE).astype(np.int64)
        np.add.at(self._counts, (movers, np.minimum(bins, _BINS - 1)), 1)
        np.maximum.at(self._longest, movers, times)
        self._total += totals(movers, times, len(self._total))

    def _used(self, engine: int, counts: Ints) -> TimeUsed:
        moves, longest = int(counts.sum()), float(self._longest[engine])
        bins = np.searchsorted(counts.cumsum(), np.array([0.05, 0.25, 0.5, 0.75, 0.95]) * moves)
        quantiles = np.minimum(_SHORTEST_MS * 10 ** ((bins + 0.5) / _BINS_A_DECADE), longest)
        return TimeUsed(moves, float(self._total[engine]), longest, *quantiles.tolist())


@dataclass(frozen=True, kw_only=True)
class Survey:
    """What the moves of the rated games show: their number, their times, their accuracy and their cost."""

    lengths: Ints
    """For each game, its number of moves, or 0 if they are unknown or the game is not rated."""
    times: list[TimeUsed | None]
    """Each engine's move times, by its place in the standings, or None for one with no timed move."""
    accuracy: Accuracy | None
    """The engines' accuracy, by their places in the standings, or None if no move has been graded."""
    bills: dict[int, Bill]
    """The bill of each engine that paid for answers, by its place in the standings."""
    has_logs: bool


def survey_games(results: Results, breakdown: Breakdown) -> Survey:
    # In a user's game a seat may move twice running, so only its rules tell who made a move.
    rules, knows_movers = rules_of(results), not lacks_own_rules(results)
    rated, places = breakdown.rated.tolist(), breakdown.places.tolist()
    lengths = np.zeros(len(rated), np.int64)
    times = MoveTimes(len(breakdown.players))
    accuracy = Accuracy(len(breakdown.players), rules) if rules else None
    bills, has_logs = Bills(), False
    has_grades = np.zeros(len(rated), bool)
    for source in results.sources:
        for index, record, grades in games_in(results, source, evals=False):
            if rated[index]:
                seated = [places[engine] for engine in record.job.players]
                lengths[index] = len(record.moves)
                if knows_movers:
                    times.add(_movers(rules, record, seated), record.times_ms)
                if knows_movers and record.culprit:
                    times.add([seated[record.culprit - 1]], [record.late_ms])
                if accuracy and grades:
                    accuracy.add(index, seated, record, grades)
                    has_grades[index] = True
                if record.logs:
                    has_logs = True
                    bills.add(seated, record.logs)
        if has_logs:
            rows = np.flatnonzero(breakdown.rated[source.rows.start : source.rows.stop]) + source.rows.start
            played = breakdown.places[results.games.players[rows]]
            bills.end_source(*(Counter(each.ravel().tolist()) for each in (played, played[has_grades[rows]])))
    graded = accuracy and any(engine.total.moves for engine in accuracy.engines)
    return Survey(
        lengths=lengths,
        times=times.by_engine(),
        accuracy=accuracy if graded else None,
        bills=dict(bills.by_place),
        has_logs=has_logs,
    )


def _movers(rules: Game | None, record: Record, seated: list[int]) -> list[int]:
    """Return the engine of `seated` that made each move. The list may stop short at an illegal move."""
    if rules is None or rules.alternates or rules.seats != len(seated):
        return (seated * (len(record.moves) // len(seated) + 1))[: len(record.moves)]
    return [seated[seat - 1] for seat in movers(rules, record.moves)]
