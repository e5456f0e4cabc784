"""This module gathers what a student handed in into one bot's files, and lists what it leaves out."""

import ast
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice

from arena.bots import (
    BOT_FILE,
    Reading,
    bot_limits,
    is_named_in,
    is_program,
    is_source,
    language_of,
    reading_of,
    signs_in,
    text_of,
    unpack_bot,
)
from arena.errors import InputError
from arena.files.archives import LINK
from arena.files.digests import digest_of
from arena.files.paths import is_archive, suffix_of
from arena.model.people import HandedFile
from arena.people.claims import Attempt
from arena.people.items import Item, as_unpacked, shared_start
from arena.people.ledger import line_for
from arena.protocols.base import parsed
from arena.text import listed, printable

MOST_OPENED = 20
"""At most this many archives and notebooks of one attempt are opened, counting nested ones."""
KEEP_ONE = "Remove the one that was not meant, and mark again."
_DOCUMENTS = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".ppt", ".pptx", ".pages")
_OTHER_ARCHIVES = (".rar", ".7z")

Files = dict[str, Item]
"""The files of one bot, by their names in its folder."""


@dataclass
class Gathered:
    """This holds the files that make up one student's bot, and the fate of their other files."""

    files: Files = field(default_factory=dict)
    lines: dict[str, HandedFile] = field(default_factory=dict)
    """The line in the list of files of each path that is not among `files`."""
    doubts: list[str] = field(default_factory=list)
    """Sentences for the teacher on why `files` may not be the bot that the student meant."""
    links: list[str] = field(default_factory=list)
    """The names of the symbolic links and devices that were passed over."""
    readings: dict[str, Reading] = field(default_factory=dict)
    """How each notebook that may be the bot was read, by its path in the list of files."""
    opened: int = 0
    """How many archives and notebooks have been opened so far."""
    size: int = 0
    """The total size in bytes of the usable files seen so far, whether or not they play."""

    def all_lines(self) -> dict[str, HandedFile]:
        """Return a line for every path that was handed in, with all of `files` listed as played."""
        return self.lines | {item.shown: HandedFile(item.shown, "played") for item in self.files.values()}

    def notebooks(self) -> dict[str, Reading]:
        """Return the readings of those notebooks that supply any of the bot's files."""
        playing = {item.shown for item in self.files.values()}
        return {shown: reading for shown, reading in self.readings.items() if shown in playing}

    def doubt_notebooks(self, readings: dict[str, Reading]) -> None:
        """Add the doubts about these notebooks to `doubts`, without repeating any."""
        for shown, reading in readings.items():
            doubts = (f"{printable(os.path.basename(shown), 200)} {each}" for each in reading.doubts)
            self.doubts += [each for each in doubts if each not in self.doubts]

    def pass_over(self, items: Iterable[Item], reason: str = "") -> None:
        self.lines |= {item.shown: line_for(item, reason) for item in items}

    def supersede(self, items: Iterable[Item], reason: str) -> None:
        self.lines |= {item.shown: HandedFile(item.shown, "superseded", reason) for item in items}

    def refuse(self, item: Item, why: str) -> None:
        """Pass over an item that may hold the bot, and record a doubt that says why."""
        self.pass_over([item], why)
        self.doubts.append(f"{printable(item.name, 200)} was passed over, as {why}. Mend it or remove it.")


class _TooLargeError(Exception):
    """An attempt has more files or more bytes than one bot may have."""


def gather(attempts: Sequence[Attempt], *, are_partial: bool) -> Gathered:
    """Gather the files of the bot in a student's latest attempt.

    If `are_partial` is set, an attempt may hold only the files that changed, so the bot may also use the
    files of earlier attempts.
    """
    *earlier, last = sorted(attempts, key=lambda attempt: attempt.order)
    result = _gather_attempt(last)
    has_signs = bool(earlier) and bool(_bots_among(result.files))
    for attempt in reversed(earlier):
        if attempt.order != last.order and has_signs and not are_partial:
            leaves = (leaf for part in attempt.parts for leaf in part.leaves())
            result.supersede(leaves, "by a later attempt")
            continue
        before = _gather_attempt(attempt)
        result.readings |= before.readings
        result.lines |= {
            path: HandedFile(path, "superseded", "by a later attempt") if line.fate == "played" else line
            for path, line in before.all_lines().items()
        }
        if attempt.order == last.order:
            _weigh_twins(result, before, [attempt, last])
            continue
        if are_partial:
            if not _has_program(result.files):
                result.doubts += before.doubts
            _keep_what_is_needed(result.files, before.files)
        lost = [name for name in _bots_among(before.files) if name not in result.files]
        if lost and not _bots_among(result.files):
            result.doubts.append(
                f"The last attempt does not look like a bot, but {listed(lost)} of an earlier one does. "
                f"{KEEP_ONE}"
            )
    result.doubt_notebooks(result.notebooks())  # A notebook of an earlier attempt may now be part of the bot.
    if not _has_program(result.files):
        result.pass_over(result.files.values(), "no program came with it")
        result.files = {}
        if not result.doubts:
            result.doubts.append(_nothing_to_play(result))
    return result


