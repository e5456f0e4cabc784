"""Everything that a report says, gathered before any of it is drawn."""

from dataclasses import dataclass, replace

import numpy as np

from arena.analysis.anonymity import anonymous_numbers
from arena.analysis.answer import Answer
from arena.analysis.breakdown import Breakdown, break_down
from arena.analysis.standings import Standings
from arena.analysis.survey import Survey, survey_games
from arena.competitions import competition_of
from arena.competitions.base import Competition
from arena.games import Game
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
    competition: Competition | None
    """None unless the games are those of one run."""
    finding: Answer
    anonymous: bool
    numbers: Ints
    """By game, what the report calls it: its id, if the games all come from one source."""

    @property
    def planned(self) -> int | None:
        """The games of the whole run, if some are still to be played."""
        planned = self.competition.planned if self.competition else 0
        return planned if planned > len(self.results.games) else None


def gather(results: Results, standings: Standings, *, anonymous: bool = False) -> Contents:
    breakdown, rules = break_down(results, standings), rules_of(results)
    competition = competition_of(results.tournament) if results.tournament else None
    answer = (competition and competition.answer(results, standings)) or leaders(standings)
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
        competition=competition,
        finding=replace(answer, support=f"{answer.support} {warnings(standings)}".strip(), sentence=""),
        anonymous=anonymous,
        numbers=numbers,
    )
