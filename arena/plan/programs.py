"""From the PROGRAM of an entry to a command that will start it from anywhere."""

import os
import re
import shlex
import shutil
from itertools import pairwise

from msgspec import Struct

import arena_engines
from arena.errors import InputError, unknown
from arena.model import PYTHON
from arena.plan.entry import PROTOCOLS
from arena.plan.values import absolute, text
from arena.text import quoted

_INTERPRETER = re.compile(
    r"(python|pypy|node|nodejs|deno|bun|java|sh|bash|dash|zsh|perl|ruby|lua|php|env)[\d.]*"
)
_SOURCE_SUFFIXES = (".py", ".pyz", ".js", ".mjs", ".ts", ".jar", ".java", ".sh", ".pl", ".rb", ".lua", ".php")
_CLASS_PATH_FLAGS = ("-cp", "-classpath", "--class-path")
_DEBIAN_GAMES = "/usr/games"
"""Where Debian installs engines; it is not on every PATH."""


class Program(Struct, frozen=True, kw_only=True):
    """A program that was found."""

    text: str
    """As an ENGINE argument would give it from any folder."""
    stem: str
    """What to call it."""
    command: tuple[str, ...]
    folder: str = ""
    files: tuple[str, ...] = ()
    bundled: bool = False


def find_program(program: str, base: str) -> Program:
    """Tries a bundled engine, a path from the folder `base`, then a command."""
    if program in arena_engines.ENGINES:
        command = (PYTHON, "-P", "-m", f"arena_engines.{program}")
        return Program(text=program, stem=program, command=command, bundled=True)
    path = absolute(program, base)
    # A folder that happens to share its name with a program on PATH does not hide it.
    if os.path.lexists(path) and not (os.path.isdir(path) and "/" not in program and _on_path(program)):
        return _from_file(text("a program's path", path))
    try:
        words = shlex.split(program)
    except ValueError:
        raise InputError("there is no such file, and as a command it leaves a quote open.") from None
    if not any(words):
        raise InputError("the command is empty.")
    if len(words) == 1 and words[0] != program:
        return find_program(words[0], base)
    return _from_command(words, base)


def _from_file(path: str) -> Program:
    command: tuple[str, ...] = (path,)
    if _is_python(path):
        _require_file(path)
        command = _python_command(path)
    else:
        _require_executable(path)
    return Program(
        text=path, stem=_stem(path), command=command, folder=os.path.dirname(path), files=_sources(path)
    )


def _from_command(words: list[str], base: str) -> Program:
    arguments = [absolute(word, base) if _names_path(word, base) else word for word in words[1:]]
    executable, on_path = _executable(words, base)
    scripts = [word for word in arguments if os.path.isabs(word) and _is_code(word)]
    interpreted = bool(_INTERPRETER.fullmatch(os.path.basename(executable)))
    if interpreted and not scripts:
        _refuse_missing_script(arguments, base)
    main = scripts[0] if interpreted and scripts else executable
    # It stays where the command was written if it has no folder, or an argument may depend on that place.
    stays = (main == executable and (on_path or interpreted)) or any(
        _is_relative(word, base) for word in arguments
    )
    if _is_python(executable):
        _require_file(executable)
        command = (*_python_command(executable), *arguments)
    else:
        _require_executable(executable)
        command = (executable, *arguments)
    own_files = scripts if interpreted else [executable, *scripts]
    return Program(
        text=text("a command", shlex.join([executable, *arguments]) if arguments else executable),
        stem=_stem(main) if own_files or not arguments else _module_name(arguments, executable),
        command=command,
        folder=absolute("", base) if stays else os.path.dirname(main),
        files=tuple(dict.fromkeys(source for path in own_files for source in _sources(path))),
    )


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
        if (
            word.endswith(_SOURCE_SUFFIXES)
            and re.fullmatch(r"[\w./][\w./-]*", word)
            and "-m" not in arguments
        ):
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
    hint = f" Did you mean the file {quoted(nearest[0])}?" if nearest else ""
    if "/" in word or "." in word:
        return f"there is no file {path}.{hint}"
    bundled = unknown("engine", word, arena_engines.ENGINES)
    return f"{bundled} It is not a file in {folder} or a program on PATH either.{hint}"


def _require_file(path: str) -> None:
    if os.path.isdir(path):
        raise InputError(f"{path} is a folder. Name the bot's file in it.")
    if not os.path.isfile(path):
        raise InputError(f"{path} is a broken link, or not an ordinary file.")
    if not os.access(path, os.R_OK):
        raise InputError(f"there is no permission to read {path}.")


def _require_executable(path: str) -> None:
    _require_file(path)
    with open(path, "rb") as file:
        head = file.read(512)
    first_line = head.partition(b"\n")[0]
    if head.startswith(b"\xef\xbb\xbf#!"):
        raise InputError(f"{path} has a byte order mark before its #! line. Save it as UTF-8 without one.")
    if head.startswith(b"#!"):
        if first_line.endswith(b"\r"):
            raise InputError(
                f"{path} has Windows line ends (CRLF), which break its #! line. Save it with LF."
            )
        interpreter = os.fsdecode(b"".join(first_line[2:].split()[:1]))
        if not os.path.isfile(os.path.join(os.path.dirname(path), interpreter)):
            raise InputError(f"the #! line of {path} names {quoted(interpreter)}, which does not exist.")
    elif b"\0" not in head or path.endswith(".jar"):
        raise InputError(
            f"{path} is not a program, and has no #! line. Compile it, or give the command that runs it "
            'in quotes, such as "node bot.js".'
        )
    if not os.access(path, os.X_OK):
        raise InputError(f"{path} is not executable. Give it the run bit: chmod +x {shlex.quote(path)}")


def _python_command(path: str) -> tuple[str, ...]:
    return (PYTHON, "-P", "-u", "-m", "arena.sdk.launch", path)


def _is_python(path: str) -> bool:
    return path.lower().endswith(".py")


def _is_code(path: str) -> bool:
    """Whether an argument is part of the program, as against data that it may write."""
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return False
    suffix = os.path.splitext(path)[1].lower()
    return suffix in _SOURCE_SUFFIXES or (not suffix and os.access(path, os.X_OK))


def _sources(path: str) -> tuple[str, ...]:
    if not _is_python(path):
        return (path,)
    from arena.plan.python_sources import python_sources

    return tuple(python_sources(path))


def _names_path(word: str, base: str) -> bool:
    """A plain word that matches a file is left alone: it may be a level, a class or a module."""
    return ("/" in word or "." in word) and os.path.exists(absolute(word, base))


def _is_relative(word: str, base: str) -> bool:
    parts = [part for part in re.split("[=:]", word) if part and not os.path.isabs(part)]
    return any(os.path.exists(absolute(part, base)) or part.startswith(("./", "../")) for part in parts)


def _stem(path: str) -> str:
    """`bot` for `bot.py`, but `bot-1.2` stays whole."""
    stem, suffix = os.path.splitext(os.path.basename(path))
    return stem if suffix[1:].isalpha() else stem + suffix


def _module_name(arguments: list[str], interpreter: str) -> str:
    """`Bot` for `java -cp . Bot`, and `bot` for `python -m bot`."""
    words = [word for before, word in pairwise(["", *arguments]) if before not in _CLASS_PATH_FLAGS]
    return next((word for word in words if re.fullmatch(r"[^\W\d][\w.]*", word)), _stem(interpreter))
