"""Canvas delivers flat files called NAME_[LATE_]USER_ATTACHMENT_FILE or [LATE_]anon_CODE_ATTACHMENT_FILE."""

import os
import re
from collections import defaultdict
from typing import NamedTuple

from arena.bots import is_named_in, is_source, text_of
from arena.files.paths import is_packed
from arena.model.people import Author
from arena.people.claims import MOST_NAMESAKES, Attempt, Claim, Reading
from arena.people.items import Item

_REST = r"_(?:(?P<order>[1-9]\d{0,19})_(?P<file>.+)|(?P<entry>text|link)\.html)"
_NAMED = re.compile(rf"(?P<name>.*?)_(?P<late>(?i:late)_)?(?P<id>[1-9]\d*){_REST}")
_ANONYMOUS = re.compile(rf"(?P<name>)(?P<late>LATE_)?(?P<id>anon_[A-Za-z0-9]{{5}}){_REST}")
NAME = re.compile(r".*_[A-Za-z0-9]*\d_(\d{3,}_.+|(text|link)\.html)|(LATE_)?anon_\w{5}_.+")
_DAY = r"(0?[1-9]|1[0-2])_?[0-3]\d"
_DATED = re.compile(rf"(^|_)((19|20)\d\d_?{_DAY}|[0-3]?\d_?[0-3]\d_(19|20)\d\d)_")
# The game's own name is no copy of a file called `connect`.
_COPY_NUMBER = re.compile(r"(?i)(?:(?!(?<=connect)-4\b)-[1-9]\d?| ?\(\d{1,2}\))(?=(\.tar)?\.\w+$|$)")
_ENTRIES = {"text": "text typed into the site", "link": "a link to somewhere else"}


class _File(NamedTuple):
    item: Item
    owner: str
    user: str
    is_late: bool
    number: int
    """Canvas's number for the attachment, which rises with time. It is 0 for a text or a link."""
    is_weak: bool
    """Whether the numbers in the file's name look more like a date or a version than like Canvas's."""


def read(items: list[Item], *, is_a_class: bool) -> Reading:
    """Find the work among a folder's items that are named as Canvas names them."""
    files = [file for item in items if not item.is_folder and (file := _parse(item))]
    if not files or not _is_canvas(files, items, is_a_class=is_a_class):
        return Reading([])
    by_user = defaultdict[str, list[_File]](list)
    for file in sorted(files, key=lambda file: file.number):
        by_user[file.user].append(file)
    return Reading([_claim(user, own) for user, own in by_user.items()])


def _parse(item: Item) -> _File | None:
    if item.name.startswith(".") or not (
        match := _ANONYMOUS.fullmatch(item.name) or _NAMED.fullmatch(item.name)
    ):
        return None
    number = int(match["order"] or 0)
    is_weak = bool(number) and (number < 100 or bool(_DATED.search(item.name[: match.start("file")])))
    if match["entry"]:
        item = item._replace(reason=_ENTRIES[match["entry"]])
    item = item._replace(name=match["file"] or item.name)
    return _File(item, match["name"], match["id"], bool(match["late"]), number, is_weak)


def _is_canvas(files: list[_File], items: list[Item], *, is_a_class: bool) -> bool:
    """Return whether the names are Canvas's, and not those of bots or data that happen to hold numbers."""
    sure = [file for file in files if not file.is_weak]
    users, owners = len({file.user for file in files}), {file.owner for file in files}
    if (users == 1 and len(owners) > 1) or (len(owners) == 1 and any(owners) and users > MOST_NAMESAKES):
        return False
    matched = {file.item.shown for file in files}
    others = sum(item.may_be_a_bot for item in items if item.shown not in matched and not item.is_folder)
    bots = sum(file.item.may_be_a_bot or bool(file.item.reason) for file in sure)
    if is_a_class:  # Anywhere else, the numbers in a network's name are more likely to be its steps.
        bots += sum(file.item.name.endswith(".onnx") and not file.item.reason for file in sure)
    return bots > others or (is_a_class and bots == others > 0)


def _claim(user: str, files: list[_File]) -> Claim:
    """Make one user's claim, with their on-time files and their late files as separate attempts.

    Canvas gives only the latest attempt, but a teacher may have unpacked one download over another.
    """
    attempts = []
    if any(file.number for file in files) and not any(file.number for file in files if file.is_late):
        why = "it is a late text or link, which may have been meant to replace the files"
        files = [
            file._replace(item=file.item._replace(reason=why, is_fault=True), is_late=False)
            if file.is_late
            else file
            for file in files
        ]
    for is_late in (False, True):
        if own := [file for file in files if file.is_late == is_late]:
            order = f"{own[-1].number:020}" if own[-1].number else ""
            attempts.append(Attempt(_restore_names([file.item for file in own], files), order))
    name = files[-1].owner
    author = Author(name=name, number="" if user.startswith("anon_") else user)
    return Claim(f"Canvas {user}", "Canvas", name or user, (author,), attempts)


def _restore_names(items: list[Item], everything: list[_File]) -> list[Item]:
    """Remove the numbers that Canvas adds to a name uploaded before, and supersede the earlier copies."""
    if not any(_COPY_NUMBER.search(item.name) for item in items):
        return items
    readable = [file.item for file in everything if not file.item.reason]
    code = {
        item.shown: text_of(item.path)
        for item in readable
        if is_source(item.name) or item.name.endswith((".ipynb", ".toml"))
    }
    plain = [_plainest(item.name) for item in items]
    latest: dict[str, Item] = {}
    earlier = []
    for item in items:
        has_namesake = plain.count(_plainest(item.name)) > 1
        name = _own_name(item, code, has_namesake=has_namesake)
        if name in latest and _copy_number(latest[name].name) > _copy_number(item.name):
            name = item.name  # Canvas's numbers only ever rise, so these are the student's own.
        if name in latest:
            earlier.append(latest[name]._replace(reason=f"by {item.name}", is_superseded=True))
        latest[name] = item
    return [*earlier, *(item._replace(name=name) for name, item in latest.items())]


def _own_name(item: Item, code: dict[str, str], *, has_namesake: bool) -> str:
    """Return the name that the student gave a file, judging by how their code refers to it."""
    names = [item.name]
    while (shorter := _COPY_NUMBER.sub("", names[-1])) not in ("", names[-1]):
        names.append(shorter)
    others = "\n".join(text for shown, text in code.items() if shown != item.shown)
    stem = re.escape(os.path.splitext(names[-1])[0])
    if is_source(item.name) or is_packed(item.name):
        if has_namesake and re.search(rf"(?m)^\s*(from|import) {stem}\b(?!\.sdk)", code.get(item.shown, "")):
            return item.name
        uncommented = re.sub(r"(?m)(#|//) .*", "", others)
        return next((name for name in names if is_named_in(name, uncommented)), names[-1])
    if named := [name for name in names if name in others]:
        return named[0]
    if len(names) > 1 and re.search(
        rf"{stem}-[^\w\s]", others
    ):  # The code has f"layer-{n}.json" or the like.
        return names[-2]
    return item.name if has_namesake and not is_named_in(names[-1], others) else names[-1]


def _plainest(name: str) -> str:
    while (shorter := _COPY_NUMBER.sub("", name)) not in ("", name):
        name = shorter
    return name


def _copy_number(name: str) -> int:
    found = _COPY_NUMBER.search(name)
    return int(found[0].strip("-( )")) if found else 0
