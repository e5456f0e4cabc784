"""This module compiles a bot's sources into the cache, once for each version of them."""

import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from hashlib import sha256

from arena.bots.base.bot import Bot
from arena.bots.base.calls import is_added_main
from arena.bots.base.problems import UnfitError, excerpt_of, is_hidden, sandbox_hint, unfit, with_cause
from arena.bots.base.purpose import own_purpose
from arena.bots.base.runtimes import find_tool, runtime_of
from arena.bots.base.sources import (
    HEADER_SUFFIXES,
    code_of,
    has_main,
    included_by,
    java_package,
    language_of,
    sources_of,
    text_of,
)
from arena.bots.build.needed import java_needed, units_defining
from arena.errors import ArenaError
from arena.files import cache_entry, drafted
from arena.files.digests import digest_of
from arena.files.paths import suffix_of
from arena.model import Conditions, Engine
from arena.model.problem import Problem
from arena.process.child import Child, EngineFaultError, Listener
from arena.process.sandbox import Sandbox
from arena.terminal import notice

FLAGS_VERSION = 2
"""Raise this number when a compiler's flags change, so that what is in the cache is not reused."""

_FLUSH_EACH_LINE = """
#include <stdio.h>
__attribute__((constructor)) static void flush_each_line(void) { setvbuf(stdout, NULL, _IOLBF, BUFSIZ); }
"""
_FLUSH_UNSYNCED_STREAM = """
#include <iostream>
static std::ostream &flushed = std::cout << std::unitbuf;
"""
_JAVA_STRUCTURE = re.compile(
    r"[{}]|\b(?P<public>public\s+(?:[a-z]+\s+)?)?(?:class|interface|enum|record)\s+(?P<type>\w+)|\bvoid\s+main\s*\("
)

_LOADS_BY_NAME = re.compile(r"\b(forName|loadClass|ServiceLoader)\b")
_MISSING_LIBRARY = re.compile(
    r"fatal error: '?([\w./+-]+?)'?:? (?:No such file|file not found)|package ([\w.]+) does not"
)

_Attempts = Callable[[Bot | Engine, str, Callable[[], str]], Iterator[list[str]]]
"""Such a function yields the compiler arguments to try in turn.

It takes the bot, the folder to compile into, and a function that returns the last attempt's error message.
"""
LONGEST_SECONDS = 300
MOST_MEGABYTES = 4096
_MESSAGE_LINES = 20


def java_main_class(main: str) -> str:
    """Return the full name, with its package, of the class in a Java file that has the `main` method."""
    package = java_package(main)[0]
    return f"{package}{'.' if package else ''}{_java_types(main)[0]}"


def jars_of(bot: Bot | Engine) -> list[str]:
    return [path for path in bot.files if language_of(path) == "jar"]


def _c_attempts(bot: Bot | Engine, out: str, last_message: Callable[[], str]) -> Iterator[list[str]]:
    main, *others = bot.files
    if bot.recipe.home and is_added_main(main):
        yield from _added_c_attempts(bot, out, last_message)
        return
    is_cpp = bot.recipe.language == "cpp"
    unsynced = is_cpp and any("sync_with_stdio" in text_of(path) for path in bot.files)
    flush = os.path.join(out, "flush.cpp" if is_cpp else "flush.c")
    with open(flush, "w", encoding="ascii") as file:
        file.write(_FLUSH_EACH_LINE + (_FLUSH_UNSYNCED_STREAM if unsynced else ""))

    included = {path for source in bot.files for path in included_by(source)}
    units = [
        path
        for path in others
        if language_of(path) in ("c", bot.recipe.language) and path not in included and not has_main(path)
    ]
    # A folder may hold sources that were never meant to be linked, so those that headers lead to go first.
    reached = sources_of(main)
    needed = [path for path in units if path in reached]
    headers = sorted({os.path.dirname(path) for path in others if suffix_of(path) in HEADER_SUFFIXES})
    places = [word for folder in headers for word in ("-idirafter", folder)] if bot.recipe.home else []

    for standard in ("gnu++20", "gnu++14") if is_cpp else ("gnu17",):
        flags = [
            f"-std={standard}",
            "-O2",
            "-w",
            "-pthread",
            "-fcommon",
            *places,
            "-o",
            os.path.join(out, "bot"),
        ]
        yield [*flags, main, *needed, flush, "-lm"]
        if re.search("undefined (reference|symbol)", last_message(), re.IGNORECASE):
            if units != needed:
                yield [*flags, main, *units, flush, "-lm"]
            return


