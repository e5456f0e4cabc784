"""Identifying engines, and trying them out before they may play."""

import queue
import threading
from collections.abc import Callable, Sequence

from msgspec import structs

from arena.errors import ArenaError, InputError
from arena.model import Conditions, Engine, Tournament, Unranked
from arena.notice import notice
from arena.plan.finding.data_files import data_files
from arena.plan.finding.entrants import Entrants
from arena.plan.finding.fingerprint import stamps, versioned
from arena.plan.finding.startable import UnfitError
from arena.plan.launch.command import launchable
from arena.plan.launch.detection import identified, with_agent_named
from arena.plan.launch.warm_up import warm_up
from arena.plan.platform_limits import limit_notes, limit_under
from arena.play.trial import why_unfit
from arena.process.faults import HostFaultError
from arena.process.machine import require_descriptors, usable_cores
from arena.process.sandbox import require_sandbox
from arena.text import listed, printable

_DESCRIPTORS_A_THREAD = 40
"""Probing keeps several processes of a bot at once."""
_SECONDS_OF_QUIET_WAITING = 5


def identify(entrants: Entrants, conditions: Conditions, hidden: Sequence[str] = ()) -> Entrants:
    """With every bot compiled and its protocol known. The game plays no part in this.

    In a sandbox the paths `hidden` are kept from the bots, as are each other's files.
    """
    if conditions.sandbox:
        require_sandbox()
    hidden = with_rivals(hidden, entrants)
    return _sift(entrants, lambda bot: bot if bot.command else identified(bot, conditions, hidden))


def equip(entrants: Entrants) -> Entrants:
    """Identified entrants, with the limits and settings that follow from their protocols."""
    engines, notes = [], list(entrants.notes)
    for engine in entrants.engines:
        engine, note = with_agent_named(engine)
        notes += [note] if note else []
        asked = None if engine.name in entrants.unlimited else engine.limit
        engines.append(structs.replace(engine, limit=limit_under(engine.protocol, asked)))
    return structs.replace(entrants, engines=tuple(engines), notes=tuple(notes))


def admit(entrants: Entrants, conditions: Conditions, hidden: Sequence[str] = ()) -> Entrants:
    """Those who can play. One that cannot is refused, or listed as unranked if it came from a folder."""
    asked = {bot.name: bot.limit for bot in entrants.engines if bot.name not in entrants.unlimited}
    entrants = equip(identify(entrants, conditions, hidden))
    hidden = with_rivals(hidden, entrants)
    warm_up(entrants.engines, conditions.game)

    def tried(engine: Engine) -> Engine:
        before = stamps(engine, data_files(engine))
        if reason := why_unfit(engine, conditions, hidden):
            raise UnfitError(reason)
        return versioned(engine, before)

    fit = _sift(entrants, tried)
    return structs.replace(fit, notes=(*fit.notes, *limit_notes(fit.engines, asked, conditions)))


def relaunchable(tournament: Tournament) -> Tournament:
    """A stored run with its bots' commands made anew, since the cache or a runtime may have moved or gone."""
    conditions = tournament.conditions
    if conditions.sandbox:
        require_sandbox()
    retired = {tournament.engines[index].name for index in tournament.retired}
    remade = _sift(
        Entrants(engines=tournament.engines),
        lambda bot: launchable(bot, conditions) if bot.recipe.words and bot.name not in retired else bot,
    )
    return structs.replace(tournament, engines=remade.engines)


def with_rivals(hidden: Sequence[str], entrants: Entrants) -> list[str]:
    own = [[bot.recipe.home] if bot.recipe.home else bot.files for bot in entrants.engines]
    return [*hidden, *(path for paths in own for path in paths)]


def _sift(entrants: Entrants, step: Callable[[Engine], Engine]) -> Entrants:
    """What `step` makes of each engine, less those for which it raises `UnfitError`."""
    engines, unranked = [], list(entrants.unranked)
    for engine, result in zip(entrants.engines, _side_by_side(entrants.engines, step), strict=True):
        if isinstance(result, Engine):
            engines.append(result)
        elif engine.name in entrants.optional:
            unranked.append(Unranked(engine.name, str(result)))
        else:
            raise InputError(f"{printable(engine.name)} {result}")
    unranked.sort(key=lambda bot: bot.name.casefold())
    return structs.replace(entrants, engines=tuple(engines), unranked=tuple(unranked))


def _side_by_side(engines: Sequence[Engine], step: Callable[[Engine], Engine]) -> list[Engine | UnfitError]:
    # Not an executor, whose threads would keep Ctrl-C waiting for a silent engine.
    waiting = iter(list(enumerate(engines)))
    finished: queue.SimpleQueue[tuple[int, Engine | Exception]] = queue.SimpleQueue()

    def work() -> None:
        for position, engine in waiting:
            try:
                finished.put((position, step(engine)))
            except Exception as error:
                finished.put((position, error))

    threads = min(max(usable_cores(), 2), len(engines))
    undetected = sum(not engine.protocol for engine in engines)
    require_descriptors(32 + 12 * threads + _DESCRIPTORS_A_THREAD * min(threads, undetected))
    for _ in range(threads):
        threading.Thread(target=work, daemon=True).start()
    results: dict[int, Engine | UnfitError] = {}
    for _ in engines:
        try:
            position, result = finished.get(timeout=_SECONDS_OF_QUIET_WAITING)
        except queue.Empty:
            # They are taken in order, so the first that are unfinished are those under way.
            slow = [engine.name for place, engine in enumerate(engines) if place not in results][:threads]
            notice(f"Still trying out {listed(slow)}.")
            position, result = finished.get()
        if isinstance(result, HostFaultError):
            raise ArenaError(f"{printable(engines[position].name)} could not be tried out: {result}.")
        if not isinstance(result, Engine | UnfitError):
            raise result
        results[position] = result
    return [results[position] for position in range(len(engines))]
