"""Reading a run's settings from a database of an earlier format."""

from collections.abc import Iterable

import msgspec

from arena.model import Engine, Tournament
from arena.store.migration.settings import upgraded


def read_earlier_run(stored_format: int, text: str, engines: Iterable[Engine]) -> Tournament:
    """Decode the settings that an earlier format stored as `text`, and return them as they are kept today.

    `engines` lazily reads the table of engines. Format 1 had no such table, and kept its engines in `text`.
    """
    run = msgspec.json.decode(text, type=Tournament)
    if stored_format > 1:
        run = msgspec.structs.replace(run, engines=tuple(engines))
    return upgraded(run, text)
