"""These values say who handed in which files of a download, before any of the files is opened."""

from dataclasses import dataclass, field
from typing import NamedTuple

from arena.model.people import Author, Site
from arena.people.items import Item

DEEPEST_SECTION = 4
"""A section's work is looked for at most this many folders and archives deep in a download."""
MOST_NAMESAKES = 4
"""If everybody in a download has one name, and they are more than this many, it is no person's name."""


class Attempt(NamedTuple):
    """An attempt holds the files that a student handed in at one time."""

    parts: list[Item]
    """The files and folders, each named as in the bot's folder. A folder stands for what it holds."""
    order: str = ""
    """A text that sorts after the `order` of any earlier attempt, or empty if the site gives no order."""


class Claim(NamedTuple):
    """A claim holds all the attempts that one student or group has in one folder of a download."""

    key: str
    """The text that identifies this student's or group's work in every download."""
    site: Site
    name: str
    authors: tuple[Author, ...]
    attempts: list[Attempt]


class Reading(NamedTuple):
    """A reading is what one course site's reader found in a folder."""

    claims: list[Claim]
    records: tuple[Item, ...] = ()
    """The files that the site itself added, such as its list of submissions, which are nobody's work."""


@dataclass
class Layout:
    """A layout says which student or group each file and folder of a download belongs to."""

    claims: list[Claim] = field(default_factory=list)
    strays: list[Item] = field(default_factory=list)
    """The files and folders that are nobody's work."""
    shared: dict[str, dict[str, Item]] = field(default_factory=dict)
    """The strays that each bot needs, by the key of its claim and then by name in the bot's folder."""
