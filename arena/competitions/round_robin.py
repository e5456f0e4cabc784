"""All against all, or the first against all. The ladder fills a field of one or none."""

from typing import TYPE_CHECKING

from msgspec import structs

from arena.bots.finding import holds_several
from arena.bots.ladder import ladder_anchors, rung_entry, rungs_for
from arena.competitions.base import Competition
from arena.model import Tournament
from arena.settings.options import Settings

if TYPE_CHECKING:
    from arena.analysis.answer import Answer
    from arena.analysis.standings import Standings
    from arena.store.results import Results


class RoundRobin(Competition):
    @classmethod
    def prepared(cls, settings: Settings) -> Settings:
        """With no engines the rungs play each other, and with one it plays them."""
        rungs = rungs_for(settings.load_game())
        if not settings.engines:
            return structs.replace(settings, engines=tuple(map(rung_entry, rungs)))
        own, *others = settings.engines
        if others or holds_several(own, settings):
            return settings
        opponents = [
            rung_entry(name, f"{name}-rung" * (name == own.name))
            for name in rungs
            if own.name or own.program != name
        ]
        return structs.replace(
            settings, engines=(own, *opponents), schedule=settings.schedule or Gauntlet.schedule
        )


class Gauntlet(RoundRobin):
    schedule = "gauntlet"
    title = "Gauntlet"
    first_plays_all = True

    def begun(self) -> Tournament:
        """Against rungs and nobody else, its tables are on the ladder's scale."""
        anchors = ladder_anchors(self.run.conditions.game, self.run.engines[1:])
        on_ladder = len(anchors) == len(self.run.engines) - 1 > 1
        return structs.replace(super().begun(), anchors=anchors if on_ladder else {})

    def answer(self, results: "Results", standings: "Standings") -> "Answer | None":
        from arena.analysis.placement import placement

        return placement(self.run, results, standings)
