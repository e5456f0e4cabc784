"""This module finds the bot that is a whole folder, and chooses its main file."""

import ast
import os
import re
import shlex
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from msgspec import structs

from arena.bots.base.bot import Bot
from arena.bots.base.bot_file import BOT_FILE, own_entry
from arena.bots.base.calls import family_of
from arena.bots.base.problems import unfit
from arena.bots.base.purpose import (
    PLAYER_WORDS,
    is_entry_point,
    is_plainly_no_bot,
    is_python_project,
    may_speak,
    own_purpose,
    purpose_of,
    reads_like_a_bot,
)
from arena.bots.base.runtimes import RUNTIMES, is_python
from arena.bots.base.signs import certain_protocol, firm_signs_in, signs_in
from arena.bots.base.sources import (
    files_in,
    has_main,
    is_program,
    is_source,
    language_of,
    sources_of,
    text_of,
)
from arena.bots.find.agents import only_tries_out
from arena.bots.find.choice import Choice
from arena.bots.find.programs import find_program, findable, on_path
from arena.errors import InputError
from arena.files import is_within
from arena.files.digests import digest_of
from arena.files.paths import suffix_of
from arena.process.sandbox import is_system
from arena.protocols import ADAPTED, NATIVE
from arena.protocols.adapted import usual_files
from arena.protocols.base import parsed
from arena.settings.entry import Entry
from arena.settings.secrets import Hider, references_of, variables_passed_on
from arena.settings.values import absolute
from arena.text import listed, quoted

_COMPILED = ("c", "cpp", "rust", "java")
_MOST_READ = 500
"""The sources of a folder are weighed one by one only up to this many."""
_SERVES = re.compile(r"^(if __name__.*\n\s+)?serve\(", re.MULTILINE)
_NO_BOT = re.compile(r"(^|[/_.-])(tests?|bench\w*|examples?|perft|generator)([/_.-]|$)", re.IGNORECASE)


def bot_in(home: str, entry: Entry, *, confined: bool, likely: Sequence[str] = (), choice: Choice) -> Bot:
    """Return the bot that is the whole folder `home`, or raise `InputError`.

    The values of `entry` override those of the folder's arena.toml. Unless that file names the program, it is
    looked for first among the `likely` files. The decisions are recorded in `choice`.
    """
    own = own_entry(home)
    if confined and (asked := references_of(own)):
        raise InputError(f"in a sandbox it cannot ask for a variable, as {min(asked)} does.")
    hider = Hider("own", variables_passed_on([own]))
    own = hider.hidden(own)
    if own.program == home and family_of(own.adapter):
        own = structs.replace(own, program=own.adapter, adapter="")
    search_in, is_runnable = list[str](), True
    if own.program == home:
        search_in = _python_to_search(home, likely, choice)
        protocol = entry.protocol or own.protocol
        is_told = protocol not in ("", ADAPTED) or bool(own.arguments or entry.arguments)
        main, is_runnable = _start_of(
            home, likely, search_in, is_told=is_told, is_called=protocol == ADAPTED, choice=choice
        )
        own = structs.replace(own, program=main)
    if confined:
        own = _confine_entry(own, home)
    merged = structs.replace(
        own,
        protocol=entry.protocol or own.protocol,
        limit=entry.limit,
        settings=own.settings | entry.settings,
        options=own.options
        | {key: findable(value, entry.base, home) for key, value in entry.options.items()},
        added=entry.added,
        folder=entry.folder or own.folder or home,
        arguments=entry.arguments or own.arguments,
        environment=own.environment | entry.environment,
        python=entry.python or own.python,
        adapter=entry.adapter or own.adapter,
    )
    bot = find_program(merged, alone=confined)
    if bot.bundled:
        raise InputError(f"{bot.program} is a bundled engine. For a file of that name write ./{bot.program}")
    named = [path for path in bot.files if is_within(path, home) or not confined]
    return structs.replace(
        bot,
        name=own.name or os.path.basename(home),
        program=home,
        search_in=tuple(search_in),
        has_main=is_runnable,
        recipe=structs.replace(
            bot.recipe, home=home, adapter=merged.adapter, secrets=hider.references(merged)
        ),
        files=tuple(dict.fromkeys([*named, *filter(is_source, files_in(home))])),
    )


def _python_to_search(home: str, likely: Sequence[str], choice: Choice) -> list[str]:
    """List by name the Python files in which to look for the call that moves.

    Starter code is left out, and so is the Python of a project whose player is in another language.
    """
    names = likely or [os.path.relpath(path, home) for path in files_in(home)]
    names = [name for name in names if name not in choice.from_starter]
    if not is_python_project([os.path.join(home, name) for name in names]):
        return []
    return [name for name in names if language_of(name) == "python"]


