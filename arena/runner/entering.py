"""This module works out what a command's engines mean for a run: who enters, who is there already, and
who leaves.
"""

import os
from collections.abc import Collection, Iterator, Sequence

from msgspec import structs

from arena.bots import Entrants, changed_files, has_new_play, ready, versioned
from arena.competitions import planner_of
from arena.competitions.admission import admit
from arena.competitions.base import Competition
from arena.competitions.openings import resolve_openings
from arena.errors import InputError
from arena.games import load_game
from arena.model import Engine, Tournament
from arena.model.engine import NOT_ADMITTED
from arena.model.people import Enrolment
from arena.model.roles import Opponent, Player
from arena.people.enrolling import NO_CLASS, Intake, take_in
from arena.protocols import PROTOCOLS
from arena.runner.changed_files import plays_every_game
from arena.settings.options import Settings
from arena.settings.values import absolute
from arena.text import counted, listed, printable


def require_field(entrants: Entrants) -> None:
    """Refuse a run that has fewer engines than its game has seats."""
    game, engines = load_game(entrants.conditions.game), len(entrants.engines)
    if engines < game.seats:
        raise InputError(
            f"{game.spec} needs at least {game.seats} engines, and this run has "
            f"{counted(engines, 'engine')} that can play. Add another, such as the "
            f"bundled greedy or mcts.{entrants.reasons}"
        )


def openings_for(entrants: Entrants, choice: str) -> tuple[str, list[str]]:
    """Resolve the choice of openings for these entrants, and give any notes on it."""
    openings = resolve_openings(choice, load_game(entrants.conditions.game))
    if choice == "auto" and openings != "none" and (bots := _without_openings(entrants.engines)):
        return "none", [f"No openings are used, since {bots} may count on starting from the empty board."]
    return openings, _warnings_of_openings(entrants.engines, openings)


def _without_openings(engines: Sequence[Engine]) -> str:
    names = [engine.name for engine in engines if not PROTOCOLS[engine.protocol].takes_openings]
    return listed(names) if names else ""


def _warnings_of_openings(engines: Sequence[Engine], openings: str) -> list[str]:
    bots = openings != "none" and _without_openings(engines)
    return [f"The openings may confuse {bots}, written for games from the empty board."] if bots else []


def intake_for(competition: Competition, settings: Settings, earlier: Enrolment = NO_CLASS) -> Intake:
    """Read any class's work among the entries, if this kind of run takes a class."""
    if competition.takes_a_class:
        return take_in(settings, earlier)
    if settings.roster:
        raise InputError(f"--roster does not apply to a {competition.title.lower()}.")
    return Intake(settings, earlier, {}, {}, [])


def ready_for(run: Tournament, settings: Settings, named_in_full: Collection[int]) -> Entrants:
    """Make the engines of `settings` ready, each with its id if it is in the run already.

    The entrants whose ids are in `named_in_full` give up their names, as they leave unless they are named.
    So do people's bots then, since a fixed opponent's name comes first.
    """
    playing, game = run.playing, run.conditions.game
    retired = [run.engines[entrant] for entrant in run.retired]
    # A bundled engine whose play has changed is recognised only if it is about to get a successor.
    earlier = [
        engine
        for engine in (*playing, *retired)
        if engine.id >= run.first_current
        and not (has_new_play(engine, game) and (engine.id in named_in_full or engine in retired))
    ]
    taken = [
        each for each in run.engines if each.id not in named_in_full and not (named_in_full and each.person)
    ]
    return ready(settings, earlier, taken)


def join(run: Tournament, intake: Intake, late: Entrants, named_in_full: Collection[int]) -> Tournament:
    """Admit the late entries, and retire whoever they replace or the command no longer names."""
    (late, enrolment), settings = intake.completed(late), intake.settings
    planner, entering = planner_of(run), {engine.id for engine in late.engines}
    # Work whose download was not given again stays as it is, though a new roster may give it another name.
    kept = {work.key for work in enrolment.works} - intake.hand_ins.keys()
    reasons, renamed = {}, []
    for old in (engine for engine in run.playing if engine.id not in entering):
        if old.person in kept:
            renamed.append(
                structs.replace(old, name=intake.names[old.person], seed_name=old.seed_name or old.name)
            )
        elif old.person and run.enrolment.works:
            is_replaced = old.person in intake.hand_ins
            reasons[old.id] = "a later submission has replaced it" if is_replaced else "its work has gone"
        elif old.id in named_in_full:
            reasons[old.id] = "it has changed, or the command no longer names it"
        elif reason := _why_it_leaves(old, late, settings):
            if planner.needs(old.id):
                raise plays_every_game(old)
            reasons[old.id] = reason
    now = admit(run, [*renamed, *late.engines], reasons)
    newcomers = now.engines[len(run.engines) :]
    names = {engine.name for engine in now.playing} | {bot.name for bot in late.unranked}
    notes = (
        *run.notes,
        *late.notes,
        *_warnings_of_openings(newcomers, run.openings),
        *(printable(f"{now.engines[each].name} plays no more, as {why}.") for each, why in reasons.items()),
    )
    still_unranked = (
        structs.replace(bot, name=intake.names.get(bot.person, bot.name))
        for bot in run.unranked
        if (bot.person in kept if bot.person else bot.name not in names)
    )
    return structs.replace(
        planner_of(now).take_in(newcomers),
        unranked=(*still_unranked, *late.unranked),
        enrolment=enrolment,
        notes=tuple(dict.fromkeys(notes)),
        for_entries=run.for_entries | settings.for_entries,
    )


def _why_it_leaves(old: Engine, late: Entrants, settings: Settings) -> str:
    """Say why the late entries make this entrant retire, or return "" if they do not."""
    if old.person:
        return ""
    for new in late.engines:
        if new.program == old.program and (
            old.recipe.snapshot != new.recipe.snapshot if old.recipe.snapshot else changed_files(old)
        ):
            return f"its files have changed. The new version is {new.name}"
    folders = {absolute(entry.program, entry.base) for entry in settings.engines}
    if os.path.dirname(old.program) in folders and not old.recipe.snapshot and changed_files(old):
        return "its files have gone or no longer play"
    return ""


def replace_outdated(run: Tournament) -> Tournament:
    """Retire each bundled engine whose play has changed, and admit its new version under another name."""
    outdated = [engine for engine in run.playing if has_new_play(engine, run.conditions.game)]
    if not outdated:
        return run
    for engine in outdated:
        if planner_of(run).needs(engine.id):
            raise InputError(
                f"{printable(engine.name)} plays otherwise in this version of the arena, and this run "
                "cannot do without it. Start a new run."
            )
    successors = list(_successors(outdated, run))
    notes = [
        printable(f"{old.name} plays no more, as its play has changed: see {new.name}.")
        for old, new in zip(outdated, successors, strict=True)
    ]
    now = admit(structs.replace(run, notes=(*run.notes, *notes)), successors, [each.id for each in outdated])
    return planner_of(now).take_in(now.engines[len(run.engines) :])


def _successors(outdated: Sequence[Engine], run: Tournament) -> Iterator[Engine]:
    names = {engine.name for engine in run.engines}
    for engine in outdated:
        new = versioned(engine, run.conditions.game, {})
        name = f"{engine.name.removesuffix(f'-v{engine.play_version}')}-v{new.play_version}"
        while name in names:
            name += "'"
        names.add(name)
        # It is not the rung or the swept value whose games the run has.
        role = engine.role if isinstance(engine.role, Opponent) else Player()
        yield structs.replace(new, id=NOT_ADMITTED, role=role, name=name)
