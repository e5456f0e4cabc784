"""This module compares the ids that a course site gives with the ids in a roster's columns."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from arena.model.people import Author, Work
from arena.people.names import NameIndex, are_alike, fold_name
from arena.people.roster import Row

_PARTICIPANT = re.compile(r"[^\d@]*[^\W\d_][^\d@]*[ /][^\d@]*(\d+)")
"""This matches how Moodle's worksheet names somebody in any language: `Participant 41`, `Teilnehmer/in41`."""
_USUAL_HEADINGS = {
    "Canvas": ("id", "userid", "canvasid", "canvasuserid"),
    "id": ("id", "sid", "studentid", "sisuserid", "idnumber"),
}
"""The roster headings that are assumed to hold each kind of id, unless the class's data contradict it."""


def _plain(value: str) -> str:
    """Return an id in the form in which it is compared.

    Spreadsheets drop a number's leading zeros and may add a decimal point, so both are removed.
    """
    found = re.fullmatch(r"0*(\d+)(?:\.0)?", value) or _PARTICIPANT.fullmatch(value)
    return found[1] if found else value.casefold()


def _ids_of(work: Work, author: Author) -> Iterator[tuple[str, str]]:
    """Yield the kind and value of each id that the site gives for an author.

    The kind of a site's own number is the site's name.
    """
    for kind, value in {work.site: author.number, **author.ids}.items():
        if value:
            yield kind, _plain(value)


class Identifiers:
    """This works out which roster columns hold each kind of id, and compares authors with rows by them.

    A site's own number counts as a roster id only if a column's heading, form or values show that it is one.
    A row is given by its index in the roster, called its `place`.
    """

    def __init__(self, authors: Sequence[tuple[Work, Author]], rows: Sequence[Row], names: NameIndex) -> None:
        self._cells = [{heading: _plain(cell) for heading, cell in row.ids.items() if cell} for row in rows]
        self._places = defaultdict[tuple[str, str], set[int]](set)
        for place, cells in enumerate(self._cells):
            for heading, cell in cells.items():
                self._places[heading, cell].add(place)
        headings = list(dict.fromkeys(heading for cells in self._cells for heading in cells))
        agreeing, differing, nameless = (Counter[tuple[str, str]]() for _ in range(3))
        for work, author in authors:
            named, has_name = names.rows_named(author.name), author.name not in ("", *author.ids.values())
            for kind, value in _ids_of(work, author):
                for heading in headings:
                    found = self._places.get((heading, value), set())
                    if not has_name:
                        nameless[kind, heading] += bool(found)
                    elif found & named or any(are_alike(author.name, rows[each].name) for each in found):
                        agreeing[kind, heading] += 1
                    elif any(heading in self._cells[each] for each in named):
                        differing[kind, heading] += 1
        self._columns = defaultdict[str, list[str]](list)
        """The headings of the columns that hold each kind of id."""
        self._shaky = {pair for pair, count in differing.items() if count >= agreeing[pair]}
        """The pairs of kind and heading whose ids differ at least as often as they agree, as by chance."""
        # Canvas gives a group's work a member's number, and `authors` leaves groups out.
        for kind in {"Canvas", *(kind for work, author in authors for kind, _ in _ids_of(work, author))}:
            evident = [
                heading
                for heading in headings
                if _is_evident(kind, [row.ids.get(heading, "") for row in rows])
            ]
            self._columns[kind] = evident or [
                heading
                for heading in headings
                if _holds(
                    kind, heading, agreeing[kind, heading], differing[kind, heading], nameless[kind, heading]
                )
            ]

    def rows_agreeing(self, work: Work, author: Author) -> set[int]:
        """Return the indexes of the rows that have one of the author's ids."""
        return {
            place
            for kind, value in _ids_of(work, author)
            for heading in self._columns[kind]
            for place in self._places.get((heading, value), ())
        }

    def confirms(self, work: Work, author: Author, place: int) -> bool:
        """Return whether an id of the author matches the row surely enough to make up for a doubtful name."""
        return any(
            self._cells[place].get(heading) == value
            and not (value.isdecimal() and (kind, heading) in self._shaky)
            for kind, value in _ids_of(work, author)
            for heading in self._columns[kind]
        )

    def contradicts(self, work: Work, author: Author, place: int) -> bool:
        """Return whether the row has a different id of a kind that the author also has.

        Work from a plain folder never contradicts a row, since its only id is a file's name.
        """
        return work.site != "folder" and any(
            cells and value not in cells for _, value, cells in self._compared(work, author, place)
        )

    def agrees_beyond_chance(self, work: Work, author: Author, place: int) -> bool:
        """Return whether the author and the row share an id that is not a mere number, such as an address."""
        return any(
            value in cells and not value.isdecimal()
            for _, value, cells in self._compared(work, author, place)
        )

    def _compared(self, work: Work, author: Author, place: int) -> Iterator[tuple[str, str, list[str]]]:
        cells = self._cells[place]
        for kind, value in _ids_of(work, author):
            yield kind, value, [cells[heading] for heading in self._columns[kind] if heading in cells]


def _is_evident(kind: str, cells: list[str]) -> bool:
    """Return whether the form of a column's cells shows that they are ids of this kind."""
    if kind == "Moodle":
        return all(_PARTICIPANT.fullmatch(cell) for cell in cells if cell)
    return kind == "email" and any("@" in cell for cell in cells)


def _holds(kind: str, heading: str, agreeing: int, differing: int, nameless: int) -> bool:
    """Return whether a column holds ids of this kind, judging by three counts of authors.

    The `agreeing` match a row in both name and id, the `differing` match in name only, and the `nameless`
    have no name but match in id.
    """
    if kind == "Moodle":  # Its numbers run on from one student to the next, as a roster's may.
        return agreeing > differing or (nameless > 0 and not differing)
    if fold_name(heading) in _USUAL_HEADINGS.get(kind, ()) and (agreeing or differing < 2):
        return True
    if kind == "Canvas":
        return agreeing >= max(differing, 1)
    return bool(agreeing or nameless)