def _start_of(
    home: str,
    likely: Sequence[str],
    search_in: Sequence[str],
    *,
    is_told: bool,
    is_called: bool,
    choice: Choice,
) -> tuple[str, bool]:
    """Return the path of a folder's main file, and whether it may be run, or raise `InputError`.

    If it may not, it stands in for the files of `search_in`. `is_told` says that the user has told how the
    program speaks, so that its source need not show it. `is_called` says that an adapter is to call it.
    """
    os.listdir(home)  # A walk would pass silently over a folder that it may not read.
    preferred = [os.path.join(home, name) for name in likely]
    programs = (
        preferred or programs_in(home) or [each for each in files_in(home) if suffix_of(each) == ".onnx"]
    )
    speaking = [path for path in programs if may_speak(path)]
    if search_in:
        # A Python project's pages, helper scripts and extensions are no bots unless they show it.
        speaking = [path for path in speaking if _shows_a_bot(path, home)]
        speaking = [path for path in speaking if language_of(path) == "python" or not is_called]
    elif not preferred and is_plainly_no_bot(files_in(home)):
        speaking = [path for path in speaking if not language_of(path) and os.access(path, os.X_OK)]
    if speaking:  # A binary may be only what the source called main was compiled to.
        named = [path for path in named_main(programs) if language_of(path) in _COMPILED]
        speaking += [
            path for path in named if path not in speaking and not (has_main(path) or purpose_of(path))
        ]
    if is_told or (len(programs) == 1 and _is_worth_a_try(programs[0])):
        return _main_file(home, speaking or programs, preferred, choice), True
    if preferred and not speaking:
        # These are the files that an adapter could call, so which of them is meant must not be guessed.
        return _main_file(home, programs, preferred, choice), not search_in
    if speaking or not (search_in or choice.from_starter):
        # A file whose signs are too weak to make it the main file may still be what its author meant.
        faint = [
            path for path in programs[:_MOST_READ] if speaking and signs_in([path]) and not purpose_of(path)
        ]
        try:
            return _main_file(home, speaking, preferred, choice, faint), True
        except InputError:
            paths = [os.path.join(home, name) for name in choice.rivals]
            if not search_in or any(set(firm_signs_in([path])) - {ADAPTED} for path in paths):
                raise
    elif not search_in:
        return _main_file(home, programs, preferred, choice), True
    paths = [os.path.join(home, name) for name in search_in]
    # An adapter that names no file is given this one.
    plain = [path for path in paths[:_MOST_READ] if not own_purpose(path)] or paths
    main = (named_main(plain) or _with_a_main(plain) or plain)[0]
    choice.main = os.path.relpath(main, home)
    return main, False


def _is_worth_a_try(path: str) -> bool:
    """Return whether a folder's only program should be started, if only to let it say what is wrong."""
    if purpose_of(path):
        return False
    if language_of(path) in ("javascript", "typescript"):
        return not PLAYER_WORDS.search(text_of(path))
    defines = any(isinstance(each, ast.FunctionDef | ast.ClassDef) for each in parsed(path).body)
    return is_entry_point(path) or bool(signs_in([path])) or not defines


def _shows_a_bot(path: str, home: str) -> bool:
    """Return whether a program of a Python project shows that it is a bot, or lies where one would."""
    if firm_signs_in(sources := sources_of(path)):
        return True
    is_near_the_top = os.path.relpath(path, home).count(os.sep) < 2
    return is_near_the_top and (
        language_of(path) in ("", "jar", "python") or any(map(reads_like_a_bot, sources))
    )


def _confine_entry(own: Entry, home: str) -> Entry:
    """Check a submission's own settings, and refuse any path that leads outside its folder.

    Return them without the name, and without a Python that is not the system's.
    """
    try:
        first, *rest = (
            [own.program] if os.path.lexists(absolute(own.program, home)) else shlex.split(own.program)
        )
    except ValueError:
        first, rest = own.program, []
    for word in (first, *rest, *own.arguments, *own.options.values(), own.folder, own.python, own.adapter):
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


def programs_in(home: str) -> list[str]:
    """List the source files and executables in and below a folder."""
    return list(filter(is_program, files_in(home)))


