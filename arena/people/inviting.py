"""This module finds which rows of a roster a contest already knows, and gives the others public names."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from difflib import get_close_matches
from itertools import count
from typing import NamedTuple

from arena.errors import InputError
from arena.people.lookalikes import BLANKS, look_alike
from arena.people.names import are_alike
from arena.people.roster import Roster, Row, comparable_id, comparable_name
from arena.people.roster_headings import is_whole_name, key_of
from arena.people.roster_sheet import sheet_of
from arena.text import listed, printable, quoted

LONGEST_NAME = 80
_FIT_NAMES = (
    f"It takes up to {LONGEST_NAME} printable characters, must not look like a path, and has no @NUMBER at "
    "the end."
)
_NAMELESS = "Entrant"
_NUMBERED = re.compile(r"(.*) \((\d+)\)")
_LIKE_A_PATH = re.compile(r"\\|(?:^|/)\.*(?:/|$)")
_LEAST_LIKENESS = 0.85


class Invitee(NamedTuple):
    """An invitee is a person who has been, or is about to be, invited to a contest."""

    name: str
    """The public name, under which their token, uploads and bots are kept. It never changes."""
    listed_name: str | None
    """The person's name as a roster or the host last spelt it, or None if the contest has no record."""
    ids: dict[str, str]
    """These are the person's ids, by the roster's headings. Only the host sees them."""
    has_joined: bool = False
    """Whether they signed themselves up, so that nobody has vouched for their name."""

    @property
    def label(self) -> str:
        """The person's public name followed by their first id, which tells the host who is meant."""
        return next((printable(f"{self.name} [{key} {value}]") for key, value in self.ids.items()), self.name)

    @property
    def own_name(self) -> str:
        """The person's name in comparable form, without the number that tells namesakes apart."""
        numbered = _NUMBERED.fullmatch(self.name)
        return comparable_name(self.listed_name or (numbered[1] if numbered else self.name))


class Invitations(NamedTuple):
    """This sorts the rows of a roster into new people, known people and doubtful rows."""

    new: list[Invitee]
    known: list[Invitee]
    """The people who were invited before, updated with the name and ids that the roster now gives."""
    doubts: list[str]
    """A sentence for each row that was left out because it may be somebody who was invited before."""


def find_invitee(typed: str, people: Sequence[Invitee]) -> Invitee:
    """Return the invitee whom the host means by a typed name or label, or a new invitee if nobody has it.

    Raises `InputError` if several people have the name, or if it is not allowed as a name.
    """
    name = unicodedata.normalize("NFC", typed.strip())
    found = [each for each in people if typed.strip() in (each.name, each.label)] or [
        each
        for each in people
        if name in (unicodedata.normalize("NFC", form) for form in (each.name, each.label))
    ]
    namesakes = [each for each in people if unicodedata.normalize("NFC", each.listed_name or "") == name]
    if found and (len(namesakes) < 2 or unicodedata.normalize("NFC", found[0].label) == name):
        return found[0]
    if len(namesakes) > 1:
        raise InputError(
            f"{quoted(name)} could be {listed([quoted(each.label) for each in namesakes])}. Give one."
        )
    if namesakes:
        return namesakes[0]
    if joiners := [each for each in people if each.has_joined and each.own_name == comparable_name(name)]:
        raise InputError(
            f"{quoted(name)} could be {quoted(joiners[0].name)}, who signed up. Give that very name, or one "
            "that differs more."
        )
    if not _is_fit(name):
        raise InputError(f"{quoted(name)} cannot be a name. {_FIT_NAMES}")
    return Invitee(name, name, {})


class NameRefusedError(InputError):
    """Somebody cannot join a contest under the name that they chose. The message is worded for them."""


def self_invited(typed: str, people: Sequence[Invitee], opponents: Sequence[str]) -> Invitee:
    """Return a new invitee for somebody who signs themselves up under the name `typed`.

    Raises `NameRefusedError` if it is not allowed as a name, or could be taken for another's.
    """
    name = " ".join(unicodedata.normalize("NFC", typed).split())
    # A name with a bracket could be the label by which the host means somebody else.
    if not (_is_fit(name) and any(map(str.isalnum, name))) or "[" in name or BLANKS.search(name):
        raise NameRefusedError(f"That cannot be a name. {_FIT_NAMES} It needs a letter or a digit, and no [.")
    taken = [*opponents, *(form for each in people for form in (each.name, each.own_name))]
    if comparable_name(name) in map(comparable_name, taken):
        raise NameRefusedError("That name is taken. If it is yours, sign in with your token.")
    if any(look_alike(name, each) for each in taken):
        raise NameRefusedError("That name looks too much like one that is taken. Add a word or an initial.")
    return Invitee(name, name, {})


