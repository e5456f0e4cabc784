"""Adding to a run that exists: late entries, and more games."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import structs

from arena.errors import InputError
from arena.games import load_game
from arena.model import Engine, Stage, Tournament
from arena.plan.entry import Entry
from arena.plan.finding.entrants import Entrants, enter
from arena.plan.finding.fingerprint import changed_files
from arena.plan.schedule import Schedule, rounds_for
from arena.runner.admission import admit, equip
from arena.runner.field import require_field, warned_of_openings
from arena.text import printable


def with_late_entries(tournament: Tournament, entries: Sequence[Entry], folder: Path) -> Tournament:
    if tournament.sprt:
        raise InputError("a comparison has two engines and takes no late entry. Start another for it.")
    conditions, old = tournament.conditions, tournament.engines
    hidden = [str(folder.resolve()), *(path for engine in old for path in engine.visible)]
    late = warned_of_openings(admit(_newcomers(tournament, entries), conditions, hidden), tournament.openings)
    engines = old + late.engines
    require_field(structs.replace(late, engines=engines), conditions.game)
    seats = load_game(conditions.game).seats
    rounds = 1 if tournament.schedule == "adaptive" else Schedule(tournament, seats).rounds
    stage = Stage(first_round=1, last_round=rounds, engines=len(engines), newcomers_from=len(old))
    # An engine whose files have changed can never play again.
    successors = {engine.program: engine.name for engine in late.engines}
    retired = {
        index: printable(f"{engine.name} plays no more, as its files have changed. The new version is {new}.")
        for index, engine in enumerate(old)
        if index not in tournament.retired
        and (new := successors.get(engine.program))
        and changed_files(engine)
    }
    names = {engine.name for engine in engines} | {bot.name for bot in late.unranked}
    return structs.replace(
        tournament,
        engines=engines,
        stages=(*tournament.stages, stage) if late.engines else tournament.stages,
        retired=tuple(sorted({*tournament.retired, *retired})),
        unranked=(*(bot for bot in tournament.unranked if bot.name not in names), *late.unranked),
        notes=tuple(dict.fromkeys((*tournament.notes, *late.notes, *retired.values()))),
    )


def _newcomers(tournament: Tournament, entries: Sequence[Entry]) -> Entrants:
    """Typing the command again, or giving a folder that has gained a bot, must not enter anyone twice."""
    found = enter(entries, tournament.conditions, tournament.limit, taken=tournament.engines)
    named = {entry.name for entry in entries}
    active = [old for index, old in enumerate(tournament.engines) if index not in tournament.retired]

    def plays_as(bot: Engine, old: Engine) -> bool:
        alone = structs.replace(found, engines=(structs.replace(bot, protocol=bot.protocol or old.protocol),))
        return equip(alone).engines[0].version == old.version

    def is_new(bot: Engine) -> bool:
        return bot.name in named or not any(
            old.program == bot.program and plays_as(bot, old) for old in active
        )

    return structs.replace(found, engines=tuple(filter(is_new, found.engines)))


def lengthened(tournament: Tournament, games: int) -> Tournament:
    seats = load_game(tournament.conditions.game).seats
    planned, wanted = rounds_for(tournament.games, seats), rounds_for(games, seats)
    if wanted < planned:
        each = "" if tournament.sprt else " a pairing"
        raise InputError(
            f"--games counts the games in all, and this run already has {tournament.games:,}{each}."
        )
    stages = tournament.stages
    # A comparison and an adaptive run add their own stages as they go.
    if wanted > planned and not tournament.sprt and tournament.schedule != "adaptive":
        stages += (Stage(first_round=planned + 1, last_round=wanted, engines=len(tournament.engines)),)
    return structs.replace(tournament, games=games, stages=stages)
