"""Reading a download: whose work lies in it, in whichever layouts and sections, and what is nobody's."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from arena.bots.archives import LINK
from arena.bots.folders import bots_in, has_several_bots
from arena.bots.packages import PACKAGE_LIST
from arena.bots.programs import UnfitError, find_folder, stem_of
from arena.bots.sources import MOST_FILES, is_named_in, language_of, sources_of, text_of
from arena.bots.unpacking import is_archive, names_in, packed_name, unpacked, unpacked_class
from arena.errors import InputError
from arena.model.people import Author, HandedFile, Work
from arena.people.claims import Attempt, Claim
from arena.people.gathering import Gathered, gathered
from arena.people.items import Item, as_unpacked, shared_start
from arena.people.ledger import abridged, line_for, storable
from arena.people.sites import owners_part, read_folder
from arena.settings.entry import Entry
from arena.settings.options import Settings
from arena.settings.values import absolute
from arena.text import listed, printable

_DEEPEST_SECTION = 4
"""How many folders and archives may lie around a site's own layout."""


class HandIn(NamedTuple):
    """A piece of work, and the files from which its bot is made."""

    work: Work
    files: dict[str, str]
    """This maps each name in the bot's folder to a path. It is empty if nothing could be a bot."""
    gathered: Gathered
    """Where each of those files came from, and what became of the others."""


class Download(NamedTuple):
    source: str
    """This is the download's absolute path."""
    hand_ins: list[HandIn]
    strays: list[HandedFile]
    """The files that are nobody's."""
    notes: list[str]


@dataclass
class _Layout:
    claims: list[Claim] = field(default_factory=list)
    strays: list[Item] = field(default_factory=list)
    shared: dict[str, dict[str, Item]] = field(default_factory=dict)
    """This gives, by key, the strays that a bot plays with, each under its name in the bot's folder."""


def download_in(entry: Entry, settings: Settings) -> Download | None:
    """Read a download, or else give None. With a roster or under `mark`, any folder of bots is one."""
    source = absolute(entry.program, entry.base)
    is_a_class = bool(settings.roster or entry.by_person) and not entry.added
    top = Item(os.path.basename(source), source, "", is_folder=True)
    if is_packed := is_archive(source) and os.path.isfile(source):
        top = _opened(top, is_a_class=is_a_class)
    elif not find_folder(entry.program, entry.base):
        return None
    elif not os.access(source, os.R_OK | os.X_OK):
        raise InputError(f"{source} cannot be read: Permission denied.")
    layout = _sites_in(top, 0, is_a_class=is_a_class)
    if not layout.claims and is_a_class:
        layout = _plain_folder(top, source, was_packed=is_packed, sandbox=settings.sandbox)
    if not layout.claims:
        return None
    by_key = defaultdict[str, list[Claim]](list)
    for claim in layout.claims:
        by_key[claim.key].append(claim)
    hand_ins = [_hand_in(claims, source, layout.shared.get(key, {})) for key, claims in by_key.items()]
    return Download(source, hand_ins, _lines_of_strays(layout), _notes_on_strays(layout, source))


def _opened(archive: Item, *, is_a_class: bool) -> Item:
    try:
        return as_unpacked(archive, unpacked(archive.path))
    except UnfitError:
        if not (is_a_class or _looks_like_a_download(archive.path)):
            raise
    return as_unpacked(archive, unpacked_class(archive.path, _owners_of))


def _looks_like_a_download(archive: str) -> bool:
    names = names_in(archive)
    clones = {name.partition("/.git/")[0] for name in names if "/.git/" in name}
    return len(clones) > 1 or any(map(owners_part, names))


def _owners_of(names: Sequence[str]) -> list[str]:
    """Where no site names the owner, each file or folder at the top is taken for one student's."""
    bots = [name for name in names if "/" in name or language_of(name) or is_archive(name)]
    wrapper = len(shared_start(name.split("/")[:-1] for name in bots))
    return [owners_part(name) or "/".join(name.split("/")[: wrapper + 1]) for name in names]


def _sites_in(folder: Item, depth: int, *, is_a_class: bool) -> _Layout:
    """The work in a folder, and in the sections' folders and archives within it."""
    reading, rest = read_folder(folder, folder.children(), is_a_class=is_a_class)
    layout, sections = _Layout(list(reading.claims), list(reading.records)), 0
    for item in rest:
        inner = _section(item, depth + 1, is_a_class=is_a_class) if depth < _DEEPEST_SECTION else _Layout()
        layout.claims += inner.claims
        layout.strays += inner.strays if inner.claims else [item]
        sections += bool(inner.claims)
    if not sections or reading.claims:
        return layout
    # What one bot of a plain folder holds must not turn all its neighbours into strays.
    shown = {item.shown for item in rest}
    bots = sum(item.shown in shown and _holds_a_bot(item) for item in layout.strays)
    people = len({claim.name for claim in layout.claims})
    is_download = sections > bots or (is_a_class and depth == 0 and people > bots)
    return layout if is_download else _Layout()


