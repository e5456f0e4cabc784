"""What a site's layout says about who handed in which files, before any of them is opened."""

from dataclasses import dataclass, field
from typing import NamedTuple

from arena.model.people import Author, Site
from arena.people.items import Item

DEEPEST_SECTION = 4
"""At most this many folders and archives may lie around a section's work."""
MOST_NAMESAKES = 4
"""A name that more than these have, and nobody has another, is not a person's."""


class Attempt(NamedTuple):
    """The files that were handed in at one time."""

    parts: list[Item]
    """Each under its name in the bot's folder. A folder stands for what it holds."""
    order: str = ""
    """This sorts after the order of any earlier attempt."""


class Claim(NamedTuple):
    """All that one student or group has in one folder of a download."""

    key: str
    site: Site
    name: str
    authors: tuple[Author, ...]
    attempts: list[Attempt]


class Reading(NamedTuple):
    """What one site's reader makes of a folder."""

    claims: list[Claim]
    records: tuple[Item, ...] = ()
    """The site's own files that are nobody's."""


@dataclass
class Layout:
    """A layout says whose each item of a download is."""

    claims: list[Claim] = field(default_factory=list)
    strays: list[Item] = field(default_factory=list)
    shared: dict[str, dict[str, Item]] = field(default_factory=dict)
    """This gives, by key, the strays that a bot plays with, each under its name in the bot's folder."""
