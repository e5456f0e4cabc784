"""This module makes engines ready to play: it finds, builds and identifies each bot, and tries it out."""

import os
import queue
import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

from msgspec import structs

from arena.bots.adapt.classmates import usual_readings
from arena.bots.adapt.curves import has_value
from arena.bots.adapt.explaining import explain
from arena.bots.adapt.identifying import as_read_before, identify
from arena.bots.base.bot import Bot
from arena.bots.base.limits import limit_notes, without_needless_clocks
from arena.bots.base.network_limits import asks_for_search, predates_search, searches
from arena.bots.base.problems import UnfitError
from arena.bots.base.runtimes import warm_up
from arena.bots.build.command import Launch, prepare_launch
from arena.bots.find.choice import Choice
from arena.bots.find.finding import find_bots
from arena.bots.find.names import name_clash
from arena.bots.ladder import rung_of, rungs_for
from arena.bots.trial.engines import engine_of
from arena.bots.trial.first_move import require_first_move
from arena.bots.versions.fingerprints import data_files, is_same_player, stamps, versioned
from arena.bots.versions.secrets import secrets_for, with_secrets
from arena.bots.versions.snapshots import as_snapshot, place_here
from arena.errors import ArenaError, InputError
from arena.games import load_game
from arena.model import Conditions, Engine, Tournament, Unranked
from arena.model.roles import Checkpoint, Opponent, Player, Role, Rung
from arena.model.tournament import MOST_ENGINES
from arena.process.child import HostFaultError
from arena.process.machine import require_descriptors, usable_cores
from arena.process.sandbox import require_sandbox, sandbox_notes
from arena.protocols import ADAPTED, PROTOCOLS
from arena.rules.speed import notes_on_speed
from arena.settings.entry import Entry
from arena.settings.options import Settings
from arena.terminal import notice, say
from arena.text import listed, printable

_DESCRIPTORS_A_THREAD = 40
"""A thread needs this many file descriptors to probe a bot, which keeps several processes open at once."""
_SECONDS_OF_QUIET_WAITING = 5
_Entrant = TypeVar("_Entrant", Bot, Engine)


class Entrants(NamedTuple):
    """This holds the engines that are ready to play, the bots that cannot, and notes about both."""

    conditions: Conditions
    engines: tuple[Engine, ...]
    unranked: tuple[Unranked, ...]
    notes: tuple[str, ...]
    choices: Mapping[str, Choice]
    """How the main file of each submission was chosen, by the submission's `person`."""
    doubts: tuple[str, ...] = ()
    """These are the notes which say that the unranked bots may only be the parts of one project."""

    @property
    def reasons(self) -> str:
        """A text to append to a message, with a line for each unranked bot that says why it cannot play."""
        lines = [*self.doubts, *(f"{printable(bot.name)} {bot.reason}" for bot in self.unranked)]
        return "".join(f"\n{line}" for line in lines)


