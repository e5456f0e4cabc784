"""A sweep enters one engine at each value, and then plays as a round robin, gauntlet or adaptive run does."""

from collections.abc import Sequence
from dataclasses import replace

from msgspec import structs

from arena.bots import find_bots, plays_policy_alone
from arena.competitions import adaptive
from arena.competitions.open_run import OpenRun
from arena.competitions.planner import Planner
from arena.competitions.round_robin import RoundsPlanner
from arena.competitions.scheduler import Scheduler
from arena.errors import InputError
from arena.model import Engine, Sweep, Tournament
from arena.model.roles import Swept
from arena.settings.entry import Entry
from arena.settings.options import Settings
from arena.settings.secret_signs import is_secret
from arena.settings.sweep import format_sweep, swept_entries, unswept
from arena.settings.values import LIMIT_KEYS
from arena.text import counted, printable, quoted


def make_scheduler(run: OpenRun) -> Scheduler[Sweep]:
    kind = run.tournament.kind
    assert isinstance(kind, Sweep)
    return adaptive.AdaptiveScheduler(run) if kind.schedule == "adaptive" else Scheduler(run)


class SweepPlanner(Planner[Sweep]):
    @classmethod
    def prepare(cls, settings: Settings) -> Settings:
        """Enter the first engine once for each of the sweep's values."""
        if not (settings.engines and settings.sweep):
            raise InputError("a sweep needs an engine. For example: arena sweep mcts nodes=100,200,400")
        if settings.schedule == "adaptive":
            replace(adaptive.COMPETITION, title="Sweep").require_seats(settings.load_game())
        if any(is_secret(settings.sweep.key, value) for value in settings.sweep.values):
            raise InputError(
                f"a sweep shows its values, and those of {quoted(settings.sweep.key)} look like keys. Pass "
                "each on by name, as ${env:NAME}."
            )
        first, *opponents = settings.engines
        if structs.replace(unswept(first, settings.sweep), name=first.name) != first:
            raise InputError(f"the sweep sets {quoted(settings.sweep.key)}, so leave that out of its engine.")
        found = find_bots(structs.replace(settings, engines=(first,)))
        if not found.is_one_bot:
            raise InputError(
                f"a sweep takes one engine, and {quoted(first.program)} is a folder of "
                f"{counted(len(found.bots) + len(found.unranked), 'bot')}. Name the bot itself."
            )
        sweep = structs.replace(settings.sweep, name=found.bots[0].name)
        swept = (
            structs.replace(entry, role=Swept(value))
            for entry, value in zip(swept_entries(first, sweep), sweep.values, strict=True)
        )
        return structs.replace(settings, sweep=sweep, engines=(*swept, *opponents))

    def begin(self) -> Tournament:
        """Refuse a network that would play the same at every limit, since any slope would be noise."""
        for engine in self.run.engines if self.kind.key in LIMIT_KEYS else ():
            if isinstance(engine.role, Swept) and plays_policy_alone(engine) and engine.limit.nodes != 1:
                raise InputError(
                    f"{printable(self.kind.name)} would play the same at every value of {self.kind.key}. "
                    "A network searches only under nodes or a clock, with a value output, and without "
                    "search=false."
                )
        return self._rounds.begin()

    def lengthen(self, games: int) -> Tournament:
        return self._rounds.lengthen(games)

    def take_in(self, newcomers: Sequence[Engine]) -> Tournament:
        return self._rounds.take_in(newcomers)

    def needs(self, entrant: int) -> bool:
        return self.kind.first_plays_all and self.run.engines[entrant].role == Swept(self.kind.values[0])

    def own_settings(self) -> dict[str, object]:
        return {"schedule": self.kind.schedule, "sweep": format_sweep(self.kind)}

    def undo_prepare(self, entries: list[tuple[Engine, Entry]]) -> list[tuple[Engine, Entry]]:
        swept = [(engine, entry) for engine, entry in entries if isinstance(engine.role, Swept)]
        others = [pair for pair in entries if pair not in swept]
        return [(engine, unswept(entry, self.kind)) for engine, entry in swept[:1]] + others

    @property
    def _rounds(self) -> RoundsPlanner[Sweep]:
        """The planner that schedules the games of the sweep's entrants."""
        is_adaptive = self.kind.schedule == "adaptive"
        return adaptive.AdaptivePlanner(self.run) if is_adaptive else RoundsPlanner(self.run)
