"""Turning what the user entered into named bots, without running any of them."""

import os
from collections.abc import Collection, Sequence
from typing import NamedTuple

from msgspec import structs

from arena.bots.folders import bot_in, bots_in, has_bot_file
from arena.bots.ladder import as_rung
from arena.bots.names import distinct_names
from arena.bots.programs import Bot, UnfitError, find_folder, find_program, named_paths, stem_of
from arena.bots.snapshots import as_snapshot, files_of_folder, snapshot_folder, take_snapshot
from arena.bots.versions import data_files, named_files
from arena.errors import InputError
from arena.model import Engine, Recipe, Unranked
from arena.settings.entry import Entry
from arena.settings.options import Settings
from arena.settings.values import DEFAULT_LIMIT, absolute
from arena.text import listed, printable, quoted


class Found(NamedTuple):
    bots: list[Bot]
    unranked: list[Unranked]
    notes: list[str]

    @property
    def is_one_bot(self) -> bool:
        """Whether it came from an entry that is one bot, as against a folder of bots."""
        return len(self.bots) == 1 and not (self.bots[0].optional or self.unranked)


def find_bots(settings: Settings, taken: Sequence[Engine] = (), *, lenient: bool = False) -> Found:
    """Finds and names each entry's program, or each one in a folder of bots.

    The names of `taken` may not be used again. With `lenient`, a program that exists but could never start is
    unranked even if it was entered by itself.
    """
    notes: list[str] = []
    entries = [pair for entry in settings.engines for pair in _one_by_one(as_rung(entry), settings, notes)]
    rivals = {absolute(entry.program, entry.base) for entry, _ in entries}
    bots, problems = [], {}
    for index, (entry, from_folder) in enumerate(entries):
        entry = structs.replace(entry, limit=entry.limit or settings.limit)
        try:
            if from_folder and settings.sandbox and os.path.islink(entry.program):
                raise UnfitError("in a sandbox it cannot be a link to somewhere else.")
            bot = _confined(entry, rivals, notes) if settings.sandbox else _find(entry)
            bots.append(structs.replace(bot, optional=from_folder or lenient))
        except (InputError, OSError) as error:
            if not (from_folder or (lenient and isinstance(error, UnfitError))):
                raise InputError(f"engine {quoted(entry.program)}: {_cause(error)}") from None
            path = printable(entry.program)
            name = os.path.basename(path) if os.path.isdir(entry.program) else stem_of(path)
            bots.append(Bot(name=name, program=path, recipe=Recipe(), files=(path,), limit=entry.limit))
            problems[index] = f"cannot be started: {_cause(error)}".encode(errors="replace").decode()
    names = distinct_names(bots, [entry.name for entry, _ in entries], taken, settings.limit or DEFAULT_LIMIT)
    return Found(
        [structs.replace(bot, name=names[index]) for index, bot in enumerate(bots) if index not in problems],
        [Unranked(names[index], problem) for index, problem in problems.items()],
        notes,
    )


def _one_by_one(entry: Entry, settings: Settings, notes: list[str]) -> list[tuple[Entry, bool]]:
    """The entry, or those of its folder of bots, each with whether it comes from such a folder."""
    try:
        folder = find_folder(entry.program, entry.base)
        if not folder or entry.name or has_bot_file(folder):
            return [(entry, False)]
        paths, passed_over = bots_in(folder, sandbox=settings.sandbox)
        if not paths:
            raise InputError(
                f"the folder {folder} holds no bot: no source file, program, or folder with one."
            )
    except (InputError, OSError) as error:
        raise InputError(f"engine {quoted(entry.program)}: {_cause(error)}") from None
    if passed_over:
        names = listed([os.path.basename(path) for path in passed_over])
        notes.append(f"Passed over in {printable(os.path.basename(folder))} (not a bot by itself): {names}.")
    return [(structs.replace(entry, program=path), True) for path in paths]


def _find(entry: Entry) -> Bot:
    if not (home := find_folder(entry.program, entry.base)):
        return find_program(entry, alone=False)
    try:
        return bot_in(home, entry, confined=False)
    except InputError as error:
        raise UnfitError(str(error)) from None


def _confined(entry: Entry, rivals: Collection[str], notes: list[str]) -> Bot:
    """The bot as a snapshot. Of a folder, nothing is read but the copy."""
    if home := find_folder(entry.program, entry.base):
        snapshot = take_snapshot(home, files_of_folder(home, leaving_out=rivals))
        root = str(snapshot_folder(snapshot))
        try:
            bot = bot_in(root, entry, confined=True)
        except InputError as error:
            raise UnfitError(str(error).replace(root, home)) from None
        recipe = structs.replace(bot.recipe, snapshot=snapshot, root=root, origin=home, shown=_named(entry))
        return structs.replace(bot, name=os.path.basename(home), program=home, recipe=recipe)
    bot = find_program(entry, alone=True)
    beside = [path for path in data_files(bot) if path not in named_files(bot) and not path.startswith("..")]
    if beside:
        notes.append(
            f"The sandbox hides {listed(beside)} from {printable(entry.name or bot.name)}, whose code names "
            f"it, "
            "so it may play otherwise. Give it a folder of its own, and enter that."
        )
    bot = as_snapshot(bot, with_data=False)
    classes = filter(os.path.isdir, named_paths(bot.recipe))
    return structs.replace(bot, recipe=structs.replace(bot.recipe, shown=(*_named(entry), *classes)))


def _named(entry: Entry) -> tuple[str, ...]:
    """The files that the organiser gives a bot by their full paths."""
    words = (*entry.arguments, *entry.options.values())
    return tuple(word for word in words if os.path.isabs(word) and os.path.isfile(word))


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename} cannot be read: {error.strerror}."
    return str(error)
