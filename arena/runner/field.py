"""Who plays what: the game, the openings and the engines of a new run, each resolved and checked."""

import secrets
from collections.abc import Sequence

from msgspec import structs

from arena.errors import InputError
from arena.games import load_game
from arena.model import Conditions, Engine
from arena.plan.finding.entrants import Entrants, enter
from arena.plan.openings import resolve_openings
from arena.plan.rungs import rung_of, rungs_for
from arena.plan.settings import Settings
from arena.protocols import PROTOCOLS, codingame
from arena.runner.admission import admit, identify
from arena.solver import gradable
from arena.store.schema import MOST_ENGINES
from arena.text import counted, listed, printable


def assemble(settings: Settings, *, against_ladder: bool = False) -> tuple[Conditions, str, Entrants]:
    """The conditions, the source of openings, and the entrants, in the order given and all tried out."""
    game = settings.load_game()
    seed = secrets.randbelow(10**9) if settings.seed is None else settings.seed
    conditions = settings.conditions(game.spec, seed)
    choice = settings.openings or "auto"
    hidden = [str(settings.out.resolve())] if settings.out else []
    entrants = enter(settings.engines, conditions, settings.limit)
    require_field(entrants, game.spec)
    entrants = identify(entrants, conditions, hidden)
    named = [engine for engine in entrants.engines if not (against_ladder and engine.bundled)]
    if not settings.game and (spec := platform_game(named)):
        game, conditions = load_game(spec), structs.replace(conditions, game=spec)
        rungs = rungs_for(game)
        able = (engine for engine in entrants.engines if not engine.bundled or rung_of(engine) in rungs)
        entrants = structs.replace(entrants, engines=tuple(able))
        entrants = _noting(entrants, f"Only CodinGame bots were entered, so the game is CodinGame's: {spec}.")
    openings = resolve_openings(choice, game)
    if settings.grade:
        gradable(game)
    entrants = admit(entrants, conditions, hidden)
    require_field(entrants, game.spec)
    if choice == "auto" and openings != "none" and (bots := _without_openings(entrants.engines)):
        note = f"No openings are used, since {bots} may count on starting from the empty board."
        return conditions, "none", _noting(entrants, note)
    return conditions, openings, warned_of_openings(entrants, openings)


def platform_game(engines: Sequence[Engine]) -> str | None:
    """The game to play when none is named, if that is not the usual one."""
    return codingame.GAME if {engine.protocol for engine in engines} == {"codingame"} else None


def warned_of_openings(entrants: Entrants, openings: str) -> Entrants:
    if openings == "none" or not (bots := _without_openings(entrants.engines)):
        return entrants
    return _noting(entrants, f"The openings may confuse {bots}, written for games from the empty board.")


def _without_openings(engines: Sequence[Engine]) -> str:
    names = [engine.name for engine in engines if not PROTOCOLS[engine.protocol].takes_openings]
    return listed(names) if names else ""


def _noting(entrants: Entrants, note: str) -> Entrants:
    return structs.replace(entrants, notes=(*entrants.notes, note))


def require_field(entrants: Entrants, spec: str) -> None:
    seats, engines = load_game(spec).seats, len(entrants.engines)
    if engines > MOST_ENGINES:
        raise InputError(f"a run takes at most {MOST_ENGINES:,} engines, not {engines:,}.")
    if engines < seats:
        reasons = "".join(f"\n{printable(bot.name)} {bot.reason}" for bot in entrants.unranked)
        raise InputError(
            f"{spec} needs at least {seats} engines, and this run has {counted(engines, 'engine')} that can "
            f"play. Add another, such as the bundled greedy or mcts.{reasons}"
        )
