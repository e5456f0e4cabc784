"""Folders: of many bots, and of one."""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

from msgspec import structs

from arena.bots.detection import signs_in
from arena.bots.programs import Bot, find_program, on_path
from arena.bots.runtimes import RUNTIMES, is_python
from arena.bots.sources import (
    files_in,
    has_main,
    is_ordinary_folder,
    is_program,
    is_source,
    language_of,
    sources_of,
)
from arena.errors import InputError
from arena.files import is_within
from arena.process.sandbox import is_system
from arena.settings.entry import Entry, entry_from_table
from arena.settings.values import LIMIT_KEYS, BadValueError, absolute
from arena.text import listed, quoted

BOT_FILE = "arena.toml"
MOST_ENTRIES = 10_000


def has_bot_file(folder: str) -> bool:
    return os.path.lexists(os.path.join(folder, BOT_FILE))


def bots_in(folder: str, *, sandbox: bool) -> tuple[list[str], list[str]]:
    """The paths of the bots in a folder of bots, and of what was passed over."""
    names = sorted((name for name in os.listdir(folder) if not name.startswith(".")), key=str.casefold)
    if len(names) > MOST_ENTRIES:
        raise InputError(f"{folder} holds more than the limit of {MOST_ENTRIES:,} files and folders.")
    paths = [os.path.join(folder, name) for name in names]
    paths = [path for path in paths if not os.path.isdir(path) or is_ordinary_folder(path)]
    programs = [path for path in paths if not os.path.isdir(path) and is_program(path)]
    parts = _parts_of_others([path for path in programs if os.path.isfile(path)])
    if sandbox and parts:
        # There nobody can import a rival, so trying to must not take the rival out of the run.
        parts -= {os.path.realpath(path) for path in programs if signs_in([path])}

    def is_bot(path: str) -> bool:
        real = os.path.realpath(path)
        if not os.path.isdir(path):
            return path in programs and real not in parts and os.path.basename(path) != "__init__.py"
        if has_bot_file(path) or (sandbox and os.path.islink(path)):
            return True
        is_imported = not sandbox and any(part.startswith(real + os.sep) for part in parts)
        return not is_imported and _holds_program(path)

    bots = list(filter(is_bot, paths))
    return bots, sorted(set(paths) - set(bots))


def own_entry(home: str) -> Entry:
    """What the `arena.toml` in a bot's folder says, with its main file if it names no program."""
    if not has_bot_file(home):
        return Entry(program=_main_file(home), base=home)
    from arena.settings.toml_file import TomlFile

    path = Path(home, BOT_FILE)
    if not path.is_file():
        raise InputError(f"{path} is not an ordinary file.")
    file = TomlFile(path, may_be_empty=True)
    try:
        for key in file.table.keys() & LIMIT_KEYS:
            raise BadValueError(key, "a bot cannot choose its own limit. Give it with the run.")
        main = {} if file.table.keys() & {"program", "command"} else {"program": _main_file(home)}
        return entry_from_table(file.table | main, home)
    except BadValueError as error:
        raise InputError(f"{file.place_of_key(error.key)}: {error}") from None


def bot_in(home: str, entry: Entry, *, confined: bool) -> Bot:
    """The bot that is the whole folder `home`. What `entry` says of it overrides what the folder says."""
    own = own_entry(home)
    if confined:
        own = _as_data(own, home)
    merged = structs.replace(
        own,
        protocol=entry.protocol or own.protocol,
        limit=entry.limit,
        settings=own.settings | entry.settings,
        options=own.options | entry.options,
        folder=entry.folder or own.folder or home,
        arguments=entry.arguments or own.arguments,
        environment=own.environment | entry.environment,
        python=entry.python or own.python,
    )
    bot = find_program(merged, alone=confined)
    if bot.bundled:
        raise InputError(f"{bot.program} is a bundled engine. For a file of that name write ./{bot.program}")
    named = [path for path in bot.files if is_within(path, home) or not confined]
    return structs.replace(
        bot,
        name=own.name or os.path.basename(home),
        program=home,
        recipe=structs.replace(bot.recipe, home=home),
        files=tuple(dict.fromkeys([*named, *filter(is_source, files_in(home))])),
    )


def _as_data(own: Entry, home: str) -> Entry:
    """A submission's word, less all that could lead out of its folder."""
    try:
        first, *rest = (
            [own.program] if os.path.lexists(absolute(own.program, home)) else shlex.split(own.program)
        )
    except ValueError:
        first, rest = own.program, []
    for word in (first, *rest, *own.arguments, *own.options.values(), own.folder, own.python):
        for path in (absolute(part, home) for part in [word, *re.split("[=:]", word)]):
            if not (is_within(path, home) or is_system(path)):
                raise InputError(
                    f"in a sandbox it sees only its own folder, and {quoted(word)} lies outside."
                )
    tool = None if os.path.lexists(absolute(first, home)) else on_path(first)
    if tool and is_python(tool) and not is_system(tool):
        own = structs.replace(own, program=shlex.join([sys.executable, *rest]))
    elif tool and not (is_system(tool) or first in RUNTIMES):
        raise InputError(
            f"in a sandbox it sees only its own folder and the system, and {quoted(first)} is in neither."
        )
    python = own.python if own.python and is_system(shutil.which(own.python) or "/") else ""
    return structs.replace(own, name="", python=python)


def _programs_in(home: str) -> list[str]:
    return list(filter(is_program, files_in(home)))


def _holds_program(folder: str) -> bool:
    try:
        return not os.access(folder, os.R_OK | os.X_OK) or bool(_programs_in(folder))
    except InputError:
        return True  # Entering it gives the reason.


def _main_file(home: str) -> str:
    os.listdir(home)  # A walk would pass silently over a folder that it may not read.
    programs = _programs_in(home)
    candidates = _named_main(programs) or _with_a_main(programs)
    if len(candidates) == 1:
        return candidates[0]
    names = [os.path.relpath(path, home) for path in candidates]
    found = f"any of {listed(names)} could be its main file" if names else "it holds no program with a main"
    raise InputError(
        f"in {home}, {found}. Call the right one main, or name it in an {BOT_FILE} there, as "
        'program = "bot.py".'
    )


def _named_main(programs: list[str]) -> list[str]:
    """Those called `main.*` that are nearest the top. A source comes before what was built from it."""
    mains = [path for path in programs if Path(path).stem.lower() in ("main", "__main__")]
    ranks = {path: (not language_of(path), path.count(os.sep)) for path in mains}
    return [path for path in mains if ranks[path] == min(ranks.values())]


def _with_a_main(programs: list[str]) -> list[str]:
    starts = list(filter(has_main, programs))
    parts = _parts_of_others(starts)
    candidates = [path for path in starts if os.path.realpath(path) not in parts]
    # Any script can be run, so a bot is told from its tools by further signs.
    for is_likelier in (language_of, lambda path: signs_in(sources_of(path))):
        if len(candidates) > 1:
            candidates = list(filter(is_likelier, candidates)) or candidates
    return candidates


def _parts_of_others(programs: list[str]) -> set[str]:
    """The real paths of the files that one of `programs` uses. Two that use each other both stay."""
    uses = {os.path.realpath(path): set(map(os.path.realpath, sources_of(path)[1:])) for path in programs}
    return {
        part
        for user, parts in uses.items()
        for part in parts
        if (user not in uses.get(part, ()) and has_main(user)) or not has_main(part)
    }