def ready(
    settings: Settings, earlier: Sequence[Engine] = (), taken: Sequence[Engine] = (), *, try_out: bool = True
) -> Entrants:
    """Find, build and try out the bots that the settings name, and return them as engines in the same order.

    A bot that cannot play raises `InputError`, unless it comes from a folder of bots, in which case it is
    listed as unranked. A bot that is among the run's `earlier` entrants keeps that entrant's id, and no other
    bot gets the name of an engine in `taken`. If `try_out` is false, no engine is asked for a move, and any
    bot that exists but cannot start is unranked.
    """
    conditions = settings.conditions()
    if conditions.sandbox:
        require_sandbox()
    bots, unranked, notes, entries, plain_names, secrets, choices, doubts = find_bots(
        settings, taken, lenient=not try_out, explain=explain
    )
    if len(bots) > MOST_ENGINES:
        raise InputError(f"a run takes at most {MOST_ENGINES:,} engines, not {len(bots):,}.")
    known = _recognise(bots, entries, plain_names, earlier, taken, conditions)
    new = {bot.name: bot for bot in bots if bot.name not in known or _is_outdated(known[bot.name], bot)}
    optional = {bot.name for bot in bots if bot.optional}
    identify_one = partial(identify, conditions=conditions, secrets=secrets)
    kept = [engine for name, engine in known.items() if name not in new]
    engines = _identify_all(list(new.values()), kept, identify_one, optional, unranked)
    _note_searches(engines, unranked, choices)
    for engine in engines:
        if engine.name in known and known[engine.name].recipe.adapter_code != engine.recipe.adapter_code:
            del known[engine.name]  # It was misread when it was entered, so its games are another player's.
    notes += sandbox_notes() if conditions.sandbox else []
    for engine in engines:
        if engine.settings != (given := new[engine.name].settings):
            notes.append(
                f"{printable(engine.name)} "
                f"{PROTOCOLS[engine.protocol].settings_for(engine.files[0], given)[1]}"
            )
    notes += [
        printable(f"{each.name} {reading.remark}")
        for each in engines
        if (reading := each.recipe.reading) and reading.remark
    ]
    protocols = {name: engine.protocol for name, engine in known.items()}
    protocols |= {engine.name: engine.protocol for engine in engines}
    kinds = {PROTOCOLS[protocol] for name, protocol in protocols.items() if not entries[name].added}
    if try_out and not settings.game and len(kinds) == 1 and (kind := kinds.pop()).own_game:
        conditions = structs.replace(conditions, game=kind.own_game)
        rungs = rungs_for(load_game(kind.own_game))
        # Only a rung that the arena chose for the usual game may be left out.
        chosen = {name for name, entry in entries.items() if entry.added and entry.role == Player()}
        engines = [engine for engine in engines if engine.name not in chosen or rung_of(engine) in rungs]
        notes.append(f"Only {kind.title} bots were entered, so the game is {kind.title}'s: {kind.own_game}.")
    warm_up(engines, conditions.game)
    if try_out:
        engines = _apply_to_each(engines, partial(_try_out, conditions=conditions), optional, unranked)
        notes += limit_notes(engines, {bot.name: bot.limit for bot in bots if bot.limit}, conditions)
        engines = without_needless_clocks(engines, load_game(conditions.game))
        if any(engine.limit.timed for engine in engines):
            notes += notes_on_speed(load_game(conditions.game))
    made = {name: engine for name, engine in known.items() if name not in new}
    made |= {engine.name: engine for engine in engines}
    entrants = tuple(
        _in_role(
            structs.replace(made[bot.name], tokens=bot.tokens),
            bot.name,
            plain_names[bot.name],
            entries[bot.name].role,
            known.get(bot.name),
            taken,
        )
        for bot in bots
        if bot.name in made
    )
    unranked.sort(key=lambda bot: bot.name.casefold())
    doubts = doubts if unranked else []
    return Entrants(conditions, entrants, tuple(unranked), (*doubts, *notes), choices, tuple(doubts))


def is_entered_as(earlier: Engine, bot: Bot, conditions: Conditions) -> bool:
    """Return whether a bot that has just been found would play exactly as the `earlier` entrant does."""
    read = as_read_before(bot, earlier)
    if not is_same_player(earlier, engine_of(read, bot.protocol or earlier.protocol, "", Launch())):
        return False
    if searches(earlier):
        return asks_for_search(bot)
    return not (asks_for_search(bot) and has_value(read, conditions))


def ready_here(engine: Engine, conditions: Conditions) -> Engine:
    """Make an engine's command again for this machine, where the cache or a runtime may be elsewhere.

    It is for an engine that was entered earlier or on another machine. Raises `UnfitError` if that fails.
    """
    if engine.bundled or not engine.recipe.words:
        return engine
    engine = place_here(as_snapshot(engine) if conditions.sandbox else engine, confined=conditions.sandbox)
    launch = prepare_launch(engine, engine.protocol, conditions)
    return structs.replace(engine, secrets=secrets_for(engine.recipe, engine.secrets), **launch._asdict())


