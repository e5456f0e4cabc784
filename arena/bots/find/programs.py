"""This module finds the file, command or bundled engine that an entry names, and makes its recipe."""

import os
import re
import shlex
import shutil
from itertools import pairwise

from msgspec import structs

import arena_engines
from arena.bots.base.bot import CLASS_PATH_FLAGS, Bot
from arena.bots.base.language_models import as_language_model
from arena.bots.base.problems import unfit
from arena.bots.base.sources import files_in, is_source, language_of, sources_of
from arena.bots.find.exporting import checkpoint_error, is_checkpoint
from arena.bots.versions.weights import require_weights
from arena.errors import InputError, unknown
from arena.files import head_of
from arena.files.paths import stem_of, suffix_of
from arena.model import Recipe
from arena.model.problem import Advice
from arena.protocols import NATIVE, PROTOCOLS
from arena.settings.entry import Entry
from arena.settings.values import absolute, text
from arena.text import quoted

_INTERPRETER = re.compile(
    r"(python|pypy|node|nodejs|deno|bun|java|sh|bash|dash|zsh|perl|ruby|lua|php|env)[\d.]*"
)
_DEBIAN_GAMES = "/usr/games"
"""Debian installs engines in this folder, which is not on every PATH."""
_ARCHIVES = (".gz", ".7z", ".rar")


def find_folder(program: str, base: str) -> str:
    """Return the absolute path of the folder that `program` names, or "" if it names none.

    A folder wins over a program of that name on PATH, but not over a bundled engine.
    """
    path = absolute(program, base)
    if program in arena_engines.ENGINES or not os.path.isdir(path):
        return ""
    return text("a folder's path", path)


def find_program(entry: Entry, *, alone: bool) -> Bot:
    """Return the bot that an entry names, trying a bundled engine, then a file, then a command.

    If `alone` is set, the files that it imports are not counted as its own. Raises `InputError` if nothing is
    found.
    """
    bot = _find(entry.program, entry.base)
    is_model = bot.bundled and bot.program == arena_engines.LLM
    if bot.bundled and not is_model and (entry.arguments or entry.environment or entry.python):
        raise InputError("a bundled engine takes no arguments, environment or python.")
    if entry.folder and not os.path.isdir(entry.folder):
        raise InputError(f"there is no folder {entry.folder} to run it in.")
    python = _python(entry, bot)
    files = bot.files if alone else [source for path in bot.files for source in sources_of(path)]
    bot = structs.replace(
        bot,
        recipe=structs.replace(
            bot.recipe, arguments=entry.arguments, environment=entry.environment, python=python
        ),
        folder=entry.folder or bot.folder,
        files=tuple(dict.fromkeys(files)),
        protocol=entry.protocol or (NATIVE if bot.recipe.language == "onnx" else bot.protocol),
        limit=entry.limit,
        options={
            key: findable(value, entry.base, entry.folder or bot.folder)
            for key, value in entry.options.items()
        },
        settings=entry.settings,
        added=entry.added,
    )
    return as_language_model(bot, entry.base) if is_model else bot


def findable(value: str, base: str, folder: str) -> str:
    """Return an option's value, made absolute if it is a path that exists from `base` but not from `folder`.

    `base` is where the user typed the value, and `folder` is where the bot runs.
    """
    is_lost = (
        folder
        and _names_path(value, base)
        and value.strip("./")
        and not os.path.exists(absolute(value, folder))
    )
    return absolute(value, base) if is_lost else value


def _find(program: str, base: str) -> Bot:
    if program in arena_engines.ENGINES:
        return Bot(name=program, program=program, recipe=Recipe(), bundled=True, protocol=NATIVE)
    path = absolute(program, base)
    if os.path.lexists(path):
        recipe = _recipe(text("a program's path", path), [])
        return Bot(
            program=path, name=stem_of(path), recipe=recipe, folder=os.path.dirname(path), files=(path,)
        )
    try:
        words = shlex.split(program)
    except ValueError:
        raise InputError("there is no such file, and as a command it leaves a quote open.") from None
    if not any(words):
        raise InputError("the command is empty.")
    if len(words) == 1 and words[0] != program:
        return _find(words[0], base)
    return _from_command(words, base)


