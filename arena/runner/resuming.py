"""Taking a run up again, with any late entries and more games."""

from collections.abc import Callable
from pathlib import Path

from msgspec import structs

from arena.bots import changed_files, keep_snapshots, ready_again
from arena.competitions import competition_of, kind_of
from arena.competitions.base import Competition
from arena.competitions.repeat import tournament_toml
from arena.competitions.schedule import rounds_for
from arena.errors import InputError
from arena.files import write_whole
from arena.model import Tournament
from arena.runner.backend import require_backend
from arena.runner.entering import intake_for, joined, plays_every_game, ready_for, with_successors
from arena.runner.progress import say_news
from arena.runner.retries import changed_message
from arena.runner.session import Outcome, play
from arena.runner.signals import on_stop_signal
from arena.settings.options import Settings
from arena.store.handed_out import withdraw
from arena.store.writer import RunWriter
from arena.terminal import say

SETTINGS_FILE = "tournament.toml"
_Kind = Callable[[Tournament], Competition]


def resume(folder: Path, settings: Settings, kind: _Kind = competition_of) -> Outcome:
    """Finish a run. Of `settings` it takes late entries, a greater number of games, and where to play."""
    require_backend(settings)
    with on_stop_signal(), RunWriter.open(folder) as writer:
        run = writer.tournament
        if settings.engines:
            competition_of(run).joined_by(())  # It may refuse before anything is started.
            intake = intake_for(kind_of(run), settings.within(run), run.enrolment)
            _require_confinement(run, intake.settings, settings)
            late = ready_for(run, intake.settings, ())
            if {engine.id for engine in late.engines} <= {engine.id for engine in run.playing}:
                say("No engine here is new to the run. To enter a second copy, give it a NAME=.")
            run = joined(run, intake, late, ())
        if settings.allow_forfeits:
            run = allowing_forfeits(run, True)
        return go_on(writer, lengthened(run, settings.games), settings, kind)


def _require_confinement(run: Tournament, needed: Settings, given: Settings) -> None:
    """A run's conditions cannot change for a late entry."""
    if needed.sandbox and not run.conditions.sandbox:
        raise InputError(
            "students' bots play in the sandbox, and this run has none. Start another, or to run them with "
            "all your rights, add --no-sandbox."
        )
    if given.no_sandbox and run.conditions.sandbox:
        raise InputError("this run is played in the sandbox, so it cannot take --no-sandbox.")


def allowing_forfeits(run: Tournament, allowed: bool) -> Tournament:
    """Whether forfeits are allowed changes no game, so a run that is taken up again may change it."""
    return structs.replace(run, sprt=run.sprt and structs.replace(run.sprt, allow_forfeits=allowed))


def lengthened(run: Tournament, games: int | None) -> Tournament:
    if games is None:
        return run
    competition = competition_of(run)
    if rounds_for(games, competition.seats) < rounds_for(run.games, competition.seats):
        each = "" if competition.stops_early else " a pairing"
        raise InputError(f"--games counts the games in all, and this run already has {run.games:,}{each}.")
    return competition.lengthened(games)


def go_on(writer: RunWriter, run: Tournament, settings: Settings, kind: _Kind = competition_of) -> Outcome:
    """Store `run`, which is the writer's as it has been revised, and play what it owes."""
    folder, before = writer.path.parent, writer.tournament
    if reason := competition_of(run).ended():
        say(reason)
        if run.sprt != before.sprt:
            writer.update(structs.replace(before, sprt=run.sprt))
            _write_settings(writer)
        return Outcome(folder, sum(1 for _ in writer.stored_ids()), unplayed=0)
    keep_snapshots(run.engines, folder)
    _require_unchanged(run, folder)
    run = ready_again(with_successors(run))
    if run != before:
        withdraw(folder)  # If play were stopped, the earlier marks would pass for the new ones.
    writer.update(run)
    return play_stored(writer, settings, before, kind)


def play_stored(
    writer: RunWriter, settings: Settings, before: Tournament | None = None, kind: _Kind = competition_of
) -> Outcome:
    folder, competition = writer.path.parent, kind(writer.tournament)
    if not settings.quiet:
        say_news(writer.tournament, before)
    keep_snapshots(writer.tournament.engines, folder)
    _write_settings(writer)
    return play(writer, settings, competition)


def _write_settings(writer: RunWriter) -> None:
    if competition_of(writer.tournament).repeatable:
        write_whole(writer.path.with_name(SETTINGS_FILE), tournament_toml(writer.tournament).encode())


def _require_unchanged(run: Tournament, folder: Path) -> None:
    competition = competition_of(run)
    for engine in run.playing:
        if not engine.recipe.snapshot and changed_files(engine):
            if competition.needs(engine.id):
                raise plays_every_game(engine)
            raise InputError(changed_message(engine, folder))
