"""This module finds the table in a roster's file: its delimiter, its headings and its rows of people."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from arena.errors import InputError
from arena.files import Decoded, decode
from arena.model.people import Columns, RosterFile
from arena.people.roster_headings import Layout, is_whole_name, key_of, layout_of, weight_as_headings
from arena.people.roster_table import LINE_END, Record, has_open_quote, is_quoted, records_in
from arena.text import listed, quoted

_DELIMITERS = ",;\t|"
_MOST_TITLE_ROWS = 100
_MOST_COLUMNS = 16_384
_LONGEST_HEAD = 1 << 20
"""The headings must lie within this many characters of the file's start."""
_WORKBOOKS = (b"PK\3\4", b"\xd0\xcf\x11\xe0")
_DECLARED_DELIMITER = re.compile(r'"?sep=([,;\t|:])"?[,;]*[\r\n]', re.IGNORECASE)
_COMMENT = re.compile(r"#(?!\d|[A-Z/]+[!?]?$)|```")
_NO_GROUP = re.compile(
    r"(?i)(no (group|team)|unassigned|ungrouped|solo|alone|individual|tb[ad]|0)$"
    r"|not (in |a member)|member of more"
)
"""This matches the ways in which Moodle or a teacher writes that somebody is in no group."""
_NO_VALUE = re.compile(r"[\W_]*|[Nn]/[Aa]|NA|NaN|NULL|null|[Nn]one|TB[ACD]|[Uu]nknown|#[A-Z/]+[!?]?")
_SUMMARY = re.compile(r"(?:grand )?totals?\b.*|(?:overall )?average|\d+ (?:students|rows|records)", re.I)
_CANVAS_REMARK = re.compile(r"(?:Muted|Manual Posting.*)?", re.IGNORECASE)


class Sheet(NamedTuple):
    """A sheet is a roster's file, split into titles, headings and the records below them."""

    decoded: Decoded
    delimiter: str
    titles: list[Record]
    """The records that come above the headings."""
    header: Record
    headings: list[str]
    layout: Layout
    body: list[Record]
    """Every record below the headings, whether or not it is a person's."""
    is_canvas: bool

    def is_points_possible(self, record: Record) -> bool:
        """Return whether a record is the row in which Canvas gives each assignment's maximum."""
        return any(record.value(at).casefold() == "points possible" for at in (0, *self.layout.names))

    def repeats_headings(self, record: Record) -> bool:
        places = (*self.layout.names, *self.layout.ids)
        return all(key_of(record.value(at)) == key_of(self.headings[at]) for at in places)

    def name_in(self, record: Record) -> str:
        """Return the person's name in a record, or "" if the record gives none."""
        spare = self.layout.spare_names
        for places in (self.layout.names, spare):
            parts = [part for at in places if any(map(str.isalnum, part := record.value(at)))]
            wholes = [record.value(at) for at in places if is_whole_name(self.headings[at])]
            # `Name` beside `Surname` may already be the whole of it.
            if len(parts) == 2 and wholes and min(map(_words, parts), key=len) < _words(wholes[0]):
                return wholes[0]
            # Beside first and last names, a column `Student` may hold numbers.
            if parts and not (spare and parts[0].isdecimal()):
                return " ".join(parts)
        return ""

    def id_in(self, record: Record, column: int) -> str:
        """Return the id in one cell, without the marks that make a spreadsheet keep it as text.

        A placeholder such as `N/A` gives "".
        """
        value = re.sub(r"""^="(.*)"$|^'(\d+)$""", r"\1\2", record.value(column))
        return "" if _NO_VALUE.fullmatch(value) else value

    def group_in(self, record: Record) -> str:
        value = record.value(self.layout.group)
        return "" if _NO_GROUP.match(value) or _NO_VALUE.fullmatch(value) else value


def _filled(record: Record) -> int:
    return sum(map(bool, record.values))


def _words(name: str) -> set[str]:
    return set(name.casefold().replace(",", " ").split())


