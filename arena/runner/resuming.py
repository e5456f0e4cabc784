"""Taking a run up again, with any late entries and more games."""

import os
from collections.abc import Sequence
from pathlib import Path

from msgspec import structs

from arena.bots.ready import Entrants, ready, ready_again
from arena.bots.roster import IN_DOUBT, NOTHING
from arena.bots.snapshots import keep_snapshots
from arena.bots.versions import changed_files, has_new_play, versioned
from arena.competitions import competition_of
from arena.competitions.repeat import tournament_toml
from arena.competitions.schedule import rounds_for
from arena.errors import InputError
from arena.files import write_whole
from arena.games import load_game
from arena.model import Engine, Tournament
from arena.model.tournament import MOST_ENGINES
from arena.protocols import PROTOCOLS
from arena.runner.backend import require_backend
from arena.runner.progress import say_news
from arena.runner.retries import changed_message
from arena.runner.session import Outcome, play
from arena.runner.signals import on_stop_signal
from arena.settings.options import Settings
from arena.settings.values import absolute
from arena.store.writer import RunWriter
from arena.terminal import say
from arena.text import counted, listed, printable

SETTINGS_FILE = "tournament.toml"


def resume(folder: Path, settings: Settings, *, amend: bool = False) -> Outcome:
    """Finish a run. Of `settings` it takes late entries, a greater number of games, and where to play.

    With `amend`, they are those of the command that began the run, given again.
    """
    require_backend(settings)
    with on_stop_signal(), RunWriter.open(folder) as writer:
        run = before = writer.tournament
        keep_snapshots(run.engines, folder)
        if amend:
            run, settings = competition_of(run).amended(settings)
        if settings.engines:
            run = _with_late_entries(run, settings)
        if reason := competition_of(run).ended():
            say(reason)
            return Outcome(folder, sum(1 for _ in writer.stored_ids()), unplayed=0)
        _require_unchanged(run, folder)
        run = ready_again(_with_successors(run))
        if settings.games is not None:
            run = _lengthened(run, settings.games)
        writer.update(run)
        return play_stored(writer, settings, before)


def play_stored(writer: RunWriter, settings: Settings, before: Tournament | None = None) -> Outcome:
    folder = writer.path.parent
    if not settings.quiet:
        say_news(writer.tournament, before)
    keep_snapshots(writer.tournament.engines, folder)
    if competition_of(writer.tournament).repeatable:
        write_whole(folder / SETTINGS_FILE, tournament_toml(writer.tournament).encode())
    return play(writer, settings)


def require_field(entrants: Entrants, engines: int) -> None:
    game = load_game(entrants.conditions.game)
    if engines > MOST_ENGINES:
        raise InputError(f"a run takes at most {MOST_ENGINES:,} engines, not {engines:,}.")
    if engines < game.seats:
        raise InputError(
            f"{game.spec} needs at least {game.seats} engines, and this run has "
            f"{counted(engines, 'engine')} that can play. Add another, such as the "
            f"bundled greedy or mcts.{entrants.reasons}"
        )


def without_openings(engines: Sequence[Engine]) -> str:
    names = [engine.name for engine in engines if not PROTOCOLS[engine.protocol].takes_openings]
    return listed(names) if names else ""


def warnings_of_openings(engines: Sequence[Engine], openings: str) -> list[str]:
    bots = openings != "none" and without_openings(engines)
    return [f"The openings may confuse {bots}, written for games from the empty board."] if bots else []