def _recipe(first: str, arguments: list[str]) -> Recipe:
    if suffix_of(first) == ".onnx" and os.path.isfile(first):
        _require_file(first)
        require_weights(first)
        return Recipe(words=(first,), language="onnx")
    require_startable(first)
    return Recipe(words=(first, *arguments), language=language_of(first))


def _from_command(words: list[str], base: str) -> Bot:
    arguments = [absolute(word, base) if _names_path(word, base) else word for word in words[1:]]
    executable, from_path = _executable(words, base)
    interpreted = bool(_INTERPRETER.fullmatch(os.path.basename(executable)))
    scripts = [word for word in arguments if os.path.isabs(word) and _is_code(word)]
    if interpreted and not scripts and arguments and os.path.isfile(first := absolute(arguments[0], base)):
        scripts = arguments[:1] = [first]
    if interpreted and not scripts:
        _refuse_missing_script(arguments, base)
    main = scripts[0] if interpreted and scripts else executable
    # The bot runs where the command was typed if it has no folder, or if an argument may be a relative path.
    stays = (main == executable and (from_path or interpreted)) or any(
        _is_relative(word, base) for word in arguments
    )
    own_files = scripts if interpreted else [executable, *scripts]
    return Bot(
        program=text("a command", shlex.join([executable, *arguments]) if arguments else executable),
        name=stem_of(main) if own_files or not arguments else _module_name(arguments, executable),
        recipe=_recipe(executable, arguments),
        folder=absolute("", base) if stays else os.path.dirname(main),
        files=tuple(own_files or _module_files(arguments, base)),
    )


def _module_files(arguments: list[str], base: str) -> list[str]:
    """Return the files that a command such as `python -m bot` or `java -cp classes Bot` runs."""
    paths = []
    for flag, word in pairwise(arguments):
        if flag == "-m":
            module = absolute(word.replace(".", "/"), base)
            paths += [f"{module}.py", f"{module}/__main__.py"]
        elif flag in CLASS_PATH_FLAGS:
            for place in (absolute(part, base) for part in word.split(os.pathsep)):
                paths += [place, *(path for path in files_in(place) if suffix_of(path) == ".class")]
    return list(filter(os.path.isfile, paths))


def _python(entry: Entry, bot: Bot) -> str:
    """Return the path of the interpreter that the entry's `python` names, or "" if it names none.

    It may name a path, a virtual environment or a program on PATH.
    """
    if not entry.python:
        return ""
    if bot.recipe.language != "python":
        raise InputError("`python` is for a program that is a .py file.")
    path = entry.python
    if os.path.isdir(path) and os.path.isabs(path):
        path = os.path.join(path, "bin", "python")
    if not (found := shutil.which(path)):
        raise unfit("runtime", f"its Python, {path}, is not there.")
    return os.path.abspath(found)


def _executable(words: list[str], base: str) -> tuple[str, bool]:
    """Return the absolute path of a command's first word, and whether it was found on PATH."""
    word = words[0]
    path = absolute(word, base)
    if os.path.isfile(path):
        return path, False
    if "/" not in word and (found := on_path(word)):
        return os.path.abspath(found), True
    if len(words) > 1 and "/" not in word and ":" not in word:
        raise InputError(f"there is no such file, and as a command, {quoted(word)} is not on PATH.")
    raise InputError(_not_found(word, path))


def _refuse_missing_script(arguments: list[str], base: str) -> None:
    for word in arguments:
        if is_source(word) and re.fullmatch(r"[\w./][\w./-]*", word) and "-m" not in arguments:
            raise InputError(_not_found(word, absolute(word, base)))


def on_path(word: str) -> str | None:
    """Return the path of a program on PATH or in Debian's folder of games, or None if it is in neither."""
    return shutil.which(word) or shutil.which(word, path=_DEBIAN_GAMES)


