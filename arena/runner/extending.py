"""Adding to a run that exists: late entries, and more games."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import structs

from arena.errors import InputError
from arena.games import load_game
from arena.model import Stage, Tournament
from arena.plan.entry import Entry
from arena.plan.finding.entrants import enter
from arena.plan.finding.fingerprint import changed_files
from arena.plan.schedule import Schedule, rounds_for
from arena.runner.admission import admit
from arena.runner.field import require_field, warned_of_openings


def with_late_entries(tournament: Tournament, entries: Sequence[Entry], folder: Path) -> Tournament:
    if tournament.sprt:
        raise InputError("a comparison has two engines and takes no late entry. Start another for it.")
    conditions, old = tournament.conditions, tournament.engines
    hidden = [str(folder.resolve()), *(path for engine in old for path in engine.visible)]
    late = admit(enter(entries, conditions, tournament.limit, taken=old), conditions, hidden)
    # Typing the command again, or giving a folder that has gained a bot, must not enter anyone twice.
    entered = {(e.program, e.version) for i, e in enumerate(old) if i not in tournament.retired}
    named = {entry.name for entry in entries}
    new = (e for e in late.engines if e.name in named or (e.program, e.version) not in entered)
    late = warned_of_openings(structs.replace(late, engines=tuple(new)), tournament.openings)
    engines = old + late.engines
    require_field(structs.replace(late, engines=engines), conditions.game)
    seats = load_game(conditions.game).seats
    rounds = 1 if tournament.schedule == "adaptive" else Schedule(tournament, seats).rounds
    stage = Stage(first_round=1, last_round=rounds, engines=len(engines), newcomers_from=len(old))
    # An engine whose files have changed can never play again, and the user has now been told so.
    programs = {engine.program for engine in late.engines}
    retired = {i for i, engine in enumerate(old) if engine.program in programs and changed_files(engine)}
    names = {engine.name for engine in engines} | {bot.name for bot in late.unranked}
    return structs.replace(
        tournament,
        engines=engines,
        stages=(*tournament.stages, stage) if late.engines else tournament.stages,
        retired=tuple(sorted({*tournament.retired, *retired})),
        unranked=(*(bot for bot in tournament.unranked if bot.name not in names), *late.unranked),
        notes=tuple(dict.fromkeys(tournament.notes + late.notes)),
    )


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
