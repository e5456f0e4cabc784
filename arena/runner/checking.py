"""Checking each engine that the user named."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec import structs

from arena.errors import ArenaError, InputError
from arena.model import Conditions, Engine
from arena.plan.finding.entrants import enter
from arena.plan.launch.warm_up import warm_up
from arena.plan.settings import Settings
from arena.play.check import STARTS, Finding, check
from arena.process.faults import HostFaultError
from arena.runner.admission import equip, identify, with_rivals
from arena.runner.field import platform_game
from arena.text import printable


class Checkup(NamedTuple):
    name: str
    game: str
    steps: Iterator[tuple[str, Finding]]
    """Each is done as it is asked for."""


def checkups(settings: Settings) -> tuple[tuple[str, ...], list[Checkup]]:
    """Notes on the entrants, and a checkup of each."""
    if not settings.engines:
        raise InputError("name a bot to check. For example: arena check mybot.py")
    conditions = settings.conditions(settings.load_game().spec, seed=0)
    entered = enter(settings.engines, conditions, settings.limit, lenient=True)
    entrants = equip(identify(entered, conditions))
    hidden = with_rivals((), entered)
    warm_up(entrants.engines, conditions.game)
    found = []
    for engine in entrants.engines:
        game = (not settings.game and platform_game([engine])) or conditions.game
        found.append(
            Checkup(engine.name, game, _steps(engine, structs.replace(conditions, game=game), hidden))
        )
    for bot in entrants.unranked:
        found.append(Checkup(bot.name, conditions.game, iter([(STARTS, Finding("failed", bot.reason))])))
    return entrants.notes, found


def _steps(engine: Engine, conditions: Conditions, hidden: list[str]) -> Iterator[tuple[str, Finding]]:
    try:
        yield from check(engine, conditions, hidden)
    except HostFaultError as fault:
        raise ArenaError(f"{printable(engine.name)} could not be checked: {fault}.") from None
