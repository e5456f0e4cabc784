"""One engine at several values of a limit or an option, under any schedule."""

from typing import TYPE_CHECKING

from msgspec import structs

from arena.bots import find_bots
from arena.competitions.adaptive import Adaptive
from arena.competitions.round_robin import Gauntlet, RoundRobin
from arena.errors import InputError
from arena.model import Engine, Sweep, Tournament
from arena.model.roles import Swept
from arena.settings.entry import Entry
from arena.settings.options import Settings
from arena.settings.secret_signs import is_secret
from arena.settings.sweep import format_sweep, swept_entries, unswept
from arena.text import counted, quoted

if TYPE_CHECKING:
    from arena.analysis.answer import Answer
    from arena.analysis.standings import Standings
    from arena.store.results import Results


class RoundRobinSweep(RoundRobin):
    title = "Sweep"
    command = "sweep"

    @classmethod
    def fits(cls, run: Settings | Tournament) -> bool:
        return bool(run.sweep) and super().fits(run)

    @classmethod
    def prepared(cls, settings: Settings) -> Settings:
        """With the first engine entered once for each value."""
        if not (settings.engines and settings.sweep):
            raise InputError("a sweep needs an engine. For example: arena sweep mcts nodes=100,200,400")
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

    def answer(self, results: "Results", standings: "Standings") -> "Answer | None":
        from arena.competitions.sweep.answer import compute_curve

        curve = compute_curve(results, standings, self._sweep)
        return curve.answer if curve else None

    def own_settings(self) -> dict[str, object]:
        return {"sweep": format_sweep(self._sweep)}

    def as_entered(self, entries: list[tuple[Engine, Entry]]) -> list[tuple[Engine, Entry]]:
        swept = [(engine, entry) for engine, entry in entries if isinstance(engine.role, Swept)]
        others = [pair for pair in entries if pair not in swept]
        return [(engine, unswept(entry, self._sweep)) for engine, entry in swept[:1]] + others

    @property
    def _sweep(self) -> Sweep:
        assert self.run.sweep
        return self.run.sweep


class GauntletSweep(RoundRobinSweep, Gauntlet):
    def needs(self, engine: int) -> bool:
        role = self.run.engines[engine].role
        return role == Swept(self._sweep.values[0])


class AdaptiveSweep(RoundRobinSweep, Adaptive):
    pass
