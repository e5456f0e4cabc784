"""This module reads a course site's download, and finds whose work each of its files is."""

import os
import unicodedata
from collections import defaultdict
from typing import NamedTuple

from arena.bots import as_rung, find_folder
from arena.errors import InputError
from arena.files.paths import is_archive
from arena.model.people import Author, HandedFile, Work
from arena.people.claims import DEEPEST_SECTION, Claim, Layout
from arena.people.gathering import Gathered, gather
from arena.people.items import Item
from arena.people.ledger import abridge, line_for, storable
from arena.people.opening import looks_like_a_download, open_archive
from arena.people.plain import IsOnRoster, PlainReader
from arena.people.sites import read_folder
from arena.settings.entry import Entry
from arena.settings.options import Settings
from arena.settings.values import absolute
from arena.text import listed, printable
from arena_engines import ENGINES


class HandIn(NamedTuple):
    """A hand-in is one piece of work together with the files from which its bot is made."""

    work: Work
    files: dict[str, str]
    """The path of each file, by its name in the bot's folder. It is empty if nothing could be a bot."""
    gathered: Gathered
    """The record of where those files came from, and of what became of the student's other files."""


class Download(NamedTuple):
    """A download is a folder or archive of a class's work, once it has been read."""

    source: str
    """The download's absolute path."""
    hand_ins: list[HandIn]
    strays: list[HandedFile]
    """The files of the download that are nobody's work."""
    notes: list[str]


def download_in(
    entry: Entry, settings: Settings, *, is_on_roster: IsOnRoster | None = None
) -> Download | None:
    """Read the download that an entry names, or return None if the entry is not a download.

    With a roster, or under `arena mark`, any folder of bots counts as a download. With a roster (when
    `is_on_roster` is given), so does one student's file, folder or archive.
    """
    source = absolute(entry.program, entry.base)
    if entry.added:
        is_on_roster = None
    is_a_class = bool(is_on_roster or entry.by_person) and not entry.added
    name = unicodedata.normalize("NFC", os.path.basename(source))
    whole = Item(name, source, name, is_folder=bool(find_folder(entry.program, entry.base)))
    top = None
    if is_archive(source) and os.path.isfile(source):
        top = open_archive(whole._replace(shown=""), is_a_class=is_a_class)
    elif whole.is_folder:
        if not os.access(source, os.R_OK | os.X_OK):
            raise InputError(f"{source} cannot be read: Permission denied.")
        top = whole._replace(shown="")
    elif not (is_on_roster and os.path.isfile(source)) or as_rung(entry).program in ENGINES:
        return None
    layout = _sites_in(top, 0, is_a_class=is_a_class) if top else Layout()
    if not layout.claims and is_a_class:
        reader = PlainReader(source, settings.sandbox, is_on_roster)
        layout = reader.read(whole, top, is_surely_work=entry.by_person)
    if not layout.claims:
        return None
    by_key = defaultdict[str, list[Claim]](list)
    for claim in layout.claims:
        by_key[claim.key].append(claim)
    hand_ins = [_hand_in(claims, source, layout.shared.get(key, {})) for key, claims in by_key.items()]
    return Download(source, hand_ins, _lines_of_strays(layout), _notes_on_strays(layout, source))


def _sites_in(folder: Item, depth: int, *, is_a_class: bool) -> Layout:
    """Find the work that a course site has named in a folder, and in the sections nested within it."""
    reading, rest = read_folder(folder, folder.children(), is_a_class=is_a_class)
    layout, sections = Layout(list(reading.claims), list(reading.records)), 0
    for item in rest:
        inner = _section(item, depth + 1, is_a_class=is_a_class) if depth < DEEPEST_SECTION else Layout()
        layout.claims += inner.claims
        layout.strays += inner.strays if inner.claims else [item]
        sections += bool(inner.claims)
    if not sections or reading.claims:
        return layout
    # What one bot of a plain folder holds must not turn all its neighbours into strays.
    shown = {item.shown for item in rest}
    bots = sum(item.shown in shown and item.holds_a_bot for item in layout.strays)
    people = len({claim.name for claim in layout.claims})
    is_download = sections > bots or (is_a_class and depth == 0 and people > bots)
    return layout if is_download else Layout()


def _section(item: Item, depth: int, *, is_a_class: bool) -> Layout:
    """Read a folder or archive as one section of a class. The layout has no claims if it is not one."""
    if item.reason or item.name.startswith("."):
        return Layout()
    if item.is_folder:
        return _sites_in(item, depth, is_a_class=is_a_class)
    if not (is_archive(item.name) and looks_like_a_download(item.path)):
        return Layout()
    try:
        layout = _sites_in(open_archive(item, is_a_class=True), depth, is_a_class=is_a_class)
    except InputError:
        return Layout()  # The archive then counts as one student's work, or is reported as a stray.
    layout.strays.append(item._replace(reason="a download, whose files are listed"))
    return layout


def _hand_in(claims: list[Claim], source: str, shared: dict[str, Item]) -> HandIn:
    """Merge the claims that share one key, which may come from several sections, into one hand-in."""
    attempts = [attempt for claim in claims for attempt in claim.attempts]
    claim = max(claims, key=lambda claim: max(attempt.order for attempt in claim.attempts))
    found = gather(attempts, are_partial=claim.site == "Canvas")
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
        files=abridge(found.all_lines().values()),
        doubt=" ".join(found.doubts[:3]),
    )
    files = shared | found.files if found.files else {}
    return HandIn(work, {name: item.path for name, item in files.items()}, found)


def _lines_of_strays(layout: Layout) -> list[HandedFile]:
    shared = {item.shown for files in layout.shared.values() for item in files.values()}
    lines = (
        HandedFile(leaf.shown, "played", "shared by the bots beside it")
        if leaf.shown in shared
        else line_for(leaf, "not named as anybody's work")
        for item in layout.strays
        for leaf in item.leaves()
    )
    return list(abridge(lines))


def _notes_on_strays(layout: Layout, source: str) -> list[str]:
    shared = {item.shown for files in layout.shared.values() for item in files.values()}
    names = [item.shown for item in layout.strays if item.counts and item.shown not in shared]
    place = printable(os.path.basename(source))
    return [f"Passed over in {place} (nobody's work): {listed(names)}."] if names else []