def _is_fit(name: str) -> bool:
    is_reserved = _LIKE_A_PATH.search(name) or re.search(r"@\d+$", name)
    return name.isprintable() and len(name) <= LONGEST_NAME and not is_reserved


def invitations(roster: Roster, people: Sequence[Invitee]) -> Invitations:
    """Sort a roster's rows into new people and those among `people`.

    An id decides, and a name is used only where no id matches.
    """
    sorting = _Sorting(roster.rows, people)
    sorting.match_by_id()
    sorting.doubt_joiners()
    sorting.match_by_name({row.lines: row.name for row in roster.rows}, people)
    unrecorded = [each for each in people if each.listed_name is None]
    if unrecorded and sorting.rows:
        sorting.match_by_name(_unrecorded_names(roster), unrecorded)
    sorting.doubt_respellings()
    return Invitations(_newcomers(list(sorting.rows.values()), people), sorting.known, sorting.doubts)


def _unrecorded_names(roster: Roster) -> dict[tuple[int, ...], str]:
    """Return, by each row's lines, the name under which a contest that recorded no ids knows the person.

    That is the `Name` cell alone, even beside a `Surname` column, or else an id.
    """
    sheet = sheet_of(roster.file, "the roster")
    place = next((at for at in sheet.layout.names if is_whole_name(sheet.headings[at])), None)
    names = {record.line: record.value(place) for record in sheet.body}
    return {row.lines: names[row.lines[0]] or row.name.removeprefix("Participant ") for row in roster.rows}


def _ids(holder: Row | Invitee) -> dict[str, str]:
    return {key_of(heading): comparable_id(value) for heading, value in holder.ids.items() if value}


def _contradicts(row: Row, person: Invitee) -> bool:
    theirs = _ids(person)
    return any(theirs.get(heading, value) != value for heading, value in _ids(row).items())


def _has_no_name(name: str | None, ids: dict[str, str]) -> bool:
    return name in ids.values()


