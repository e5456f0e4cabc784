"""This module takes a stored run up again, with any late entries and more games."""

from pathlib import Path

from msgspec import structs

from arena.bots import changed_files, keep_snapshots, ready_again
from arena.competitions import competition_of, planner_of
from arena.competitions.open_run import Spectator
from arena.competitions.repeat import tournament_toml
from arena.competitions.schedule import rounds_for
from arena.errors import InputError
from arena.files import write_whole
from arena.games import load_game
from arena.model import Tournament
from arena.model.kinds import TestedKind
from arena.rules.accepting import keep_rules
from arena.runner.backend import require_backend
from arena.runner.changed_files import changed_message, plays_every_game
from arena.runner.entering import intake_for, join, ready_for, replace_outdated
from arena.runner.progress import say_news
from arena.runner.session import MakeScheduler, Outcome, play
from arena.runner.signals import on_stop_signal
from arena.settings.options import Settings
from arena.store.handed_out import withdraw
from arena.store.writer import RunWriter
from arena.terminal import say

SETTINGS_FILE = "tournament.toml"


def resume(
    folder: Path,
    settings: Settings,
    spectator: Spectator | None = None,
    scheduler: MakeScheduler | None = None,
) -> Outcome:
    """Finish the run in `folder`. `settings` may give late entries, more games, and where to play.

    `scheduler` takes the place of the one that the run's kind has.
    """
    require_backend(settings)
    with on_stop_signal(), RunWriter.open(folder) as writer:
        run = writer.tournament
        load_game(run.conditions.game)  # Rules that are missing are asked for before anything is started.
        if settings.engines:
            planner_of(run).take_in(())  # It may refuse before anything is started.
            intake = intake_for(competition_of(run.kind), settings.within(run), run.enrolment)
            _require_confinement(run, intake.settings, settings)
            late = ready_for(run, intake.settings, ())
            if {engine.id for engine in late.engines} <= {engine.id for engine in run.playing}:
                say("No engine here is new to the run. To enter a second copy, give it a NAME=.")
            run = join(run, intake, late, ())
        if settings.allow_forfeits:
            run = allow_forfeits(run, True)
        return go_on(writer, _lengthen(run, settings.games), settings, spectator, scheduler)


def _require_confinement(run: Tournament, needed: Settings, given: Settings) -> None:
    """Refuse a late entry that needs the sandbox in a run without one, or `--no-sandbox` in a run with
    one.
    """
    if needed.sandbox and not run.conditions.sandbox:
        raise InputError(
            "students' bots play in the sandbox, and this run has none. Start another, or to run them with "
            "all your rights, add --no-sandbox."
        )
    if given.no_sandbox and run.conditions.sandbox:
        raise InputError("this run is played in the sandbox, so it cannot take --no-sandbox.")


def allow_forfeits(run: Tournament, allowed: bool) -> Tournament:
    """Set whether a tested engine may pass despite forfeits. That changes no game, so it may change later."""
    if not isinstance(run.kind, TestedKind):
        return run
    test = structs.replace(run.kind.test, allow_forfeits=allowed)
    return structs.replace(run, kind=structs.replace(run.kind, test=test))


def _lengthen(run: Tournament, games: int | None) -> Tournament:
    if games is None:
        return run
    seats = run.seat_count
    if rounds_for(games, seats) < rounds_for(run.games, seats):
        each = "" if competition_of(run.kind).stops_early else " a pairing"
        raise InputError(f"--games counts the games in all, and this run already has {run.games:,}{each}.")
    return planner_of(run).lengthen(games)


def go_on(
    writer: RunWriter,
    run: Tournament,
    settings: Settings,
    spectator: Spectator | None,
    scheduler: MakeScheduler | None = None,
) -> Outcome:
    """Store `run`, which is a revision of the writer's run, and play the games that it owes."""
    folder, before = writer.path.parent, writer.tournament
    if reason := planner_of(run).why_ended():
        say(reason)
        if run.kind != before.kind:
            writer.update(structs.replace(before, kind=run.kind))
            _write_settings(writer)
        return Outcome(folder, sum(1 for _ in writer.stored_ids()), 0, run.kind.job_noun)
    keep_snapshots(run.engines, folder)
    _require_unchanged(run, folder)
    run = ready_again(replace_outdated(run))
    if run != before:
        withdraw(folder)  # If play were stopped, the earlier marks would pass for the new ones.
    writer.update(run)
    return play_stored(writer, settings, spectator, before, scheduler)


def play_stored(
    writer: RunWriter,
    settings: Settings,
    spectator: Spectator | None,
    before: Tournament | None = None,
    scheduler: MakeScheduler | None = None,
) -> Outcome:
    """Say what is new in the stored run since `before`, write its snapshots and TOML file, and play it."""
    say_news(writer.tournament, before, quiet=settings.quiet)
    keep_snapshots(writer.tournament.engines, writer.path.parent)
    keep_rules(load_game(writer.tournament.conditions.game), writer.path.parent)
    _write_settings(writer)
    return play(writer, settings, spectator, scheduler or competition_of(writer.tournament.kind).scheduler)


def _write_settings(writer: RunWriter) -> None:
    if competition_of(writer.tournament.kind).command:
        write_whole(writer.path.with_name(SETTINGS_FILE), tournament_toml(writer.tournament).encode())


def _require_unchanged(run: Tournament, folder: Path) -> None:
    for engine in run.playing:
        if not engine.recipe.snapshot and changed_files(engine):
            if planner_of(run).needs(engine.id):
                raise plays_every_game(engine)
            raise InputError(changed_message(engine, folder))
