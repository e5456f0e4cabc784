"""This module puts one bot together from its files, any starter code, its build, adapter and packages."""

import os
import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from msgspec import structs

from arena.bots.base.bot import Bot, named_paths
from arena.bots.base.bot_file import own_entry
from arena.bots.base.calls import family_of, is_added_main
from arena.bots.base.problems import UnfitError, problem_of, unfit
from arena.bots.base.purpose import is_plainly_no_bot, is_python_project, may_speak, purpose_of
from arena.bots.base.signs import firm_signs_in, signs_in
from arena.bots.base.sources import (
    files_in,
    has_main,
    is_program,
    language_of,
    sources_of,
    text_of,
)
from arena.bots.build.packages import PACKAGE_LIST, declared_packages
from arena.bots.build.projects import BUILDS, build_project, usual_build
from arena.bots.build.requirements import lists_from
from arena.bots.find.added_main import is_main, lay_main, main_among, needs_main
from arena.bots.find.choice import Choice
from arena.bots.find.folders import bot_in
from arena.bots.find.packed import open_packed
from arena.bots.find.programs import find_folder, find_program
from arena.bots.find.starter_code import adapters_file, note_unused_work, overlay_starter
from arena.bots.find.unpacking import unpack_revision
from arena.bots.versions.fingerprints import data_files, named_files
from arena.bots.versions.snapshots import (
    KEPT_IN,
    as_snapshot,
    files_of_folder,
    place_here,
    snapshot_folder,
    take_snapshot,
)
from arena.errors import InputError
from arena.files import cache_folder, is_within
from arena.files.paths import is_packed, named_from, packed_name, stem_of
from arena.protocols import ADAPTED, NATIVE
from arena.protocols.adapted import load_adapter
from arena.settings.entry import Entry
from arena.settings.options import Settings
from arena.settings.values import absolute
from arena.text import listed
from arena_engines import ENGINES

_COMPILES = re.compile(
    r"\$[({](CC|CXX)|\b(g?cc|clang|cargo|add_library)\b|[gc]\+\+|\.(so|c|cpp)\b|\[package\]"
)


class _Source(NamedTuple):
    """A source lists the files from which a bot's snapshot is to be made."""

    name: str
    program: str
    files: dict[str, str]
    """The path of each file, by its name in the snapshot."""
    origin: str = ""
    """The folder that the files are copied from, or empty if they were unpacked or gathered."""
    main: str = ""
    """The name of the main file, if the entry names it."""


def assemble(entry: Entry, settings: Settings, rivals: Collection[str], choice: Choice) -> Bot:
    """Put together the bot that an entry names, or raise `InputError`.

    `rivals` are the paths of the other entries, which are not copied with this bot. The decisions are
    recorded in `choice`, even after a failure.
    """
    adapter = entry.adapter or ("" if entry.added else settings.adapter or "")
    home = "" if entry.files else find_folder(entry.program, entry.base)
    main = adapter if is_main(adapter) else ""
    is_main_its_own = bool(main and entry.adapter)
    if main:
        entry, adapter = structs.replace(entry, adapter=""), ""
    source = _source(entry, settings, home, rivals, choice, adds_main=bool(main))
    if main and not (source and (is_main_its_own or needs_main(source.files, main))):
        if is_main_its_own:
            raise unfit(
                "settings", f"{os.path.basename(main)} is a main for a file or folder in its language."
            )
        main, source = "", source and _source(entry, settings, home, rivals, Choice(), adds_main=False)
    if source:
        bot = _from_snapshot(source, entry, settings, adapter, main, choice)
    elif home:
        try:
            likely = adapters_file(named_from(home, files_in(home)), adapter)
            bot = bot_in(home, entry, confined=False, likely=likely, choice=choice)
        except InputError as error:
            raise UnfitError(problem_of(error)) from None
    else:
        bot = _unless_a_game(find_program(entry, alone=settings.sandbox))
    requirements = declared_packages(bot) if settings.install else ()
    bot = _choose_adapter(bot, entry.adapter or bot.recipe.adapter, adapter)
    bot = structs.replace(
        bot, recipe=structs.replace(bot.recipe, requirements=requirements, adapter=main or bot.recipe.adapter)
    )
    return _confine_alone(bot, choice.remarks) if settings.sandbox and not (source or bot.bundled) else bot


