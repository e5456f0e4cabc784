"""Formats 1 to 3 did not store a run's kind. It followed from a schedule's name, a test and a sweep."""

import msgspec
from msgspec import Struct, structs

from arena.model import Sprt, Sweep
from arena.model.kinds import Comparison, Contest, Kind, Marking, Range, Track, Tuning, TuningCheck
from arena.settings.options import SCHEDULES

_BY_SCHEDULE: dict[str, Kind] = {"marking": Marking(), "track": Track(), "contest": Contest()}


class _Check(Struct):
    engine: int
    pairs: int
    first_place: int = msgspec.field(name="first_round")
    last_place: int = msgspec.field(name="last_round", default=0)
    out_of_openings: bool = False
    round_offset: int = 0


class _Details(Struct):
    ranges: tuple[Range, ...] = ()
    tests: tuple[_Check, ...] = ()


class _Run(Struct):
    schedule: str = "roundrobin"
    sprt: Sprt | None = None
    sweep: Sweep | None = None
    details: _Details = msgspec.field(default_factory=_Details)


def stored_kind(stored: str) -> Kind:
    """Work out the kind of a run from the JSON text of its settings."""
    old = msgspec.json.decode(stored, type=_Run)
    if old.schedule == "tuning":
        checks = tuple(TuningCheck(**structs.asdict(each)) for each in old.details.tests)
        return Tuning(test=old.sprt or Sprt(), ranges=old.details.ranges, checks=checks)
    if old.schedule in _BY_SCHEDULE:
        return _BY_SCHEDULE[old.schedule]
    if old.sprt:
        return Comparison(test=old.sprt)
    if old.schedule not in SCHEDULES:
        raise ValueError("its schedule is unknown")
    return structs.replace(old.sweep, schedule=old.schedule) if old.sweep else SCHEDULES[old.schedule]
