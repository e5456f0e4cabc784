"""A gauntlet plays one engine against each of the others."""

from dataclasses import replace
from typing import TYPE_CHECKING

from msgspec import structs

from arena.analysis.answer import Answer
from arena.bots import held_on_the_ladder, holds_several
from arena.competitions import round_robin
from arena.competitions.presenter import FixedLengthPresenter
from arena.errors import InputError
from arena.model import Tournament
from arena.model.kinds import Gauntlet
from arena.model.roles import Challenger, Player
from arena.settings.options import Settings
from arena.text import quoted

if TYPE_CHECKING:
    from arena.analysis.standings import Standings
    from arena.store.results import Results


class GauntletPlanner(round_robin.RoundsPlanner[Gauntlet]):
    @classmethod
    def prepare(cls, settings: Settings) -> Settings:
        settings = super().prepare(settings)
        if holds_several(first := settings.engines[0], settings):
            raise InputError(
                f"in a gauntlet the first engine meets all the rest, and {quoted(first.program)} is a folder "
                "of bots. Name one bot first."
            )
        return settings

    def begin(self) -> Tournament:
        """Make the first engine the challenger, on the ladder's scale if it meets rungs and nobody else."""
        first, *others = self.run.engines
        rungs = held_on_the_ladder(self.run.conditions.game, others)
        is_on_ladder = len(rungs) == len(others) > 1 and first.role == Player()
        challenger = structs.replace(first, role=Challenger()) if first.role == Player() else first
        return super().begin().with_engines([challenger, *(rungs if is_on_ladder else [])])

    def own_settings(self) -> dict[str, object]:
        return {"schedule": "gauntlet"}


class GauntletPresenter(FixedLengthPresenter[Gauntlet]):
    def answer(self, results: "Results", standings: "Standings") -> Answer | None:
        from arena.competitions.gauntlet.placement import place_on_ladder

        return place_on_ladder(self.run, results, standings)


COMPETITION = replace(
    round_robin.COMPETITION, title="Gauntlet", planner=GauntletPlanner, presenter=GauntletPresenter
)