def _unless_a_game(bot: Bot) -> Bot:
    """Keep a lone file from being run if its source shows it to be a window, a server or a page.

    A Python file may still be searched for its player. For any other this raises `UnfitError`.
    """
    if bot.protocol or not bot.recipe.language or len(bot.recipe.words) > 1 or bot.recipe.arguments:
        return bot
    purpose = purpose_of(main := bot.recipe.words[0])
    if purpose not in ("window", "server", "web page") or firm_signs_in([main]):
        return bot
    if bot.recipe.language != "python":
        raise unfit("main", f"it is a {purpose}, and speaks no protocol.")
    return structs.replace(bot, has_main=False)


def _source(
    entry: Entry, settings: Settings, home: str, rivals: Collection[str], choice: Choice, *, adds_main: bool
) -> _Source | None:
    """Return the files to copy into a snapshot, or None if the bot is not put together from a copy.

    `adds_main` says that the user gave a main, which can be added only to a copy.
    """
    path, has_starter = absolute(entry.program, entry.base), settings.with_ and not entry.added
    if entry.files:
        return _Source(entry.name, path, open_packed(entry.files, choice))
    if home:
        has_packed = not any(map(is_program, own := files_in(home))) and any(map(is_packed, own))
        is_copied = settings.sandbox or has_starter or has_packed or adds_main or any(map(is_added_main, own))
        if not (is_copied or _build_of(home, entry, settings)):
            return None
        files = named_from(home, files_of_folder(home, leaving_out=rivals))
        return _Source(
            os.path.basename(home),
            home,
            open_packed(files, choice) if has_packed else files,
            "" if has_packed else home,
        )
    if is_packed(path) and os.path.lexists(path):
        return _Source(packed_name(path), path, open_packed({os.path.basename(path): path}, choice))
    if revision := unpack_revision(entry.program, entry.base):
        files = named_from(revision.folder, files_of_folder(revision.folder, hidden=True))
        if is_packed(revision.main):
            return _Source(
                revision.name, revision.program, open_packed({revision.main: files[revision.main]}, choice)
            )
        files = files if revision.main else open_packed(files, choice)
        return _Source(revision.name, revision.program, files, main=revision.main)
    is_source = (
        entry.program not in ENGINES and os.path.isfile(path) and (language_of(path) or family_of(path))
    )
    if is_source and (has_starter or (adds_main and family_of(path))):
        folder, files = os.path.dirname(path), {os.path.basename(path): path}
        if adds_main and not (has_starter or settings.sandbox):
            files = named_from(folder, [each for each in sources_of(path) if is_within(each, folder)])
        files |= named_from(folder, lists_from(os.path.join(folder, PACKAGE_LIST)))
        return _Source(stem_of(path), path, files)
    return None


def _build_of(home: str, entry: Entry, settings: Settings) -> str:
    """Return the command that builds the project in `home`, or "" if it needs none."""
    own = (
        own_entry(home)
        if not settings.sandbox or is_within(home, str(cache_folder(KEPT_IN)))
        else Entry(program=home)
    )
    if given := entry.build or own.build or (not entry.added and settings.build):
        return given
    is_there = own.program != home and os.path.exists(absolute(own.program.split()[0], home))
    if is_there or entry.protocol == ADAPTED or not (command := usual_build(home)):
        return ""
    files = files_in(home)
    compiled = [path for path in files if language_of(path) in ("c", "cpp", "rust")]
    mains = list(filter(has_main, compiled))
    if any(signs_in([path]) for path in compiled):
        return command
    if is_python_project(files):
        # Its Makefile may run tests or install things, and is wanted only for a program that may be a bot.
        recipe = "\n".join(text_of(os.path.join(home, name)) for name in BUILDS)
        scripts = [path for path in files if language_of(path) == "python"]
        builds = bool(_COMPILES.search(recipe)) and any(map(may_speak, scripts))
        return command if builds or any(set(firm_signs_in([path])) - {ADAPTED} for path in scripts) else ""
    is_no_bot = is_plainly_no_bot(files) or (mains and not any(map(may_speak, mains)))
    return "" if is_no_bot else command


