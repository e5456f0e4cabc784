"""Archives, notebooks and git revisions, as folders in the cache."""

import ast
import errno
import json
import os
import re
import shutil
import stat
import subprocess
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO, NamedTuple

from arena.bots.programs import UnfitError, stem_of
from arena.bots.runtimes import find_tool
from arena.bots.sources import MOST_FILES
from arena.bots.versions import digest_of
from arena.errors import ArenaError, InputError
from arena.files import cache_entry, drafted, head_of, read_text
from arena.protocols.kaggle import last_agent
from arena.settings.entry import nameable
from arena.settings.values import absolute
from arena.text import printable, quoted

MOST_MB = 1000
"""Of an archive, unpacked."""
LARGEST_NOTEBOOK = 100 << 20
_DEEPEST = 100
"""Folders within folders. Python walks and removes them by recursion."""
_BLOCK_BYTES = 4096
_room: ContextVar[int | None] = ContextVar("room", default=None)
"""The bytes that may still be unpacked, if they are limited."""
_ARCHIVE = re.compile(r"\.(zip|tgz|tar(\.(gz|bz2|xz))?)$", re.IGNORECASE)
_WRITEFILE = re.compile(r"\A\s*%%(?:write)?file +(-a +|--append +)?(\S+) *\n")
_MAGIC = re.compile(r"^([ \t]*)[!%].*", re.MULTILINE)
_TRIES_THINGS_OUT = re.compile(r"\b(env|trainer|make|evaluate|input|open|sys\.stdout|utils)\b")


class _Member(NamedTuple):
    name: str
    size: int
    mode: int
    content: Callable[[], IO[bytes] | None] | None
    """None for what is no ordinary file."""


class NoRoomError(ArenaError):
    """Unpacking would take more disk than `limited_to` allows."""


@contextmanager
def limited_to(room: int) -> Iterator[None]:
    """All that is unpacked meanwhile may take `room` bytes of disk together."""
    before = _room.set(room)
    try:
        yield
    finally:
        _room.reset(before)