def _section(item: Item, depth: int, *, is_a_class: bool) -> _Layout:
    if item.reason or item.name.startswith("."):
        return _Layout()
    if item.is_folder:
        return _sites_in(item, depth, is_a_class=is_a_class)
    if not (is_archive(item.name) and _looks_like_a_download(item.path)):
        return _Layout()
    try:
        layout = _sites_in(_opened(item, is_a_class=True), depth, is_a_class=is_a_class)
    except InputError:
        return _Layout()  # It is then one student's, or is named in the note on strays.
    layout.strays.append(item._replace(reason="a download, whose files are listed"))
    return layout


def _holds_a_bot(item: Item) -> bool:
    return any(leaf.may_be_a_bot or leaf.is_fault for leaf in islice(item.leaves(), MOST_FILES))


def _plain_folder(folder: Item, source: str, *, was_packed: bool, sandbox: bool) -> _Layout:
    """Each bot of a folder of bots, as the work of whoever it is named after."""
    layout, items = _Layout(), folder.children()
    while was_packed and len(own := list(filter(_counts, items))) == 1 and own[0].children():
        layout.strays += [item for item in items if item is not own[0]]
        folder, items = own[0], own[0].children()
    # What is left of a small class, once one student's folder is over the limits, may look like one bot.
    is_spoilt = was_packed and any(item.is_fault and item.is_folder for item in items)
    if any(_stem(item.name).lower() in ("main", "bot", "submission") for item in items):
        is_spoilt = False
    if not (is_spoilt or has_several_bots(folder.path, was_packed=was_packed)):
        return _Layout()
    # As in a sandbox, so that importing a classmate's bot does not take it out of the class.
    bots = set(bots_in(folder.path, sandbox=True)[0])
    loose = [item for item in items if item.path in bots and not item.reason and language_of(item.name)]
    has_folders = any(item.is_folder and item.path not in bots for item in items)
    code = "\n".join(text_of(item.path) for item in loose) if has_folders else ""
    owned: list[Item] = []
    for item in items:
        is_unplayable = item.is_fault or item.reason == LINK or (item.is_folder and not item.reason)
        is_work = item.path in bots or (is_unplayable and not is_named_in(item.name, code))
        (owned if is_work and _counts(item) else layout.strays).append(item)
    spare = {leaf.path: leaf for item in layout.strays for leaf in item.leaves() if not leaf.reason}
    packages = os.path.join(folder.path, PACKAGE_LIST)
    for item in owned if bots else ():
        name = item.name if item.is_folder else _stem(item.name)
        key, author = f"folder {source}/{name}", Author(name=name, ids={"username": name})
        layout.claims.append(Claim(key, "folder", name, (author,), [Attempt([item])]))
        used = [] if sandbox or item.is_folder or item.reason else sources_of(item.path)[1:]
        paths = [path for path in (packages, *used) if path in spare]
        layout.shared[key] = {os.path.relpath(path, folder.path): spare[path] for path in paths}
    return layout


def _counts(item: Item) -> bool:
    """Whether it could be somebody's, as against hidden or left by a tool."""
    return not item.name.startswith(".") and (item.is_fault or item.reason in ("", LINK))


def _stem(name: str) -> str:
    return stem_of(name) if packed_name(name) == name else packed_name(name)


def _hand_in(claims: list[Claim], source: str, shared: dict[str, Item]) -> HandIn:
    """The work of one key, which several sections may each have a claim to."""
    attempts = [attempt for claim in claims for attempt in claim.attempts]
    claim = max(claims, key=lambda claim: max(attempt.order for attempt in claim.attempts))
    found = gathered(attempts, are_partial=claim.site == "Canvas")
    work = Work(
        key=storable(claim.key),
        site=claim.site,
        name=storable(claim.name),
        authors=tuple(
            Author(
                name=storable(author.name),
                number=author.number,
                ids={kind: storable(value) for kind, value in author.ids.items()},
            )
            for author in claim.authors
        ),
        source=source,
        order=max(attempt.order for attempt in attempts),
        files=abridged(found.all_lines().values()),
        doubt=" ".join(found.doubts[:3]),
    )
    files = shared | found.files if found.files else {}
    return HandIn(work, {name: item.path for name, item in files.items()}, found)


def _lines_of_strays(layout: _Layout) -> list[HandedFile]:
    shared = {item.shown for files in layout.shared.values() for item in files.values()}
    lines = (
        HandedFile(leaf.shown, "played", "shared by the bots beside it")
        if leaf.shown in shared
        else line_for(leaf, "not named as anybody's work")
        for item in layout.strays
        for leaf in item.leaves()
    )
    return list(abridged(lines))


def _notes_on_strays(layout: _Layout, source: str) -> list[str]:
    shared = {item.shown for files in layout.shared.values() for item in files.values()}
    names = [item.shown for item in layout.strays if _counts(item) and item.shown not in shared]
    place = printable(os.path.basename(source))
    return [f"Passed over in {place} (nobody's work): {listed(names)}."] if names else []