def ready_again(run: Tournament) -> Tournament:
    """Return a stored run with its engines made ready on this machine, and their secrets found again."""
    if run.conditions.sandbox:
        require_sandbox()
    remade = _apply_to_each(run.playing, partial(ready_here, conditions=run.conditions), (), [])
    if earlier := [each.name for each in remade if predates_search(each)]:
        say(
            printable(f"{listed(earlier)}: a network that an earlier release entered goes on with no search.")
        )
    warm_up(remade, run.conditions.game)
    return with_secrets(run.with_engines(remade))


def _identify_all(
    bots: Sequence[Bot],
    known: Collection[Engine],
    identify_one: Callable[..., Engine],
    optional: Collection[str],
    unranked: list[Unranked],
) -> list[Engine]:
    """Identify the bots, and then give those of a class that are too weak to tell their classmates'
    reading.
    """
    engines = {engine.name: engine for engine in _apply_to_each(bots, identify_one, optional, unranked)}
    classmates = [each for each in (*known, *engines.values()) if each.name in optional or each.person]
    for usual in usual_readings(classmates).values():
        unsure = {each.name for each in unranked if each.problem.kind == "shape"}
        unsure |= {
            each.name
            for each in engines.values()
            if (reading := each.recipe.reading)
            and (reading.basis, reading.call) == ("documented", usual.call)
        }
        weak = [bot for bot in bots if bot.name in unsure and bot.optional]
        for engine in _apply_to_each(weak, partial(identify_one, usual=usual), optional, []):
            engines[engine.name] = engine
        unranked[:] = [each for each in unranked if each.name not in engines]
    return [engines[bot.name] for bot in bots if bot.name in engines]


def _note_searches(
    engines: Sequence[Engine], unranked: Sequence[Unranked], choices: Mapping[str, Choice]
) -> None:
    """Record in each submission's choice which file the search has found, or that it found several bots."""
    for engine in engines:
        if engine.detected == "search" and (choice := choices.get(engine.person)):
            choice.main = os.path.relpath(engine.recipe.words[0], engine.recipe.home or engine.folder)
            choice.has_no_main, choice.is_guess, choice.rivals = False, False, []
    for bot in unranked:
        if bot.problem.kind in ("several", "shape") and (choice := choices.get(bot.person)):
            choice.unsettled = bot.problem


def _try_out(engine: Engine, conditions: Conditions) -> Engine:
    """Ask an engine for a first move, and return it with its full version.

    Raises `UnfitError` if it fails.
    """
    before = stamps(engine, data_files(engine))
    require_first_move(engine, conditions)
    return versioned(engine, conditions.game, before)


def _recognise(
    bots: Sequence[Bot],
    entries: Mapping[str, Entry],
    plain_names: Mapping[str, str],
    earlier: Sequence[Engine],
    taken: Sequence[Engine],
    conditions: Conditions,
) -> dict[str, Engine]:
    """Return, by bot name, the earlier entrant that each bot already is, so that nobody is entered twice."""
    by_owner = defaultdict[str, list[Engine]](list)
    for engine in earlier:
        by_owner[engine.person].append(engine)
    known, names = {}, {engine.name for engine in taken}
    for bot in bots:
        candidates = by_owner[bot.person]
        for engine in candidates:
            if _could_be(engine, bot, entries[bot.name], plain_names[bot.name]) and is_entered_as(
                engine, bot, conditions
            ):
                known[bot.name] = engine
                candidates.remove(engine)
                break
        else:
            if bot.name in names and not bot.person:
                raise name_clash(bot.name)
    return known


def _could_be(earlier: Engine, bot: Bot, entry: Entry, plain_name: str) -> bool:
    """Return whether the entry asks for the `earlier` entrant's place in the run, whatever their versions."""
    if bot.person:
        return True
    if isinstance(entry.role, Checkpoint):
        return isinstance(earlier.role, Checkpoint) and earlier.role.step == entry.role.step
    if isinstance(entry.role, Opponent):
        # An opponent's name goes into the seeds, so under another name it would play other games.
        return isinstance(earlier.role, Opponent | Rung) and plain_name == (earlier.seed_name or earlier.name)
    is_named_alike = bot.name in (earlier.name, earlier.seed_name)
    sets_a_bar = isinstance(earlier.role, Opponent) and earlier.role.bar is not None
    return earlier.program == bot.program and (is_named_alike or not entry.name) and not sets_a_bar


