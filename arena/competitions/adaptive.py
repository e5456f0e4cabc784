"""An adaptive run plays one round robin, then spends its other games where the order is most in doubt.

It plays as many games in all as a round robin with the same `--games` would.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from msgspec import structs

from arena.competitions import round_robin
from arena.competitions.planner import OwnKind
from arena.competitions.presenter import FixedLengthPresenter
from arena.competitions.schedule import rounds_for
from arena.competitions.scheduler import Scheduler
from arena.model import Stage, Tournament

if TYPE_CHECKING:
    from arena.store.results import Results

_NOTE = "The schedule is adaptive, so engines meet different opponents: compare ratings, not scores."


def games_left(run: Tournament, played: Iterable[Sequence[int]]) -> int:
    """Return how much of the run's budget is unspent, given the players of each stored game."""
    spent = sum(map(set(run.retired).isdisjoint, played))
    return 2 * rounds_for(run.games, 2) * math.comb(len(run.playing), 2) - spent


class AdaptivePlanner(round_robin.RoundsPlanner[OwnKind]):
    """This planner schedules only one round for each entrant, and leaves the rest to the scheduler."""

    def begin(self) -> Tournament:
        return structs.replace(self._add_rounds(1, 1), notes=(*self.run.notes, _NOTE))

    def lengthen(self, games: int) -> Tournament:
        return structs.replace(self.run, games=games)

    def own_settings(self) -> dict[str, object]:
        return {"schedule": "adaptive"}

    def _rounds_to_catch_up(self) -> int:
        return 1


class AdaptiveScheduler(Scheduler[OwnKind]):
    def start(self) -> int:
        self._active = [engine.id for engine in self.tournament.playing]
        left = games_left(self.tournament, (game.players for game in self.run.outcomes()))
        self._stored_at_the_end = self.run.stored + left
        return max(left, self.count_unplayed())

    def next_stage(self) -> Stage | None:
        from arena.stats.adaptive import next_step

        if (pairs_left := (self._stored_at_the_end - self.run.stored) // 2) <= 0:
            return None
        step = next_step(self.run.results().games, self._active, pairs_left)
        done, engines = self.schedule.rounds, len(self.tournament.engines)
        return Stage(first_round=done + 1, last_round=done + step.rounds, engines=engines, tables=step.tables)


class AdaptivePresenter(FixedLengthPresenter[OwnKind]):
    def games_owed(self, results: "Results") -> int:
        # The last game of a budget is never played alone.
        left = games_left(self.run, results.games.players.tolist()) // 2 * 2
        return max(left, super().games_owed(results))


COMPETITION = replace(
    round_robin.COMPETITION,
    title="Adaptive schedule",
    planner=AdaptivePlanner,
    scheduler=AdaptiveScheduler,
    presenter=AdaptivePresenter,
    advice_for_more_seats="Use --schedule roundrobin or gauntlet.",
)
