"""This module reads a roster, which is a list of people or a gradebook's export."""

import re
import unicodedata
from dataclasses import dataclass
from typing import NamedTuple

from arena.errors import InputError
from arena.files import assumption_about, read_bytes
from arena.model.people import Columns, RosterFile
from arena.people.mark_column import mark_column_of
from arena.people.roster_sheet import Sheet, peoples_records, sheet_of
from arena.people.roster_table import Record
from arena.text import quoted

LARGEST_ROSTER = 16 << 20
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?[eE]\+\d+|\d[.,]\d+[eE]\d+")


class Row(NamedTuple):
    """A row is one person on a roster."""

    name: str
    """The person's name, or their first id if the roster gives no name."""
    ids: dict[str, str]
    """The person's ids as the roster writes them, by the roster's own headings."""
    group: str
    lines: tuple[int, ...]
    """The line numbers, from 1, at which the person's rows start. Somebody in two sections may have two."""


class Roster(NamedTuple):
    """A roster holds the people of a class, with the file from which they were read."""

    rows: list[Row]
    file: RosterFile
    notes: list[str]
    """What the teacher should know about how the file was read."""


def read_roster(path: str, columns: Columns) -> Roster:
    return parse_roster(RosterFile(content=read_bytes(path, LARGEST_ROSTER), columns=columns), path)


def parse_roster(file: RosterFile, path: str) -> Roster:
    """Read the people in a roster's bytes, or raise `InputError`. Messages call the file `path`."""
    sheet = sheet_of(file, path)
    notes = [assumption_about(path)] if sheet.decoded.is_assumed else []
    if not (records := list(peoples_records(sheet, path, notes))):
        raise InputError(f"{path}: the roster lists nobody.")
    try:
        mark_column_of(sheet, file.columns.mark)
    except InputError as error:
        raise InputError(f"{path}, line {sheet.header.line}: {error}") from None
    if not sheet.layout.names:
        notes.append(f"{path} has no heading for names, so ids stand for them. --name-column can name one.")
    places = id_columns(sheet, records)
    rows = _with_groups_spelt_alike([_row(sheet, record, places, path) for record in records])
    rows = _merge_rows(rows, file.columns, path)
    named = [row._replace(name=row.name or next(filter(None, row.ids.values()), "")) for row in rows]
    return Roster([row for row in named if row.name], file, notes)


def comparable_id(value: str) -> str:
    """Return an id in the form in which it is compared.

    Spreadsheets drop a number's leading zeros and may add a decimal point, so both are removed.
    """
    number = re.fullmatch(r"(\d+)(?:[.,]0+)?", value)
    return (number[1].lstrip("0") or "0") if number else unicodedata.normalize("NFC", value).casefold()


def comparable_name(name: str) -> str:
    """Return a name in a form that ignores its case and the order of its words."""
    return " ".join(sorted(unicodedata.normalize("NFKC", name).casefold().replace(",", " ").split()))


def id_columns(sheet: Sheet, records: list[Record]) -> list[int]:
    """Return the indexes of the columns that hold people's own ids."""

    def is_shared(column: int) -> bool:
        owners: dict[str, str] = {}
        pairs = ((sheet.id_in(each, column), comparable_name(sheet.name_in(each))) for each in records)
        return any(value and owners.setdefault(value, name) != name for value, name in pairs)

    layout = sheet.layout
    # With no surer id beside it, a shared value is as likely to be a mistake, and is refused as one.
    doubted = layout.likely_ids if len(layout.ids) > len(layout.likely_ids) else ()
    return [at for at in layout.ids if at not in doubted or not is_shared(at)]


def _row(sheet: Sheet, record: Record, places: list[int], path: str) -> Row:
    ids = {sheet.headings[at]: sheet.id_in(record, at) for at in places}
    for heading, value in ids.items():
        if _ROUNDED.fullmatch(value):
            raise InputError(
                f"{path}, line {record.line}: a spreadsheet has rounded the id {quoted(value)} under "
                f"{quoted(heading)}. Export the roster again, and keep that column as text."
            )
    return Row(sheet.name_in(record), ids, sheet.group_in(record), (record.line,))


def _with_groups_spelt_alike(rows: list[Row]) -> list[Row]:
    """Respell groups such as `Red`, `red` and `RED.` as the first of them, since they are one group."""
    spellings: dict[str, str] = {}
    keys = (unicodedata.normalize("NFKC", row.group).casefold().rstrip(".") for row in rows)
    return [
        row._replace(group=spellings.setdefault(key, row.group)) for row, key in zip(rows, keys, strict=True)
    ]


@dataclass
class _Gathered:
    """This holds what the rows read so far say of one person."""

    name: str
    ids: dict[str, str]
    groups: set[str]
    lines: list[int]


def _merge_rows(rows: list[Row], columns: Columns, path: str) -> list[Row]:
    """Merge the rows that share an id into one row.

    Rows that share only a name stay apart. Raises `InputError` if rows that share an id contradict each
    other.
    """
    people: dict[int, _Gathered] = {}
    first_lines: dict[tuple[str, str], int] = {}
    for row in rows:
        person, where = (
            _Gathered(row.name, row.ids, {row.group} - {""}, [*row.lines]),
            f"{path}, line {row.lines[0]}",
        )
        shared = {first_lines[key]: key[0] for key in _id_keys(row.ids) if key in first_lines}
        for first, heading in sorted(shared.items(), reverse=True):
            earlier = people.pop(first)
            if _differ(earlier, person):
                raise InputError(
                    f"{where}: {quoted(row.ids[heading])} under {quoted(heading)} is also on line {first}, "
                    "with another name or other ids. Mend one of the rows, or name the columns that hold "
                    "each person's own id with --id-column."
                )
            earlier.name = earlier.name or person.name
            earlier.ids = {each: value or person.ids[each] for each, value in earlier.ids.items()}
            earlier.groups |= person.groups
            earlier.lines += person.lines
            if len(earlier.groups) > 1 and columns.group:
                raise InputError(f"{where}: this person is in another group on line {first}. Keep one row.")
            person = earlier
        people[person.lines[0]] = person
        first_lines |= dict.fromkeys(_id_keys(person.ids), person.lines[0])
    return [
        Row(each.name, each.ids, min(each.groups) if len(each.groups) == 1 else "", tuple(sorted(each.lines)))
        for _, each in sorted(people.items())
    ]


def _id_keys(ids: dict[str, str]) -> list[tuple[str, str]]:
    return [(heading, comparable_id(value)) for heading, value in ids.items() if value]


def _differ(one: _Gathered, other: _Gathered) -> bool:
    if one.name and other.name and comparable_name(one.name) != comparable_name(other.name):
        return True
    pairs = zip(one.ids.values(), other.ids.values(), strict=True)
    return any(ours and theirs and comparable_id(ours) != comparable_id(theirs) for ours, theirs in pairs)
