"""Who plays what: the game, the openings and the engines of a new run, each resolved and checked."""

import secrets

from arena.errors import InputError
from arena.games import load_game
from arena.model import Conditions
from arena.plan.entrants import Entrants, enter
from arena.plan.openings import generate_openings, is_file, resolve_openings
from arena.plan.settings import Settings
from arena.runner.admission import admit
from arena.store.schema import MOST_ENGINES
from arena.text import counted, printable


def assemble(settings: Settings) -> tuple[Conditions, str, Entrants]:
    """The conditions, the source of openings, and the entrants, in the order given and all tried out."""
    game = load_game(settings.game or "connect4")
    seed = secrets.randbelow(10**9) if settings.seed is None else settings.seed
    conditions = settings.conditions(game.spec, seed)
    openings = resolve_openings(settings.openings or "auto", game)
    if is_file(openings):
        list(generate_openings(openings, game, seed))  # A bad line is found before anything is made.
    entrants = enter(settings.engines, conditions, settings.limit)
    require_field(entrants, game.spec)
    entrants = admit(entrants, conditions)
    require_field(entrants, game.spec)
    return conditions, openings, entrants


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