def on_disk(size: int) -> int:
    """The bytes that a file or folder of this size is taken to occupy: whole blocks, and at least one."""
    return max(-(-size // _BLOCK_BYTES), 1) * _BLOCK_BYTES


def is_packed(path: str) -> bool:
    return bool(_ARCHIVE.search(path)) or path.lower().endswith(".ipynb")


def packed_name(path: str) -> str:
    return re.sub(r"(?i)\.ipynb$", "", _ARCHIVE.sub("", os.path.basename(path)))


def unpacked(path: str) -> str:
    """The folder of what an archive or notebook holds. Raises `UnfitError`."""
    if not os.path.isfile(path):
        raise UnfitError(f"{path} is not an ordinary file.")
    if os.path.getsize(path) > MOST_MB * 10**6:
        raise UnfitError(f"{os.path.basename(path)} is over the limit of {MOST_MB:,} MB.")
    folder = cache_entry("unpacked", digest_of(path).hex()[:32])
    if not folder.is_dir():
        with drafted(folder) as draft:
            draft.mkdir()
            (_unpack_archive if _ARCHIVE.search(path) else _unpack_notebook)(path, draft)
    return str(folder)


def innermost(folder: str) -> str:
    """Past the folders that only wrap another, as archives have."""
    while len(names := [name for name in os.listdir(folder) if name[0] != "." and name != "__MACOSX"]) == 1:
        if not os.path.isdir(inner := os.path.join(folder, names[0])):
            break
        folder = inner
    return folder


def _unpack_archive(path: str, folder: Path) -> None:
    import lzma
    import tarfile
    import zipfile
    import zlib

    name = os.path.basename(path)
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                members = [
                    _Member(
                        each.filename,
                        each.file_size,
                        mode,
                        None if stat.S_ISLNK(mode) else partial(archive.open, each),
                    )
                    for each in archive.infolist()
                    for mode in [each.external_attr >> 16]
                    if not each.filename.endswith(("/", "\\"))
                ]
                _extract(list(_checked(members, name)), folder)
        else:
            _unpack_tar(path, folder, name)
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
                f"{printable(name)} cannot be unpacked into {folder.parent}: the disk is full."
            ) from None
        cause = getattr(error, "strerror", None) or "it is damaged, or is no archive"
        raise UnfitError(f"{name} cannot be unpacked: {cause}. Pack it again as a plain .zip.") from None
    except (RuntimeError, NotImplementedError):
        raise UnfitError(
            f"{name} has a password, or an unusual compression. Pack it again as a plain .zip."
        ) from None


def _unpack_tar(path: str, folder: Path, name: str, *, skip_links: bool = False) -> None:
    import tarfile

    with tarfile.open(path) as archive:
        members = (
            _Member(
                each.name, each.size, each.mode, partial(archive.extractfile, each) if each.isfile() else None
            )
            for number, each in enumerate(archive)
            if (not each.isdir() or number > MOST_FILES) and (each.isfile() or not skip_links)
        )
        _extract(_checked(members, name), folder)


def _checked(members: Iterable[_Member], archive: str) -> Iterator[_Member]:
    size, folders = 0, set[PurePosixPath]()
    for number, member in enumerate(members, 1):
        name = _inside(member.name, archive)
        _take_room(name, member.size, folders)
        if number > MOST_FILES:
            raise UnfitError(f"{archive} holds more than the limit of {MOST_FILES:,} files.")
        if (size := size + member.size) > MOST_MB * 10**6:
            raise UnfitError(f"{archive} unpacks to more than the limit of {MOST_MB:,} MB.")
        if member.content is None:
            raise UnfitError(
                f"{archive} holds a link or device, {quoted(member.name)}. Pack the file itself."
            )
        yield member._replace(name=name)


def _take_room(name: str, size: int, folders: set[PurePosixPath]) -> None:
    """Counts a file before it is written, with those of its folders that are not yet among `folders`."""
    if (room := _room.get()) is None:
        return
    new = set(PurePosixPath(name).parents) - folders
    folders |= new
    room -= on_disk(size) + len(new) * on_disk(0)
    if room < 0:
        raise NoRoomError("there is no room to unpack it.")
    _room.set(room)


def _inside(name: str, archive: str) -> str:
    path = PurePosixPath(name.replace("\\", "/"))
    if path.is_absolute() or ".." in path.parts or not path.parts or re.match("[A-Za-z]:", name):
        raise UnfitError(
            f"{archive} holds {quoted(name)}, which leads out of it. Pack it again from inside its folder."
        )
    if len(path.parts) > _DEEPEST:
        raise UnfitError(f"{archive} has folders nested more than {_DEEPEST} deep. Pack it with fewer.")
    return str(path)


def _extract(members: Iterable[_Member], folder: Path) -> None:
    for name, _, mode, content in members:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if content and (source := content()):
            with source, open(folder / name, "wb") as target:
                shutil.copyfileobj(source, target)
            # Zips made on Windows keep no run bit.
            runs = mode & 0o100 or head_of(str(folder / name), 4).startswith((b"#!", b"\x7fELF"))
            (folder / name).chmod(0o755 if runs else 0o644)


def _unpack_notebook(path: str, folder: Path) -> None:
    """The files that its cells write, or else one file of all that they define."""
    name = os.path.basename(path)
    try:
        cells = json.loads(read_text(path, LARGEST_NOTEBOOK))["cells"]
        sources = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise UnfitError(f"{name} is damaged, or is no notebook. Download it again as .ipynb.") from None
    files: dict[str, str] = {}
    for source in sources:
        if written := _WRITEFILE.match(source):
            target = _inside(written[2].removeprefix("/kaggle/working/"), name)
            earlier = files.get(target, "") if written[1] else ""
            files[target] = earlier + source[written.end() :] + "\n"
    folders: set[PurePosixPath] = set()
    for target, text in (files or {"main.py": _definitions(sources)}).items():
        _take_room(target, len(text.encode(errors="replace")), folders)
        (folder / target).parent.mkdir(parents=True, exist_ok=True)
        (folder / target).write_text(text, "utf-8", "replace")
    if not files and (agent := last_agent(str(folder / "main.py"))):
        with open(folder / "main.py", "a", encoding="utf-8") as file:
            file.write(f"\n\nlast_agent_of_the_notebook = {agent}\n")


def _definitions(cells: list[str]) -> str:
    """Less the statements that only try things out, and imports that nothing else needs."""
    statements: list[ast.stmt] = []
    for cell in cells:
        with suppress(SyntaxError, ValueError, RecursionError), warnings.catch_warnings(action="ignore"):
            statements += ast.parse(_MAGIC.sub(r"\1pass", re.sub(r"\A\s*%%(time|capture).*", "", cell))).body
    definitions = [each for each in statements if isinstance(each, ast.FunctionDef | ast.ClassDef)]
    needed = {node.id for each in definitions for node in ast.walk(each) if isinstance(node, ast.Name)}
    kept = []
    for statement in reversed(statements):
        text, names = ast.unparse(statement), {n.id for n in ast.walk(statement) if isinstance(n, ast.Name)}
        if isinstance(statement, ast.Import | ast.ImportFrom):
            kept.append(
                text
                if "__future__" in text
                else f"try:\n    {text}\nexcept ImportError as error:\n    print(error)"
            )
        elif statement in definitions or text.startswith("serve("):
            kept.append(text)
        elif isinstance(statement, ast.Assign | ast.AnnAssign | ast.For) and not _TRIES_THINGS_OUT.search(
            text
        ):
            targets = [
                node for node in ast.walk(statement) if isinstance(getattr(node, "ctx", None), ast.Store)
            ]
            if needed & {
                node.id for each in targets for node in ast.walk(each) if isinstance(node, ast.Name)
            }:
                kept.append(text)
                needed |= names
    return "\n\n".join(reversed(kept)) + "\n"


class Revision(NamedTuple):
    folder: str
    main: str
    """The name of the file that was entered, if it was no folder."""
    name: str
    program: str


def revision_of(program: str, base: str) -> Revision | None:
    """`PATH@REVISION`, taken from the repository's history. The working tree is not touched."""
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
            _unpack_tar(f"{scratch}/tree.tar", draft, program, skip_links=True)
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