class _Sorting:
    """This matches a roster's rows to the people whom a contest knows.

    Each row that is, or may be, such a person is moved out of `rows`, which ends with only the newcomers.
    """

    def __init__(self, rows: Sequence[Row], people: Sequence[Invitee]) -> None:
        self.rows = {row.lines: row for row in rows}
        self.known: list[Invitee] = []
        self.doubts: list[str] = []
        self._unclaimed = {each.name: each for each in people}

    def match_by_id(self) -> None:
        holders = defaultdict[str, list[Invitee]](list)
        for person in self._unclaimed.values():
            for value in set(_ids(person).values()):
                holders[value].append(person)
        claims = {}
        for row in self.rows.values():
            claims[row.lines] = {
                person.name: person
                for heading, value in _ids(row).items()
                for person in holders.get(value, ())
                # A heading may have been renamed, but numbers of two kinds can agree by chance.
                if _ids(person).get(heading) == value
                or not value.isdecimal()
                or (person.own_name == comparable_name(row.name) and not _contradicts(row, person))
            }
        claimants = Counter(name for found in claims.values() for name in found)
        for row in list(self.rows.values()):
            if not (found := list(claims[row.lines].values())):
                continue
            if len(found) == 1 and claimants[found[0].name] == 1 and _is_the_same(row, found[0]):
                self._bind(row, found[0])
            else:
                self._doubt(row, "has an id of", found)

    def doubt_joiners(self) -> None:
        """Hold back each row that has the name of somebody who signed up, since anybody can type a name."""
        joiners = {each.own_name: each for each in self._unclaimed.values() if each.has_joined}
        for row in list(self.rows.values()):
            if joiner := joiners.get(comparable_name(row.name)):
                self._doubt(row, "has the name of", [joiner], "If that is them, they need no token. ")

    def match_by_name(self, names: dict[tuple[int, ...], str], people: Sequence[Invitee]) -> None:
        rows_named, people_named = defaultdict[str, list[Row]](list), defaultdict[str, list[Invitee]](list)
        for row in self.rows.values():
            rows_named[comparable_name(names[row.lines])].append(row)
        for person in people:
            if person.name in self._unclaimed:
                for name in {person.own_name, comparable_name(person.name)}:
                    people_named[name].append(person)
        for name, rows in rows_named.items():
            free = [each for each in people_named[name] if each.name in self._unclaimed]
            found = [each for each in free if not all(_contradicts(row, each) for row in rows)]
            if fitting := [row for row in rows if not all(_contradicts(row, each) for each in found)]:
                self._match_namesakes(fitting, found)

    def _match_namesakes(self, rows: list[Row], people: list[Invitee]) -> None:
        numbered = {
            int(found[2]): each
            for each in people
            if each.listed_name is None and (found := _NUMBERED.fullmatch(each.name))
        }
        if len(rows) == len(people) == 1:
            self._bind(rows[0], people[0])
        elif sorted(numbered) == list(range(1, len(rows) + 1)):
            # Namesakes of whom there is no record were numbered in the order of their ids.
            in_order = sorted(rows, key=lambda row: [value for value in row.ids.values() if value])
            for number, row in enumerate(in_order, 1):
                self._bind(row, numbered[number])
        elif len(rows) >= len(people) and not any(map(_ids, rows)):
            for row, person in zip(rows, people, strict=False):  # Only their number can be compared.
                self._bind(row, person)
        else:
            for row in rows:
                advice = "To record their ids, first give the roster as it was when they were invited. "
                self._doubt(row, "has the name of", people, advice if _ids(row) else "")

    def doubt_respellings(self) -> None:
        """Hold back each row whose name is much like that of a known person with no id, as it may be a
        correction.
        """
        absent = {each.own_name: each for each in self._unclaimed.values() if not each.ids}
        for row in list(self.rows.values()):
            name = comparable_name(row.name)
            alike = [
                absent[each]
                for each in get_close_matches(name, absent, cutoff=_LEAST_LIKENESS)
                if re.findall(r"\d+", each) == re.findall(r"\d+", name)
            ]
            if alike:
                self._doubt(row, "has nearly the name of", alike)

    def _bind(self, row: Row, person: Invitee) -> None:
        del self.rows[row.lines], self._unclaimed[person.name]
        ids = {heading: value for heading, value in row.ids.items() if value}
        ids |= {heading: value for heading, value in person.ids.items() if key_of(heading) not in _ids(row)}
        name = person.listed_name if _has_no_name(row.name, row.ids) else None
        self.known.append(Invitee(person.name, name or row.name, ids))

    def _doubt(self, row: Row, likeness: str, people: Sequence[Invitee], advice: str = "") -> None:
        how = "who signed up" if all(each.has_joined for each in people) else "invited before"
        del self.rows[row.lines]
        self.doubts.append(
            f"Line {row.lines[0]}, {quoted(row.name)}, was left out: it {likeness} "
            f"{listed([quoted(each.label) for each in people])}, {how}. {advice}Invite anybody who "
            "is new by a NAME of their own."
        )


def _is_the_same(row: Row, person: Invitee) -> bool:
    """Return whether a row that shares an id with the person is that person's.

    A shared id is not proof, because rosters that number their rows reuse ids.
    """
    if person.own_name == comparable_name(row.name):
        return True
    if _contradicts(row, person):
        return False
    is_nameless = _has_no_name(row.name, row.ids) or _has_no_name(person.listed_name, person.ids)
    is_beyond_chance = any(len(each) > 4 for each in set(_ids(row).values()) & set(_ids(person).values()))
    return is_nameless or is_beyond_chance or are_alike(row.name, person.listed_name or person.name)


def _newcomers(rows: list[Row], people: Sequence[Invitee]) -> list[Invitee]:
    """Make an invitee of each row. Namesakes are numbered in order, since the site must not show an id."""
    taken = {unicodedata.normalize("NFC", each.name) for each in people}
    names = [_public_name(row) for row in rows]
    namesakes = Counter([*map(comparable_name, names), *(each.own_name for each in people)])
    numbers = {name: count(2 if name in taken else 1) for name in names}
    newcomers = []
    for row, own in zip(rows, names, strict=True):
        name = own
        if own in taken or own == _NAMELESS or namesakes[comparable_name(own)] > 1:
            name = next(each for number in numbers[own] if (each := f"{own} ({number})") not in taken)
        taken.add(name)
        newcomers.append(Invitee(name, row.name, {key: value for key, value in row.ids.items() if value}))
    return newcomers


def _public_name(row: Row) -> str:
    """Return the row's name without the characters that a name on the site cannot have."""
    if _has_no_name(row.name, row.ids):
        return _NAMELESS
    name = "".join(char if char.isprintable() else " " for char in unicodedata.normalize("NFC", row.name))
    name = " ".join(name.split())[: LONGEST_NAME - len(" (99999)")].strip()
    if not _is_fit(name):
        name = " ".join(re.sub(r"[/\\@.]", " ", name).split())
    return name or _NAMELESS
