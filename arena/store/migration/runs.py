"""This module reads a run's settings from a database of an earlier format."""

from collections.abc import Iterable

import msgspec
from msgspec import structs

from arena.model import Engine, Tournament
from arena.store.migration.entrants import upgrade_entrants
from arena.store.migration.failures import upgrade_enrolment, upgrade_unranked
from arena.store.migration.kinds import stored_kind


def read_earlier_run(stored_format: int, text: str, engines: Iterable[Engine]) -> Tournament:
    """Decode the settings that an earlier format stored as `text`, and return them as they are kept today.

    `engines` lazily reads the table of engines. Format 1 had no such table, and kept its engines in `text`.
    """
    run = structs.replace(msgspec.json.decode(text, type=Tournament), kind=stored_kind(text))
    if stored_format > 1:
        run = structs.replace(run, engines=tuple(engines))
    if stored_format < 3:
        run = upgrade_entrants(run, text)
    return structs.replace(
        run, unranked=tuple(map(upgrade_unranked, run.unranked)), enrolment=upgrade_enrolment(run.enrolment)
    )
