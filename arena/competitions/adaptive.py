"""An adaptive run plays one round robin, then spends its other games where the order is most in doubt.

It plays as many games in all as a round robin with the same `--games` would.
"""

import math
from dataclasses import replace

from msgspec import structs

from arena.competitions import round_robin
from arena.competitions.planner import OwnKind
from arena.competitions.schedule import rounds_for
from arena.competitions.scheduler import Scheduler
from arena.model import Stage, Tournament

_NOTE = "The schedule is adaptive, so engines meet different opponents: compare ratings, not scores."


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
        retired = set(self.tournament.retired)
        self._active = [engine.id for engine in self.tournament.playing]
        spent = sum(retired.isdisjoint(game.players) for game in self.run.outcomes())
        left = 2 * rounds_for(self.tournament.games, 2) * math.comb(len(self._active), 2) - spent
        self._stored_at_the_end = self.run.stored + left
        return max(left, self.count_unplayed())

    def next_stage(self) -> Stage | None:
        from arena.stats.adaptive import next_step

        if (pairs_left := (self._stored_at_the_end - self.run.stored) // 2) <= 0:
            return None
        step = next_step(self.run.results().games, self._active, pairs_left)
        done, engines = self.schedule.rounds, len(self.tournament.engines)
        return Stage(first_round=done + 1, last_round=done + step.rounds, engines=engines, tables=step.tables)


COMPETITION = replace(
    round_robin.COMPETITION,
    title="Adaptive schedule",
    planner=AdaptivePlanner,
    scheduler=AdaptiveScheduler,
    advice_for_more_seats="Use --schedule roundrobin or gauntlet.",
)
