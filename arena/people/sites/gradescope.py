"""Gradescope delivers a folder for each submission, and a file that says who handed in each."""

import re
import unicodedata
from datetime import UTC, datetime
from typing import Any, NamedTuple

from arena.errors import InputError
from arena.files import read_text
from arena.model.people import Author
from arena.people.claims import Attempt, Claim, Reading
from arena.people.items import Item

FOLDER = re.compile(r"submission_\d+")
LARGEST_METADATA = 64 << 20
_METADATA = "submission_metadata.yml"


class _Submission(NamedTuple):
    order: str
    folder: str
    authors: dict[str, Author]
    """The submission's authors, by email address, or else by id, or else by their place in the submission."""


def read(items: list[Item]) -> Reading:
    """Find the work in a Gradescope export. Raises `InputError` if its list of submissions is damaged."""
    by_name = {item.name: item for item in items}
    if not (metadata := by_name.get(_METADATA)) or not any(map(FOLDER.fullmatch, by_name)):
        return Reading([])
    submissions = sorted(_submissions(metadata), key=lambda each: each.order, reverse=True)
    claims: list[Claim] = []
    latest: dict[str, Claim] = {}
    for order, folder, authors in submissions:
        attempt = Attempt([by_name[folder]] if folder in by_name else [], order)
        if own := {who: author for who, author in authors.items() if who not in latest}:
            name = " and ".join(author.name or who for who, author in own.items())
            key = f"Gradescope {' '.join(sorted(own))}"
            claims.append(Claim(key, "Gradescope", name, tuple(own.values()), [attempt]))
            latest |= dict.fromkeys(own, claims[-1])
        elif authors:
            latest[min(authors)].attempts.append(attempt)
    return Reading(claims, (metadata._replace(reason="Gradescope's list of submissions"),))


def _submissions(metadata: Item) -> list[_Submission]:
    import yaml

    try:
        loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # It makes only text, lists and tables.
        table = {} if metadata.reason else yaml.load(read_text(metadata.path, LARGEST_METADATA), loader)
        if table:
            return [_submission(folder, fields) for folder, fields in table.items()]
    except (yaml.YAMLError, AttributeError, KeyError, TypeError, ValueError, OverflowError, RecursionError):
        pass
    raise InputError(f"{metadata.shown} is not as Gradescope writes it. Export the submissions again.")


def _submission(folder: str, fields: dict[str, Any]) -> _Submission:
    authors = {}
    for place, each in enumerate(fields[":submitters"]):
        given = {"id": each.get(":sid", "").strip(), "email": each.get(":email", "").strip()}
        ids = {kind: value for kind, value in given.items() if value not in ("", "~", "null")}
        who = ids.get("email", "").casefold() or ids.get("id") or f"{folder}/{place}"
        authors[who] = Author(name=unicodedata.normalize("NFC", each[":name"]), ids=ids)
    number = "".join(filter(str.isdigit, folder))
    return _Submission(f"{_in_utc(fields.get(':created_at', ''))} {number:0>20}", folder, authors)


def _in_utc(written: str) -> str:
    """Return a time in UTC as text that sorts rightly, even if the clocks changed between two submissions."""
    if not written:
        return ""
    time = datetime.fromisoformat(re.sub(r" (?=[-+Z])", "", written.replace(" UTC", " Z")))
    return f"{time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC):%Y-%m-%d %H:%M:%S}"
