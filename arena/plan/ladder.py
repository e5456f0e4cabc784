"""The bundled engines that play when the user names too few."""

from msgspec import structs

from arena.plan.entry import Entry
from arena.plan.settings import Settings

_LADDER = ("random", "greedy", "alphabeta", "mcts")


def with_ladder(settings: Settings) -> Settings:
    if settings.engines:
        return settings
    return structs.replace(settings, engines=tuple(Entry(program=name) for name in _LADDER))
