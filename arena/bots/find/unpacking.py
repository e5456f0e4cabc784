"""This module unpacks one bot's archive, notebook or git revision into a folder in the cache."""

import ast
import errno
import json
import os
import re
import shutil
import subprocess
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import NamedTuple

from arena.bots.build.runtimes import find_tool
from arena.bots.find.agents import agents_among
from arena.bots.find.archives import DEEPEST, LeftOut, Limits, Member, members_of, sift, why_misplaced
from arena.bots.find.notebooks import WRITEFILE, Notebook, Reading
from arena.bots.find.programs import UnfitError, stem_of
from arena.bots.find.sources import MOST_FILES, language_of
from arena.bots.versions.fingerprints import digest_of
from arena.errors import ArenaError, InputError
from arena.files import cache_entry, cache_folder, drafted, head_of, read_text
from arena.protocols.base import parsed
from arena.protocols.kaggle import last_agent, overlooked_agent
from arena.settings.entry import nameable
from arena.settings.values import absolute
from arena.text import printable, quoted

MOST_MB = 1000
"""One bot's archive may unpack to this many megabytes."""
CLASS_LIMITS = Limits(files=1_000_000, megabytes=50_000)
"""A whole class's archive is held to these limits."""
LARGEST_NOTEBOOK = 100 << 20
_LISTING_LIMITS = Limits(files=200_000, megabytes=10_000)
"""One bot's tar may hold this much, counting its environments and all else that is passed over."""
_FILES, _LEFT_OUT, _READING = "files", "left-out.json", "reading.json"
_BLOCK_BYTES = 4096
_room: ContextVar[int | None] = ContextVar("room", default=None)
"""How many bytes may still be unpacked, or None if there is no such limit."""
_ARCHIVE = re.compile(r"\.(zip|tgz|tar(\.(gz|bz2|xz))?)$", re.IGNORECASE)


OwnersOf = Callable[[Sequence[str]], list[str]]
"""Such a function gives, for each name in a class's archive, the start that is one student's."""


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


def is_packed(path: str) -> bool:
    """Return whether a file's name is that of an archive or a notebook."""
    return bool(_ARCHIVE.search(path)) or path.lower().endswith(".ipynb")


def packed_name(path: str) -> str:
    """Return a file's name without the suffix of an archive or a notebook."""
    return re.sub(r"(?i)\.ipynb$", "", _ARCHIVE.sub("", os.path.basename(path)))


def is_archive(path: str) -> bool:
    """Return whether a file's name is that of a zip or a tar."""
    return bool(_ARCHIVE.search(path))


def unpack_bot(path: str) -> str:
    """The folder of what one bot's archive or notebook holds. Raises `UnfitError`."""
    if not os.path.isfile(path):
        raise UnfitError(f"{path} is not an ordinary file.")
    if os.path.getsize(path) > MOST_MB * 10**6:
        raise UnfitError(f"{os.path.basename(path)} is over the limit of {MOST_MB:,} MB.")
    return _cached(path, "bot" if is_archive(path) else "notebook", None)


def unpacked_class(path: str, owners_of: OwnersOf) -> str:
    """Unpack a class's archive. Each student has a bot's limits, and what breaks them is only left out."""
    return _cached(path, "class", owners_of)


def left_out_of(folder: str) -> list[LeftOut]:
    """List the members that were left out when an archive was unpacked into this folder of the cache."""
    return [LeftOut(*each) for each in json.loads(Path(folder).with_name(_LEFT_OUT).read_bytes())]


def reading_of(folder: str) -> Reading:
    """Return what was decided about the notebook that was unpacked into this folder of the cache."""
    return Reading(*json.loads(Path(folder).with_name(_READING).read_bytes()))


def names_in(path: str) -> list[str]:
    """Return the names of an archive's members, or an empty list if it cannot be read."""
    with suppress(UnfitError), _explaining(path), members_of(path, path, CLASS_LIMITS) as members:
        return [member.name for member in members]
    return []


def _cached(path: str, kind: str, owners_of: OwnersOf | None) -> str:
    name = os.path.basename(path)
    with _explaining(name):
        folder = cache_entry("unpacked", f"{digest_of(path).hex()[:32]}-{kind}")
    if not folder.is_dir():
        with drafted(folder) as draft, _explaining(name):
            (draft / _FILES).mkdir(parents=True)
            left_out = []
            if not is_archive(path):
                (draft / _READING).write_text(json.dumps(_unpack_notebook(path, draft / _FILES)))
            elif owners_of:
                left_out = _unpack_class(path, draft / _FILES, owners_of)
            else:
                left_out = _unpack_archive(path, draft / _FILES, name)
            (draft / _LEFT_OUT).write_text(json.dumps(left_out))
    return str(folder / _FILES)


def innermost(folder: str) -> str:
    """Return the first folder at or below `folder` that does not merely wrap one other folder."""
    while len(names := [name for name in os.listdir(folder) if name[0] != "." and name != "__MACOSX"]) == 1:
        if not os.path.isdir(inner := os.path.join(folder, names[0])):
            break
        folder = inner
    return folder


