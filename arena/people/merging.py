"""This module merges a command's downloads and roster into a class, and makes an entry for each bot."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from hashlib import sha256

from msgspec import structs

from arena.bots import files_of_folder
from arena.errors import InputError
from arena.files.digests import digest_of
from arena.files.paths import named_from
from arena.model.people import Enrolment, Person, Work
from arena.people.confining import confine
from arena.people.downloads import Download, download_in
from arena.people.intake import Intake
from arena.people.matching import people_of
from arena.people.plain import IsOnRoster, roster_test
from arena.people.roster import Roster, parse_roster, read_roster
from arena.people.superseding import latest_works, require_whole, with_doubts_of_order
from arena.settings.entry import Entry
from arena.settings.options import Settings
from arena.settings.values import absolute
from arena.text import counted, listed, printable, quoted


def merge_downloads(settings: Settings, earlier: Enrolment) -> Intake:
    """Read the settings' downloads and roster, and merge their work into the `earlier` class."""
    roster = _roster(settings, earlier)
    if not roster and any(work.site == "folder" for work in earlier.works):
        # A folder that `resume` adds is people's work, as the first was.
        engines = tuple(structs.replace(entry, by_person=True) for entry in settings.engines)
        settings = structs.replace(settings, engines=engines)
    is_on_roster = roster_test(roster) if roster else None
    downloads = [
        (entry, None if entry.name else _download(entry, settings, is_on_roster))
        for entry in settings.engines
    ]
    found = [download for _, download in downloads if download]
    if not (found or earlier.works):
        if settings.roster:
            raise InputError("--roster is for submissions, and nothing that is named holds any.")
        return Intake(settings, earlier, {}, {}, [])
    if any(each.work.site != "folder" for download in found for each in download.hand_ins):
        settings = confine(settings)
    terms, sources = _terms_of(settings), {absolute(each.program, each.base) for each in settings.engines}
    hand_ins = [
        each._replace(work=structs.replace(each.work, terms=terms, digest=_digest(each.files)))
        for download in found
        for each in download.hand_ins
    ]
    require_whole(each.work for each in hand_ins)
    ordered = with_doubts_of_order([each.work for each in hand_ins])
    hand_ins = [each._replace(work=work) for each, work in zip(hand_ins, ordered, strict=True)]
    works, replaced = latest_works([each.work for each in hand_ins], earlier, sources)
    entered = {each.work.key: each for each in hand_ins if works.get(each.work.key) is each.work}
    _require_entered((work for work in works.values() if work.key not in entered), earlier, terms)
    in_order = sorted(works.values(), key=lambda work: work.key)
    people = people_of(in_order, roster)
    names, entries = _entrants_names(in_order, people), list[Entry]()
    for entry, download in downloads:
        if download is None:
            entries.append(entry)
            continue
        keys = (each.work.key for each in download.hand_ins)
        own = [entered[key] for key in keys if key in entered and entered[key].work.source == download.source]
        entries += sorted(
            (
                structs.replace(entry, name=names[each.work.key], person=each.work.key, files=each.files)
                for each in own
                if each.files
            ),
            key=lambda each: each.name.casefold(),
        )
    enrolment = Enrolment(
        works=tuple(in_order),
        people=tuple(people),
        replaced=tuple(replaced),
        strays={source: files for source, files in earlier.strays.items() if source not in sources}
        | {download.source: tuple(download.strays) for download in found},
        roster=roster and roster.file,
    )
    notes = [note for download in found for note in download.notes] + _notes_on(people, roster)
    return Intake(structs.replace(settings, engines=tuple(entries)), enrolment, entered, names, notes)


def _download(entry: Entry, settings: Settings, is_on_roster: IsOnRoster | None) -> Download | None:
    try:
        return download_in(entry, settings, is_on_roster=is_on_roster)
    except InputError as error:
        raise InputError(f"engine {quoted(entry.program)}: {error}") from None


def _roster(settings: Settings, earlier: Enrolment) -> Roster | None:
    if not settings.roster:
        return parse_roster(earlier.roster, "the run's roster") if earlier.roster else None
    return read_roster(settings.roster, settings.columns)


def _require_entered(kept: Iterable[Work], earlier: Enrolment, terms: str) -> None:
    """Refuse kept work that would have to be entered again, since this command does not name its source.

    Such work is not in the run yet, or was entered under other `terms`.
    """
    playing = set(map(id, earlier.works))
    for work in kept:
        if id(work) not in playing or work.terms not in ("", terms):
            raise InputError(
                f"the run also has work from {work.source}, which would have to be entered again, since "
                "the limit, the starter code or a download has changed. Name that source too, or choose "
                "another --out."
            )


def _terms_of(settings: Settings) -> str:
    """Hash the settings with which a bot is put together: limit, starter code, adapter, build and install."""
    starter = (
        named_from(settings.with_, files_of_folder(settings.with_))
        if settings.with_ and os.path.isdir(settings.with_)
        else {}
    )
    adapter = {"adapter": settings.adapter} if settings.adapter and os.path.isfile(settings.adapter) else {}
    terms = (
        settings.limit,
        _digest(starter),
        _digest(adapter) if adapter else settings.adapter,
        settings.build,
        settings.install,
    )
    return sha256(ascii(terms).encode()).hexdigest()[:16]


def _digest(files: dict[str, str]) -> str:
    digest = sha256()
    for name, path in sorted(files.items()):
        digest.update(
            ascii(
                (name, digest_of(path) if os.access(path, os.R_OK) and os.path.isfile(path) else "")
            ).encode()
        )
    return digest.hexdigest()[:16]


def _entrants_names(works: Sequence[Work], people: Sequence[Person]) -> dict[str, str]:
    """Name each piece of work, by key, after the one person who gets its mark, or as its download does."""
    owners, names = Counter(person.work for person in people), {work.key: work.name for work in works}
    names |= {person.work: person.name for person in people if person.work and owners[person.work] == 1}
    names = {key: name[:200].encode(errors="replace").decode() for key, name in names.items()}
    # An id would tell namesakes apart better, but a league's names may be published.
    namesakes, seen = Counter(names.values()), Counter[str]()
    for key, name in names.items():
        seen[name] += 1
        if namesakes[name] > 1:
            names[key] = f"{name} ({seen[name]})"
    return names


def _notes_on(people: Sequence[Person], roster: Roster | None) -> list[str]:
    if roster is None:
        return []
    strangers = [printable(person.doubt) for person in people if not person.lines]
    notes = [*roster.notes, *strangers]
    members = defaultdict[str, list[str]](list)
    for person in people:
        if person.work and person.lines:
            members[person.work].append(printable(person.name))
    if teams := [names for names in members.values() if len(names) > 1]:
        notes.append(
            f"Groups share {counted(len(teams), 'submission')}. The largest group is "
            f"{listed(max(teams, key=len))}."
        )
    if strangers and not any(row.group for row in roster.rows):
        notes.append(
            f"{counted(len(strangers), 'submission')} could not be matched to the roster. If they are "
            "groups' work, give the roster a column `group`, and each member gets the group's mark."
        )
    return notes
