"""This module starts a run, or finishes the one that its folder holds. It never overwrites anything."""

from collections.abc import Callable
from datetime import datetime
from itertools import count
from pathlib import Path

from arena.bots import ready
from arena.competitions import competition_of, planner_of
from arena.competitions.admission import admit
from arena.competitions.open_run import Spectator
from arena.competitions.planner import GrowingPlanner
from arena.errors import InputError
from arena.games import load_game
from arena.model import Tournament
from arena.runner.again import revise_growing_run, revise_same_run
from arena.runner.backend import require_backend
from arena.runner.entering import intake_for, openings_for, require_field
from arena.runner.resuming import go_on, play_stored
from arena.runner.session import Outcome
from arena.runner.signals import on_stop_signal
from arena.settings.options import Settings
from arena.store.inbox import INBOX
from arena.store.schema import DATABASE
from arena.store.writer import RunWriter


def run(settings: Settings, spectator: Spectator | None = None) -> Outcome:
    """Play the run that `settings` describe. If `out` already holds that very run, finish it."""
    return start_or_finish(settings, plan, spectator)


def start_or_finish(
    settings: Settings, make_plan: Callable[[Settings], Tournament], spectator: Spectator | None
) -> Outcome:
    """Play the run that `make_plan` makes of the settings, or finish it if `out` holds it already.

    Where a new folder would get a newly drawn seed, the seed of the run in `out` is used.
    """
    with on_stop_signal():
        require_backend(settings)
        if not (settings.out and holds_run(settings.out)):
            tournament = make_plan(settings)
            with RunWriter.create(settings.out or new_dated_folder(), tournament) as writer:
                return play_stored(writer, settings, spectator)
        with RunWriter.open(settings.out) as writer:
            competition = competition_of(settings.kind)
            if issubclass(competition.planner, GrowingPlanner):
                revised = revise_growing_run(writer, settings)
            else:
                usual, stored = competition.usual_seed, writer.tournament.conditions.seed
                asked = make_plan(settings.with_seed(stored if usual is None else usual))
                revised = revise_same_run(writer, asked, settings)
            return go_on(writer, revised, settings, spectator)


def plan(asked: Settings) -> Tournament:
    """Return the run that the settings describe, with every default resolved and every engine tried out."""
    competition = competition_of(asked.kind)
    competition.require_seats(asked.load_game())
    intake = intake_for(competition, asked.with_seed(competition.usual_seed))
    if asked.engines and not intake.settings.engines:
        raise InputError("nothing that was handed in could be a bot.")
    settings = competition.planner.prepare(intake.settings)
    entrants, enrolment = intake.completed(ready(settings))
    if competition.needs_full_table:
        require_field(entrants)
    openings, on_openings = openings_for(entrants, settings.openings or "auto")
    notes = [*entrants.notes, *on_openings]
    if asked.limit and not asked.engines and entrants.engines:
        notes.append(f"The ladder's rungs keep their own limits, so {asked.limit} binds only late entries.")
    tournament = Tournament(
        conditions=entrants.conditions,
        engines=(),
        games=settings.games or competition.usual_games,
        seats=load_game(entrants.conditions.game).seats,
        limit=settings.limit,
        kind=settings.kind,
        openings=openings,
        unranked=entrants.unranked,
        notes=tuple(notes),
        for_entries=settings.for_entries,
        enrolment=enrolment,
        created=datetime.now().astimezone().isoformat(timespec="seconds"),
    )
    return planner_of(admit(tournament, entrants.engines)).begin()


def new_dated_folder() -> Path:
    stamp = datetime.now().strftime("%Y-%m-%d_%H%M%S")
    for number in count(1):
        folder = Path("results", stamp if number == 1 else f"{stamp}-{number}")
        try:
            folder.mkdir(parents=True)
        except FileExistsError:
            if not folder.parent.is_dir():
                raise
        else:
            break
    return folder


def holds_run(folder: Path) -> bool:
    """Whether the folder holds a run. Raises `InputError` if it holds anything else."""
    if (folder / DATABASE).exists():
        return True
    if folder.exists() and not folder.is_dir():
        raise InputError(f"--out names {folder}, which is not a folder.")
    if folder.exists() and any(
        not path.name.lstrip(".").startswith((DATABASE, INBOX)) for path in folder.iterdir()
    ):
        raise InputError(f"--out names {folder}, which holds other files. Choose a new or empty folder.")
    return False
