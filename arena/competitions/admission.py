"""`admit` is the one way in which an entrant joins a run, comes back to it or leaves it."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import count

from msgspec import structs

from arena.bots import name_clash
from arena.errors import InputError
from arena.model import Engine, Tournament
from arena.model.engine import NOT_ADMITTED
from arena.model.roles import Submission
from arena.model.tournament import MOST_ENGINES


def admit(run: Tournament, entering: Iterable[Engine], leaving: Iterable[int] = ()) -> Tournament:
    """Return the run with `entering` in play, and the entrants with the ids in `leaving` retired.

    A newcomer gets the next id. An engine that has an id already is that entrant, with its games. A person
    has one bot in play, so any other of theirs retires.
    """
    engines, retired = list(run.engines), {*run.retired, *leaving}
    versions = defaultdict[str, list[int]](list)
    for engine in engines:
        versions[engine.person].append(engine.id)
    for engine in entering:
        if engine.id == NOT_ADMITTED:
            engine = structs.replace(engine, id=len(engines))
            engines.append(engine)
            versions[engine.person].append(engine.id)
        if engine.person:
            own = versions[engine.person]
            engine = structs.replace(engine, role=Submission(own.index(engine.id) + 1))
            retired.update(own)
        engines[engine.id] = engine
        retired.discard(engine.id)
    if len(engines) > MOST_ENGINES:
        raise InputError(f"a run takes at most {MOST_ENGINES:,} engines, not {len(engines):,}.")
    return structs.replace(run, engines=_name_apart(engines, retired), retired=tuple(sorted(retired)))


def _name_apart(engines: list[Engine], retired: set[int]) -> tuple[Engine, ...]:
    """Give every entrant a name of its own, by adding `@N` where names clash.

    A fixed engine in play has first claim on a name, then a person's bot in play, then a retired entrant.
    """
    used, named = set[str](), {}
    for engine in sorted(engines, key=lambda each: (each.id in retired, bool(each.person))):
        name = engine.name
        if name in used and not (engine.person or engine.id in retired):
            raise name_clash(name)
        if name in used or (engine.person and engine.id in retired):
            name = re.sub(r"@\d+$", "", name) if engine.person else name
            first = engine.role.number if isinstance(engine.role, Submission) else 1
            name = next(each for number in count(first) if (each := f"{name}@{number}") not in used)
        used.add(name)
        if name != engine.name:
            engine = structs.replace(engine, name=name, seed_name=engine.seed_name or engine.name)
        named[engine.id] = engine
    return tuple(named[engine.id] for engine in engines)