def sheet_of(file: RosterFile, path: str) -> Sheet:
    """Split a roster's file into a sheet, or raise `InputError`. Messages call the file `path`."""
    if file.content.startswith(_WORKBOOKS):
        raise InputError(
            f"{path}: this is a workbook or an archive, not a CSV file. Open it in your spreadsheet, and "
            'save it as "CSV UTF-8".'
        )
    decoded = decode(file.content, path)
    delimiter, header = _header_in(decoded.text, file.columns, path)
    try:
        layout = layout_of(header.values, file.columns)
    except InputError as error:
        raise InputError(f"{path}, line {header.line}: {error}") from None
    if not (layout.names or layout.ids):
        raise InputError(
            f"{path}, line {header.line}: a roster needs a line of headings with `name`, `id` or `email`, "
            f"and this one starts {quoted(', '.join(header.values))}. Add such a line, or name the columns "
            "with --name-column and --id-column."
        )
    body = list(records_in(decoded.text, delimiter, header.start, header.line))[1:]
    titles = list(records_in(decoded.text[: header.start], delimiter))
    keys = set(map(key_of, header.values))
    is_canvas = keys >= {"id", "section"} and ("student" in keys or keys >= {"lastname", "firstname"})
    return Sheet(decoded, delimiter, titles, header, header.values, layout, body, is_canvas)


def _header_in(text: str, columns: Columns, path: str) -> tuple[str, Record]:
    """Find the delimiter and the row of headings.

    A title may have one word that reads as a heading, but hardly two.
    """
    declared = _DECLARED_DELIMITER.match(text)
    candidates = [
        (weight_as_headings(record.values, columns), delimiter, record)
        for delimiter in (declared[1] if declared else _DELIMITERS)
        for record in islice(
            records_in(text[:_LONGEST_HEAD], delimiter), 1 if declared else 0, _MOST_TITLE_ROWS
        )
        if len(record.cells) <= _MOST_COLUMNS and any(record.values)
    ]
    if not candidates:
        raise InputError(f"{path}: the roster lists nobody.")

    def rank(candidate: tuple[int, str, Record]) -> tuple[int, ...]:
        weight, _, record = candidate
        # Of rows with one heading, a lone word is a title if a wider one follows.
        return min(weight, 2), min(_filled(record), 2), -record.line, weight, len(record.cells)

    _, delimiter, header = max(candidates, key=rank)
    return delimiter, header


def peoples_records(sheet: Sheet, path: str, notes: list[str]) -> Iterator[Record]:
    """Yield the records that are people's, and add to `notes` the lines left out that might have been.

    Raises `InputError` for a record whose cells cannot be matched to the headings.
    """
    filled = [each for each in sheet.body if any(each.values)]
    width = max(len(sheet.headings), min((len(each.cells) for each in filled), default=0))
    # A title is narrower than the table.
    left_out = [each.line for each in sheet.titles if _filled(each) >= _filled(sheet.header) > 1]
    for record, following in pairwise([*filled, None]):
        assert record
        if sheet.repeats_headings(record) or _is_the_sites_own(sheet, record):
            continue
        name, has_id = sheet.name_in(record), any(sheet.id_in(record, at) for at in sheet.layout.ids)
        is_alone = len(sheet.headings) > 1 and _filled(record) == 1
        is_title = is_alone and following is not None and sheet.repeats_headings(following)
        is_summary = (is_alone or not (name and has_id)) and _SUMMARY.fullmatch(record.value(0))
        # Some sites start each id with a hash sign.
        starts_with_id = name and 0 in sheet.layout.ids and " " not in record.value(0)
        is_comment = not starts_with_id and _COMMENT.match(record.value(0))
        if fault := _stray_quote(sheet, record) or ("" if is_comment else _misfit(sheet, record, width)):
            raise InputError(f"{path}, line {record.line}: {fault}")
        if is_comment or is_summary or (is_title and not (name and has_id)) or not (name or has_id):
            left_out.append(record.line)
        else:
            yield record
    if left_out:
        notes.append(f"{path}: nobody was read from {lines_in_words(left_out)}.")