def _not_found(word: str, path: str) -> str:
    prefix, colon, rest = word.partition(":")
    if colon and (prefix in arena_engines.ENGINES or os.path.exists(path.removesuffix(colon + rest))):
        return f"expected key=value after the colon, such as {prefix}:depth=4."
    if colon and prefix.isalpha():
        return unknown("protocol", prefix, PROTOCOLS)
    folder, name = os.path.split(path)
    try:
        neighbours = sorted(os.listdir(folder))
    except OSError:
        return f"there is no such file, and no folder {folder} that can be read."
    from difflib import get_close_matches

    nearest = get_close_matches(name, neighbours[:10_000], n=1, cutoff=0.7)
    hint = ""
    if nearest:
        kind = "folder" if os.path.isdir(os.path.join(folder, nearest[0])) else "file"
        hint = f" Did you mean the {kind} {quoted(nearest[0])}?"
    if "/" in word or "." in word:
        return f"there is no file {path}.{hint}"
    bundled = unknown("engine", word, arena_engines.ENGINES)
    return f"{bundled} It is not a file in {folder} or a program on PATH either.{hint}"


def _is_code(path: str) -> bool:
    """Return whether an argument is a file of the program, as against data that it may write."""
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return False
    return is_source(path) or (not suffix_of(path) and os.access(path, os.X_OK))


def _names_path(word: str, base: str) -> bool:
    """Return whether a word is the path of something that exists.

    A word with no dot or slash never counts, since it may be a level, a class or a module.
    """
    return ("/" in word or "." in word) and os.path.exists(absolute(word, base))


def _is_relative(word: str, base: str) -> bool:
    parts = [part for part in re.split("[=:]", word) if part and not os.path.isabs(part)]
    return any(os.path.exists(absolute(part, base)) or part.startswith(("./", "../")) for part in parts)


def _module_name(arguments: list[str], interpreter: str) -> str:
    """Return the name of what an interpreter runs: `Bot` for `java -cp .

    Bot`, and `bot` for `python -m bot`.
    """
    words = [word for before, word in pairwise(["", *arguments]) if before not in CLASS_PATH_FLAGS]
    return next((word for word in words if re.fullmatch(r"[^\W\d][\w.]*", word)), stem_of(interpreter))


def require_startable(path: str) -> None:
    """Raise `UnfitError`, with what to mend, unless the file is a source or a program that can be started."""
    _require_file(path)
    language = language_of(path)
    if language == "shell" and b"\r\n" in head_of(path, 512):
        raise unfit(
            "files", f"{path} has Windows line ends (CRLF), which a shell cannot read.", "Save it with LF."
        )
    if not language:
        _require_executable(path)


def _require_file(path: str) -> None:
    if os.path.isdir(path):
        raise unfit("files", f"{path} is a folder.", "Enter it without quotes or arguments.")
    if not os.path.isfile(path):
        raise unfit("files", f"{path} is a broken link, or not an ordinary file.")
    if not os.access(path, os.R_OK):
        raise unfit("files", f"there is no permission to read {path}.")


def _require_executable(path: str) -> None:
    head = head_of(path, 512)
    first_line = head.partition(b"\n")[0]
    if head.startswith(b"\xef\xbb\xbf#!"):
        raise unfit(
            "files", f"{path} has a byte order mark before its #! line.", "Save it as UTF-8 without one."
        )
    if head.startswith(b"#!"):
        if first_line.endswith(b"\r"):
            raise unfit(
                "files", f"{path} has Windows line ends (CRLF), which break its #! line.", "Save it with LF."
            )
        interpreter = os.fsdecode(b"".join(first_line[2:].split()[:1]))
        if not os.path.isfile(os.path.join(os.path.dirname(path), interpreter)):
            raise unfit("files", f"the #! line of {path} names {quoted(interpreter)}, which does not exist.")
    elif suffix_of(path) in _ARCHIVES:
        raise unfit("files", f"{path} is an archive of a kind that is not read.", "Pack it as a .zip.")
    elif is_checkpoint(path):
        raise checkpoint_error(path)
    elif b"\0" not in head:
        advice = 'Give the command that runs it in quotes, such as "ruby bot.rb".'
        raise unfit("files", f"{path} is not a program, and has no #! line.", Advice(advice))
    if not os.access(path, os.X_OK):
        raise unfit(
            "files", f"{path} is not executable.", f"Give it the run bit: chmod +x {shlex.quote(path)}"
        )
