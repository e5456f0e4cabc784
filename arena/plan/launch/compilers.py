"""What each language's compiler is told."""

import os
import re
from collections.abc import Callable, Iterator

from arena.model import Engine
from arena.plan.finding.languages import HEADER_SUFFIXES, language_of, suffix_of
from arena.plan.finding.sources import code_of, has_main, included_by, java_package, sources_of, text_of

FLAGS_VERSION = 1
"""Raise it when a compiler's flags change, so that what is in the cache is not reused."""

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

_Attempts = Callable[[Engine, str, Callable[[], str]], Iterator[list[str]]]
"""From an engine, the folder to compile into and the last failure's message, to the arguments to try."""


def java_main_class(main: str) -> str:
    package = java_package(main)[0]
    return f"{package}{'.' if package else ''}{_java_types(main)[0]}"


def jars_of(engine: Engine) -> list[str]:
    return [path for path in engine.files if language_of(path) == "jar"]


def _c_attempts(engine: Engine, out: str, last_message: Callable[[], str]) -> Iterator[list[str]]:
    main, *others = engine.files
    is_cpp = engine.recipe.language == "cpp"
    unsynced = is_cpp and any("sync_with_stdio" in text_of(path) for path in engine.files)
    flush = os.path.join(out, "flush.cpp" if is_cpp else "flush.c")
    with open(flush, "w", encoding="ascii") as file:
        file.write(_FLUSH_EACH_LINE + _FLUSH_UNSYNCED_STREAM * unsynced)

    included = {path for source in engine.files for path in included_by(source)}
    units = [
        path
        for path in others
        if language_of(path) in ("c", engine.recipe.language) and path not in included and not has_main(path)
    ]
    # A folder may hold sources that were never meant to be linked, so those that headers lead to go first.
    reached = sources_of(main)
    needed = [path for path in units if path in reached]
    headers = sorted({os.path.dirname(path) for path in others if suffix_of(path) in HEADER_SUFFIXES})
    places = [word for folder in headers for word in ("-idirafter", folder)] if engine.recipe.home else []

    for standard in ("gnu++20", "gnu++14") if is_cpp else ("gnu17",):
        flags = [f"-std={standard}", "-O2", "-w", "-pthread", *places, "-o", os.path.join(out, "bot")]
        yield [*flags, main, *needed, flush, "-lm"]
        if re.search("undefined (reference|symbol)", last_message(), re.IGNORECASE):
            if units != needed:
                yield [*flags, main, *units, flush, "-lm"]
            return


def _java_attempts(engine: Engine, out: str, last_message: Callable[[], str]) -> Iterator[list[str]]:
    main = engine.files[0]
    sources = [path for path in sources_of(main) if path in engine.files]
    public = _java_types(main)[1]
    if public and f"{public}.java" != os.path.basename(main):
        # javac wants a public class in a file of that name. A link shows it nothing that a sandbox hides.
        sources[0] = os.path.join(out, f"{public}.java")
        os.symlink(main, sources[0])
    flags = ["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-proc:none", "-nowarn", "-d", out]
    flags += ["-cp", os.pathsep.join([out, *jars_of(engine)])]
    flags += ["-sourcepath", java_package(main)[1] if engine.recipe.home else out]
    yield [*flags, "-encoding", "UTF-8", *sources]
    if "unmappable" in last_message():
        yield [*flags, "-encoding", "ISO-8859-1", *sources]


def _java_types(main: str) -> tuple[str, str]:
    """The class that has the `main` method, and the file's public type if it has one."""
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


def _rust_attempts(engine: Engine, out: str, _: Callable[[], str]) -> Iterator[list[str]]:
    flags = ["-O", "--cap-lints=allow", "--crate-name=bot", "-o", os.path.join(out, "bot"), engine.files[0]]
    yield ["--edition=2021", *flags]
    yield ["--edition=2024", *flags]


def _typescript_attempts(engine: Engine, out: str, _: Callable[[], str]) -> Iterator[list[str]]:
    yield [engine.files[0], "--bundle", "--platform=node", "--color=false", f"--outfile={out}/bot.cjs"]


COMPILERS: dict[str, tuple[tuple[str, ...], _Attempts]] = {
    "c": (("gcc", "cc", "clang"), _c_attempts),
    "cpp": (("g++", "c++", "clang++"), _c_attempts),
    "java": (("javac",), _java_attempts),
    "rust": (("rustc",), _rust_attempts),
    "typescript": (("esbuild",), _typescript_attempts),
}
