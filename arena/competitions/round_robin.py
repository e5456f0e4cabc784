"""All against all, or the first against all. The ladder fills a field of one or none."""

from typing import TYPE_CHECKING

from msgspec import structs

from arena.bots import held_on_the_ladder, holds_several, rung_entry, rungs_for
from arena.competitions.base import Competition
from arena.errors import InputError
from arena.model import Tournament
from arena.model.roles import Challenger, Player
from arena.settings.options import Settings
from arena.text import quoted

if TYPE_CHECKING:
    from arena.analysis.answer import Answer
    from arena.analysis.standings import Standings
    from arena.store.results import Results


class RoundRobin(Competition):
    takes_a_class = True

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
            rung_entry(name, f"{name}-rung" if name == own.name else "")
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

    @classmethod
    def prepared(cls, settings: Settings) -> Settings:
        settings = super().prepared(settings)
        if holds_several(first := settings.engines[0], settings):
            raise InputError(
                f"in a gauntlet the first engine meets all the rest, and {quoted(first.program)} is a folder "
                "of bots. Name one bot first."
            )
        return settings

    def begun(self) -> Tournament:
        """Against rungs and nobody else, its tables are on the ladder's scale."""
        first, *others = self.run.engines
        rungs = held_on_the_ladder(self.run.conditions.game, others)
        is_on_ladder = len(rungs) == len(others) > 1 and first.role == Player()
        challenger = structs.replace(first, role=Challenger()) if first.role == Player() else first
        return super().begun().with_engines([challenger, *(rungs if is_on_ladder else [])])

    def answer(self, results: "Results", standings: "Standings") -> "Answer | None":
        from arena.competitions.gauntlet.answer import placement

        return placement(self.run, results, standings)
