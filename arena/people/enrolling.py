"""This module turns a command's downloads and roster into entries, and into the people of a class."""

import os

from arena.files.paths import is_archive
from arena.model.people import Enrolment
from arena.people.intake import Intake
from arena.settings.options import Settings
from arena.settings.values import absolute

__all__ = ["NO_CLASS", "Intake", "take_in"]

NO_CLASS = Enrolment()


def take_in(settings: Settings, earlier: Enrolment = NO_CLASS) -> Intake:
    """Read the downloads and the roster that the settings name, and match the work to people.

    The work of the `earlier` enrolment is kept, except where its source is named again. Raises `InputError`
    if a download or the roster cannot be read.
    """
    paths = [absolute(entry.program, entry.base) for entry in settings.engines if not entry.name]
    may_be_a_download = any(os.path.isdir(path) or is_archive(path) for path in paths)
    if not (may_be_a_download or settings.roster or earlier.roster or earlier.works):
        return Intake(settings, earlier, {}, {}, [])
    # Most runs have no class, and start sooner without the code that reads one.
    from arena.people.merging import merge_downloads

    return merge_downloads(settings, earlier)
