"""A class's submissions as Canvas, Moodle, Gradescope and GitHub Classroom deliver them: one bot a person."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile
from typing import Any, NamedTuple

from arena.bots.folders import MOST_ENTRIES, bots_in, folder_of_bots
from arena.bots.programs import find_folder, stem_of
from arena.bots.snapshots import files_of_folder, named_from
from arena.bots.unpacking import innermost, is_packed, packed_name, unpacked
from arena.errors import InputError
from arena.files import read_text
from arena.model.people import Author, HandedFile, Site, Work
from arena.settings.entry import Entry
from arena.settings.options import Settings
from arena.settings.values import absolute

LARGEST_METADATA = 64 << 20
_CANVAS = re.compile(r"(?P<name>[^\W\d_].*?)_(?:(?i:late)_)?(?P<id>\d+)_(?P<order>\d{3,})_(?P<file>.+)")
_COPY_NUMBER = re.compile(r"(?:-\d{1,2}| ?\(\d{1,2}\))+(?=(\.tar)?\.\w+$)")
_MOODLE = re.compile(r"(?P<name>.+)_(?P<id>\d+)_assignsubmission_(?P<kind>file|onlinetext)(?:_(?P<file>.*))?")
_GRADESCOPE = "submission_metadata.yml"


class HandIn(NamedTuple):
    """A piece of work, and the files from which its bot is made."""

    work: Work
    files: dict[str, str]
    """By name in the bot's folder, where each lies. Empty if nothing in it could be a bot."""


class Download(NamedTuple):
    source: str
    """Its absolute path."""
    hand_ins: list[HandIn]
    strays: list[HandedFile]
    """The files that are nobody's."""
    notes: list[str]


class Person(NamedTuple):
    name: str
    ids: tuple[str, ...] = ()
    files: dict[str, str] = {}  # noqa: RUF012


def _hand_in(person: Person, site: Site, source: str) -> HandIn:
    if site in ("Canvas", "Moodle"):
        author = Author(name=person.name, number=person.ids[0])
    elif site == "Gradescope":
        author = Author(name=person.name, ids={"email" if "@" in each else "id": each for each in person.ids})
    else:
        author = Author(name=person.name, ids={"username": person.name})
    key = f"{site} {person.ids[-1] if person.ids else f'{source}/{person.name}'}"
    return HandIn(Work(key=key, site=site, name=person.name, authors=(author,), source=source), person.files)


def download_in(entry: Entry, settings: Settings) -> Download | None:
    """None if the entry is no download. With a roster, any folder of bots is one."""
    path = absolute(entry.program, entry.base)
    is_archive = is_packed(path) and os.path.isfile(path) and not path.lower().endswith(".ipynb")
    if not (folder := unpacked(path) if is_archive else find_folder(entry.program, entry.base)):
        return None
    people: list[Person] = []
    site: Site = "folder"
    readers: dict[Site, Any] = {
        "Gradescope": _gradescope,
        "Moodle": _moodle,
        "Canvas": _canvas,
        "GitHub Classroom": _classroom,
    }
    for place in (folder, *_wrapped(folder)):
        for name, read in readers.items():
            if not people and (people := read(place)):
                site = name
    if (
        not people
        and (settings.roster or entry.by_person)
        and not entry.added
        and (bots := folder_of_bots(entry))
    ):
        people = [
            Person(
                stem_of(packed_name(each)) if os.path.isfile(each) else os.path.basename(each),
                files=_files(each),
            )
            for each in bots_in(bots, sandbox=settings.sandbox)[0]
        ]
    if not people:
        return None
    return Download(path, [_hand_in(person, site, path) for person in people], [], [])


def _wrapped(folder: str) -> Iterator[str]:
    while (
        len(paths := _listing(folder)) == 1
        and os.path.isdir(folder := paths[0])
        and not os.path.islink(folder)
    ):
        yield folder


def _listing(folder: str) -> list[str]:
    names = sorted(name for name in os.listdir(folder) if name[0] != "." and name != "__MACOSX")
    if len(names) > MOST_ENTRIES:
        raise InputError(f"{folder} holds more than the limit of {MOST_ENTRIES:,} files and folders.")
    return [os.path.join(folder, name) for name in names]


def _files(path: str, name: str = "") -> dict[str, str]:
    if os.path.islink(path):
        return {}
    if os.path.isdir(path):
        with suppress(InputError, OSError):
            return named_from(inner := innermost(path), files_of_folder(inner, hidden=True))
        return {}
    return {name or os.path.basename(path): path}


def _canvas(folder: str) -> list[Person]:
    paths = _listing(folder)
    found = [(match, path) for path in paths if (match := _CANVAS.fullmatch(os.path.basename(path)))]
    if 2 * len(found) <= len(paths):
        return []
    people: dict[str, Person] = {}
    for match, path in sorted(found, key=lambda pair: int(pair[0]["order"])):
        person = people.setdefault(match["id"], Person(match["name"], (match["id"],), files={}))
        # Canvas numbers a file whose name it has had before.
        name = _COPY_NUMBER.sub("", match["file"])
        person.files.pop(name, None)
        person.files.update(_files(path, name))
    return list(people.values())


def _moodle(folder: str) -> list[Person]:
    people: dict[str, Person] = {}
    for path in _listing(folder):
        if match := _MOODLE.fullmatch(os.path.basename(path)):
            person = people.setdefault(match["id"], Person(match["name"], (match["id"],), files={}))
            person.files.update(_files(path, match["file"] or "") if match["kind"] == "file" else {})
    return list(people.values())


def _gradescope(folder: str) -> list[Person]:
    if not os.path.isfile(path := os.path.join(folder, _GRADESCOPE)):
        return []
    import yaml

    people: dict[str, Person] = {}
    try:
        loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # It makes only text, lists and tables.
        submissions = yaml.load(read_text(path, LARGEST_METADATA), loader)
        for key, submission in sorted(submissions.items(), key=lambda pair: pair[1].get(":created_at", "")):
            place = os.path.join(folder, os.path.basename(key))
            for each in submission[":submitters"]:
                ids = tuple(str(each[field]) for field in (":sid", ":email") if each.get(field))
                files = _files(place) if os.path.exists(place) else {}
                people[ids[-1] if ids else each[":name"]] = Person(str(each[":name"]), ids, files=files)
    except (yaml.YAMLError, AttributeError, KeyError, TypeError, RecursionError):
        raise InputError(
            f"{_GRADESCOPE} is not as Gradescope writes it. Export the submissions again."
        ) from None
    return list(people.values())


def _classroom(folder: str) -> list[Person]:
    """Clones called ASSIGNMENT-USER."""
    clones = [path for path in _listing(folder) if os.path.isdir(path)]
    words = zip(*(os.path.basename(path).split("-")[:-1] for path in clones), strict=False)
    prefix = "-".join(each[0] for each in takewhile(lambda each: len(set(each)) == 1, words))
    if (
        len(clones) < 2
        or not prefix
        or not all(os.path.exists(os.path.join(path, ".git")) for path in clones)
    ):
        return []
    users = {os.path.basename(path)[len(prefix) + 1 :]: path for path in clones}
    return [Person(user, (user,), files=_files(path)) for user, path in users.items()]
