"""This module works out from a roster's headings which columns hold names, ids and groups."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from arena.errors import InputError, unknown
from arena.model.people import Columns
from arena.text import quoted

# Headings are compared by `key_of`. Where a roster has several of one list, the earliest in the list counts.
_WHOLE_NAMES = (
    "fullname studentname studentfullname name names displayname sortablename participantname lastfirst "
    "firstlast lastnamefirstname firstnamelastname firstnamesurname namelastfirst vollstandigername "
    "nomcomplet nombrecompleto nomecompleto volledigenaam imieinazwisko nom nombre nome naam namn navn nimi "
    "student students participant candidate learner pupil"
)
_FIRST_NAMES = (
    "firstname firstnames givenname givennames forename forenames studentfirstname first fname vorname "
    "prenom voornaam fornamn fornavn etunimi imie jmeno"
)
_LAST_NAMES = (
    "lastname surname familyname studentlastname studentsurname last lname nachname familienname "
    "nomdefamille apellido apellidos cognome sobrenome achternaam efternamn etternavn sukunimi nazwisko "
    "prijmeni"
)
_NAMES = frozenset(f"{_WHOLE_NAMES} {_FIRST_NAMES} {_LAST_NAMES}".split())
_GROUPS = (
    "team teamname projectgroup group groupname groups teams gruppe groupe grupo gruppo groep teamid "
    "teamnumber teamno groupid groupnumber groupno"
)
_OWNERS = (
    "students?|user|sis|login|canvas|moodle|github|net|school|university|uni|college|campus|candidate|"
    "participant|person|personal|learner|integration|orgdefined|roster|institutional|unique"
)
_PERSONAL_ID = re.compile(
    f"(?:{_OWNERS}){{0,3}}(?:id|identifier|email|mail|username|login)(?:number|no|nummer|address|adresse)?"
    "|(?:student|candidate|matric|matriculation|registration|roll|exam)(?:number|no|num|nr)"
    "|sid|uid|github|githubhandle|matrikelnummer|matrikelnr|anmeldename|benutzername|kennung|identifiant"
    "|identificador|identificativo|courriel|adressedecourriel|numerodidentification|direcciondecorreo"
    "|correo|correoelectronico|numerodeid|emailadres"
)
_SOME_ID = re.compile(r"(?:[a-z]+ ){1,3}(?:id|identifier|e ?mail|user ?name|login)(?: number| address)?")
_NOT_PERSONAL = re.compile(
    "group|team|pair|partner|section|course|class|submission|assignment|attempt|term|module|cohort|project|"
    "lab|room|tutor|teacher|instructor|advis[eo]r|grader|marker|supervisor|parent|guardian|program|"
    r"department|account|\b(?:ta|row|file|bot|quiz|has|valid|site|org|unit|seat)\b"
)


class Layout(NamedTuple):
    """A layout gives the indexes of the roster columns that say who somebody is."""

    names: tuple[int, ...]
    """The columns whose cells, joined in this order, make a person's name."""
    spare_names: tuple[int, ...]
    """The columns that make the name in a row where the `names` columns are empty."""
    ids: tuple[int, ...]
    likely_ids: tuple[int, ...]
    """These columns of `ids`, such as `Banner ID`, identify a person only if no two people share a value."""
    group: int | None


def key_of(heading: str) -> str:
    """Return a heading without case, accents, spaces or punctuation, which is how headings are compared."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", heading[:200]).casefold()))


def is_name(heading: str) -> bool:
    """Return whether a heading is that of a person's whole name, first name or last name."""
    return key_of(heading) in _NAMES


def is_whole_name(heading: str) -> bool:
    """Return whether a heading is that of a person's whole name, such as `Name` or `Student`."""
    return key_of(heading) in _WHOLE_NAMES.split()


def is_id(heading: str) -> bool:
    """Return whether a heading is surely that of a person's id.

    `Sid` is a name, and an address is no heading.
    """
    return heading != "Sid" and "@" not in heading and bool(_PERSONAL_ID.fullmatch(key_of(heading)))


def _is_likely_id(heading: str) -> bool:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading[:200])
    words = " ".join(re.findall(r"[^\W_]+", spaced)).casefold()
    return not is_id(heading) and bool(_SOME_ID.fullmatch(words)) and not _NOT_PERSONAL.search(words)


def weight_as_headings(cells: Sequence[str], columns: Columns) -> int:
    """Count the different cells of a row that read as the heading of a name or an id."""
    named = {key_of(each) or each for each in (*columns.names, *columns.ids)}
    return sum(
        (key_of(cell) or cell) in named or is_name(cell) or is_id(cell) or _is_likely_id(cell)
        for cell in set(cells)
    )


def places_of(heading: str, headings: Sequence[str]) -> list[int]:
    """Return the indexes of the columns with exactly this heading, or else with it but for case and
    punctuation.
    """
    exact, key = [at for at, each in enumerate(headings) if each == heading], key_of(heading)
    return exact or [at for at, each in enumerate(headings) if key and key_of(each) == key]


def layout_of(headings: Sequence[str], columns: Columns) -> Layout:
    """Find the columns of names, ids and groups, using those that the user named in `columns` first.

    Raises `InputError` for a missing or repeated heading, and leaves it to the caller to name the file.
    """

    def only(heading: str, option: str) -> int:
        if not (places := places_of(heading, headings)):
            raise InputError(f"{option}: {unknown('column', heading, filter(None, headings))}")
        if len(places) > 1:
            raise InputError(f"two columns are headed {quoted(heading)}. Rename or delete one.")
        return places[0]

    ids = tuple(only(each, "--id-column") for each in columns.ids)
    group = only(columns.group, "--group-column") if columns.group else None
    free = {key_of(each): each for at, each in enumerate(headings) if at not in (*ids, group)}

    def first_of(keys: str) -> tuple[int, ...]:
        return next(((only(free[key], ""),) for key in keys.split() if key in free), ())

    spare: tuple[int, ...] = ()
    if not (names := tuple(only(each, "--name-column") for each in columns.names)):
        whole, first, last = first_of(_WHOLE_NAMES), first_of(_FIRST_NAMES), first_of(_LAST_NAMES)
        # Beside one part of a name, `Name` is the other: as in `Name,Surname` and in `Name,Vorname`.
        names, spare = (whole, first + last) if whole and first and last else (first + whole + last, ())
    if group is None:
        group = next((at for at in first_of(_GROUPS) if at not in names), None)
    if ids:
        return Layout(names, spare, ids, (), group)
    ids = tuple(only(each, "") for each in free.values() if is_id(each) or _is_likely_id(each))
    return Layout(names, spare, ids, tuple(at for at in ids if _is_likely_id(headings[at])), group)
