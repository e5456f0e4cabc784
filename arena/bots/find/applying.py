"""This module refuses a setting for bots that would apply to none of the bots that were named."""

import os

from arena.bots.ladder import as_rung
from arena.errors import InputError
from arena.files.paths import is_packed
from arena.settings.options import Settings
from arena.settings.values import absolute
from arena_engines import ENGINES


def require_applicable(settings: Settings) -> None:
    """Raise `InputError` for an adapter, starter code, build, installation or roster that no entry needs."""
    own = [entry for entry in settings.engines if as_rung(entry).program not in ENGINES]
    if not own and (key := next(iter(settings.for_entries), "")):
        raise InputError(f"--{key.rstrip('_')} is for bots of your own, and none is named.")
    paths = [absolute(entry.program, entry.base) for entry in own if not entry.name]
    if settings.roster and not any(os.path.exists(path) or is_packed(path) for path in paths):
        raise InputError("--roster is for a folder or a download of submissions, and none is named.")