def _weigh_twins(result: Gathered, other: Gathered, attempts: list[Attempt]) -> None:
    """Merge two attempts of which neither is known to be later, and record a doubt if their bots differ."""
    first, second = (next((part.shown for part in each.parts), "") for each in attempts)
    if not _has_program(result.files) and not result.doubts:
        result.files, result.doubts = other.files, other.doubts
    elif other.doubts or (_has_program(other.files) and _digests(other.files) != _digests(result.files)):
        result.pass_over(other.files.values(), f"{second} has the same owner")
        result.doubts.append(
            f"{printable(first)} and {printable(second)} have the same owner, and neither is known to be "
            f"the later. {KEEP_ONE}"
        )
    else:
        result.supersede(other.files.values(), f"by {second}")


def _digests(files: Files) -> dict[str, bytes]:
    return {name: digest_of(item.path) for name, item in files.items()}


def _keep_what_is_needed(files: Files, earlier: Files) -> None:
    """Add to `files` those files of an earlier attempt that the later code names.

    If the later files are only parts of the earlier bot, add all the rest of that bot.
    """
    # The word `main` in the later code must not bring back a bot that would play in its place.
    bots = _bots_among(earlier) + [name for name in earlier if language_of(name) == "python"]
    rest = {name: item for name, item in earlier.items() if name not in files}
    others = _code_of(rest)
    is_new_bot = _bots_among(files) or any(not is_named_in(name, others) for name in _programs(files))
    if not is_new_bot:
        files |= rest
        return
    new = files
    while new:
        code = _code_of(new)
        new = {
            name: item
            for name, item in rest.items()
            if name not in files and (_is_imported(name, code) if name in bots else is_named_in(name, code))
        }
        files |= new


def _is_imported(name: str, code: str) -> bool:
    stem = re.escape(os.path.splitext(os.path.basename(name))[0])
    return bool(re.search(rf"(?m)^\s*(from|import|#include)\b.*\b{stem}\b|require\(.*\b{stem}\b", code))


def _nothing_to_play(result: Gathered) -> str:
    lines = [line for line in result.lines.values() if line.fate == "passed over"]
    names = [f"{os.path.basename(line.path)} ({line.reason})" for line in lines]
    what = f": it holds {listed(names)}" if names else ""
    return f"Nothing in it could be a bot{what}. Look at it on the site, and put the bot's file in its place."


def _gather_attempt(attempt: Attempt) -> Gathered:
    result = Gathered()
    try:
        files: Files = {}
        for part in attempt.parts:
            _merge(result, files, _files_in(result, part))
        result.files = _open_packed(result, files, is_handed_in=True)
    except _TooLargeError as error:
        result = Gathered(doubts=[f"It {error}. Remove what the bot does not need, and mark again."])
        result.pass_over(attempt.parts, f"the submission {error}")
    return result


def _files_in(result: Gathered, part: Item, *, keep_wrapper: bool = False) -> Files:
    """Return the usable files of a file or folder, and record in `result` those that are passed over.

    Folders that only wrap the files are dropped from the names, unless `keep_wrapper` is set. Raises
    `_TooLargeError` if the attempt exceeds one bot's limits.
    """
    limits = bot_limits()
    leaves, files = list(islice(part.leaves(), limits.files + 1)), {}
    for leaf in leaves:
        if suffix_of(leaf.name) in _DOCUMENTS or (leaf.reason and not leaf.is_fault):
            result.pass_over([leaf], "a document")
            result.links += [leaf.name] if leaf.reason == LINK else []
        elif leaf.is_fault:
            result.refuse(leaf, leaf.reason)
        elif suffix_of(leaf.name) in _OTHER_ARCHIVES:
            result.refuse(leaf, "only zip and tar archives are read")
        else:
            files[leaf.shown[len(part.shown) :].lstrip("/") or leaf.name] = leaf
            result.size += os.path.getsize(leaf.path)
    if excess := limits.excess(len(leaves), result.size):
        raise _TooLargeError(excess)
    folders = [name.split("/")[:-1] for name in files if not name.startswith(".")]
    wrapper = "" if keep_wrapper else "".join(f"{each}/" for each in shared_start(folders))
    return {name.removeprefix(wrapper): item for name, item in files.items()}


