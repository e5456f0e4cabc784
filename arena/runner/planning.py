"""From settings to a new run of any kind: a tournament, a comparison or a sweep."""

from datetime import datetime

from msgspec import structs

from arena.errors import InputError
from arena.games import Game
from arena.model import Stage, Sweep, Tournament
from arena.plan.finding.entrants import enter
from arena.plan.ladder import ladder_notes, with_ladder
from arena.plan.schedule import rounds_for
from arena.plan.settings import Settings
from arena.plan.sweep import swept_entries
from arena.runner.field import assemble
from arena.text import counted, quoted

DEFAULT_GAMES = 20
DEFAULT_MOST_GAMES = 4000
"""In a comparison. The default test seldom needs half as many."""
_ADAPTIVE_NOTE = "The schedule is adaptive, so engines meet different opponents: compare ratings, not scores."


def plan(settings: Settings) -> Tournament:
    """The run that `settings` describe, with every default resolved and every engine tried out."""
    game, sprt = settings.load_game(), settings.sprt
    if sprt:
        _require_comparable(settings, game)
        settings = structs.replace(settings, schedule=None)
    adaptive = settings.schedule == "adaptive"
    if adaptive and game.seats > 2:
        raise InputError(
            f"the adaptive schedule needs two seats, and {game.spec} has {game.seats}. "
            "Use --schedule roundrobin or gauntlet."
        )
    notes = ladder_notes(settings) + ((_ADAPTIVE_NOTE,) if adaptive else ())
    alone = len(settings.engines) == 1
    settings = _swept(settings, settings.sweep, game) if settings.sweep else with_ladder(settings, game)
    conditions, openings, entrants = assemble(settings, against_ladder=alone)
    if sprt and (found := len(entrants.engines)) != 2:
        raise InputError(f"NEW and OLD must each be one engine, and together they hold {found}.")

    games = settings.games or (DEFAULT_MOST_GAMES if sprt else DEFAULT_GAMES)
    rounds = 1 if adaptive else rounds_for(games, game.seats)
    return Tournament(
        conditions=conditions,
        engines=entrants.engines,
        games=games,
        limit=settings.limit,
        schedule=settings.schedule or "roundrobin",
        openings=openings,
        sprt=sprt,
        sweep=settings.sweep,
        stages=() if sprt else (Stage(first_round=1, last_round=rounds, engines=len(entrants.engines)),),
        unranked=entrants.unranked,
        notes=entrants.notes + notes,
        created=datetime.now().astimezone().isoformat(timespec="seconds"),
    )


def _require_comparable(settings: Settings, game: Game) -> None:
    if settings.sweep:
        raise InputError("a run is either a sweep or a comparison, and these settings have keys of both.")
    if len(settings.engines) != 2:
        raise InputError(
            f"a comparison takes two engines, NEW and OLD, not {len(settings.engines)}. "
            "For example: arena compare new.py old.py"
        )
    if game.seats > 2:
        raise InputError(
            f"a comparison needs two seats, and {game.spec} has {game.seats}. "
            "Use `arena run` with both engines and some opponents."
        )


def _swept(settings: Settings, sweep: Sweep, game: Game) -> Settings:
    """With the first engine entered once for each value."""
    if not settings.engines:
        raise InputError("a sweep needs an engine. For example: arena sweep mcts nodes=100,200,400")
    first, *opponents = settings.engines
    found = enter([first], settings.conditions(game.spec, seed=0), settings.limit)
    if not found.is_one_bot:
        raise InputError(
            f"a sweep takes one engine, and {quoted(first.program)} is a folder of "
            f"{counted(len(found.engines) + len(found.unranked), 'bot')}. Name the bot itself."
        )
    sweep = structs.replace(sweep, name=found.engines[0].name)
    return structs.replace(settings, sweep=sweep, engines=(*swept_entries(first, sweep), *opponents))
