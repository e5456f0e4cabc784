"""A command that is typed again: it gives what a new folder would, or is refused with the reason."""

from collections import Counter
from itertools import chain

from msgspec import structs

from arena.bots import has_new_play, is_same_player, secrets_for
from arena.competitions import competition_of, kind_of
from arena.competitions.again import AnotherRunError
from arena.competitions.open_run import has_changed, resume_command
from arena.competitions.openings import is_file, resolve_openings
from arena.competitions.round_robin import RoundRobin
from arena.competitions.schedule import rounds_for
from arena.games import load_game
from arena.model import Conditions, Tournament
from arena.runner.entering import intake_for, joined, openings_for, ready_for
from arena.runner.resuming import allowing_forfeits, go_on
from arena.runner.session import Outcome
from arena.settings.options import Settings
from arena.store.writer import RunWriter


def finish_same_run(writer: RunWriter, asked: Tournament, settings: Settings) -> Outcome:
    """Play what the stored run lacks of `asked`, which may only be longer."""
    stored, folder = writer.tournament, writer.path.parent
    competition = competition_of(stored)
    _require_conditions(stored, asked.conditions, settings)
    if cause := _difference(stored, asked):
        takes_late_entries = cause == "engines" and isinstance(competition, RoundRobin)
        late = f", or add to it: {resume_command(folder, 'ENGINE...')}" if takes_late_entries else "."
        raise AnotherRunError(settings, cause, f"Choose another --out{late}")
    _require_openings(writer, asked.openings, settings)
    if rounds_for(asked.games, competition.seats) < rounds_for(stored.games, competition.seats):
        advice = f"Give --games {stored.games} or more, or choose another --out."
        raise AnotherRunError(settings, "number of games", advice)
    run = structs.replace(
        competition.lengthened(asked.games),
        conditions=asked.conditions,
        unranked=asked.unranked,
        enrolment=asked.enrolment,
    )
    run = allowing_forfeits(run, settings.allow_forfeits)
    # The command has given its keys again.
    keys = {key: value for each in asked.engines for key, value in each.secrets.items() if "{env:" in key}
    run = run.with_engines(
        structs.replace(each, secrets=secrets_for(each.recipe, keys)) for each in run.playing
    )
    return go_on(writer, run, settings)


def add_to_run(writer: RunWriter, asked: Settings) -> Outcome:
    """Bring a kind of run that grows into line with its command, and play what is new."""
    if kind_of(asked) is not kind_of(writer.tournament):
        raise AnotherRunError(asked, "kind")
    played = Counter(chain.from_iterable(game.players for game in writer.outcomes()))
    run, settings = competition_of(writer.tournament).asked_again(asked, played)
    # Where no game is named, the bots may yet choose their platform's.
    game = settings.load_game() if settings.game else load_game(run.conditions.game)
    conditions = structs.replace(settings.conditions(), game=game.spec)
    _require_conditions(run, conditions, settings)
    if settings.openings != "auto":
        choice = settings.openings
        _require_openings(writer, resolve_openings(choice, game) if choice else None, settings)
    named_in_full = {engine.id for engine in competition_of(run).named_in_full(settings)}
    intake = intake_for(kind_of(run), settings, run.enrolment)
    entrants = ready_for(run, intake.settings, named_in_full)
    _require_conditions(run, entrants.conditions, settings)
    if settings.openings == "auto":
        _require_openings(writer, openings_for(entrants, "auto")[0], settings)
    run = joined(structs.replace(run, conditions=conditions), intake, entrants, named_in_full)
    return go_on(writer, run, settings)


def _require_conditions(stored: Tournament, asked: Conditions, settings: Settings) -> None:
    for field in asked.__struct_fields__:
        if field != "log_lines" and (kept := getattr(stored.conditions, field)) != getattr(asked, field):
            shown = ("on" if kept else "off") if isinstance(kept, bool) else kept
            raise AnotherRunError(settings, f"{field}, which is {shown} there")


def _require_openings(writer: RunWriter, asked: str | None, settings: Settings) -> None:
    """A file of openings must also still start with those that the run has taken from it."""
    run = writer.tournament
    if asked is None:
        return
    if asked != run.openings:
        raise AnotherRunError(settings, f"openings, which are {run.openings} there")
    stored = writer.openings() if is_file(asked) else []
    if stored and has_changed(asked, load_game(run.conditions.game), stored):
        raise AnotherRunError(settings, "openings, as their file has changed")


def _difference(stored: Tournament, asked: Tournament) -> str | None:
    """The first thing, other than its conditions, openings and length, that makes `asked` another run."""
    if stored.schedule != asked.schedule:
        return "schedule"
    before, now = (competition_of(each).own_settings() for each in (stored, asked))
    for key in (*before, *now):
        if before.get(key) != now.get(key):
            return key
    old, new = (competition_of(each).entered() for each in (stored, asked))
    if [engine.name for engine in old] != [engine.name for engine in new]:
        return "engines"
    if any(has_new_play(engine, stored.conditions.game) for engine in stored.engines):
        return "engines"
    if all(map(is_same_player, old, new)):
        return None
    return (
        "engines" if stored.limit == asked.limit else f"limit, which is {stored.limit or 'the default'} there"
    )
