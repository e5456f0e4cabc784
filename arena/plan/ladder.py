"""The bundled engines that play when the user names none, or one."""

import os

from msgspec import structs

from arena.games import Game
from arena.plan.entry import Entry
from arena.plan.finding.entrants import enter
from arena.plan.rungs import RUNGS, rungs_for
from arena.plan.settings import Settings
from arena.plan.values import absolute


def with_ladder(settings: Settings, game: Game) -> Settings:
    """With no engines the rungs play each other, and with one it plays them."""
    if not settings.engines:
        return structs.replace(settings, engines=tuple(_entry(name, name) for name in rungs_for(game)))
    if not _is_one_engine(settings, game):
        return settings
    [own] = settings.engines
    rungs = [
        _entry(name, f"{name}-rung" if name == own.name else name)
        for name in rungs_for(game)
        if own.name or own.program != name
    ]
    return structs.replace(settings, engines=(own, *rungs), schedule=settings.schedule or "gauntlet")


def ladder_notes(asked: Settings) -> tuple[str, ...]:
    if asked.engines or asked.limit is None:
        return ()
    return (f"The ladder's rungs keep their own limits, so {asked.limit} binds only late entries.",)


def _entry(rung: str, name: str) -> Entry:
    return Entry(name=name, program=RUNGS[rung].engine, limit=RUNGS[rung].limit)


def _is_one_engine(settings: Settings, game: Game) -> bool:
    first, *others = settings.engines
    if others:
        return False
    if not os.path.isdir(absolute(first.program, first.base)):
        return True
    return enter([first], settings.conditions(game.spec, seed=0), settings.limit).is_one_bot
