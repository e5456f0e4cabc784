"""This module decides whether a folder or archive is one bot or several, and lists the several."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from arena.bots.base.bot_file import has_bot_file
from arena.bots.base.problems import problem_of
from arena.bots.base.signs import signs_in
from arena.bots.base.sources import (
    files_in,
    is_ordinary_folder,
    is_program,
)
from arena.bots.find.exporting import checkpoint_error, is_checkpoint
from arena.bots.find.folders import is_called_submission, named_main, parts_of_others
from arena.bots.find.programs import find_folder
from arena.bots.find.repositories import is_repository
from arena.bots.find.unpacking import innermost, unpack_bot
from arena.bots.ladder import as_rung
from arena.errors import InputError
from arena.files.paths import bare_name, is_archive, is_packed, suffix_of
from arena.protocols.adapted import adapters_for
from arena.settings.entry import Entry
from arena.settings.options import Settings
from arena.settings.values import absolute
from arena.text import quoted

MOST_ENTRIES = 10_000
MAIN_NAMES = ("main", "bot", "submission")
"""A file with one of these names is a bot's main file, and is not named after its author."""


class Listing(NamedTuple):
    """A listing splits what lies directly in a folder of bots into the bots and the rest."""

    folder: str
    bots: list[str]
    """The paths of the files and folders that are each one bot."""
    passed_over: list[str]
    """The paths of the other files and folders, such as data and the modules that a bot imports."""


def holds_several(entry: Entry, settings: Settings) -> bool:
    """Return whether an entry stands for a folder or archive of bots, as against one bot."""
    return bots_of(as_rung(entry), settings) is not None


def bots_of(entry: Entry, settings: Settings) -> Listing | None:
    """List the bots in the folder or archive that an entry names, or return None if the entry is one bot.

    An entry with a name of its own is always one bot. Raises `InputError` if the folder cannot be read, or
    holds no bot.
    """
    if entry.name or entry.person:
        return None
    try:
        path, folder = absolute(entry.program, entry.base), find_folder(entry.program, entry.base)
        if was_packed := not folder and is_archive(path) and os.path.isfile(path):
            folder = innermost(unpack_bot(path))
        has_build = bool(entry.build or settings.build)
        if not (folder and is_folder_of_bots(folder, was_packed=was_packed, has_build=has_build)):
            return None
        if not (listing := bots_in(folder, sandbox=settings.sandbox)).bots:
            if checkpoints := sorted(filter(is_checkpoint, os.listdir(folder))):
                raise checkpoint_error(os.path.join(folder, checkpoints[0]))
            raise InputError(
                f"the folder {folder} holds no bot: no source file, program, or folder with one."
            )
    except (InputError, OSError) as error:
        raise InputError(f"engine {quoted(entry.program)}: {problem_of(error).text('host')}") from None
    return listing


def is_folder_of_bots(
    folder: str, *, was_packed: bool, has_build: bool = False, lost_folders: Sequence[str] = ()
) -> bool:
    """Return whether a folder holds separate bots, as against being one bot.

    A folder is several bots unless it has an arena.toml or is plainly one project. One that `was_packed` in
    an archive is one bot unless it plainly is not. If the user gave a build command (`has_build`), it is
    several only if each is a project of its own. `lost_folders` names subfolders that could not be unpacked.
    """
    # What is left of a small class, once one student's folder is over the limits, may look like one bot.
    if was_packed and lost_folders:
        names = [*os.listdir(folder), *lost_folders]
        if not any(bare_name(name).lower() in MAIN_NAMES for name in names):
            return True
    if has_bot_file(folder):
        return False
    bots = bots_in(folder, sandbox=False).bots
    projects = [path for path in bots if os.path.isdir(path) or is_packed(path)]
    if has_build and not 1 < len(bots) == len(projects):
        return False
    if was_packed:
        if sum(path in projects or bool(signs_in([path])) for path in bots) < 2:
            return False
        if any(named_main([path]) or is_called_submission(path) for path in bots):
            return False
    return not is_repository(folder, bots)


def bots_in(folder: str, *, sandbox: bool) -> Listing:
    """List the bots that lie directly in a folder, which is taken to be a folder of bots."""
    names = sorted((name for name in os.listdir(folder) if not name.startswith(".")), key=str.casefold)
    if len(names) > MOST_ENTRIES:
        raise InputError(f"{folder} holds more than the limit of {MOST_ENTRIES:,} files and folders.")
    paths = [os.path.join(folder, name) for name in names]
    paths = [path for path in paths if not os.path.isdir(path) or is_ordinary_folder(path)]
    programs = [path for path in paths if not os.path.isdir(path) and (is_program(path) or is_packed(path))]
    programs = programs or [path for path in paths if suffix_of(path) == ".onnx"]
    parts = parts_of_others([path for path in programs if os.path.isfile(path) and not is_packed(path)])
    parts -= {os.path.realpath(path) for path in programs if adapters_for(path)}
    if sandbox and parts:
        # A sandboxed bot cannot import a rival, so an import of one must not take the rival out of the run.
        parts -= {os.path.realpath(path) for path in programs if signs_in([path])}

    def is_bot(path: str) -> bool:
        real = os.path.realpath(path)
        if not os.path.isdir(path):
            return path in programs and real not in parts and os.path.basename(path) != "__init__.py"
        if has_bot_file(path) or (sandbox and os.path.islink(path)):
            return True
        is_imported = not sandbox and any(part.startswith(real + os.sep) for part in parts)
        return not is_imported and _holds_program(path)

    # Beside any other bot, a network is more likely to be that bot's data.
    bots = list(filter(is_bot, paths)) or list(filter(_holds_network, paths))
    return Listing(folder, bots, sorted(set(paths) - set(bots)))


def _holds_network(path: str) -> bool:
    return os.path.isdir(path) and any(suffix_of(name) == ".onnx" for name in os.listdir(path))


def _holds_program(folder: str) -> bool:
    try:
        return not os.access(folder, os.R_OK | os.X_OK) or any(
            is_program(path) or is_packed(path) for path in files_in(folder)
        )
    except InputError:
        return True  # It is too large, which is reported when it is entered as a bot.