@contextmanager
def _explaining(name: str) -> Iterator[None]:
    """Turn whatever goes wrong with an archive into an `UnfitError` that names it."""
    import lzma
    import tarfile
    import zipfile
    import zlib

    try:
        yield
    except (
        zipfile.BadZipFile,
        tarfile.TarError,
        zlib.error,
        lzma.LZMAError,
        EOFError,
        ValueError,
        OSError,
    ) as error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise ArenaError(
                f"{printable(name)} cannot be unpacked into {cache_folder('unpacked')}: the disk is full."
            ) from None
        cause = getattr(error, "strerror", None) or "it is damaged, or is no archive"
        raise UnfitError(f"{name} cannot be unpacked: {cause}. Pack it again as a plain .zip.") from None
    except (RuntimeError, NotImplementedError):
        raise UnfitError(
            f"{name} has a password, or an unusual compression. Pack it again as a plain .zip."
        ) from None


def _unpack_archive(path: str, folder: Path, name: str) -> list[LeftOut]:
    with members_of(path, name, _LISTING_LIMITS) as members:
        kept, left_out = sift(members)
        folders: set[PurePosixPath] = set()
        for member in kept:
            _take_room(_inside(member.name, name), member.size, folders)
        for each in left_out:
            _take_room(each.name, 0, folders)
        if excess := bot_limits().excess(len(kept) + len(left_out), sum(member.size for member in kept)):
            raise UnfitError(f"{name} {excess}.")
        for member in kept:
            _extract(member, folder)
    _make_places(left_out, folder)
    return left_out


def _unpack_class(path: str, folder: Path, owners_of: OwnersOf) -> list[LeftOut]:
    name = os.path.basename(path)
    with members_of(path, name, CLASS_LIMITS) as members:
        kept, left_out = sift(members)
        left_out += [LeftOut(each.name, f"it {why}") for each in kept if (why := why_misplaced(each.name))]
        kept = [each for each in kept if not why_misplaced(each.name)]
        owners = owners_of([each.name for each in kept])
        counts, sizes = Counter(owners), Counter[str]()
        for member, owner in zip(kept, owners, strict=True):
            sizes[owner] += member.size
        limits, files = bot_limits(), {each.name for each in kept}
        over = {owner: why for owner in counts if (why := limits.excess(counts[owner], sizes[owner]))}
        kept = [member for member, owner in zip(kept, owners, strict=True) if owner not in over]
        if excess := CLASS_LIMITS.excess(len(kept), sum(member.size for member in kept)):
            raise UnfitError(f"{name} {excess}. Unpack it yourself, and give the folder.")
        within = tuple(f"{owner}/" for owner in over)
        left_out = [each for each in left_out if not each.name.startswith(within)]
        left_out += [LeftOut(owner, f"it {why}", owner not in files, True) for owner, why in over.items()]
        for member in kept:
            try:
                with _explaining(name):
                    _extract(member, folder)
            except UnfitError:
                with suppress(OSError, ValueError):
                    (folder / member.name).unlink()
                left_out.append(LeftOut(member.name, "it cannot be unpacked", is_fault=True))
    _make_places(left_out, folder)
    return left_out


def bot_limits() -> Limits:
    """Return the most files and megabytes that one bot may have."""
    return Limits(MOST_FILES, MOST_MB)


def _make_places(left_out: Sequence[LeftOut], folder: Path) -> None:
    """Make the folders in which members were left out, and an empty `.git` that still shows a repository."""
    for each in left_out:
        place = each.name if os.path.basename(each.name) == ".git" else os.path.dirname(each.name)
        if not why_misplaced(each.name):
            with suppress(OSError, ValueError):
                (folder / place).mkdir(parents=True, exist_ok=True)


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
    """Return a member's name as a relative path, unless it leads out or is nested too deep."""
    path = PurePosixPath(name.replace("\\", "/"))
    if path.is_absolute() or ".." in path.parts or not path.parts or re.match("[A-Za-z]:", name):
        raise UnfitError(
            f"{archive} holds {quoted(name)}, which leads out of it. Pack it again from inside its folder."
        )
    if len(path.parts) > DEEPEST:
        raise UnfitError(f"{archive} has folders nested more than {DEEPEST} deep. Pack it with fewer.")
    return str(path)


def _extract(member: Member, folder: Path) -> None:
    path = folder / member.name
    path.parent.mkdir(parents=True, exist_ok=True)
    if member.content and (source := member.content()):
        with source, open(path, "wb") as target:
            shutil.copyfileobj(source, target)
        # Zips made on Windows keep no run bit.
        runs = member.mode & 0o100 or head_of(str(path), 4).startswith((b"#!", b"\x7fELF"))
        path.chmod(0o755 if runs else 0o644)


def _unpack_notebook(path: str, folder: Path) -> Reading:
    """Write the files of a notebook's `%%writefile` cells, or else one `main.py` of its definitions."""
    name = os.path.basename(path)
    try:
        cells = enumerate(json.loads(read_text(path, LARGEST_NOTEBOOK))["cells"], 1)
        sources = {number: "".join(cell["source"]) for number, cell in cells if cell["cell_type"] == "code"}
    except (ValueError, KeyError, TypeError, RecursionError):
        raise UnfitError(f"{name} is damaged, or is no notebook. Download it again as .ipynb.") from None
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
