"""Adding to a run that exists: late entries, and more games."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import structs

from arena.errors import InputError
from arena.games import load_game
from arena.model import Engine, Stage, Tournament
from arena.plan.entry import Entry
from arena.plan.finding.entrants import Entrants, enter
from arena.plan.finding.fingerprint import changed_files, has_new_play, is_same_player, versioned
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
    stage = _catching_up(tournament, len(late.engines))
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


def with_successors(tournament: Tournament) -> Tournament:
    """A bundled engine whose play has changed is retired, and its new version enters under another name."""
    outdated = {
        index: engine
        for index, engine in enumerate(tournament.engines)
        if index not in tournament.retired and has_new_play(engine)
    }
    if not outdated:
        return tournament
    if tournament.sprt or (tournament.schedule == "gauntlet" and 0 in outdated):
        raise InputError(
            f"{printable(outdated[min(outdated)].name)} plays otherwise in this version of the arena, and it "
            "plays in every game of this run. Start a new run."
        )
    successors: list[Engine] = []
    notes = []
    for engine in outdated.values():
        new = versioned(engine, {})
        name = f"{engine.name.removesuffix(f'-v{engine.play_version}')}-v{new.play_version}"
        while any(name == other.name for other in (*tournament.engines, *successors)):
            name += "'"
        successors.append(structs.replace(new, name=name))
        notes.append(printable(f"{engine.name} plays no more, as its play has changed: see {name}."))
    return structs.replace(
        tournament,
        engines=(*tournament.engines, *successors),
        stages=(*tournament.stages, _catching_up(tournament, len(successors))),
        retired=tuple(sorted({*tournament.retired, *outdated})),
        notes=(*tournament.notes, *notes),
    )


def _catching_up(tournament: Tournament, newcomers: int) -> Stage:
    seats, old = load_game(tournament.conditions.game).seats, len(tournament.engines)
    rounds = 1 if tournament.schedule == "adaptive" else Schedule(tournament, seats).rounds
    return Stage(first_round=1, last_round=rounds, engines=old + newcomers, newcomers_from=old)


def _newcomers(tournament: Tournament, entries: Sequence[Entry]) -> Entrants:
    """Typing the command again, or giving a folder that has gained a bot, must not enter anyone twice."""
    found = enter(entries, tournament.conditions, tournament.limit, taken=tournament.engines)
    named = {entry.name for entry in entries}
    active = [old for index, old in enumerate(tournament.engines) if index not in tournament.retired]

    def plays_as(bot: Engine, old: Engine) -> bool:
        alone = structs.replace(found, engines=(structs.replace(bot, protocol=bot.protocol or old.protocol),))
        return is_same_player(old, equip(alone).engines[0])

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
