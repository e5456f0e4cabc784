"""This module reads the time at which a contest's uploads close, which must name its zone."""

import re
from datetime import datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from arena.errors import InputError
from arena.store.inbox import Deadline
from arena.text import quoted

NEVER = "never"
_FORM = re.compile(
    r"(?P<local>\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d)?) ?"
    # A short name will not do: people write EST in summer, and IST is three zones.
    r"(?:(?P<offset>[+-]\d\d:[0-5]\d)|Z|UTC|(?P<place>[A-Za-z]+(?:/[\w+-]{1,40}){1,2}))",
    re.ASCII,
)


def read_deadline(text: str) -> Deadline:
    """Return the deadline that `--until` states. Raises `InputError` unless that is one certain moment."""
    if text == NEVER:
        return Deadline()
    given = f"--until {quoted(text)}"
    if not (parts := _FORM.fullmatch(text.strip())):
        raise InputError(
            f'{given} needs a date, a time and a zone, as in "2030-01-31 17:00 Europe/Berlin", '
            f'"2030-01-31 16:00 UTC" or 2030-01-31T17:00+01:00. Or give {NEVER}.'
        )
    try:
        moment = datetime.fromisoformat(parts["local"] + (parts["offset"] or "Z"))
        if parts["place"]:
            moment = moment.replace(tzinfo=ZoneInfo(parts["place"]))
    except (ZoneInfoNotFoundError, OSError):
        raise InputError(f"{given} names a zone that is not known. One that is: Europe/Berlin.") from None
    except ValueError as error:
        raise InputError(f"{given} is not a time: {error}.") from None
    if moment.utcoffset() != moment.replace(fold=1).utcoffset():
        raise InputError(f"{given} comes twice or never, as the clocks change then. Give the time in UTC.")
    offset = moment.isoformat()[-6:]
    zone = "UTC" if offset == "+00:00" else f"UTC{offset}"
    clock = f"{moment:%H:%M:%S}" if moment.second else f"{moment:%H:%M}"
    words = f"{moment.day} {moment:%B %Y} at {clock} "
    return Deadline(moment.timestamp(), words + (f"{parts['place']} ({zone})" if parts["place"] else zone))