def _is_outdated(earlier: Engine, bot: Bot) -> bool:
    """Return whether a stored entrant must be made again.

    That is so if it needs its secrets, if its files have moved, or if its adapter has never been tested.
    """
    is_untested = earlier.protocol == ADAPTED and not earlier.recipe.reading
    has_moved = not earlier.recipe.snapshot and earlier.program != bot.program
    return bool(bot.recipe.secrets) or has_moved or is_untested


def _in_role(
    engine: Engine, name: str, plain_name: str, role: Role, earlier: Engine | None, taken: Sequence[Engine]
) -> Engine:
    """Return the engine with its role, and with the id and seeds of the `earlier` entrant if it is one.

    Such an entrant also keeps its role, unless it is now given one.
    """
    if earlier is None:
        # Who else is entered may change an opponent's name, and must not change its games.
        seed_name = plain_name if isinstance(role, Opponent) else ""
        return structs.replace(engine, role=role, seed_name=seed_name)
    name = earlier.name if not engine.person and earlier in taken else name
    return structs.replace(
        engine,
        id=earlier.id,
        role=earlier.role if role == Player() else role,
        name=name,
        seed_name=earlier.seed_name or ("" if name == earlier.name else earlier.name),
    )


def _apply_to_each(
    entrants: Sequence[_Entrant],
    step: Callable[[_Entrant], Engine],
    optional: Collection[str],
    unranked: list[Unranked],
) -> list[Engine]:
    """Apply `step` to each bot or engine in parallel, and return the engines that result.

    If `step` raises `UnfitError`, a bot whose name is in `optional` is added to `unranked`, and any other
    raises `InputError`.
    """
    engines = []
    for entrant, result in zip(entrants, _side_by_side(entrants, step), strict=True):
        if isinstance(result, Engine):
            engines.append(result)
        elif entrant.name in optional:
            unranked.append(Unranked.because(entrant.name, result.problem, entrant.person))
        else:
            raise InputError(f"{printable(entrant.name)} {result}")
    return engines


def _side_by_side(
    entrants: Sequence[_Entrant], step: Callable[[_Entrant], Engine]
) -> list[Engine | UnfitError]:
    """Run `step` on each bot or engine in threads, and return in order each result or `UnfitError`."""
    # concurrent.futures joins its threads at exit, so Ctrl-C would wait for a silent engine's whole start-up
    # time or for a compiler. Daemon threads let the arena exit at once.
    waiting = iter(list(enumerate(entrants)))
    finished: queue.SimpleQueue[tuple[int, Engine | Exception]] = queue.SimpleQueue()

    def work() -> None:
        for position, entrant in waiting:
            try:
                finished.put((position, step(entrant)))
            except Exception as error:
                finished.put((position, error))

    threads = [threading.Thread(target=work, daemon=True) for _ in entrants[: max(usable_cores(), 2)]]
    undetected = sum(not entrant.protocol for entrant in entrants)
    require_descriptors(32 + 12 * len(threads) + _DESCRIPTORS_A_THREAD * min(len(threads), undetected))
    for thread in threads:
        thread.start()
    results: dict[int, Engine | UnfitError] = {}
    for _ in entrants:
        try:
            position, result = finished.get(timeout=_SECONDS_OF_QUIET_WAITING)
        except queue.Empty:
            # They are taken in order, so the first that are unfinished are those under way.
            slow = [each.name for place, each in enumerate(entrants) if place not in results][: len(threads)]
            notice(f"Still trying out {listed(slow)}.")
            position, result = finished.get()
        if isinstance(result, HostFaultError):
            raise ArenaError(f"{printable(entrants[position].name)} could not be tried out: {result}.")
        if not isinstance(result, Engine | UnfitError):
            raise result
        results[position] = result
    for thread in threads:
        thread.join()
    return [results[position] for position in range(len(entrants))]