def _merge(result: Gathered, files: Files, more: Files) -> None:
    """Add `more` to `files`. Where two names clash, keep the first file and record the other in `result`."""
    folders = {name[:end] for name in files for end, letter in enumerate(name) if letter == "/"}
    for name, item in more.items():
        parents = (name[:end] for end, letter in enumerate(name) if letter == "/")
        if name in folders or any(parent in files for parent in parents):
            result.refuse(item, "a file and a folder would have the same name")
        elif (first := files.setdefault(name, item)) is item:
            continue
        elif digest_of(first.path) == digest_of(item.path):
            result.pass_over([item], f"the same as {first.shown}")
        else:
            result.pass_over([item], f"{first.shown} has the same name")
            if suffix_of(name) != ".md" and not os.path.basename(name).lower().startswith((".", "readme")):
                result.doubts.append(
                    f"It holds {printable(name)} twice, as {printable(first.shown)} and as "
                    f"{printable(item.shown)}, and the two differ. {KEEP_ONE}"
                )


def _open_packed(result: Gathered, files: Files, *, is_handed_in: bool) -> Files:
    """Return the files with each archive and notebook replaced by what it holds.

    An archive stays packed if it is a program's data: the code names it, or it was itself packed with a
    program.
    """
    archives = {name: item for name, item in files.items() if is_archive(name)}
    if _has_program(files):
        archives = {name: item for name, item in archives.items() if is_handed_in and "/" not in name}
    code = _code_of(files) if archives else ""
    files = {name: item for name, item in files.items() if name not in archives}
    for name, archive in archives.items():
        if f'{name}"' in code or f"{name}'" in code:
            files[name] = archive
        elif folder := _unpack(result, archive):
            tops = [each.name for each in folder.children() if each.is_folder]
            inside = _files_in(result, folder, keep_wrapper=any(f"{top}/" in code for top in tops))
            result.lines[archive.shown] = HandedFile(archive.shown, "played", "unpacked")
            if not _has_program(inside) and is_named_in(name, code):
                files[name] = archive  # It may be a model, which a library opens by its stem.
            _merge(result, files, _open_packed(result, inside, is_handed_in=False))
    return _with_notebooks(result, files) if is_handed_in else files


def _unpack(result: Gathered, item: Item) -> Item | None:
    result.opened += 1
    if result.opened > MOST_OPENED:
        result.refuse(item, f"no more than {MOST_OPENED} archives and notebooks of one student are opened")
        return None
    try:
        return as_unpacked(item, unpack_bot(item.path))
    except InputError as error:
        why = str(error).replace(item.path, item.name).replace(os.path.basename(item.path), item.name)
        result.pass_over([item], printable(why))
        result.doubts.append(printable(why))
        return None


def _with_notebooks(result: Gathered, files: Files) -> Files:
    """Return the files with the notebooks replaced by their code, or left out if another file is the bot."""
    notebooks = {name: item for name, item in files.items() if suffix_of(name) == ".ipynb"}
    if not notebooks:
        return files
    files = {name: item for name, item in files.items() if name not in notebooks}
    result.pass_over(notebooks.values(), "a notebook that is not the bot")
    bots, contents = _bots_among(files), {}
    if BOT_FILE in files:
        return files
    for name, item in notebooks.items():
        # Beside a bot, a notebook that cannot be read or lies in a subfolder is taken for a mere record.
        if not (bots and "/" in name) and (folder := _unpack(Gathered() if bots else result, item)):
            inside = _files_in(result, folder, keep_wrapper=True)
            contents[name] = {each: file._replace(shown=item.shown) for each, file in inside.items()}
            if not bots:
                result.readings[item.shown] = reading_of(folder.path)
    # A notebook that shows no sign of a bot may have lost it with a broken cell.
    result.doubt_notebooks(result.readings)
    signed = {name: inside for name, inside in contents.items() if _bots_among(inside)}
    if bots:
        known = _definitions(files) if signed else set()
        if rivals := [name for name, inside in signed.items() if not _definitions(inside) <= known]:
            result.doubts.append(f"{listed([*bots, *rivals])} hold different bots. {KEEP_ONE}")
        return files
    for inside in (signed or ({} if _has_program(files) else contents)).values():
        _merge(result, files, inside)
    return files


def _definitions(files: Files) -> set[str]:
    trees = (parsed(item.path) for name, item in files.items() if language_of(name) == "python")
    nodes = (node for tree in trees for node in tree.body)
    return {ast.dump(node) for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)}


def _programs(files: Files) -> list[str]:
    return [name for name, item in files.items() if language_of(name) or is_program(item.path)]


def _has_program(files: Files) -> bool:
    return any(
        language_of(name) or suffix_of(name) == ".onnx" or name == BOT_FILE or is_program(item.path)
        for name, item in files.items()
    )


def _bots_among(files: Files) -> list[str]:
    return [name for name in _programs(files)[:500] if signs_in([files[name].path])]


def _code_of(files: Files) -> str:
    return "\n".join(text_of(item.path) for name, item in files.items() if is_source(name))
