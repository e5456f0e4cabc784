"""This module matches each piece of work to people on the roster, but only if nothing contradicts it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from arena.model.people import Author, Person, Work, label_of
from arena.people.identifiers import Identifiers
from arena.people.names import NameIndex, are_alike, fold_name
from arena.people.roster import Roster
from arena.text import listed


class _Claim(NamedTuple):
    """A claim says which roster rows, given by index, may be one author of a piece of work."""

    work: Work
    author: Author
    sure: frozenset[int] = frozenset()
    """The rows that are surely this author: one person's, or all of a group's."""
    possible: frozenset[int] = frozenset()
    """The rows that some evidence points to, where that evidence is not enough."""
    why: str = ""
    """Why the work is not surely anybody's, in words that follow the work's name."""


def people_of(works: Sequence[Work], roster: Roster | None) -> list[Person]:
    """Return a person for each row of the roster, then one for each author who is not surely on it.

    Without a roster, every author is a person.
    """
    if roster is None:
        return [_as_the_site_has(author, work) for work in works for author in work.authors]
    evidence = _Evidence(works, roster)
    claims = [evidence.claim_of(work, author) for work in works for author in work.authors]
    sure, possible = defaultdict[int, list[_Claim]](list), defaultdict[int, list[_Claim]](list)
    for claim in claims:
        for place in claim.sure:
            sure[place].append(claim)
        for place in claim.possible:
            possible[place].append(claim)
    teams = _work_of_teams(sure, roster)
    people = [
        _on_the_roster(place, roster, sure[place], possible[place], teams)
        for place in range(len(roster.rows))
    ]
    for claim in claims:
        if not any(people[place].work == claim.work.key for place in claim.sure):
            why = claim.why or "is one of several that could be the same person's"
            doubt = f"{_describe(claim.work, claim.author)} {why}."
            people.append(Person(name=claim.author.name or claim.work.name, work=claim.work.key, doubt=doubt))
    return people


def _describe(work: Work, author: Author) -> str:
    """Name a piece of work so that a teacher can find it in the download, as the start of a sentence."""
    place = work.source.rpartition("/")[2]
    number = f", number {author.number}" if author.number else ""
    return f"The work of {author.name or work.name} ({place}{number})"


def _as_the_site_has(author: Author, work: Work) -> Person:
    ids = {"id": author.number} if author.number else {}
    return Person(
        name=author.name or work.name, ids=ids | ({} if work.site == "folder" else author.ids), work=work.key
    )


def _on_the_roster(
    place: int, roster: Roster, sure: list[_Claim], possible: list[_Claim], teams: dict[str, list[Work]]
) -> Person:
    row, work, doubt = roster.rows[place], "", ""
    if len({claim.work.key for claim in sure}) == 1:
        work = sure[0].work.key
    elif sure:
        doubt = " ".join(f"{_describe(each.work, each.author)} may be theirs." for each in sure)
        doubt += (
            " Take the others out of their sources and mark those again, or give the roster the site's ids."
        )
    elif possible:
        doubt = " ".join(f"{_describe(each.work, each.author)} {each.why}." for each in possible[:3])
    elif shared := teams.get(row.group):
        if len(shared) == 1 and roster.file.columns.group:
            work = shared[0].key
        elif roster.file.columns.group:
            doubt = f"They handed in nothing, and others of {row.group} handed in different work."
        else:
            doubt = (
                f"They handed in nothing, but another member of {row.group} did. If a group shares that "
                "mark, name the column with --group-column."
            )
    return Person(name=row.name, ids=row.ids, work=work, doubt=doubt, lines=row.lines)


def _work_of_teams(sure: dict[int, list[_Claim]], roster: Roster) -> dict[str, list[Work]]:
    """Find, by group, the work that members handed in under their own names and that may be the whole
    group's.
    """
    teams = defaultdict[str, dict[str, Work]](dict)
    for place, claims in sure.items():
        # Moodle's default group is everybody who has none.
        if (group := roster.rows[place].group) and fold_name(group) != "defaultgroup":
            teams[group] |= {claim.work.key: claim.work for claim in claims}
    # Where members hand in work of their own, a column of groups is one of tutorials or sections.
    if not roster.file.columns.group and any(len(works) > 1 for works in teams.values()):
        return {}
    return {group: list(works.values()) for group, works in teams.items()}


class _Evidence:
    """This weighs names, ids and groups to find the roster rows that an author may be."""

    def __init__(self, works: Sequence[Work], roster: Roster) -> None:
        self._rows, self._names = roster.rows, NameIndex([row.name for row in roster.rows])
        self._groups = defaultdict[str, set[int]](set)
        for place, row in enumerate(roster.rows):
            if group := fold_name(row.group):
                self._groups[group].add(place)
        self._by_id = defaultdict[str, set[int]](set)
        """The indexes of the rows, by each of their ids. Of an address only the part before the @ is used."""
        for place, row in enumerate(roster.rows):
            for value in filter(None, row.ids.values()):
                self._by_id[value.partition("@")[0].casefold()].add(place)
        authors = [
            (work, author) for work in works for author in work.authors if not self._members(work, author)
        ]
        self._ids = Identifiers(authors, roster.rows, self._names)

    def claim_of(self, work: Work, author: Author) -> _Claim:
        named = self._names.rows_named(author.name) or self._members_named(work, author)
        if members := self._members(work, author):
            return self._claim_of_group(work, author, members, named)
        agreeing = self._ids.rows_agreeing(work, author)
        fitting = [
            place
            for place in agreeing or named
            if not self._ids.contradicts(work, author, place) and self._name_fits(work, author, place, named)
        ]
        # Of two namesakes, only an id that agrees can tell one from the other.
        if len(fitting) == 1 and (len(named) == 1 or self._ids.confirms(work, author, fitting[0])):
            return _Claim(work, author, sure=frozenset(fitting))
        if fitting:
            why = f"could be that of {self._listed(agreeing | named, 'or')}"
        elif agreeing:
            why = f"has an id of {self._listed(agreeing)}, but not the same name or other ids"
        elif named:
            why = f"has the name of {self._listed(named)}, but another id"
        elif named := self._names.rows_alike(author.name):
            why = f"is not on the roster, but its name is like {self._listed(named)}"
        elif named := self._rows_hinted(work, author):
            why = f"is not on the roster, but its name holds the name or an id of {self._listed(named)}"
        else:
            why = "is not on the roster"
        return _Claim(work, author, possible=frozenset(agreeing | named), why=why)

    def _members(self, work: Work, author: Author) -> set[int]:
        """Return the rows of the group that has the author's name. Gradescope never names a group."""
        return set() if work.site == "Gradescope" else self._groups.get(fold_name(author.name), set())

    def _members_named(self, work: Work, author: Author) -> set[int]:
        """Find the rows that fit `GROUP-NAME`, which is what Moodle calls each member's copy of a group's
        work.
        """
        return {
            place
            for group, name in (_halves(author.name) if work.site == "Moodle" else ())
            for place in self._names.rows_named(name)
            if place in self._groups.get(fold_name(group), ())
        }

    def _rows_hinted(self, work: Work, author: Author) -> set[int]:
        """Find the rows whose name ends the author's, or whose id is a word of a plain file's name."""
        places = {place for _, name in _halves(author.name) for place in self._names.rows_named(name)}
        if work.site == "folder":
            words = {author.name.casefold(), *re.split(r"[\W_]+", author.name.casefold())}
            places |= {place for word in words for place in self._by_id.get(word, ())}
        return places

    def _claim_of_group(self, work: Work, author: Author, members: set[int], named: set[int]) -> _Claim:
        # Moodle's number is then the group's, and says nothing of anybody. Canvas's is one member's.
        agreeing = self._ids.rows_agreeing(work, author) if work.site == "Canvas" else set()
        outsiders = named | agreeing
        # Canvas drops the punctuation from a name, so that `Team 1.1` and `Team 11` become one.
        if len(groups := self._groups_of(members)) > 1:
            meant = groups & (self._groups_of(agreeing) if work.site == "Canvas" else {_spelt(author.name)})
            if len(meant) != 1:
                return _Claim(
                    work, author, possible=frozenset(members), why="could be that of several groups"
                )
            members = {place for place in members if _spelt(self._rows[place].group) in meant}
        if named == members or not (outsiders - members or named):
            return _Claim(work, author, sure=frozenset(members))
        why = f"has the name of a group, but also the name or id of {self._listed(outsiders)}"
        return _Claim(work, author, possible=frozenset(members | outsiders), why=why)

    def _groups_of(self, places: set[int]) -> set[str]:
        return {_spelt(self._rows[place].group) for place in places}

    def _name_fits(self, work: Work, author: Author, place: int, named: set[int]) -> bool:
        if named:
            return place in named
        # Nobody has another's address or user name by chance, as they may have a number.
        is_beyond_chance = self._ids.agrees_beyond_chance(work, author, place)
        has_no_name = not author.name or author.name in author.ids.values()
        return has_no_name or is_beyond_chance or are_alike(author.name, self._rows[place].name)

    def _listed(self, places: set[int], last_word: str = "and") -> str:
        rows = sorted((self._rows[place] for place in places), key=lambda row: (row.name, *row.ids.values()))
        names = [label_of(row.name, row.ids) for row in rows]
        return listed(names, last_word)


def _spelt(group: str) -> str:
    return re.sub(r"[\s_]", "", group.casefold())


def _halves(name: str) -> list[tuple[str, str]]:
    """List each way to cut a name in two at a hyphen."""
    return [(name[:at], name[at + 1 :]) for at, char in enumerate(name[:200]) if char == "-"]
