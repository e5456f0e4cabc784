"""Putting one bot together: its files, any starter code, its build, its adapter and its packages."""

import os
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from msgspec import structs

from arena.bots.detection import certain_protocol, signs_in
from arena.bots.folders import bot_in, own_entry
from arena.bots.packages import declared_packages
from arena.bots.programs import Bot, UnfitError, find_folder, find_program, named_paths, stem_of
from arena.bots.projects import built, usual_build
from arena.bots.snapshots import (
    KEPT_IN,
    as_snapshot,
    files_of_folder,
    named_from,
    placed_here,
    snapshot_folder,
    take_snapshot,
)
from arena.bots.sources import files_in, has_main, is_program, language_of, sources_of
from arena.bots.unpacking import innermost, is_packed, packed_name, revision_of, unpacked
from arena.bots.versions import data_files, named_files
from arena.errors import InputError
from arena.files import cache_folder, is_within
from arena.protocols import ADAPTED, NATIVE
from arena.protocols.adapted import adapters_for, load_adapter
from arena.settings.entry import Entry
from arena.settings.options import Settings
from arena.settings.values import absolute
from arena.text import listed
from arena_engines import ENGINES


class _Source(NamedTuple):
    """The files of a bot that plays from a snapshot."""

    name: str
    program: str
    files: dict[str, str]
    origin: str = ""
    main: str = ""


def assembled(entry: Entry, settings: Settings, rivals: Collection[str], remarks: list[str]) -> Bot:
    """`remarks` gets what its user should know, in words that follow its name."""
    adapter = entry.adapter or ("" if entry.added else settings.adapter or "")
    home = "" if entry.files else find_folder(entry.program, entry.base)
    if source := _source(entry, settings, home, rivals):
        bot = _from_snapshot(source, entry, settings, adapter, remarks)
    elif home:
        try:
            likely = _adapters_file(named_from(home, files_in(home)), adapter)
            bot = bot_in(home, entry, confined=False, likely=likely, notes=remarks)
        except InputError as error:
            raise UnfitError(str(error)) from None
    else:
        bot = find_program(entry, alone=settings.sandbox)
    requirements = declared_packages(bot) if settings.install else ()
    bot = _adapted(bot, entry.adapter or bot.recipe.adapter, adapter)
    bot = structs.replace(bot, recipe=structs.replace(bot.recipe, requirements=requirements))
    return _confined_alone(bot, remarks) if settings.sandbox and not (source or bot.bundled) else bot


def _source(entry: Entry, settings: Settings, home: str, rivals: Collection[str]) -> _Source | None:
    path, overlaid = absolute(entry.program, entry.base), settings.with_ and not entry.added
    if entry.files:
        return _Source(entry.name, path, _opened(entry.files))
    if home:
        has_packed = not any(map(is_program, own := files_in(home))) and any(map(is_packed, own))
        if not (settings.sandbox or overlaid or has_packed or _build_of(home, entry, settings)):
            return None
        files = named_from(home, files_of_folder(home, leaving_out=rivals))
        return _Source(
            os.path.basename(home), home, _opened(files) if has_packed else files, "" if has_packed else home
        )
    if is_packed(path) and os.path.lexists(path):
        return _Source(packed_name(path), path, _opened({os.path.basename(path): path}))
    if revision := revision_of(entry.program, entry.base):
        files = named_from(revision.folder, files_of_folder(revision.folder, hidden=True))
        return _Source(revision.name, revision.program, files, main=revision.main)
    if overlaid and entry.program not in ENGINES and os.path.isfile(path) and language_of(path):
        return _Source(stem_of(path), path, {os.path.basename(path): path})
    return None


def _opened(files: Mapping[str, str]) -> dict[str, str]:
    """With each archive's files in its place, and a notebook's if there is no other program."""
    has_program = any(is_program(path) for path in files.values())
    opened: dict[str, str] = {}
    for name, path in files.items():
        if is_packed(name) and not (has_program and name.lower().endswith(".ipynb")):
            inside = innermost(unpacked(path))
            within = named_from(inside, files_of_folder(inside, hidden=True))
            if not any(map(is_program, within.values())):
                within |= _opened({each: within[each] for each in within if each.lower().endswith(".ipynb")})
            opened |= within
        else:
            opened[name] = path
    return opened


def _build_of(home: str, entry: Entry, settings: Settings) -> str:
    own = (
        own_entry(home)
        if not settings.sandbox or is_within(home, str(cache_folder(KEPT_IN)))
        else Entry(program=home)
    )
    if given := entry.build or own.build or (not entry.added and settings.build):
        return given
    is_there = own.program != home and os.path.exists(absolute(own.program.split()[0], home))
    return "" if is_there else usual_build(home)


