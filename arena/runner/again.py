"""A command that is typed again gives what a new folder would, or is refused with the reason."""

from collections import Counter
from itertools import chain
from typing import Any

from msgspec import structs

from arena.bots import has_new_play, is_same_player, secrets_for
from arena.competitions import competition_of, planner_of
from arena.competitions.again import AnotherRunError
from arena.competitions.open_run import has_changed, resume_command
from arena.competitions.openings import is_file, resolve_openings
from arena.competitions.planner import GrowingPlanner
from arena.competitions.schedule import rounds_for
from arena.games import load_game
from arena.games.files import VERSIONED_NAME
from arena.model import Conditions, Tournament
from arena.runner.entering import intake_for, join, openings_for, ready_for
from arena.runner.resuming import allow_forfeits
from arena.settings.options import SCHEDULES, Settings
from arena.store.writer import RunWriter
from arena.text import listed


def revise_same_run(writer: RunWriter, asked: Tournament, settings: Settings) -> Tournament:
    """Return the stored run, lengthened to match `asked`. Refuse an `asked` that differs in any other way."""
    stored, folder = writer.tournament, writer.path.parent
    planner, seats = planner_of(stored), stored.seat_count
    if type(stored.kind) is not type(asked.kind):
        are_schedules = {stored.kind, asked.kind} <= {*SCHEDULES.values()}
        raise AnotherRunError(settings, "schedule" if are_schedules else "kind", "Choose another --out.")
    _require_conditions(stored, asked.conditions, settings)
    if cause := _difference(stored, asked):
        takes_late_entries = cause.startswith("engines") and not planner.late_entry_refusal
        late = f", or add to it: {resume_command(folder, 'ENGINE...')}" if takes_late_entries else "."
        raise AnotherRunError(settings, cause, f"Choose another --out{late}")
    _require_openings(writer, asked.openings, settings)
    if rounds_for(asked.games, seats) < rounds_for(stored.games, seats):
        advice = f"Give --games {stored.games} or more, or choose another --out."
        raise AnotherRunError(settings, "number of games", advice)
    run = structs.replace(
        planner.lengthen(asked.games),
        conditions=asked.conditions,
        unranked=asked.unranked,
        enrolment=asked.enrolment,
    )
    run = allow_forfeits(run, settings.allow_forfeits)
    # The command has given its keys again.
    keys = {key: value for each in asked.engines for key, value in each.secrets.items() if "{env:" in key}
    caps = {each.name: each.tokens for each in asked.engines}
    return run.with_engines(
        structs.replace(each, secrets=secrets_for(each.recipe, keys), tokens=caps.get(each.name, each.tokens))
        for each in run.playing
    )


def revise_growing_run(writer: RunWriter, asked: Settings) -> Tournament:
    """Return the stored run with what the command adds, for a kind such as a marking that grows in this
    way.
    """
    if type(asked.kind) is not type(writer.tournament.kind):
        raise AnotherRunError(asked, "kind")
    played = Counter(chain.from_iterable(game.players for game in writer.outcomes()))
    run, settings = _growing_planner(writer.tournament).revise(asked, played)
    # Where no game is named, the bots may yet choose their platform's.
    game = settings.load_game() if settings.game else load_game(run.conditions.game)
    conditions = structs.replace(settings.conditions(), game=game.spec)
    _require_conditions(run, conditions, settings)
    if settings.openings != "auto":
        choice = settings.openings
        _require_openings(writer, resolve_openings(choice, game) if choice else None, settings)
    named_in_full = {engine.id for engine in _growing_planner(run).named_in_full(settings)}
    intake = intake_for(competition_of(run.kind), settings, run.enrolment)
    entrants = ready_for(run, intake.settings, named_in_full)
    _require_conditions(run, entrants.conditions, settings)
    if settings.openings == "auto":
        _require_openings(writer, openings_for(entrants, "auto")[0], settings)
    return join(structs.replace(run, conditions=conditions), intake, entrants, named_in_full)


def _growing_planner(run: Tournament) -> GrowingPlanner[Any]:
    planner = planner_of(run)
    assert isinstance(planner, GrowingPlanner)
    return planner


def _require_conditions(stored: Tournament, asked: Conditions, settings: Settings) -> None:
    for field in asked.__struct_fields__:
        if field not in ("log_lines", "logs") and (kept := getattr(stored.conditions, field)) != getattr(
            asked, field
        ):
            shown = ("on" if kept else "off") if isinstance(kept, bool) else kept
            if field == "game" and _are_two_versions(kept, asked.game):
                raise AnotherRunError(settings, f"rules, whose file has changed: they are {kept} there")
            raise AnotherRunError(settings, f"{field}, which is {shown} there")


def _are_two_versions(one: str, other: str) -> bool:
    """Return whether the two specs name different versions of one game's file."""
    first, second = (VERSIONED_NAME.match(spec) for spec in (one, other))
    return bool(first and second and first[1] == second[1] and first[2] != second[2])


def _require_openings(writer: RunWriter, asked: str | None, settings: Settings) -> None:
    """Refuse other openings than the run's, and a file that no longer starts with those that the run took."""
    run = writer.tournament
    if asked is None:
        return
    if asked != run.openings:
        raise AnotherRunError(settings, f"openings, which are {run.openings} there")
    stored = writer.openings() if is_file(asked) else []
    if stored and has_changed(asked, load_game(run.conditions.game), stored):
        raise AnotherRunError(settings, "openings, as their file has changed")


def _difference(stored: Tournament, asked: Tournament) -> str | None:
    """Name the first thing, besides kind, conditions, openings and length, in which `asked` differs."""
    before, now = (planner_of(each).own_settings() for each in (stored, asked))
    for key in (*before, *now):
        if before.get(key) != now.get(key):
            return key
    old, new = (planner_of(each).entered() for each in (stored, asked))
    if cause := _difference_in_names([each.name for each in old], [each.name for each in new], asked):
        return f"engines, {cause}"
    if outdated := [each.name for each in stored.engines if has_new_play(each, stored.conditions.game)]:
        return f"engines, as this version of the arena has changed {listed(outdated)}"
    changed = [kept.name for kept, given in zip(old, new, strict=True) if not is_same_player(kept, given)]
    if not changed:
        return None
    if stored.limit != asked.limit:
        return f"limit, which is {stored.limit or 'the default'} there"
    return f"engines, as it has other files or settings for {listed(changed)}"


def _difference_in_names(old: list[str], new: list[str], asked: Tournament) -> str:
    """Return a clause on how the stored engines' names, `old`, differ from `new`, or "" if they do not."""
    if broken := [bot.name for bot in asked.unranked if bot.name in old and bot.name not in new]:
        return f"as {listed(broken)} can no longer play"
    clauses = []
    if left_out := [name for name in old if name not in new]:
        clauses.append(f"include {listed(left_out)}")
    if added := [name for name in new if name not in old]:
        clauses.append(f"do not include {listed(added)}")
    if clauses:
        return f"which {' and '.join(clauses)}"
    return "" if old == new else f"which are in the order {listed(old)} there"
