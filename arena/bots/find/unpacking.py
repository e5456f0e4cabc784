"""This module unpacks one bot's archive, notebook or git revision into a folder in the cache."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from hashlib import sha256
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from arena.bots.base.problems import unfit
from arena.bots.base.runtimes import find_tool
from arena.bots.base.sources import (
    MOST_FILES,
    files_in,
    is_named_in,
    language_of,
    sources_of,
    text_of,
    why_clutter,
)
from arena.bots.find.cells import read_cells
from arena.bots.find.notebooks import Reading, bot_in_cells
from arena.errors import ArenaError, InputError
from arena.files import cache_entry, drafted
from arena.files.archives import (
    DEEPEST,
    ArchiveError,
    LeftOut,
    Limits,
    Member,
    extract,
    is_too_deep,
    leads_out,
    make_places,
    members_of,
    sift,
    unpack_once,
)
from arena.files.git import GitError, Missing, Repository, checkout_of
from arena.files.paths import is_archive, stem_of
from arena.settings.entry import nameable
from arena.settings.values import absolute
from arena.terminal import say
from arena.text import listed, printable, quoted

MOST_MB = 1000
"""One bot's archive may unpack to this many megabytes."""
_LISTING_LIMITS = Limits(files=200_000, megabytes=10_000)
"""One bot's tar may hold this much, counting its environments and all else that is passed over."""
_READING = "reading.json"
_BLOCK_BYTES = 4096
_room: ContextVar[int | None] = ContextVar("room", default=None)
"""How many bytes may still be unpacked, or None if there is no such limit."""


class NoRoomError(ArenaError):
    """Unpacking would take more disk than `limited_to` allows."""


@contextmanager
def limited_to(room: int) -> Iterator[None]:
    """Allow all that is unpacked within this context to take `room` bytes of disk, or raise `NoRoomError`."""
    before = _room.set(room)
    try:
        yield
    finally:
        _room.reset(before)


