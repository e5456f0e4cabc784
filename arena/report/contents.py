"""Everything that a report says, gathered before any of it is drawn."""

from dataclasses import dataclass

import numpy as np

from arena.analysis.anonymity import anonymous_numbers
from arena.analysis.breakdown import Breakdown, break_down
from arena.analysis.comparison import Comparison, compute_comparison
from arena.analysis.finding import Finding
from arena.analysis.placement import placement
from arena.analysis.standings import Standings
from arena.analysis.survey import Survey, survey_games
from arena.analysis.sweep import Curve, compute_curve
from arena.games import Game
from arena.plan.schedule import Schedule
from arena.report.leaders import leaders, warnings
from arena.stats.games import Ints
from arena.store.records import rules_of
from arena.store.results import Results


@dataclass(frozen=True, kw_only=True)
class Contents:
    results: Results
    standings: Standings
    rules: Game | None
    """None for imported games of a kind that we do not know."""
    breakdown: Breakdown
    survey: Survey
    comparison: Comparison | None
    curve: Curve | None
    anonymous: bool
    numbers: Ints
    """By game, what the report calls it: its id, if the games all come from one source."""

    @property
    def finding(self) -> Finding:
        if self.comparison:
            headline, support = self.comparison.finding
        elif self.curve:
            headline, support = Finding(self.curve.sentence)
        else:
            headline, support = placement(self.results.tournament, self.standings) or leaders(self.standings)
        return Finding(headline, f"{support} {warnings(self.standings)}".strip())

    @property
    def planned(self) -> int | None:
        """The games of the whole run, if some are still to be played."""
        run, games = self.results.tournament, self.results.games
        if run is None or run.sprt or run.retired:
            return None
        planned = Schedule(run, games.seats).last_id
        return planned if planned > len(games) else None


def gather(results: Results, standings: Standings, *, anonymous: bool = False) -> Contents:
    breakdown, rules = break_down(results, standings), rules_of(results)
    if anonymous:
        numbers = anonymous_numbers(results, breakdown.places)
    elif len(np.unique(results.ids)) == len(results.ids):
        numbers = results.ids
    else:
        numbers = np.arange(1, len(results.ids) + 1)
    return Contents(
        results=results,
        standings=standings,
        rules=rules if rules and rules.seats == results.games.seats else None,
        breakdown=breakdown,
        survey=survey_games(results, breakdown),
        comparison=compute_comparison(results),
        curve=compute_curve(results, standings),
        anonymous=anonymous,
        numbers=numbers,
    )