def _added_c_attempts(bot: Bot | Engine, out: str, last_message: Callable[[], str]) -> Iterator[list[str]]:
    """Compile an added main, and then again with the sources that define what the linker has missed."""
    folders = {os.path.dirname(path) for path in bot.files if suffix_of(path) in HEADER_SUFFIXES}
    folders |= {os.path.dirname(folder) for folder in folders if folder != bot.recipe.home}
    flags = ["-O2", "-w", "-pthread", "-fpermissive", "-fno-access-control", "-o", os.path.join(out, "bot")]
    flags += [word for folder in sorted(folders) for word in ("-idirafter", folder)]
    # What the player never calls, such as its drawing, then needs no library.
    flags += ["-ffunction-sections", "-Wl,-dead_strip" if sys.platform == "darwin" else "-Wl,--gc-sections"]
    flags.append("-D__declspec(x)=")  # A course may have had its bots built as Windows libraries.
    if "#undef main" in text_of(bot.files[0]):
        flags.append("-Dmain=its_own_main")
    linked, standard = [bot.files[0]], "-std=gnu++20"
    while True:
        yield [standard, *flags, *linked, "-lm"]
        if more := units_defining(last_message(), bot.files, linked):
            linked += more
        elif standard == "-std=gnu++20" and re.search("is ambiguous|dynamic exception", last_message()):
            standard = "-std=gnu++14"
        else:
            return


def _java_attempts(bot: Bot | Engine, out: str, last_message: Callable[[], str]) -> Iterator[list[str]]:
    main = bot.files[0]
    sources = [path for path in sources_of(main) if path in bot.files]
    if bot.recipe.home and is_added_main(main):
        sources = java_needed(main, bot.files)
    unnamed = list[str]()
    if bot.recipe.home and any(_LOADS_BY_NAME.search(code_of(path)) for path in sources):
        # A course's main may load a student's class, which no source names.
        others = [path for path in bot.files if language_of(path) == "java" and path not in sources]
        unnamed = [path for path in others if own_purpose(path) not in ("test", "window")]
    needed, sources = len(sources), sources + unnamed
    for index, source in enumerate(sources):
        public = _java_types(source)[1]
        if public and f"{public}.java" != os.path.basename(source):
            # javac wants a public class in a file of that name. A link shows it nothing that a sandbox hides.
            sources[index] = os.path.join(out, f"{public}.java")
            with suppress(FileExistsError):
                os.symlink(source, sources[index])
    flags = ["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-proc:none", "-nowarn", "-d", out]
    flags += ["-cp", os.pathsep.join([out, *jars_of(bot)])]
    flags += ["-sourcepath", java_package(main)[1] if bot.recipe.home else out]
    yield [*flags, "-encoding", "UTF-8", *sources]
    if "unmappable" in last_message():
        yield [*flags, "-encoding", "ISO-8859-1", *sources]
    if unnamed and not any(
        re.search(r"\b(implements|extends)\b", code_of(path)) for path in unnamed if path in last_message()
    ):
        # What does not compile is no player, so it may be a leftover that nothing loads.
        broken = [path for path in sources[needed:] if path in last_message()]
        yield [*flags, "-encoding", "UTF-8", *(path for path in sources if path not in broken)]


def _java_types(main: str) -> tuple[str, str]:
    """Return the name of the class that has the `main` method, and that of the file's public type or ""."""
    enclosing: list[str] = []
    declared = with_main = public = ""
    for found in _JAVA_STRUCTURE.finditer(code_of(main)):
        if found["type"]:
            declared = found["type"]
            public = declared if found["public"] and not enclosing else public
        elif found[0] == "{":
            enclosing.append(declared)
            declared = ""
        elif found[0] == "}":
            del enclosing[-1:]
        else:
            with_main = with_main or "$".join(filter(None, enclosing))
    return with_main or os.path.splitext(os.path.basename(main))[0], public


def _rust_attempts(bot: Bot | Engine, out: str, _: Callable[[], str]) -> Iterator[list[str]]:
    flags = ["-O", "--cap-lints=allow", "--crate-name=bot", "-o", os.path.join(out, "bot"), bot.files[0]]
    yield ["--edition=2021", *flags]
    yield ["--edition=2024", *flags]


def _typescript_attempts(bot: Bot | Engine, out: str, _: Callable[[], str]) -> Iterator[list[str]]:
    yield [bot.files[0], "--bundle", "--platform=node", "--color=false", f"--outfile={out}/bot.cjs"]


COMPILERS: dict[str, tuple[tuple[str, ...], _Attempts]] = {
    "c": (("gcc", "cc", "clang"), _c_attempts),
    "cpp": (("g++", "c++", "clang++"), _c_attempts),
    "java": (("javac",), _java_attempts),
    "rust": (("rustc",), _rust_attempts),
    "typescript": (("esbuild",), _typescript_attempts),
}


