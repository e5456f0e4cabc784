"""This module unpacks one bot's archive, notebook or git revision into a folder in the cache."""

import ast
import json
import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import NamedTuple

from arena.bots.base.problems import unfit
from arena.bots.base.runtimes import find_tool
from arena.bots.base.sources import MOST_FILES, language_of, why_clutter
from arena.bots.find.agents import agents_among
from arena.bots.find.notebooks import WRITEFILE, Notebook, Reading
from arena.errors import ArenaError, InputError
from arena.files import cache_entry, drafted, read_text
from arena.files.archives import (
    DEEPEST,
    ArchiveError,
    LeftOut,
    Limits,
    extract,
    is_too_deep,
    leads_out,
    make_places,
    members_of,
    sift,
    unpack_once,
)
from arena.files.paths import is_archive, stem_of
from arena.protocols.base import parsed
from arena.protocols.kaggle import last_agent, overlooked_agent
from arena.settings.entry import nameable
from arena.settings.values import absolute
from arena.text import printable, quoted

MOST_MB = 1000
"""One bot's archive may unpack to this many megabytes."""
LARGEST_NOTEBOOK = 100 << 20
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
        return unpack_once(path, "notebook", write_notebook)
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
    """Write the files of a notebook's `%%writefile` cells, or else one `main.py` of its definitions."""
    name = os.path.basename(path)
    try:
        cells = enumerate(json.loads(read_text(path, LARGEST_NOTEBOOK))["cells"], 1)
        sources = {number: "".join(cell["source"]) for number, cell in cells if cell["cell_type"] == "code"}
    except (ValueError, KeyError, TypeError, RecursionError):
        raise unfit(
            "archive", f"{name} is damaged, or is no notebook.", "Download it again as .ipynb."
        ) from None
    files: dict[str, str] = {}
    for source in sources.values():
        if written := WRITEFILE.match(source):
            target = _inside(written[2].removeprefix("/kaggle/working/"), name)
            earlier = files.get(target, "") if written[1] else ""
            files[target] = earlier + source[written.end() :] + "\n"
    notebook = Notebook(sources)
    folders: set[PurePosixPath] = set()
    for target, text in (files or {"main.py": notebook.definitions()}).items():
        _take_room(target, len(text.encode(errors="replace")), folders)
        (folder / target).parent.mkdir(parents=True, exist_ok=True)
        (folder / target).write_text(text, "utf-8", "replace")
    if files:
        scripts = [folder / target for target in files if language_of(target) == "python"]
        return notebook.reading_of_written([each for script in scripts for each in parsed(script).body])
    main = str(folder / "main.py")
    if agent := last_agent(main):
        with open(main, "a", encoding="utf-8") as file:
            file.write(f"\n\nlast_agent_of_the_notebook = {agent}\n")
    elif agents_among(statements := parsed(main).body):
        defined = dict.fromkeys(each.name for each in statements if isinstance(each, ast.FunctionDef))
        agent = overlooked_agent(main) or list(defined)[-1]
    return notebook.reading_of_definitions(agent)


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
    place, at, revision = program.partition("@")
    if not (at and place and revision) or os.path.lexists(absolute(program, base)):
        return None
    if not os.path.exists(path := absolute(place, base)):
        return None
    home, main = (path, "") if os.path.isdir(path) else os.path.split(path)
    commit = _git(home, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}", wanted=program)
    prefix = _git(home, "rev-parse", "--show-prefix", wanted=program)
    tree = _git(home, "rev-parse", f"{commit}:{prefix}", wanted=program)
    if not (folder := cache_entry("unpacked", tree)).is_dir():
        with drafted(folder) as draft, TemporaryDirectory() as scratch:
            draft.mkdir()
            top = _git(home, "rev-parse", "--show-toplevel", wanted=program)
            _git(top, "archive", "-o", f"{scratch}/tree.tar", tree, wanted=program)
            _unpack_archive(f"{scratch}/tree.tar", draft, program)
    if main and not (folder / main).is_file():
        raise InputError(f"{main} is not in the revision {quoted(revision)}.")
    return Revision(
        str(folder),
        main,
        nameable(f"{stem_of(path) if main else os.path.basename(path)}@{revision}"),
        f"{path}@{commit[:12]}",
    )


def _git(folder: str, *arguments: str, wanted: str) -> str:
    done = subprocess.run(
        [find_tool("git"), "-C", folder, *arguments], capture_output=True, stdin=subprocess.DEVNULL
    )
    if done.returncode:
        cause = printable(os.fsdecode(done.stderr).strip().partition("\n")[0].removeprefix("fatal: "), 200)
        raise InputError(f"git has no revision {quoted(wanted.partition('@')[2])} of {folder}: {cause}.")
    return os.fsdecode(done.stdout).removesuffix("\n")
