"""A list of people, and matching submissions to it."""

import csv
import re
import unicodedata
from collections import Counter, defaultdict
from contextlib import suppress
from typing import NamedTuple

from arena.errors import InputError
from arena.files import read_text
from arena.text import listed, printable

NOTHING = "handed in nothing."
IN_DOUBT = "has no submission that is surely theirs."
LARGEST_ROSTER = 16 << 20
_NAMES = ("name", "fullname", "student", "studentname")
_FIRST_NAMES, _LAST_NAMES = ("firstname", "givenname"), ("lastname", "surname", "familyname")
_IDS = re.compile(r"(.*(?<!val)id|.*email.*|identifier|idnumber|.*username|login)")


class Person(NamedTuple):
    name: str
    ids: tuple[str, ...] = ()
    """As the course site knows them."""
    files: dict[str, str] = {}  # noqa: RUF012 (never changed)
    columns: dict[str, str] = {}  # noqa: RUF012
    """The roster's ids for them, under its own headings."""
    problem: str = ""


def read_roster(path: str) -> list[Person]:
    lines = read_text(path, LARGEST_ROSTER).split("\n")
    for start, line in enumerate(lines[:100]):
        for delimiter in ",;\t":
            with suppress(csv.Error):
                headings = [
                    cell.strip()
                    for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
                ]
                keys = [re.sub(r"[\W_]", "", heading.casefold()) for heading in headings]
                if set(keys) & {*_NAMES, *_LAST_NAMES}:
                    return _people(path, lines, start, delimiter, dict(zip(headings, keys, strict=True)))
    raise InputError(
        f"{path}: a roster needs a first line of headings with `name`, and may have `id` and `email`."
    )


def _people(path: str, lines: list[str], start: int, delimiter: str, keys: dict[str, str]) -> list[Person]:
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
                people.append(Person(name, ids, columns=columns))
    except csv.Error as error:
        raise InputError(f"{path}, line {start + rows.line_num}: {error}.") from None
    if not people:
        raise InputError(f"{path}: the roster lists nobody.")
    return list({(each.name, each.ids): each for each in people}.values())


def matched(submitted: list[Person], roster: list[Person]) -> tuple[list[Person], list[str]]:
    """Everyone, each under a name of their own, and notes on what is in doubt."""
    by_id, by_name = defaultdict(set), defaultdict(set)
    for row, person in enumerate(roster):
        for key in person.ids:
            by_id[key.casefold()].add(row)
        for key in _spellings(person.name):
            by_name[key].add(row)
    claims, people, notes, doubted = defaultdict(list), [], [], set()
    for person in submitted:
        named = by_name.get(_folded(person.name), set())
        known = {row for key in (*person.ids, person.name) for row in by_id.get(key.casefold(), ())}
        # Moodle's numbers are its own, and may be somebody else's id by chance.
        rows = (known & named) or (known | named)
        if len(rows) == 1:
            claims[rows.pop()].append(person)
        else:
            doubted |= rows
            people.append(person)
            others = listed([roster[row].name for row in sorted(rows)]) if rows else ""
            why = f"could be any of {others}" if rows else "is not on the roster"
            notes += [
                printable(f"The submission of {person.name} {why}, so it plays under that name.")
            ] * bool(roster)
    for row, listed_person in enumerate(roster):
        if len(claims[row]) == 1:
            people.append(listed_person._replace(files=claims[row][0].files))
            continue
        people += claims[row]
        if claims[row]:
            notes.append(
                printable(
                    f"{len(claims[row])} submissions could be {listed_person.name}'s, so each plays apart."
                )
            )
        in_doubt = claims[row] or row in doubted
        people.append(listed_person._replace(problem=IN_DOUBT if in_doubt else NOTHING))
    return _distinct(people), notes


def _distinct(people: list[Person]) -> list[Person]:
    names, seen, found = Counter(person.name for person in people), Counter[str](), []
    for person in sorted(people, key=lambda each: (each.name.casefold(), each.ids)):
        seen[person.name] += 1
        name = f"{person.name} ({seen[person.name]})" if names[person.name] > 1 else person.name
        problem = person.problem or ("" if person.files else NOTHING)
        found.append(person._replace(name=name[:200].encode(errors="replace").decode(), problem=problem))
    return found


def _folded(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))


def _spellings(name: str) -> set[str]:
    """With the family name first or last, as sites differ."""
    words = name.replace(",", " ").split()
    return {_folded("".join(words[cut:] + words[:cut])) for cut in range(len(words))}