def compile_bot(bot: Bot | Engine, conditions: Conditions, own: Sequence[str]) -> str:
    """Compile a bot unless it is cached, and return the folder that holds `bot`, `bot.cjs` or Java's classes.

    In a sandbox the compiler may read the paths in `own`. Raises `UnfitError` if the bot does not compile.
    """
    tools, attempts = COMPILERS[bot.recipe.language]
    compiler = _compiler(tools)
    folder = cache_entry("bots", _key(bot, compiler, conditions.sandbox))
    if folder.is_dir():
        return str(folder)
    notice(f"Compiling {bot.name}.")
    with drafted(folder) as path:
        path.mkdir()
        draft, messages = str(path), list[str]()
        sandbox = Sandbox((*own, *runtime_of(compiler)), (draft,)) if conditions.sandbox else None
        for arguments in attempts(bot, draft, lambda: messages[-1]):
            if (message := run_tool([compiler, *arguments], draft, sandbox)) is None:
                return str(folder)
            messages.append(message)
        # An added main's first attempts fail only for want of the sources that later ones add.
        message = messages[-1 if bot.recipe.language != "java" and is_added_main(bot.files[0]) else 0]
        if bot.recipe.root and is_added_main(bot.files[0]):
            message = message.replace(bot.recipe.root + os.sep, "")
        raise _does_not_compile(bot, compiler, message.replace(draft + os.sep, ""), conditions)


def _does_not_compile(bot: Bot | Engine, compiler: str, message: str, conditions: Conditions) -> UnfitError:
    lines = message.splitlines()[:_MESSAGE_LINES]
    missing = re.search(
        r"([\w./-]+): No such file|Could not resolve \"([^\"]+)|symbol: +class (\w+)", message
    )
    names = [missing[1] or missing[2] or f"{missing[3]}.java"] if missing and conditions.sandbox else []
    advice = (sandbox_hint(bot.recipe),) if is_hidden(bot, names) else ()
    if not advice and is_added_main(bot.files[0]) and (library := _MISSING_LIBRARY.search(message)):
        how = "Install what provides it" if library[1] else "Put its .jar in the bot's folder"
        how = "Use a newer compiler" if library[1] and library[1].isalpha() else how
        advice = (
            f"The files that the main calls need {library[1] or library[2]}. {how}, or take it out of them.",
        )
    summary, tool = with_cause("does not compile", lines[::-1]), os.path.basename(compiler)
    return UnfitError(Problem("build", summary, advice, tool=tool, tool_output=excerpt_of(lines)))


def _compiler(tools: tuple[str, ...]) -> str:
    compiler = find_tool(*tools)
    return past_rustup(compiler) if tools == ("rustc",) else compiler


@cache
def past_rustup(rustc: str) -> str:
    """Return the path of the real Rust compiler behind rustup's proxy.

    The proxy needs the user's home folder, and obeys files in the bot's folder.
    """
    sysroot = subprocess.run([rustc, "--print", "sysroot"], cwd="/", capture_output=True, text=True).stdout
    real = os.path.join(sysroot.strip() or "/", "bin", "rustc")
    return real if os.path.isfile(real) else rustc


def _key(bot: Bot | Engine, compiler: str, sandbox: bool) -> str:
    folder = os.path.dirname(bot.files[0])
    sources = [(os.path.relpath(path, folder), digest_of(path)) for path in bot.files]
    tool = os.path.realpath(compiler), os.stat(compiler).st_mtime
    identity = FLAGS_VERSION, tool, sandbox, bool(bot.recipe.home), sources
    return sha256(ascii(identity).encode()).hexdigest()[:32]


def run_tool(command: Sequence[str], folder: str, sandbox: Sandbox | None, **environment: str) -> str | None:
    """Run a compiler or build command, and return None if it succeeds or its output if it fails.

    Raises `UnfitError` if it takes too long or too much memory.
    """
    merged = ["/bin/sh", "-c", 'exec "$@" 2>&1', "sh", *command]
    try:
        child = Child(merged, folder, {"LC_ALL": "C.UTF-8"} | environment, MOST_MEGABYTES, sandbox)
    except EngineFaultError as fault:
        return fault.detail
    try:
        child.close_input()
        listener = Listener(child)
        finished = listener.until_closed(LONGEST_SECONDS) and child.has_ended(LONGEST_SECONDS)
    finally:
        ending = child.end()
    if ending.cause == "interrupted":
        raise ArenaError("a compiler was ended from outside. Try again.")
    if not finished or ending.cause == "memory":
        raise unfit("build", f"takes more than {LONGEST_SECONDS} s or {MOST_MEGABYTES:,} MB to compile.")
    if ending.status == 0:
        return None
    return (listener.head.decode(errors="replace") + ending.stderr).strip() or str(ending)