def _from_snapshot(
    source: _Source, entry: Entry, settings: Settings, adapter: str, remarks: list[str]
) -> Bot:
    """Nothing is read but the copy."""
    files, origin, likely = source.files, source.origin, [source.main] if source.main else []
    if settings.with_ and not entry.added:
        files, likely = _overlaid(files, settings.with_, adapter)
        origin = ""
    snapshot = take_snapshot(files)
    root = str(snapshot_folder(snapshot))
    likely = likely or _adapters_file(files, adapter)
    try:
        if command := _build_of(root, entry, settings):
            snapshot, programs = _built(snapshot, command, entry, settings, remarks)
            root, likely = str(snapshot_folder(snapshot)), programs or likely
        bot = bot_in(root, entry, confined=settings.sandbox, likely=likely, notes=remarks)
    except InputError as error:
        raise UnfitError(str(error).replace(root, source.origin or source.name)) from None
    recipe = structs.replace(bot.recipe, snapshot=snapshot, root=root, origin=origin, shown=_named(bot, root))
    name = source.name if settings.sandbox or not origin or bot.name == snapshot else bot.name
    return placed_here(
        structs.replace(bot, name=name, program=source.program, recipe=recipe), confined=settings.sandbox
    )


def _built(
    snapshot: str, command: str, entry: Entry, settings: Settings, remarks: list[str]
) -> tuple[str, list[str]]:
    try:
        result = built(snapshot, command, confined=settings.sandbox)
    except UnfitError as error:
        # Its build may be for something else, such as a game with a window.
        root = str(snapshot_folder(snapshot))
        mains = [
            path
            for path in files_in(root)
            if language_of(path) and has_main(path) and signs_in(sources_of(path))
        ]
        if command != usual_build(root) or entry.build or settings.build or len(mains) != 1:
            raise
        remarks.append(
            f"is compiled from {os.path.relpath(mains[0], root)} alone, as {str(error).partition(' Mend')[0]}"
        )
        return snapshot, [os.path.relpath(mains[0], root)]
    remarks.append(f"was built with `{command}`.")
    return result


def _overlaid(own: dict[str, str], folder: str, adapter: str) -> tuple[dict[str, str], list[str]]:
    """The starter's files win, except over the one that was to be written. Also the likely main files."""
    starter = named_from(folder, files_of_folder(folder))
    sources = [name for name in own if language_of(name)]
    written = _adapters_file(own, adapter) or [name for name in sources if adapters_for(own[name])]
    kept = written or (sources if len(sources) == 1 else [])
    files = own | starter
    for index, name in enumerate(kept):
        wanted = adapter and load_adapter(adapter).constant("FILE")
        namesakes = [each for each in starter if os.path.basename(each) in (os.path.basename(name), wanted)]
        place = namesakes[0] if len(namesakes) == 1 and name not in starter else name
        if place != name:
            del files[name]
        files[place], kept[index] = own[name], place
    is_called = written or (adapter and all(language_of(name) == "python" for name in kept))
    return files, kept if is_called else []


def _adapters_file(names: Iterable[str], adapter: str) -> list[str]:
    """The file that the adapter says to load, nearest the top."""
    wanted = adapter and load_adapter(adapter).constant("FILE").casefold()
    found = [name for name in names if wanted and f"/{name}".casefold().endswith(f"/{wanted}")]
    return sorted(found, key=len)[:1]


def _adapted(bot: Bot, own: str, of_the_run: str) -> Bot:
    """The run's adapter is for the Python files that speak no protocol."""
    is_python = bot.recipe.language == "python"
    if own and not is_python:
        raise UnfitError("an adapter is for a program that is a .py file.")
    if not is_python or bot.protocol not in ("", ADAPTED):
        return bot
    main = bot.recipe.words[0]
    files = [path for path in sources_of(main) if path in bot.files]
    if not (name := own) and of_the_run and NATIVE not in signs_in(files):
        name = of_the_run
    if not name and (bot.protocol or certain_protocol(files) == ADAPTED):
        if len(names := adapters_for(main)) != 1:
            choices = " or ".join(f"--adapter {each}" for each in names or ["FILE"])
            raise UnfitError(f"its shape does not tell how to call it. Add {choices}.")
        [name] = names
    if not name:
        return bot
    recipe = structs.replace(bot.recipe, adapter=name, adapter_code=load_adapter(name).code)
    return structs.replace(bot, protocol=ADAPTED, recipe=recipe)


def _confined_alone(bot: Bot, remarks: list[str]) -> Bot:
    """A file or a command, as a snapshot of what the organiser named."""
    beside = [path for path in data_files(bot) if path not in named_files(bot) and not path.startswith("..")]
    if beside:
        remarks.append(
            f"names {listed(beside)}, which the sandbox hides, so it may play "
            "otherwise. Give it a folder of its own."
        )
    bot = as_snapshot(bot, with_data=False)
    classes = filter(os.path.isdir, named_paths(bot.recipe))
    return structs.replace(
        bot, recipe=structs.replace(bot.recipe, shown=(*_named(bot, bot.recipe.root), *classes))
    )


def _named(bot: Bot, root: str) -> tuple[str, ...]:
    """The files that it is given by their full paths. A submission that names any itself has been refused."""
    words = (*bot.recipe.arguments, *bot.options.values())
    return tuple(
        word for word in words if os.path.isabs(word) and os.path.isfile(word) and not is_within(word, root)
    )