def _main_file(
    home: str, programs: list[str], likely: list[str], choice: Choice, faint: Sequence[str] = ()
) -> str:
    """Return the one of `programs` to start, and record in `choice` any others that look like a bot.

    Those with `faint` signs of a protocol are recorded, but not chosen. Raises `InputError` if there is no
    such program, or several.
    """
    signed = [path for path in programs[:_MOST_READ] if signs_in([path])] if len(programs) > 1 else []
    called = [path for path in signed if certain_protocol([path]) == ADAPTED]
    candidates = named_main(programs)
    if called and not any(signs_in(sources_of(path)) for path in candidates):
        usual = [path for path in called if os.path.basename(path) in usual_files()]
        candidates = usual or called
    candidates = candidates or _with_a_main(programs)
    for is_likelier in (
        lambda path: not is_called_no_bot(os.path.relpath(path, home)),
        is_called_submission,
    ):
        candidates = list(filter(is_likelier, candidates)) or candidates
    if len(candidates) == 1:
        # A file that an adapter could call needs no other sign.
        callable_ones = [path for path in likely if language_of(path) == "python"]
        _note_others(home, candidates[0], list(dict.fromkeys([*signed, *faint, *callable_ones])), choice)
        return candidates[0]
    names = [os.path.relpath(path, home) for path in candidates]
    choice.has_no_main, choice.rivals = True, names
    likeliest = [path for path in candidates[:_MOST_READ] if firm_signs_in([path])] or candidates
    example = os.path.relpath(likeliest[0], home) if likeliest else "FILE"
    found = f"any of {listed(names)} could be its main file" if names else "it holds no program with a main"
    advice = f'Name the right one in an {BOT_FILE} there, as program = "{example}", or call it main.'
    raise unfit("main", f"in {home}, {found}.", advice)


def _note_others(home: str, main: str, bots: list[str], choice: Choice) -> None:
    choice.main = os.path.relpath(main, home)
    names = {path: os.path.relpath(path, home) for path in bots if path != main and has_main(path)}
    names = {path: name for path, name in names.items() if name not in choice.from_starter}
    choice.is_guess = main not in bots
    choice.others = [name for name in names.values() if choice.is_guess or not is_called_no_bot(name)]
    used = sources_of(main) if names else []
    if used and language_of(main) == "python" and NATIVE not in signs_in([main]):
        # A script that imports an agent to evaluate it would play with its own sparring partner.
        used = [path for path in used if path not in names or not only_tries_out(main, path)]
    if unused := [path for path in names if path not in used]:
        others = listed([names[path] for path in unused])
        choice.remarks.append(f"plays {choice.main}, and not {others}. An {BOT_FILE} can name another.")
    rivals = [names[path] for path in unused if not _is_same_program(path, main)]
    choice.rivals = [name for name in rivals if not is_called_no_bot(name)]


def _is_same_program(path: str, main: str) -> bool:
    """Return whether a file is a copy of the main file, or may be what that was compiled to."""
    is_compiled = language_of(main) in _COMPILED and language_of(path) in ("", "jar")
    return is_compiled or digest_of(path) == digest_of(main)


def is_called_no_bot(name: str) -> bool:
    """Return whether a file's name shows it to be a test, a benchmark, an example or the like."""
    return bool(_NO_BOT.search(name))


def is_called_submission(path: str) -> bool:
    return Path(path).stem.lower() == "submission"


def named_main(programs: list[str]) -> list[str]:
    """Return the programs called `main` that are nearest the top, preferring sources to what was built."""
    mains = [path for path in programs if Path(path).stem.lower() in ("main", "__main__")]
    ranks = {path: (not language_of(path), path.count(os.sep)) for path in mains}
    return [path for path in mains if ranks[path] == min(ranks.values())]


def _with_a_main(programs: list[str]) -> list[str]:
    starts = _without_drivers(list(filter(has_main, programs)))
    parts = parts_of_others(starts)
    candidates = [path for path in starts if os.path.realpath(path) not in parts]
    # Any script can be run, so a bot is told from its tools by further signs.
    for is_likelier in (language_of, lambda path: signs_in(sources_of(path))):
        if len(candidates) > 1:
            candidates = list(filter(is_likelier, candidates)) or candidates
    return candidates


def _without_drivers(starts: list[str]) -> list[str]:
    """Drop the tests and game loops that import a bot, since the bot would pass for a mere part of them."""
    if not 1 < len(starts) <= _MOST_READ:
        return starts
    scripts = {path: text_of(path) for path in starts if language_of(path) == "python"}
    if any(map(_SERVES.search, scripts.values())):
        starts = [
            path for path in starts if path not in scripts or "serve" in scripts[path] or signs_in([path])
        ]
    rest = [path for path in starts if not is_called_no_bot(os.path.basename(path))]
    is_enough = len(rest) < len(starts) and any(_is_whole_bot(path) for path in rest)
    return rest if is_enough else starts


def _is_whole_bot(path: str) -> bool:
    signs = signs_in([path])
    return bool(signs) and (NATIVE not in signs or bool(_SERVES.search(text_of(path))))


def parts_of_others(programs: list[str]) -> set[str]:
    """Return the real paths of the files that one of `programs` imports or starts.

    Two programs that use each other are not counted as parts.
    """
    uses = {os.path.realpath(path): set(map(os.path.realpath, sources_of(path)[1:])) for path in programs}
    return {
        part
        for user, parts in uses.items()
        for part in parts
        if (user not in uses.get(part, ()) and has_main(user)) or not has_main(part)
    }