def on_disk(size: int) -> int:
    """Return how many bytes a file of this size is taken to occupy: whole blocks, and at least one."""
    return max(-(-size // _BLOCK_BYTES), 1) * _BLOCK_BYTES


def unpack_bot(path: str) -> str:
    """Unpack one bot's archive or notebook into the cache, unless it is there, and return the folder.

    Raises `UnfitError` if it is damaged, unsafe or over one bot's limits.
    """
    name = os.path.basename(path)
    if not os.path.isfile(path):
        raise unfit("archive", f"{path} is not an ordinary file.")
    if os.path.getsize(path) > MOST_MB * 10**6:
        raise unfit("archive", f"{name} is over the limit of {MOST_MB:,} MB.")

    def write_notebook(folder: Path) -> list[LeftOut]:
        folder.with_name(_READING).write_text(json.dumps(_unpack_notebook(path, folder)))
        return []

    try:
        if is_archive(path):
            return unpack_once(path, "bot", lambda folder: _unpack_archive(path, folder, name))
        return unpack_once(path, "cells", write_notebook)
    except ArchiveError as error:
        raise unfit("archive", str(error)) from None


def reading_of(folder: str) -> Reading:
    """Return what was decided about the notebook that was unpacked into this folder of the cache."""
    return Reading(*json.loads(Path(folder).with_name(_READING).read_bytes()))


def innermost(folder: str) -> str:
    """Return the first folder at or below `folder` that does not merely wrap one other folder."""
    while len(names := [name for name in os.listdir(folder) if name[0] != "." and name != "__MACOSX"]) == 1:
        if not os.path.isdir(inner := os.path.join(folder, names[0])):
            break
        folder = inner
    return folder


def _unpack_archive(path: str, folder: Path, name: str) -> list[LeftOut]:
    with members_of(path, name, _LISTING_LIMITS) as members:
        return _unpack_members(members, folder, name)


def _unpack_members(members: Sequence[Member], folder: Path, name: str) -> list[LeftOut]:
    kept, left_out = sift(members, why_clutter)
    folders: set[PurePosixPath] = set()
    for member in kept:
        _take_room(_inside(member.name, name), member.size, folders)
    for each in left_out:
        _take_room(each.name, 0, folders)
    if excess := bot_limits().excess(len(kept) + len(left_out), sum(member.size for member in kept)):
        raise unfit("archive", f"{name} {excess}.")
    for member in kept:
        extract(member, folder)
    make_places(left_out, folder)
    return left_out


def bot_limits() -> Limits:
    """Return the most files and megabytes that one bot may have."""
    return Limits(MOST_FILES, MOST_MB)


def _take_room(name: str, size: int, folders: set[PurePosixPath]) -> None:
    """Count a file against the limit of `limited_to` before it is written, or raise `NoRoomError`.

    Its parent folders are counted too, unless they are already in `folders`, to which they are added.
    """
    if (room := _room.get()) is None:
        return
    new = set(PurePosixPath(name).parents) - folders
    folders |= new
    room -= on_disk(size) + len(new) * on_disk(0)
    if room < 0:
        raise NoRoomError("there is no room to unpack it.")
    _room.set(room)


def _inside(name: str, archive: str) -> str:
    """Return a member's name as a relative path, or raise `UnfitError` if it leads out or lies too deep."""
    path = str(PurePosixPath(name.replace("\\", "/")))
    if leads_out(path):
        raise unfit(
            "archive",
            f"{archive} holds {quoted(name)}, which leads out of it.",
            "Pack it again from inside its folder.",
        )
    if is_too_deep(path):
        raise unfit(
            "archive", f"{archive} has folders nested more than {DEEPEST} deep.", "Pack it with fewer."
        )
    return path


def _unpack_notebook(path: str, folder: Path) -> Reading:
    """Write the files that a notebook writes, and a `main.py` of its definitions if none is its bot."""
    name = os.path.basename(path)
    try:
        files, reading = bot_in_cells(read_cells(path))
    except RecursionError:
        raise unfit(
            "archive", f"{name} has code that is nested too deeply.", "Put the bot in a .py file."
        ) from None
    folders: set[PurePosixPath] = set()
    for given, text in files.items():
        _take_room(target := _inside(given, name), len(text.encode(errors="replace")), folders)
        (folder / target).parent.mkdir(parents=True, exist_ok=True)
        (folder / target).write_text(text, "utf-8", "replace")
    return reading


class Revision(NamedTuple):
    """A revision is one commit of a bot's folder, unpacked into the cache."""

    folder: str
    main: str
    """The name of the file that was entered, or empty if a folder was entered."""
    name: str
    program: str


def unpack_revision(program: str, base: str) -> Revision | None:
    """Unpack the commit that a program of the form `PATH@REVISION` names, or return None for any other
    program. The working tree is not touched. Raises `InputError` if git has no such revision.
    """
    # The path and the revision may each hold an @ of their own, as in `me@uni/repo@HEAD@{1}`.
    signs = [at for at in range(1, len(program) - 1) if program[at] == "@"]
    at = next((at for at in reversed(signs) if os.path.exists(absolute(program[:at], base))), 0)
    if not at or os.path.lexists(absolute(program, base)):
        return None
    path, revision = absolute(program[:at], base), program[at + 1 :]
    home, main = (path, "") if os.path.isdir(path) else os.path.split(path)
    repository = Repository(find_tool("git"), home)
    try:
        commit = repository.ask("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    except GitError as error:
        raise InputError(f"git has no revision {quoted(revision)} of {home}: {error}.") from None
    try:
        with checkout_of(repository, commit, repository.ask("rev-parse", "--show-prefix")) as checkout:
            key = sha256(ascii((checkout.trees, checkout.missing)).encode()).hexdigest()[:32]
            if not (folder := cache_entry("unpacked", key)).is_dir():
                with drafted(folder) as draft:
                    draft.mkdir()
                    _unpack_members(checkout.members, draft, program)
    except GitError as error:
        raise InputError(f"git cannot read {home} at the revision {quoted(revision)}: {error}.") from None
    _account_for(checkout.missing, str(folder), main, program)
    if main and not (folder / main).is_file():
        raise InputError(f"{main} is not in the revision {quoted(revision)}.")
    return Revision(
        str(folder),
        main,
        nameable(f"{stem_of(path) if main else os.path.basename(path)}@{revision}"),
        f"{path}@{commit[:12]}",
    )


def _account_for(missing: Sequence[Missing], folder: str, main: str, program: str) -> None:
    """Raise `UnfitError` if the bot's code names something that its revision lacks, and else say what."""
    if not missing:
        return
    sources = sources_of(os.path.join(folder, main)) if main else files_in(folder)
    code = "\n".join(text_of(path) for path in sources if language_of(path))
    for each in missing:
        # A model names the file of its weights in bytes that are not searched.
        if (main and each.name.startswith(main)) or is_named_in(each.name, code) or not (main or code):
            raise unfit("files", f"needs {printable(each.name, 200)}, which is {each.what}.", each.remedy)
    names = listed([f"{each.name} ({each.what})" for each in missing])
    say(printable(f"{program} plays without {names}.", 2000))
