"""Trying out engines before they may play."""

import queue
import threading
from collections.abc import Sequence

from msgspec import structs

from arena.errors import InputError
from arena.model import Conditions, Engine, Unranked
from arena.plan.entrants import Entrants
from arena.plan.warm_up import warm_up
from arena.play.trial import why_unfit
from arena.process.machine import require_descriptors, usable_cores
from arena.text import printable


def admit(entrants: Entrants, conditions: Conditions) -> Entrants:
    """Those who can play. One that cannot is refused, or listed as unranked if it came from a folder."""
    warm_up(entrants.engines, conditions.game)
    engines, unranked = [], list(entrants.unranked)
    for engine, reason in zip(entrants.engines, _try_all(entrants.engines, conditions), strict=True):
        if reason is None:
            engines.append(engine)
        elif engine.name in entrants.optional:
            unranked.append(Unranked(engine.name, reason))
        else:
            raise InputError(f"{printable(engine.name)} {reason}")
    return structs.replace(entrants, engines=tuple(engines), unranked=tuple(unranked))


def _try_all(engines: Sequence[Engine], conditions: Conditions) -> list[str | None]:
    # Not an executor, whose threads would keep Ctrl-C waiting for a silent engine.
    untried = iter(list(enumerate(engines)))
    verdicts: queue.SimpleQueue[tuple[int, str | Exception | None]] = queue.SimpleQueue()

    def work() -> None:
        for position, engine in untried:
            try:
                verdicts.put((position, why_unfit(engine, conditions)))
            except Exception as error:
                verdicts.put((position, error))

    threads = min(max(usable_cores(), 2), len(engines))
    require_descriptors(32 + 12 * threads)
    for _ in range(threads):
        threading.Thread(target=work, daemon=True).start()
    reasons: list[str | None] = [None] * len(engines)
    for _ in engines:
        position, verdict = verdicts.get()
        if isinstance(verdict, Exception):
            raise verdict
        reasons[position] = verdict
    return reasons
