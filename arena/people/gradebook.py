"""This module fills the marks into the teacher's own roster or gradebook export."""

import re
from collections.abc import Iterator, Mapping

from arena.model.people import RosterFile
from arena.people.mark_column import (
    MOODLE_MODIFIED,
    USUAL_HEADING,
    MarkColumn,
    mark_column_of,
    worksheet_grade,
)
from arena.people.roster import id_columns
from arena.people.roster_headings import key_of
from arena.people.roster_sheet import Sheet, lines_in_words, peoples_records, sheet_of
from arena.people.roster_table import Record, as_cell, is_quoted
from arena.text import quoted

_NAME = "gradebook.csv"
_NUMBER = re.compile(r"-?\d+(?:[.,]\d+)?")
_MOODLE_MAXIMA = ("maximumgrade", "bestwertung", "notemaximale", "calificacionmaxima")
_BLACKBOARD_MAXIMUM = re.compile(r"\[Total Pts: (?:up to )?([\d.,]+)")

_Changes = dict[int, dict[int, str]]
"""The values to write into a roster, by line number and then by column index."""


def gradebook(roster: RosterFile, marks: Mapping[int, float], out_of: float) -> tuple[bytes, list[str]]:
    """Return the roster's file with the marks filled in, and notes for the teacher.

    The keys of `marks` are the lines on which people's rows start, and `out_of` is the highest possible mark.
    """
    sheet = sheet_of(roster, "the roster")
    people = list(peoples_records(sheet, "the roster", []))
    column = mark_column_of(sheet, roster.columns.mark)
    is_ours = column.place == len(sheet.headings) or column.heading == USUAL_HEADING
    point = _decimal_point(sheet, column)
    withheld, notes = _withheld(sheet, [each for each in people if each.line in marks], people, column)
    changes: _Changes = {}
    replaced, kept = [], []
    for record in people:
        earlier = record.value(column.place)
        if record.line in marks and record.line not in withheld:
            mark = _figure(marks[record.line], point)
            changes[record.line] = {column.place: mark}
            if earlier not in ("", "-") and _number(earlier) != _number(mark) and not is_ours:
                replaced.append(record.line)
        elif _number(earlier) is not None and not is_ours:
            # It may be the teacher's own, and Canvas would take a blank for its deletion.
            kept.append(record.line)
        elif _number(earlier) is not None or column.place == len(sheet.headings):
            changes[record.line] = {column.place: ""}
    for record in sheet.body:
        if is_ours and sheet.is_points_possible(record):
            changes[record.line] = {column.place: _figure(out_of, point)}
    if column.place == len(sheet.headings):
        _add_column(sheet, changes, column)
    elif column.place == worksheet_grade(sheet) and _lacks_modified(sheet):
        _add_column(sheet, changes, MarkColumn(len(sheet.headings), MOODLE_MODIFIED), filler="-")
    if replaced:
        notes.append(
            f"{_NAME} replaces what was under {quoted(column.heading)} on {lines_in_words(replaced)}."
        )
    if kept:
        notes.append(
            f"{_NAME} keeps the number that was under {quoted(column.heading)} on {lines_in_words(kept)}, "
            "where this run gives no mark."
        )
    if not is_ours:
        notes += _notes_on_scale(sheet, column, out_of)
    return _rewrite(sheet, changes), notes


def _withheld(
    sheet: Sheet, marked: list[Record], people: list[Record], column: MarkColumn
) -> tuple[set[int], list[str]]:
    """Return the lines that must get no mark, being excused or without an id, and notes that say so."""
    excused = [each.line for each in marked if each.value(column.place).upper() == "EX"]
    notes = [f"{_NAME} leaves {lines_in_words(excused)} excused (EX)."] if excused else []
    withheld = set(excused)
    places = [at for at in id_columns(sheet, people) if any(sheet.id_in(each, at) for each in people)]
    # Moodle's import goes by any one column of its export, and gives a row that is blank there to the student
    # above. Other gradebooks go by their first id.
    is_moodle_export = bool({"idnumber", "lastdownloadedfromthiscourse"} & set(map(key_of, sheet.headings)))
    for place in places if is_moodle_export else places[:1]:
        # There even an empty mark would take the place of the one above, so the teacher must know of the row.
        at_risk = people if is_moodle_export else marked
        if blank := [each.line for each in at_risk if not sheet.id_in(each, place)]:
            withheld.update(blank)
            notes.append(
                f"{_NAME} has no mark on {lines_in_words(blank)}, where {quoted(sheet.headings[place])} is "
                "empty, since an importer could take the row for another's. Fill in the id, or name the "
                "column that you import by with --id-column. The marks are in marks.csv."
            )
    return withheld, notes


