"""Starting a run, without ever overwriting anything."""

from datetime import datetime
from itertools import count
from pathlib import Path

from msgspec import structs

from arena.bots.ready import ready
from arena.bots.versions import has_new_play, is_same_player
from arena.competitions import competition_of, kind_of
from arena.competitions.open_run import resume_command
from arena.competitions.openings import resolve_openings
from arena.errors import InputError
from arena.games import load_game
from arena.model import Tournament
from arena.runner.backend import require_backend
from arena.runner.resuming import play_stored, require_field, resume, warnings_of_openings, without_openings
from arena.runner.session import Outcome
from arena.runner.signals import on_stop_signal
from arena.settings.options import Settings
from arena.store.inbox import INBOX
from arena.store.reader import RunReader
from arena.store.schema import DATABASE
from arena.store.writer import RunWriter


def run(settings: Settings) -> Outcome:
    """Play the run that `settings` describe. If `out` already holds that very run, finish it."""
    with on_stop_signal():
        require_backend(settings)
        stored = None
        if settings.out and holds_run(settings.out):
            with RunReader(settings.out) as reader:
                stored = reader.tournament
            if kind_of(settings).grows:
                _require_alike(stored, settings, settings.out)
                return resume(settings.out, settings, amend=True)
            if settings.seed is None:
                settings = structs.replace(settings, seed=stored.conditions.seed)
        tournament = plan(settings)
        folder = settings.out or new_dated_folder()
        if stored is None:
            with RunWriter.create(folder, tournament) as writer:
                return play_stored(writer, settings)
        if cause := _difference(stored, tournament):
            late = f", or add to it: {resume_command(folder, 'ENGINE...')}" if cause == "engines" else "."
            raise InputError(
                f"{folder} holds another run: it differs in its {cause}. Choose another --out{late}"
            )
        return resume(
            folder, structs.replace(settings, engines=(), games=max(tournament.games, stored.games))
        )


def plan(asked: Settings) -> Tournament:
    """The run that the settings describe, with every default resolved and every engine tried out."""
    kind, game = kind_of(asked), asked.load_game()
    if kind.two_seats_only and game.seats > 2:
        name = kind.title.lower()
        raise InputError(
            f"the {name} needs two seats, and {game.spec} has {game.seats}. {kind.two_seats_only}"
        )
    settings = kind.prepared(asked.seeded(kind.usual_seed))
    entrants = ready(settings)
    if not (kind.grows or kind.plays_itself):
        require_field(entrants, len(entrants.engines))
    game, choice, notes = load_game(entrants.conditions.game), settings.openings or "auto", [*entrants.notes]
    openings = resolve_openings(choice, game)
    if choice == "auto" and openings != "none" and (bots := without_openings(entrants.engines)):
        openings = "none"
        notes.append(f"No openings are used, since {bots} may count on starting from the empty board.")
    notes += warnings_of_openings(entrants.engines, openings)
    if asked.limit and not asked.engines:
        notes.append(f"The ladder's rungs keep their own limits, so {asked.limit} binds only late entries.")
    tournament = Tournament(
        conditions=entrants.conditions,
        engines=entrants.engines,
        games=settings.games or kind.usual_games,
        limit=settings.limit,
        schedule=kind_of(settings).schedule,
        openings=openings,
        sprt=settings.sprt,
        sweep=settings.sweep,
        unranked=entrants.unranked,
        notes=tuple(notes),
        for_entries=settings.for_entries,
        people=entrants.people,
        details=settings.details,
        created=datetime.now().astimezone().isoformat(timespec="seconds"),
    )
    return competition_of(tournament).begun()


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


def _difference(stored: Tournament, asked: Tournament) -> str | None:
    """The first thing, other than its length, that makes `asked` another run."""
    for field in asked.conditions.__struct_fields__:
        if field != "log_lines" and getattr(stored.conditions, field) != getattr(asked.conditions, field):
            return field
    for field in ("schedule", "openings"):
        if getattr(stored, field) != getattr(asked, field):
            return field
    before, now = (competition_of(each).own_settings() for each in (stored, asked))
    for key in (*before, *now):
        if before.get(key) != now.get(key):
            return key
    old, new = (competition_of(each).entered() for each in (stored, asked))
    if [engine.name for engine in old] != [engine.name for engine in new]:
        return "engines"
    if any(has_new_play(engine, stored.conditions.game) for engine in stored.engines):
        return "engines"
    return None if all(map(is_same_player, old, new)) else "engines"


def _require_alike(stored: Tournament, asked: Settings, folder: Path) -> None:
    """Whatever is left out is taken from the stored run, but nothing that is given may differ."""
    game = asked.load_game()
    given = {key: getattr(asked, key) or None for key in stored.conditions.__struct_fields__}
    pairs = {key: (value, getattr(stored.conditions, key)) for key, value in given.items()} | {
        "kind": (kind_of(asked), kind_of(stored)),
        "game": (asked.game and game.spec, stored.conditions.game),
        "limit": (asked.limit, stored.limit),
        "openings": (
            None if asked.openings in (None, "auto") else resolve_openings(asked.openings or "", game),
            stored.openings,
        ),
    }
    for key, (value, kept) in pairs.items():
        if value is not None and value != kept and key != "log_lines":
            raise InputError(f"{folder} holds another run: it differs in its {key}. Choose another folder.")
