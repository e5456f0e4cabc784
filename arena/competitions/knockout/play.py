"""A knockout plays one round of its bracket at a time, with tie-breaks where a match is level."""

from collections.abc import Iterable

from arena.competitions.knockout.bracket import Bracket
from arena.competitions.planner import Planner
from arena.competitions.scheduler import Scheduler
from arena.errors import InputError
from arena.model import Record, Stage, Tournament
from arena.model.kinds import Knockout


class KnockoutPlanner(Planner[Knockout]):
    late_entry_refusal = "a knockout takes no late entry. Start another for it."

    def lengthen(self, games: int) -> Tournament:
        if games != self.run.games:
            raise InputError("a knockout cannot be lengthened, since its matches decide who plays next.")
        return self.run

    def own_settings(self) -> dict[str, object]:
        return {"schedule": "knockout"}


class KnockoutScheduler(Scheduler[Knockout]):
    def start(self) -> int:
        self._bracket = Bracket(self.tournament)
        self.add(self.run.records())
        in_all = 2 * self._bracket.pairs_a_match * (len(self.tournament.engines) - 1)
        return max(in_all - self.run.stored, self.count_unplayed())

    def add(self, records: Iterable[Record]) -> None:
        for record in records:
            self._bracket.count(record.job.players, record.scores)

    def next_stage(self) -> Stage | None:
        for ties in self._bracket.rounds():
            if tables := tuple(tuple(sorted(tie.table)) for tie in ties if tie.table and tie.winner is None):
                rounds = 1 if self._bracket.games[tables[0]] else self._bracket.pairs_a_match
                done, engines = self.schedule.rounds, len(self.tournament.engines)
                return Stage(first_round=done + 1, last_round=done + rounds, engines=engines, tables=tables)
        return None
