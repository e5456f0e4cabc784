"""Starting a run, without ever overwriting anything."""

from collections.abc import Callable
from datetime import datetime
from itertools import count
from pathlib import Path

from arena.bots import ready
from arena.competitions import competition_of, kind_of
from arena.competitions.admission import admit
from arena.errors import InputError
from arena.model import Tournament
from arena.runner.again import add_to_run, finish_same_run
from arena.runner.backend import require_backend
from arena.runner.entering import intake_for, openings_for, require_field
from arena.runner.resuming import play_stored
from arena.runner.session import Outcome
from arena.runner.signals import on_stop_signal
from arena.settings.options import Settings
from arena.store.inbox import INBOX
from arena.store.schema import DATABASE
from arena.store.writer import RunWriter


def run(settings: Settings) -> Outcome:
    """Play the run that `settings` describe. If `out` already holds that very run, finish it."""
    return start_or_finish(settings, plan)


def start_or_finish(settings: Settings, make_plan: Callable[[Settings], Tournament]) -> Outcome:
    """Play the run that `make_plan` makes of the settings, which get the seed of any run that `out` holds."""
    with on_stop_signal():
        require_backend(settings)
        if not (settings.out and holds_run(settings.out)):
            tournament = make_plan(settings)
            with RunWriter.create(settings.out or new_dated_folder(), tournament) as writer:
                return play_stored(writer, settings)
        with RunWriter.open(settings.out) as writer:
            if kind_of(settings).grows:
                return add_to_run(writer, settings)
            asked = make_plan(settings.seeded(writer.tournament.conditions.seed))
            return finish_same_run(writer, asked, settings)


def plan(asked: Settings) -> Tournament:
    """The run that the settings describe, with every default resolved and every engine tried out."""
    kind, game = kind_of(asked), asked.load_game()
    if kind.two_seats_only and game.seats > 2:
        name = kind.title.lower()
        raise InputError(
            f"the {name} needs two seats, and {game.spec} has {game.seats}. {kind.two_seats_only}"
        )
    intake = intake_for(kind, asked.seeded(kind.usual_seed))
    if asked.engines and not intake.settings.engines:
        raise InputError("nothing that was handed in could be a bot.")
    settings = kind.prepared(intake.settings)
    entrants, enrolment = intake.completed(ready(settings))
    if not (kind.grows or kind.plays_itself):
        require_field(entrants)
    openings, on_openings = openings_for(entrants, settings.openings or "auto")
    notes = [*entrants.notes, *on_openings]
    if asked.limit and not asked.engines and entrants.engines:
        notes.append(f"The ladder's rungs keep their own limits, so {asked.limit} binds only late entries.")
    tournament = Tournament(
        conditions=entrants.conditions,
        engines=(),
        games=settings.games or kind.usual_games,
        limit=settings.limit,
        schedule=kind_of(settings).schedule,
        openings=openings,
        sprt=settings.sprt,
        sweep=settings.sweep,
        unranked=entrants.unranked,
        notes=tuple(notes),
        for_entries=settings.for_entries,
        enrolment=enrolment,
        details=settings.details,
        created=datetime.now().astimezone().isoformat(timespec="seconds"),
    )
    return competition_of(admit(tournament, entrants.engines)).begun()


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
    """Whether the folder holds a run. If not, it must be free to hold one."""
    if (folder / DATABASE).exists():
        return True
    if folder.exists() and not folder.is_dir():
        raise InputError(f"--out names {folder}, which is not a folder.")
    if folder.exists() and any(
        not path.name.lstrip(".").startswith((DATABASE, INBOX)) for path in folder.iterdir()
    ):
        raise InputError(f"--out names {folder}, which holds other files. Choose a new or empty folder.")
    return False