def _lacks_modified(sheet: Sheet) -> bool:
    """Return whether an English Moodle worksheet lacks the column "Last modified (grade)".

    Moodle refuses a worksheet without it. Where the column exists its dates must stay as they are, because
    Moodle uses them to spare grades that have changed since the download.
    """
    return "Grade" in sheet.headings and MOODLE_MODIFIED not in sheet.headings


def _add_column(sheet: Sheet, changes: _Changes, column: MarkColumn, filler: str = "") -> None:
    """Add a column to every row of the table, since importers want rows of one length."""
    for record in (sheet.header, *sheet.body):
        if record is sheet.header or sheet.repeats_headings(record):
            changes[record.line] = {column.place: column.heading}
        elif record.line in changes or len(record.cells) >= len(sheet.headings) > 1:
            changes.setdefault(record.line, {}).setdefault(column.place, filler if any(record.values) else "")


def _maxima(sheet: Sheet, column: MarkColumn) -> Iterator[str]:
    """Yield each cell or heading in which the gradebook states the column's highest possible mark."""
    yield from _BLACKBOARD_MAXIMUM.findall(column.heading)
    places = [at for at, heading in enumerate(sheet.headings) if key_of(heading) in _MOODLE_MAXIMA]
    for record in sheet.body:
        if sheet.is_points_possible(record):
            yield record.value(column.place)
        yield from map(record.value, places)


def _notes_on_scale(sheet: Sheet, column: MarkColumn, out_of: float) -> list[str]:
    if column.place == worksheet_grade(sheet) and "Scale" in sheet.headings:
        return [f"The worksheet is graded on a scale, so Moodle will not take the points in {_NAME}."]
    for maximum in map(_number, _maxima(sheet, column)):
        if maximum is not None and abs(maximum - out_of) >= 0.005:
            return [
                f"The gradebook's {quoted(column.heading)} is out of {_figure(maximum)}, but the marks are "
                f"out of {_figure(out_of)}. Give --points that add up to {_figure(maximum)} before importing."
            ]
    return []


def _decimal_point(sheet: Sheet, column: MarkColumn) -> str:
    """Return the decimal separator to write, which is a comma only if the file's own marks use one.

    Moodle in English would read 7,5 as 7.
    """
    cells = [*_maxima(sheet, column), *(record.value(column.place) for record in sheet.body)]
    cells += [value for record in sheet.body if sheet.is_points_possible(record) for value in record.values]
    return "," if any(re.fullmatch(r"\d+,(?:\d\d?|\d{4,})", cell) for cell in cells) else "."


def _number(cell: str) -> float | None:
    return float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else None


def _figure(number: float, point: str = ".") -> str:
    return f"{number:.5f}".rstrip("0").rstrip(".").replace(".", point)


def _rewrite(sheet: Sheet, changes: _Changes) -> bytes:
    text, parts, done = sheet.decoded.text, list[str](), 0
    for record in (sheet.header, *sheet.body):
        if record.line not in changes:
            continue
        cells, quotes_all = list(record.cells), all(map(is_quoted, sheet.header.cells))
        quotes_all = quotes_all and all(is_quoted(cell) for cell in cells if cell)
        for place, value in changes[record.line].items():
            cells += [""] * (place + 1 - len(cells))
            cells[place] = as_cell(value, sheet.delimiter, quote=quotes_all or is_quoted(cells[place]))
        parts += [text[done : record.start], sheet.delimiter.join(cells)]
        done = record.end
    return sheet.decoded.byte_order_mark + "".join([*parts, text[done:]]).encode(sheet.decoded.encoding)
