"""This package reads the layouts in which course sites deliver a class's work, with one module a site."""

import re

from arena.people.claims import Reading
from arena.people.items import Item
from arena.people.sites import blackboard, canvas, classroom, gradescope, moodle


def read_folder(folder: Item, items: list[Item], *, is_a_class: bool) -> tuple[Reading, list[Item]]:
    """Find the work that any course site has named among a folder's items, and return it with the other
    items. Less evidence is needed if `is_a_class` is set, which means that the user has said so.
    """
    claims, records = [], list[Item]()
    for read in (
        gradescope.read,
        moodle.read,
        blackboard.read,
        lambda rest: canvas.read(rest, is_a_class=is_a_class),
        lambda rest: classroom.read(folder.name, rest, is_a_class=is_a_class),
    ):
        reading = read(items)
        claims += reading.claims
        records += reading.records
        parts = [part for claim in reading.claims for each in claim.attempts for part in each.parts]
        taken = {item.shown for item in (*parts, *reading.records)}
        items = [item for item in items if item.shown not in taken]
    return Reading(claims, tuple(records)), items


def owners_part(path: str) -> str:
    """Return a path up to the first name that a course site gives to somebody's work, or else ""."""
    for name in re.finditer("[^/]+", path):
        if gradescope.FOLDER.fullmatch(name[0]) or moodle.NAME.fullmatch(name[0]):
            return path[: name.end()]
    file = path.rpartition("/")[2]
    return path if blackboard.NAME.fullmatch(file) or canvas.NAME.fullmatch(file) else ""
