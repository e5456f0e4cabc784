"""A class as a run keeps it: what was handed in, and who gets the mark for it."""

from typing import Literal

from msgspec import Struct

Site = Literal["Canvas", "Moodle", "Gradescope", "Blackboard", "GitHub Classroom", "folder"]


class Author(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """A student or a group, as the course site names them."""

    name: str
    """The name is empty if the site hides it."""
    number: str = ""
    """The site's own number for them, which a roster need not have."""
    ids: dict[str, str] = {}
    """Whichever of their `id`, `email` and `username` the site gives."""


class HandedFile(Struct, frozen=True, omit_defaults=True):
    """A file of a download, or a whole folder that was passed over, and what became of it."""

    path: str
    """The path starts in the download. A file in an archive follows the archive's name and a slash."""
    fate: Literal["played", "superseded", "passed over"]
    reason: str = ""


class Work(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """What one student or group handed in. It plays as one entrant, whoever gets its mark."""

    key: str
    """The key tells this work from any other's, in every download and whatever the roster says."""
    site: Site
    name: str
    """What the download calls it."""
    authors: tuple[Author, ...]
    source: str
    """The absolute path of the download or folder that it came from."""
    order: str = ""
    """This sorts after that of any earlier work with the same key. It is empty if the site has no order."""
    files: tuple[HandedFile, ...] = ()
    doubt: str = ""
    """Why it is not sure which bot was meant, as a sentence that names no path of this machine."""
    digest: str = ""
    """A hash of its files."""
    terms: str = ""
    """A hash of the limit, starter code and other settings with which its bot was put together."""


class Person(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """A row of the marks: somebody on the roster, or the author of work that is nobody's there."""

    name: str
    ids: dict[str, str] = {}
    """The ids are under the roster's headings, or with no roster under the site's."""
    work: str = ""
    """The key of the work whose mark they get; empty if they have none for sure."""
    doubt: str = ""
    """Why some work may or may not be theirs, or why theirs has no place on the roster."""
    lines: tuple[int, ...] = ()
    """Where their rows start in the roster's file, from 1; empty if they are not on one."""


class Columns(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """The headings that the user named in a roster. What is left empty is found from the headings."""

    names: tuple[str, ...] = ()
    ids: tuple[str, ...] = ()
    group: str = ""
    mark: str = ""


class RosterFile(Struct, frozen=True, kw_only=True):
    """A roster as it was given, from which the gradebook is made."""

    content: bytes
    columns: Columns = Columns()


class Enrolment(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """Everybody in a run's downloads and on its roster."""

    works: tuple[Work, ...] = ()
    people: tuple[Person, ...] = ()
    replaced: tuple[Work, ...] = ()
    """Work that later work from another download has superseded."""
    strays: dict[str, tuple[HandedFile, ...]] = {}
    """These files, listed by source, are nobody's."""
    roster: RosterFile | None = None
