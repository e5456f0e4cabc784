"""A round robin plays every engine against every other. The ladder fills a field of one engine or none."""

from collections.abc import Sequence

from msgspec import structs

from arena.bots import holds_several, rung_entry, rungs_for
from arena.competitions.base import Competition
from arena.competitions.planner import OwnKind, Planner
from arena.competitions.presenter import FixedLengthPresenter
from arena.competitions.schedule import rounds_for, schedule_of
from arena.model import Engine, Stage, Tournament
from arena.settings.options import Settings


class RoundsPlanner(Planner[OwnKind]):
    """This planner schedules whole rounds in advance, with a stage for each lengthening or late entry."""

    @classmethod
    def prepare(cls, settings: Settings) -> Settings:
        """Enter the ladder's rungs if no engine is named, or as a gauntlet's opponents if only one is."""
        rungs = rungs_for(settings.load_game())
        if not settings.engines:
            return structs.replace(settings, engines=tuple(map(rung_entry, rungs)))
        own, *others = settings.engines
        if others or holds_several(own, settings):
            return settings
        opponents = [
            rung_entry(name, f"{name}-rung" if name == own.name else "")
            for name in rungs
            if own.name or own.program != name
        ]
        return structs.replace(settings, engines=(own, *opponents), schedule=settings.schedule or "gauntlet")

    def begin(self) -> Tournament:
        return self._add_rounds(1, self._rounds_for(self.run.games))

    def lengthen(self, games: int) -> Tournament:
        run = self._add_rounds(self._rounds_for(self.run.games) + 1, self._rounds_for(games))
        return structs.replace(run, games=games)

    def take_in(self, newcomers: Sequence[Engine]) -> Tournament:
        if not newcomers:
            return self.run
        return self._add_rounds(1, self._rounds_to_catch_up(), min(engine.id for engine in newcomers))

    def _rounds_to_catch_up(self) -> int:
        return schedule_of(self.run).rounds

    def _rounds_for(self, games: int) -> int:
        return rounds_for(games, self.run.seat_count)

    def _add_rounds(self, first: int, last: int, newcomers_from: int = 0) -> Tournament:
        engines = len(self.run.engines)
        stage = Stage(first_round=first, last_round=last, engines=engines, newcomers_from=newcomers_from)
        return structs.replace(self.run, stages=(*self.run.stages, stage)) if last >= first else self.run


COMPETITION = Competition(
    title="Round robin",
    command="run",
    planner=RoundsPlanner,
    presenter=FixedLengthPresenter,
    takes_a_class=True,
)
