"""Starting a run, and taking one up again."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from msgspec import structs

from arena.errors import InputError
from arena.games import load_game
from arena.model import Stage, Tournament
from arena.plan.entrants import enter
from arena.plan.entry import Entry
from arena.plan.fingerprint import changed_files
from arena.plan.ladder import with_ladder
from arena.plan.repeat import tournament_toml
from arena.plan.schedule import Schedule, rounds_for
from arena.plan.settings import Settings
from arena.runner.admission import admit
from arena.runner.field import assemble, require_field
from arena.runner.folder import SETTINGS_FILE, difference, holds_run, new_dated_folder
from arena.runner.progress import Progress
from arena.runner.session import Outcome, Session
from arena.runner.setbacks import changed_message
from arena.runner.surroundings import on_stop_signal
from arena.runner.venue import Venue
from arena.store.reader import RunReader
from arena.store.writer import RunWriter

DEFAULT_GAMES = 20


def run(settings: Settings, progress: Progress) -> Outcome:
    """Play the run that `settings` describe. If `out` already holds that very run, finish it."""
    with on_stop_signal():
        stored = None
        if settings.out and holds_run(settings.out):
            with RunReader(settings.out) as reader:
                stored = reader.tournament
            if settings.seed is None:
                settings = structs.replace(settings, seed=stored.conditions.seed)
        tournament = plan(settings)
        venue = Venue(settings.jobs)
        folder = settings.out or new_dated_folder()
        if stored is None:
            with RunWriter.create(folder, tournament) as writer:
                return _play(writer, venue, progress)
        if cause := difference(stored, tournament):
            raise InputError(f"{folder} holds another run: it differs in its {cause}. Choose another --out.")
        return resume(folder, (), max(tournament.games, stored.games), venue, progress)


def resume(
    folder: Path, entries: Sequence[str | Entry], games: int | None, venue: Venue, progress: Progress
) -> Outcome:
    """Finish a run, with `entries` added late and lengthened to `games` a table."""
    with on_stop_signal(), RunWriter.open(folder) as writer:
        tournament = writer.tournament
        if entries:
            tournament = _with_late_entries(tournament, entries)
        for index, engine in enumerate(tournament.engines):
            if index not in tournament.retired and changed_files(engine):
                raise InputError(changed_message(engine, folder))
        if games is not None:
            tournament = _lengthened(tournament, games)
        writer.update(tournament)
        return _play(writer, venue, progress)


def plan(settings: Settings) -> Tournament:
    """The run that `settings` describe, with every default resolved and every engine tried out."""
    settings = with_ladder(settings)
    conditions, openings, entrants = assemble(settings)
    game = load_game(conditions.game)
    games = settings.games or DEFAULT_GAMES
    return Tournament(
        conditions=conditions,
        engines=entrants.engines,
        games=games,
        limit=settings.limit,
        schedule=settings.schedule or "roundrobin",
        openings=openings,
        stages=(
            Stage(first_round=1, last_round=rounds_for(games, game.seats), engines=len(entrants.engines)),
        ),
        unranked=entrants.unranked,
        notes=entrants.notes,
        created=datetime.now().astimezone().isoformat(timespec="seconds"),
    )


def _play(writer: RunWriter, venue: Venue, progress: Progress) -> Outcome:
    tournament = writer.tournament
    (writer.path.parent / SETTINGS_FILE).write_text(tournament_toml(tournament), encoding="utf-8")
    with Session(writer, venue, progress) as session:
        session.announce()
        if warning := venue.warning(tournament):
            session.note(warning)
        session.play()
        return session.outcome()


def _with_late_entries(tournament: Tournament, entries: Sequence[str | Entry]) -> Tournament:
    conditions, old = tournament.conditions, tournament.engines
    late = admit(enter(entries, conditions, tournament.limit, taken=old), conditions)
    engines = old + late.engines
    require_field(structs.replace(late, engines=engines), conditions.game)
    rounds = Schedule(tournament, load_game(conditions.game).seats).rounds
    stage = Stage(first_round=1, last_round=rounds, engines=len(engines), newcomers_from=len(old))
    # An engine whose files have changed can never play again, and the user has now been told so.
    retired = {index for index, engine in enumerate(old) if changed_files(engine)} & {
        index
        for index, engine in enumerate(old)
        if any(engine.program == new.program for new in late.engines)
    }
    names = {engine.name for engine in engines} | {bot.name for bot in late.unranked}
    return structs.replace(
        tournament,
        engines=engines,
        stages=(*tournament.stages, stage) if late.engines else tournament.stages,
        retired=tuple(sorted({*tournament.retired, *retired})),
        unranked=(*(bot for bot in tournament.unranked if bot.name not in names), *late.unranked),
        notes=tuple(dict.fromkeys(tournament.notes + late.notes)),
    )


def _lengthened(tournament: Tournament, games: int) -> Tournament:
    seats = load_game(tournament.conditions.game).seats
    planned, wanted = rounds_for(tournament.games, seats), rounds_for(games, seats)
    if wanted < planned:
        raise InputError(
            f"--games counts the games in all, and this run already has {tournament.games:,} a pairing."
        )
    stages = tournament.stages
    if wanted > planned:
        stages += (Stage(first_round=planned + 1, last_round=wanted, engines=len(tournament.engines)),)
    return structs.replace(tournament, games=games, stages=stages)
