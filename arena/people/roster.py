"""Reading a roster: a list of people, or a gradebook's export."""

import csv
import re
from contextlib import suppress
from typing import NamedTuple

from arena.errors import InputError
from arena.files import read_text
from arena.model.people import Columns, RosterFile

LARGEST_ROSTER = 16 << 20
_NAMES = ("name", "fullname", "student", "studentname")
_FIRST_NAMES, _LAST_NAMES = ("firstname", "givenname"), ("lastname", "surname", "familyname")
_IDS = re.compile(r"(.*(?<!val)id|.*email.*|identifier|idnumber|.*username|login)")


class Row(NamedTuple):
    """Somebody on a roster."""

    name: str
    ids: dict[str, str]
    """Under the roster's own headings, and as it writes them."""
    group: str
    lines: tuple[int, ...]
    """Where their rows start in the file, from 1. Somebody in two sections may have two."""


class Roster(NamedTuple):
    rows: list[Row]
    file: RosterFile
    notes: list[str]
    """What the teacher should know of how it was read."""


def read_roster(path: str, columns: Columns) -> Roster:
    return parse_roster(RosterFile(content=read_text(path, LARGEST_ROSTER).encode(), columns=columns), path)


def parse_roster(file: RosterFile, path: str) -> Roster:
    """`path` is what a message calls the file."""
    lines = file.content.decode().split("\n")
    for start, line in enumerate(lines[:100]):
        for delimiter in ",;\t":
            with suppress(csv.Error):
                headings = [
                    cell.strip()
                    for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
                ]
                keys = [re.sub(r"[\W_]", "", heading.casefold()) for heading in headings]
                if set(keys) & {*_NAMES, *_LAST_NAMES}:
                    return Roster(
                        _people(path, lines, start, delimiter, dict(zip(headings, keys, strict=True))),
                        file,
                        [],
                    )
    raise InputError(
        f"{path}: a roster needs a first line of headings with `name`, and may have `id` and `email`."
    )


def _people(path: str, lines: list[str], start: int, delimiter: str, keys: dict[str, str]) -> list[Row]:
    rows = csv.reader((f"{line}\n" for line in lines[start:]), delimiter=delimiter, skipinitialspace=True)
    people, headings = [], [cell.strip() for cell in next(rows)]
    try:
        for row in rows:
            cells = {heading: " ".join(cell.split()) for heading, cell in zip(headings, row, strict=False)}
            by_key = {keys[heading]: cell for heading, cell in cells.items()}
            whole, first, last = (
                next(filter(None, map(by_key.get, each)), "") for each in (_NAMES, _FIRST_NAMES, _LAST_NAMES)
            )
            columns = {heading: cell for heading, cell in cells.items() if _IDS.fullmatch(keys[heading])}
            ids = tuple(re.sub(r"^Participant |(?<=\d)\.0$", "", cell) for cell in columns.values() if cell)
            name = whole or f"{first} {last}".strip() or next(iter(ids), "")
            if name and name.casefold() != "points possible" and not row[0].startswith(("#", "```")):
                people.append(Row(name, columns, by_key.get("group", ""), (start + rows.line_num,)))
    except csv.Error as error:
        raise InputError(f"{path}, line {start + rows.line_num}: {error}.") from None
    if not people:
        raise InputError(f"{path}: the roster lists nobody.")
    return people