def lines_in_words(lines: list[int]) -> str:
    """Name some lines for a message, as in `line 2` or `lines 2 and 5`."""
    return f"{'line' if len(lines) == 1 else 'lines'} {listed([str(line) for line in lines])}"


def _is_the_sites_own(sheet: Sheet, record: Record) -> bool:
    """Return whether a course site added this row, to describe the columns or for its test student."""
    if sheet.is_points_possible(record) or all(map(_CANVAS_REMARK.fullmatch, record.values)):
        return True
    if sheet.is_canvas and sheet.name_in(record) in ("Student, Test", "Test Student"):
        return True
    return any(record.value(at).endswith("_previewuser") for at in sheet.layout.ids)


def _stray_quote(sheet: Sheet, record: Record) -> str:
    """Say why the record's quotes cannot be trusted, or return "" if they can."""
    text = sheet.decoded.text[record.start : record.end]
    if '"' not in text:
        return ""
    lines, own = LINE_END.split(text), (*sheet.layout.names, *sheet.layout.ids)
    # Two stray quotes make one cell of all that lies between them.
    swallows_rows = len(lines) > 1 and (
        all(line.count(sheet.delimiter) == len(sheet.headings) - 1 for line in (lines[0], lines[-1]))
        or any(_holds_rows(record.cells[at], sheet.delimiter) for at in own if at < len(record.cells))
    )
    in_an_id = any('"' in sheet.id_in(record, at) for at in sheet.layout.ids)
    if swallows_rows or in_an_id or any(map(has_open_quote, record.cells)):
        return 'a quote (") is not closed where its cell ends. Close it, or delete it.'
    return ""


def _holds_rows(cell: str, delimiter: str) -> bool:
    """Return whether a cell has swallowed other rows, as against being a name wrapped over two lines."""
    first, *others = LINE_END.split(cell)
    return len(others) > 1 or bool(others and re.search(rf"[{delimiter}].*[\d@]", first[:500]))


def _misfit(sheet: Sheet, record: Record, width: int) -> str:
    """Say why the record's cells may lie under the wrong headings, or return "" if they fit."""
    values, count = record.values, len(sheet.headings)
    last_heading = max(at for at, each in enumerate(sheet.headings) if each)
    is_surplus = any(values[count:]) or (any(values[last_heading + 1 :]) and len(values) > width)
    if is_surplus or any(_splits_name(sheet, record, at, width) for at in sheet.layout.names):
        return (
            "the cells do not fit the headings. If a name or another cell has a "
            f'{quoted(sheet.delimiter)} in it, put the cell in quotes, as in "Doe{sheet.delimiter} Jane".'
        )
    for other in _DELIMITERS:
        if len(values) == 1 < count and record.cells[0].count(other) == count - 1:
            return f"its cells are parted by {quoted(other)}, but the headings by {quoted(sheet.delimiter)}."
    words = [value for value in values if value and not re.search(r"[\d@]", value)]
    if len(words) > 1 and weight_as_headings(words, Columns()) > 1:
        return f"these headings differ from those of line {sheet.header.line}. Use one set of columns."
    return ""


def _splits_name(sheet: Sheet, record: Record, column: int, width: int) -> bool:
    """Return whether a name such as `Doe, Jane` was written without quotes and so fills two cells.

    Empty cells at the end of the row can hide that it has one cell too many.
    """
    after = column + 1
    if after >= min(len(record.cells), len(sheet.headings)) or after in sheet.layout.names:
        return False
    cell, value = record.cells[after], record.value(after)
    if is_quoted(record.cells[column]) or is_quoted(cell) or not re.fullmatch(r"[^\W\d_a-z][^\d@]*", value):
        return False
    is_spaced = sheet.delimiter == "," and cell[0] == " " and not sheet.header.cells[after].startswith(" ")
    overflows = len(record.cells) > len(sheet.headings) or (record.values[-1] and not sheet.headings[-1])
    signs = [is_spaced, bool(overflows), after in sheet.layout.ids]
    return len(record.cells) > width or sum(signs) > 1
