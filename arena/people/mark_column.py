"""This module chooses the gradebook column for the mark, so that the course site's importer finds it."""

import re
from typing import NamedTuple

from arena.errors import InputError
from arena.people.roster_headings import is_id, is_name, key_of, places_of
from arena.people.roster_sheet import Sheet
from arena.text import listed, quoted

USUAL_HEADING = "mark"
MOODLE_MODIFIED = "Last modified (grade)"
_MOODLE_GRADES = ("grade", "bewertung", "note", "calificacion", "valutazione", "nota", "cijfer", "ocena")
_MOODLE_PARTICIPANT = re.compile(r"(?:Participant|Teilnehmer|Partecipante|Deelnemer|Uczestnik)\D*\d+")
_CANVAS_TOTALS = re.compile("(?:Current|Final) (?:Score|Points|Grade)|Override (?:Score|Grade|Status)")
_CANVAS_OWN = ("section", "rootaccount")
_DECORATED = re.compile(r"(.*) \(\d+\)|(.*?) ?\[Total Pts:.*|[^:]*: (.*) \(Real\)")
"""This finds an assignment's title in the heading that Canvas, Blackboard or Moodle gives its column."""


class MarkColumn(NamedTuple):
    """This is the column of a gradebook into which the marks are written."""

    place: int
    """The column's index, which is one past the last column if it has to be added."""
    heading: str


def worksheet_grade(sheet: Sheet) -> int | None:
    """Return the index of the `Grade` column if the sheet is Moodle's grading worksheet, and otherwise None.

    In any other sheet a column of that name may hold a school year.
    """
    is_worksheet = MOODLE_MODIFIED in sheet.headings or any(
        _MOODLE_PARTICIPANT.fullmatch(record.value(at))
        for record in sheet.body[:5]
        for at in sheet.layout.ids
    )
    places = [at for at, heading in enumerate(sheet.headings) if key_of(heading) in _MOODLE_GRADES]
    return places[0] if is_worksheet and places else None


def mark_column_of(sheet: Sheet, asked: str) -> MarkColumn:
    """Return the column for the marks: the one that the user `asked` for, or the usual one if that is empty.

    Raises `InputError` if the heading fits several columns, or one that cannot take marks.
    """
    grade, heading = worksheet_grade(sheet), " ".join(asked.split()) or USUAL_HEADING
    if grade is not None and not asked:
        return MarkColumn(grade, sheet.headings[grade])
    titles = [_title(each) for each in sheet.headings]
    places = places_of(heading, sheet.headings) or places_of(heading, titles)
    if len(places) > 1 and not asked:
        places = [at for at in places if sheet.headings[at] == USUAL_HEADING][-1:]
    elif len(places) > 1:
        found = listed([quoted(sheet.headings[at]) for at in places])
        raise InputError(f"the mark could go under {found}. Give one whole heading as --mark-column.")
    column = MarkColumn(len(sheet.headings), heading)
    if places:
        column = MarkColumn(places[0], sheet.headings[places[0]])
    if objection := _objection(sheet, column, grade):
        raise InputError(
            f"the mark cannot go under {quoted(column.heading)}, since {objection}. Choose another "
            "--mark-column."
        )
    return column


def _title(heading: str) -> str:
    found = _DECORATED.fullmatch(heading[:300])
    return "".join(found.groups("")) if found else heading


def _objection(sheet: Sheet, column: MarkColumn, grade: int | None) -> str:
    """Say why the marks cannot go into this column, or return "" if they can."""
    (place, heading), layout = column, sheet.layout
    if place in (*layout.names, *layout.ids, layout.group) or is_name(heading) or is_id(heading):
        return "that heading is for names, ids or groups"
    if sheet.is_canvas:
        maxima = [record.value(place) for record in sheet.body if sheet.is_points_possible(record)]
        if _CANVAS_TOTALS.search(heading) or key_of(heading) in _CANVAS_OWN or "(read only)" in maxima:
            return "Canvas imports no marks from a column of that name"
    if grade is not None and place not in (grade, len(sheet.headings)):
        return f"Moodle reads a worksheet's marks from {quoted(sheet.headings[grade])}"
    if heading.encode(sheet.decoded.encoding, "replace").decode(sheet.decoded.encoding) != heading:
        return "the roster's encoding lacks some of those letters"
    return ""
