"""From the PROGRAM of an entry to the recipe of a command that will start it from anywhere."""

import os
import re
import shlex
import shutil
from itertools import pairwise

from msgspec import Struct, structs

import arena_engines
from arena.errors import InputError, unknown
from arena.model import PYTHON, Recipe
from arena.plan.entry import PROTOCOLS, Entry
from arena.plan.finding.languages import language_of, suffix_of
from arena.plan.finding.sources import files_in, is_source, sources_of
from arena.plan.finding.startable import UnfitError, require_startable
from arena.plan.values import absolute, text
from arena.text import quoted

_INTERPRETER = re.compile(
    r"(python|pypy|node|nodejs|deno|bun|java|sh|bash|dash|zsh|perl|ruby|lua|php|env)[\d.]*"
)
_CLASS_PATH_FLAGS = ("-cp", "-classpath", "--class-path")
_DEBIAN_GAMES = "/usr/games"
"""Where Debian installs engines; it is not on every PATH."""


class Program(Struct, frozen=True, kw_only=True):
    """A program that was found."""

    text: str
    """As an ENGINE argument would give it from any folder."""
    stem: str
    """What to call it."""
    recipe: Recipe
    folder: str = ""
    files: tuple[str, ...] = ()
    bundled: bool = False


def find_folder(program: str, base: str) -> str:
    """The folder that PROGRAM names, if it names one. It hides no bundled engine or program on PATH."""
    path = absolute(program, base)
    if program in arena_engines.ENGINES or not os.path.isdir(path):
        return ""
    return "" if "/" not in program and _on_path(program) else text("a folder's path", path)


def find_program(entry: Entry, *, sandbox: bool) -> Program:
    """Tries a bundled engine, a file, then a command. In a sandbox a file's neighbours are no part of it."""
    program = _find(entry.program, entry.base)
    if program.bundled:
        if entry.arguments or entry.environment or entry.python:
            raise InputError("a bundled engine takes no arguments, environment or python.")
        return program
    recipe = structs.replace(
        program.recipe,
        arguments=entry.arguments,
        environment=entry.environment,
        python=_python(entry, program),
    )
    files = program.files if sandbox else [source for path in program.files for source in sources_of(path)]
    return structs.replace(program, recipe=recipe, files=tuple(dict.fromkeys(files)))


def in_home(program: Program, home: str, *, sandbox: bool) -> Program:
    """The program as the bot that is the whole folder `home`."""
    if program.bundled:
        raise InputError(
            f"{program.text} is a bundled engine. For a file of that name write ./{program.text}"
        )
    inside = os.path.join(home, "")
    own = [path for path in program.files if path.startswith(inside) or not sandbox]
    first = program.recipe.words[0]
    is_own = os.path.realpath(first).startswith(os.path.join(os.path.realpath(home), ""))
    is_system = first == _on_path(os.path.basename(first))
    if sandbox and not (
        is_own or is_system or os.path.basename(os.path.realpath(first)).startswith("python")
    ):
        raise InputError(f"in a sandbox it sees only its own folder, and {first} lies outside.")
    sources = [path for path in files_in(home) if is_source(path)]
    return Program(
        text=home,
        stem=os.path.basename(home),
        recipe=structs.replace(program.recipe, home=home),
        folder=home,
        files=tuple(dict.fromkeys([*own, *sources])),
    )


def named_paths(recipe: Recipe) -> list[str]:
    """The files that a command's arguments name, and the folders of its class path."""
    words = (*recipe.words, *recipe.arguments)
    return [
        word
        for before, word in pairwise(words)
        if os.path.isabs(word) and (os.path.exists if before in _CLASS_PATH_FLAGS else os.path.isfile)(word)
    ]


