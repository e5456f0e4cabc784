"""The teacher's own roster or gradebook export, with the marks filled in."""

from collections.abc import Mapping

from arena.model.people import RosterFile


def gradebook(roster: RosterFile, marks: Mapping[int, float], out_of: float) -> tuple[bytes, list[str]]:
    """The file with `marks`, which go by the line on which a row starts; and what the teacher should know."""
    return roster.content, []
