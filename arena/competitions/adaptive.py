"""One round robin, then stages that each follow from the results before them."""

import math

from msgspec import structs

from arena.competitions.open_run import OpenRun
from arena.competitions.round_robin import RoundRobin
from arena.competitions.schedule import rounds_for
from arena.model import Stage, Tournament

_NOTE = "The schedule is adaptive, so engines meet different opponents: compare ratings, not scores."


class Adaptive(RoundRobin):
    """Plays as many games in all as a round robin of the same length would."""

    schedule = "adaptive"
    title = "Adaptive schedule"
    two_seats_only = "Use --schedule roundrobin or gauntlet."

    def begun(self) -> Tournament:
        return structs.replace(self._with_rounds(1, 1), notes=(*self.run.notes, _NOTE))

    def lengthened(self, games: int) -> Tournament:
        return structs.replace(self.run, games=games)

    def start(self, run: OpenRun) -> int:
        retired = set(self.run.retired)
        self._active = [engine.id for engine in self.run.playing]
        spent = sum(retired.isdisjoint(game.players) for game in run.writer.outcomes())
        left = 2 * rounds_for(self.run.games, 2) * math.comb(len(self._active), 2) - spent
        self._stored_at_the_end = run.stored + left
        return max(left, self.unplayed(run))

    def next_stage(self, run: OpenRun) -> Stage | None:
        from arena.stats.adaptive import next_step
        from arena.store.results import load_results

        if (pairs_left := (self._stored_at_the_end - run.stored) // 2) <= 0:
            return None
        step = next_step(load_results(run.folder, check=False).games, self._active, pairs_left)
        done, engines = self.games().rounds, len(self.run.engines)
        return Stage(first_round=done + 1, last_round=done + step.rounds, engines=engines, tables=step.tables)

    def _rounds_to_catch_up(self) -> int:
        return 1
