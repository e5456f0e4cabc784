"""These values describe a class as a run stores it: what was handed in, and who gets the mark for it."""

from typing import Literal

from msgspec import Struct

Site = Literal["Canvas", "Moodle", "Gradescope", "Blackboard", "GitHub Classroom", "folder"]


class Author(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """An author is a student or a group, as the course site names them."""

    name: str
    """The author's name, or empty if the site hides it."""
    number: str = ""
    """The site's own number for the author, which a roster need not have."""
    ids: dict[str, str] = {}
    """This holds the author's `id`, `email` and `username` under those keys, if the site gives them."""


class HandedFile(Struct, frozen=True, omit_defaults=True):
    """This records what became of one file of a download, or of a whole folder with one fate."""

    path: str
    """The path within the download. A file in an archive follows the archive's name and a slash."""
    fate: Literal["played", "superseded", "passed over"]
    reason: str = ""
    """Why the file had this fate, worded for the teacher."""
    by_starter: bool = False
    """Whether the file was superseded by the course's starter file of the same name."""


class Work(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """A piece of work is what one student or group handed in.

    It plays as one entrant, whoever gets its mark.
    """

    key: str
    """The text that identifies this author's work in every download, whatever the roster says."""
    site: Site
    name: str
    """The name that the download gives the work."""
    authors: tuple[Author, ...]
    source: str
    """The absolute path of the download or folder that the work came from."""
    order: str = ""
    """A text that sorts after that of any earlier work with the same key, or empty if the site has no order.
    """
    files: tuple[HandedFile, ...] = ()
    doubt: str = ""
    """Why it is not sure which bot the author meant, or empty if it is. It names no path of this machine."""
    is_unordered: bool = False
    """Whether another download has different work with this key, and neither is known to be the later."""
    digest: str = ""
    """A hash of the names and contents of the files from which the bot is made."""
    terms: str = ""
    """A hash of the limit, starter code and other settings with which the bot was put together."""


class Person(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """A person gets one row of the marks: somebody on the roster, or an author who is not on it."""

    name: str
    ids: dict[str, str] = {}
    """The person's ids, by the roster's headings or, with no roster, by the site's."""
    work: str = ""
    """The key of the work whose mark the person gets, or empty if no work is surely theirs."""
    doubt: str = ""
    """Why some work may or may not be this person's, or why their work matches nobody on the roster."""
    lines: tuple[int, ...] = ()
    """The line numbers, from 1, at which the person's rows start in the roster, or empty if they are not on
    it.
    """


class Columns(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """These are the roster headings that the user named. Any that is left empty is found automatically."""

    names: tuple[str, ...] = ()
    ids: tuple[str, ...] = ()
    group: str = ""
    mark: str = ""


class RosterFile(Struct, frozen=True, kw_only=True):
    """This holds a roster's bytes exactly as they were given, from which the gradebook is made."""

    content: bytes
    columns: Columns = Columns()


class Enrolment(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """An enrolment holds all the work in a run's downloads, and all the people whom the run marks."""

    works: tuple[Work, ...] = ()
    """The work that counts, with one piece for each key."""
    people: tuple[Person, ...] = ()
    replaced: tuple[Work, ...] = ()
    """The work that later work from another download has superseded."""
    strays: dict[str, tuple[HandedFile, ...]] = {}
    """The files that are nobody's work, by the path of their download."""
    roster: RosterFile | None = None


def label_of(name: str, ids: dict[str, str]) -> str:
    """Return a person's name followed by their first id, which tells them from a namesake."""
    first = next(filter(None, ids.values()), "")
    return f"{name} ({first})" if first and first != name else name