def _with_late_entries(run: Tournament, settings: Settings) -> Tournament:
    competition = competition_of(run)
    competition.joined_by(())  # It may refuse before anything is started.
    late = ready(settings.within(run), run)
    require_field(late, max(len(run.engines) + len(late.engines), competition.seats))
    if not (late.engines or competition.grows):
        say("No engine here is new to the run. To enter a second copy, give it a NAME=.")
    successors = {engine.person or engine.program: engine for engine in late.engines}
    engines, retired = list(run.engines), {}
    # Whoever is missing from a later download keeps what they had.
    known = {engine.person for engine in run.engines} | {bot.name for bot in run.unranked}
    unranked = {
        bot.name: bot
        for bot in late.unranked
        if not (bot.reason in (NOTHING, IN_DOUBT) and bot.name in known)
    }
    for index, old in enumerate(run.engines):
        if index in run.retired:
            continue
        if new := successors.get(old.person or old.program):
            if old.person:
                engines[index] = structs.replace(old, name=_earlier_name(old, engines))
            if old.person or (
                old.recipe.snapshot != new.recipe.snapshot if old.recipe.snapshot else changed_files(old)
            ):
                retired[index] = (
                    f"{engines[index].name} plays no more, as its files have changed. The new version is "
                    f"{new.name}."
                )
        elif old.person in unranked:
            engines[index] = structs.replace(old, name=_earlier_name(old, engines))
            retired[index] = f"{engines[index].name} plays no more, as a later submission has replaced it."
        elif (
            _is_in(old, settings)
            and not competition.needs(index)
            and not old.recipe.snapshot
            and changed_files(old)
        ):
            retired[index] = f"{old.name} plays no more, as its files have gone or no longer play."
    retired = {index: printable(note) for index, note in retired.items()}
    competition = competition_of(structs.replace(run, engines=tuple(engines)))
    names = {engine.name for engine in (*engines, *late.engines)} | unranked.keys()
    notes = (*run.notes, *late.notes, *warnings_of_openings(late.engines, run.openings), *retired.values())
    return structs.replace(
        competition.joined_by(late.engines),
        retired=tuple(sorted({*run.retired, *retired})),
        unranked=(*(bot for bot in run.unranked if bot.name not in names), *unranked.values()),
        people=run.people | late.people,
        notes=tuple(dict.fromkeys(notes)),
        for_entries=run.for_entries | settings.for_entries,
    )


def _earlier_name(old: Engine, engines: Sequence[Engine]) -> str:
    """A person's name goes to their latest bot."""
    return f"{old.name}@{sum(engine.person == old.person for engine in engines)}"


def _is_in(engine: Engine, settings: Settings) -> bool:
    """Whether it came from a folder of bots that has now been given again."""
    return any(
        os.path.dirname(engine.program) == absolute(entry.program, entry.base) for entry in settings.engines
    )


def _require_unchanged(run: Tournament, folder: Path) -> None:
    competition = competition_of(run)
    for index, engine in enumerate(run.engines):
        if engine.recipe.snapshot or not changed_files(engine):
            continue
        if competition.needs(index):
            raise InputError(
                f"The files of {printable(engine.name)} have changed since it was entered, and it plays in "
                "every game of this run. Put the old files back, or start a new run."
            )
        if index not in run.retired:
            raise InputError(changed_message(engine, folder))


def _with_successors(run: Tournament) -> Tournament:
    """A bundled engine whose play has changed is retired, and its new version enters under another name."""
    outdated = {
        index: engine
        for index, engine in enumerate(run.engines)
        if index not in run.retired and has_new_play(engine, run.conditions.game)
    }
    if not outdated:
        return run
    if any(map(competition_of(run).needs, outdated)):
        raise InputError(
            f"{printable(outdated[min(outdated)].name)} plays otherwise in this version of the arena, and it "
            "plays in every game of this run. Start a new run."
        )
    successors: list[Engine] = []
    notes = []
    for engine in outdated.values():
        new = versioned(engine, run.conditions.game, {})
        name = f"{engine.name.removesuffix(f'-v{engine.play_version}')}-v{new.play_version}"
        while any(name == other.name for other in (*run.engines, *successors)):
            name += "'"
        successors.append(structs.replace(new, name=name))
        notes.append(printable(f"{engine.name} plays no more, as its play has changed: see {name}."))
    return structs.replace(
        competition_of(run).joined_by(successors),
        retired=tuple(sorted({*run.retired, *outdated})),
        notes=(*run.notes, *notes),
    )


def _lengthened(run: Tournament, games: int) -> Tournament:
    competition = competition_of(run)
    if rounds_for(games, competition.seats) < rounds_for(run.games, competition.seats):
        each = "" if competition.stops_early else " a pairing"
        raise InputError(f"--games counts the games in all, and this run already has {run.games:,}{each}.")
    return competition.lengthened(games)