def _from_snapshot(
    source: _Source, entry: Entry, settings: Settings, adapter: str, main: str, choice: Choice
) -> Bot:
    """Copy a source and any starter code into a snapshot, build it, and find the bot in that copy alone."""
    files, origin, likely = source.files, source.origin, [source.main] if source.main else []
    if settings.with_ and not entry.added:
        files, likely = overlay_starter(files, settings.with_, adapter, choice)
        origin = ""
    if not (main or adapter or source.main) and (main := main_among(files, choice)):
        is_starters = any(files[name] == main for name in choice.from_starter)
        own = {name: path for name, path in files.items() if name not in choice.from_starter}
        main = main if needs_main(own if is_starters else files, main) else ""
    if main:
        files, name = lay_main(files, main, choice)
        likely = [name]
    snapshot = take_snapshot(files)
    root = str(snapshot_folder(snapshot))
    likely = likely or adapters_file(files, adapter) or _called_by(adapter, files)
    try:
        if not main and (command := _build_of(root, entry, settings)):
            snapshot, programs = _build(snapshot, command, entry, settings, choice.remarks)
            root, likely = str(snapshot_folder(snapshot)), programs or likely
        bot = bot_in(root, entry, confined=settings.sandbox, likely=likely, choice=choice)
    except InputError as error:
        place = source.origin or source.name
        raise UnfitError(problem_of(error).rewritten(lambda text: text.replace(root, place))) from None
    if not main:
        note_unused_work(files, root, choice)
    recipe = structs.replace(
        bot.recipe, snapshot=snapshot, root=root, origin=origin, shown=_named_outside(bot, root)
    )
    name = source.name if settings.sandbox or not origin or bot.name == snapshot else bot.name
    return place_here(
        structs.replace(bot, name=name, program=source.program, recipe=recipe), confined=settings.sandbox
    )


def _build(
    snapshot: str, command: str, entry: Entry, settings: Settings, remarks: list[str]
) -> tuple[str, list[str]]:
    """Build a snapshot, and return the resulting snapshot and the names of its likely main files.

    If a build that nobody asked for fails and one source is plainly the bot, fall back on compiling that
    source.
    """
    try:
        result = build_project(snapshot, command, confined=settings.sandbox)
    except UnfitError as error:
        # The project's build may be for something else, such as a game with a window.
        root = str(snapshot_folder(snapshot))
        mains = [
            path
            for path in files_in(root)
            if language_of(path) and has_main(path) and signs_in(sources_of(path))
        ]
        if command != usual_build(root) or entry.build or settings.build or len(mains) != 1:
            raise
        main = os.path.relpath(mains[0], root)
        remarks.append(f"is compiled from {main} alone, as {error.problem.summary}")
        return snapshot, [main]
    remarks.append(f"was built with `{command}`.")
    return result


def _called_by(adapter: str, files: Mapping[str, str]) -> list[str]:
    """Return the Python files that define a name which the user's own adapter takes from the bot."""
    names = set(re.findall(r"\bbot\.(\w+)", load_adapter(adapter).code)) if os.path.isabs(adapter) else set()
    sources = {name: path for name, path in files.items() if language_of(name) == "python"}
    if not names or len(sources) < 2 or NATIVE in signs_in(list(sources.values())):
        return []
    definition = re.compile(rf"^(def|class) +({'|'.join(names)})\b", re.MULTILINE)
    return [name for name, path in sources.items() if definition.search(text_of(path))]


def _choose_adapter(bot: Bot, own: str, of_the_run: str) -> Bot:
    """Return the bot with the adapter that is to call it, if it needs one.

    The bot's `own` adapter comes first. The run's adapter applies only to Python files that do not speak UGI.
    """
    is_python = bot.recipe.language == "python"
    if own and not is_python:
        raise unfit("settings", "an adapter is for a program that is a .py file.")
    if not is_python or bot.protocol not in ("", ADAPTED):
        return bot
    main = bot.recipe.words[0]
    files = [path for path in sources_of(main) if path in bot.files]
    if not (name := own) and of_the_run and NATIVE not in signs_in(files):
        name = of_the_run
    if not name:
        return bot
    recipe = structs.replace(bot.recipe, adapter=name, adapter_code=load_adapter(name).code)
    return structs.replace(bot, protocol=ADAPTED, recipe=recipe)


def _confine_alone(bot: Bot, remarks: list[str]) -> Bot:
    """Return a bot that is one file or a command, as a snapshot of only what the host named.

    If its code names data that the sandbox will hide, a warning is added to `remarks`.
    """
    beside = [path for path in data_files(bot) if path not in named_files(bot) and not path.startswith("..")]
    if beside:
        remarks.append(
            f"names {listed(beside)}, which the sandbox hides, so it may play "
            "otherwise. Give it a folder of its own."
        )
    bot = as_snapshot(bot, with_data=False)
    classes = filter(os.path.isdir, named_paths(bot.recipe))
    return structs.replace(
        bot, recipe=structs.replace(bot.recipe, shown=(*_named_outside(bot, bot.recipe.root), *classes))
    )


def _named_outside(bot: Bot, root: str) -> tuple[str, ...]:
    """Return the files outside `root` that the bot's arguments and options name by absolute paths.

    Only the host can have named them, since a submission that does so is refused.
    """
    words = (*bot.recipe.arguments, *bot.options.values())
    return tuple(
        word for word in words if os.path.isabs(word) and os.path.isfile(word) and not is_within(word, root)
    )
