"""Starting a run, and taking one up again."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import structs

from arena.errors import InputError
from arena.games import load_game
from arena.model import Tournament
from arena.plan.entry import Entry
from arena.plan.finding.fingerprint import changed_files
from arena.plan.launch.warm_up import warm_up
from arena.plan.repeat import tournament_toml
from arena.plan.settings import Settings
from arena.runner.adaptive import play_adaptive
from arena.runner.admission import relaunchable
from arena.runner.comparison import play_comparison
from arena.runner.extending import lengthened, with_late_entries, with_successors
from arena.runner.folder import SETTINGS_FILE, difference, holds_run, new_dated_folder
from arena.runner.planning import plan
from arena.runner.progress import Progress
from arena.runner.session import Outcome, Session, resume_command
from arena.runner.setbacks import changed_message
from arena.runner.surroundings import on_stop_signal
from arena.runner.venue import Venue
from arena.solver import gradable
from arena.store.reader import RunReader
from arena.store.writer import RunWriter
from arena.text import printable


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
        venue = _venue(settings)
        folder = settings.out or new_dated_folder()
        if stored is None:
            with RunWriter.create(folder, tournament) as writer:
                return _play(writer, venue, progress)
        if cause := difference(stored, tournament):
            late = f", or add to it: {resume_command(folder, 'ENGINE...')}" if cause == "engines" else "."
            raise InputError(
                f"{folder} holds another run: it differs in its {cause}. Choose another --out{late}"
            )
        return _take_up(folder, (), max(tournament.games, stored.games), venue, progress)


def resume(folder: Path, settings: Settings, progress: Progress) -> Outcome:
    """Finish a run. Of `settings` it takes late entries, a greater number of games, and where to play."""
    with on_stop_signal():
        if settings.grade:
            with RunReader(folder) as reader:
                gradable(load_game(reader.tournament.conditions.game))
        return _take_up(folder, settings.engines, settings.games, _venue(settings), progress)


def _venue(settings: Settings) -> Venue:
    return Venue(settings.jobs, settings.cluster)


def _take_up(
    folder: Path, entries: Sequence[Entry], games: int | None, venue: Venue, progress: Progress
) -> Outcome:
    with RunWriter.open(folder) as writer:
        tournament = writer.tournament
        if entries:
            tournament = with_late_entries(tournament, entries, folder)
            if tournament.engines == writer.tournament.engines:
                progress.say("No engine here is new to the run. To enter a second copy, give it a NAME=.")
        if tournament.sprt and tournament.sprt.verdict:
            progress.say("This comparison has its verdict, so there is nothing to play.")
            return Outcome(folder, sum(1 for _ in writer.stored_ids()), unplayed=0)
        _require_unchanged(tournament, folder)
        tournament = relaunchable(with_successors(tournament))
        if games is not None:
            tournament = lengthened(tournament, games)
        writer.update(tournament)
        warm_up(tournament.engines, tournament.conditions.game, progress.say)
        return _play(writer, venue, progress)


def _require_unchanged(tournament: Tournament, folder: Path) -> None:
    for index, engine in enumerate(tournament.engines):
        # Without its first engine a gauntlet has no games, and a comparison needs both.
        replaceable = not (tournament.sprt or (tournament.schedule == "gauntlet" and index == 0))
        if (replaceable and index in tournament.retired) or not changed_files(engine):
            continue
        if replaceable:
            raise InputError(changed_message(engine, folder))
        raise InputError(
            f"The files of {printable(engine.name)} have changed since it was entered, and it plays in every "
            "game of this run. Put the old files back, or start a new run."
        )


def _play(writer: RunWriter, venue: Venue, progress: Progress) -> Outcome:
    tournament = writer.tournament
    (writer.path.parent / SETTINGS_FILE).write_text(tournament_toml(tournament), encoding="utf-8")
    with Session(writer, venue, progress) as session:

        def announce(owed: int | None = None) -> None:
            session.announce(owed)
            if warning := venue.warning(tournament):
                session.note(warning)

        if tournament.sprt:
            return play_comparison(session, tournament.sprt, announce)
        if tournament.schedule == "adaptive":
            return play_adaptive(session, announce)
        announce()
        session.play()
        return session.outcome()