def _find(program: str, base: str) -> Program:
    if program in arena_engines.ENGINES:
        recipe = Recipe(words=(PYTHON, "-P", "-m", f"arena_engines.{program}"))
        return Program(text=program, stem=program, recipe=recipe, bundled=True)
    path = absolute(program, base)
    if os.path.lexists(path) and not (os.path.isdir(path) and "/" not in program and _on_path(program)):
        recipe = _recipe(text("a program's path", path), [])
        return Program(
            text=path, stem=stem_of(path), recipe=recipe, folder=os.path.dirname(path), files=(path,)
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
    require_startable(first)
    return Recipe(words=(first, *arguments), language=language_of(first))


def _from_command(words: list[str], base: str) -> Program:
    arguments = [absolute(word, base) if _names_path(word, base) else word for word in words[1:]]
    executable, on_path = _executable(words, base)
    interpreted = bool(_INTERPRETER.fullmatch(os.path.basename(executable)))
    scripts = [word for word in arguments if os.path.isabs(word) and _is_code(word)]
    if interpreted and not scripts and arguments and os.path.isfile(first := absolute(arguments[0], base)):
        scripts = arguments[:1] = [first]
    if interpreted and not scripts:
        _refuse_missing_script(arguments, base)
    main = scripts[0] if interpreted and scripts else executable
    # It stays where the command was written if it has no folder, or an argument may depend on that place.
    stays = (main == executable and (on_path or interpreted)) or any(
        _is_relative(word, base) for word in arguments
    )
    own_files = scripts if interpreted else [executable, *scripts]
    return Program(
        text=text("a command", shlex.join([executable, *arguments]) if arguments else executable),
        stem=stem_of(main) if own_files or not arguments else _module_name(arguments, executable),
        recipe=_recipe(executable, arguments),
        folder=absolute("", base) if stays else os.path.dirname(main),
        files=tuple(own_files or _module_files(arguments, base)),
    )


def _module_files(arguments: list[str], base: str) -> list[str]:
    """The files behind `python -m bot` and `java -cp classes Bot`."""
    paths = []
    for flag, word in pairwise(arguments):
        if flag == "-m":
            module = absolute(word.replace(".", "/"), base)
            paths += [f"{module}.py", f"{module}/__main__.py"]
        elif flag in _CLASS_PATH_FLAGS:
            for place in (absolute(part, base) for part in word.split(os.pathsep)):
                paths += [place, *(path for path in files_in(place) if suffix_of(path) == ".class")]
    return list(filter(os.path.isfile, paths))


def _python(entry: Entry, program: Program) -> str:
    """The interpreter that `python` names: a path, a virtual environment, or a word on PATH."""
    if not entry.python:
        return ""
    if program.recipe.language != "python":
        raise InputError("`python` is for a program that is a .py file.")
    path = entry.python
    if os.path.isdir(path) and os.path.isabs(path):
        path = os.path.join(path, "bin", "python")
    if not (found := shutil.which(path)):
        raise UnfitError(f"its Python, {path}, is not there.")
    return os.path.abspath(found)


def _executable(words: list[str], base: str) -> tuple[str, bool]:
    """The absolute path of a command's first word, and whether PATH gave it."""
    word = words[0]
    path = absolute(word, base)
    if os.path.isfile(path):
        return path, False
    if "/" not in word and (found := _on_path(word)):
        return os.path.abspath(found), True
    if len(words) > 1 and "/" not in word and ":" not in word:
        raise InputError(f"there is no such file, and as a command, {quoted(word)} is not on PATH.")
    raise InputError(_not_found(word, path))


def _refuse_missing_script(arguments: list[str], base: str) -> None:
    for word in arguments:
        if is_source(word) and re.fullmatch(r"[\w./][\w./-]*", word) and "-m" not in arguments:
            raise InputError(_not_found(word, absolute(word, base)))


def _on_path(word: str) -> str | None:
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
    """Whether an argument is part of the program, as against data that it may write."""
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return False
    return is_source(path) or (not suffix_of(path) and os.access(path, os.X_OK))


def _names_path(word: str, base: str) -> bool:
    """A plain word that matches a file is left alone: it may be a level, a class or a module."""
    return ("/" in word or "." in word) and os.path.exists(absolute(word, base))


def _is_relative(word: str, base: str) -> bool:
    parts = [part for part in re.split("[=:]", word) if part and not os.path.isabs(part)]
    return any(os.path.exists(absolute(part, base)) or part.startswith(("./", "../")) for part in parts)


def stem_of(path: str) -> str:
    """`bot` for `bot.py`, but `bot-1.2` stays whole."""
    stem, suffix = os.path.splitext(os.path.basename(path))
    return stem if suffix[1:].isalpha() else stem + suffix


def _module_name(arguments: list[str], interpreter: str) -> str:
    """`Bot` for `java -cp . Bot`, and `bot` for `python -m bot`."""
    words = [word for before, word in pairwise(["", *arguments]) if before not in _CLASS_PATH_FLAGS]
    return next((word for word in words if re.fullmatch(r"[^\W\d][\w.]*", word)), stem_of(interpreter))
