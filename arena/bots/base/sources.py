"""This module knows the languages that bots are written in, and finds a bot's files without running it."""

import ast
import os
import re
import sys
from collections.abc import Callable, Collection, Iterator
from functools import lru_cache, wraps
from importlib.machinery import PathFinder
from pathlib import Path
from typing import TypeVar

from arena.errors import InputError
from arena.files import head_of
from arena.files.paths import suffix_of
from arena.protocols.base import LARGEST_READ_BYTES, parsed

_Fact = TypeVar("_Fact")
_SUFFIXES = {
    "python": (".py",),
    "javascript": (".js", ".mjs", ".cjs"),
    "typescript": (".ts",),
    "shell": (".sh", ".bash"),
    "jar": (".jar",),
    "c": (".c",),
    "cpp": (".cpp", ".cc", ".cxx", ".c++"),
    "java": (".java",),
    "rust": (".rs",),
}
_LANGUAGES = {suffix: language for language, suffixes in _SUFFIXES.items() for suffix in suffixes}
OTHER_LANGUAGES = {
    ".cs": "C#",
    ".fs": "F#",
    ".vb": "Visual Basic",
    ".go": "Go",
    ".kt": "Kotlin",
    ".scala": "Scala",
    ".clj": "Clojure",
    ".gd": "GDScript",
    ".adb": "Ada",
    ".swift": "Swift",
    ".dart": "Dart",
    ".hs": "Haskell",
    ".ml": "OCaml",
    ".rb": "Ruby",
    ".php": "PHP",
    ".lua": "Lua",
    ".pl": "Perl or Prolog",
    ".jl": "Julia",
    ".m": "MATLAB or Objective-C",
    ".r": "R",
    ".ex": "Elixir",
    ".erl": "Erlang",
    ".elm": "Elm",
    ".zig": "Zig",
    ".nim": "Nim",
    ".pas": "Pascal",
    ".pde": "Processing",
    ".lisp": "Lisp",
    ".rkt": "Racket",
}
"""The languages that the arena can name, by their suffixes, although it neither builds nor runs them."""
HEADER_SUFFIXES = (".h", ".hh", ".hpp", ".hxx")
_EXECUTABLE_HEADS = (b"#!", b"\xef\xbb\xbf#!", b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
_BINARY_PARTS = (".o", ".so", ".dylib", ".class")
MOST_FILES = 20_000
"""One bot's folder may hold this many files at most."""
ENVIRONMENT = "a virtual environment"

_KEEPERS = (".gitkeep", ".keep", ".gitignore")
_LEFT_BY_TOOLS = re.compile(
    r"\.(git|hg|svn|venv|tox|idea|vs|vscode|gradle|ipynb_checkpoints|\w+_cache|DS_Store|_.*|.*\.swp)"
)
_NOT_ITS_OWN = ("__pycache__", "__MACOSX", "node_modules")
_MARKS_OF_OTHER_FOLDERS = ("pyvenv.cfg", "conda-meta", "games.sqlite", "CACHEDIR.TAG")
_PARTS_OF_AN_ENVIRONMENT = ("pyvenv.cfg", "bin", "include", "lib", "lib64", "scripts", "share")
_CODE_SUFFIXES = (*HEADER_SUFFIXES, ".class", ".so", ".pl", ".rb", ".lua", ".php", ".pyz")

_COMMENT_OR_STRING = re.compile(r"""//.*|/\*(?s:.*?)(?:\*/|\Z)|"(?:[^"\\\n]|\\.)*"?|'\\?.'""")
_MAIN = re.compile(r"\bmain\s*\(")
_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*"([^"\n]+)"', re.MULTILINE)
_RELATIVE_IMPORT = re.compile(r"""\b(?:require|from|import)[ (]{0,3}["'](\.\.?/[^"'\n]{1,500})["']""")
_RUST_MODULE = re.compile(r"\bmod\s+(\w+)\s*;")
_RUST_INCLUDE = re.compile(r'\binclude(?:_str|_bytes)?!\s*\(\s*"([^"\n]{1,500})"')
_JAVA_PACKAGE = re.compile(r"\bpackage\s+([\w.]+)\s*;")
_JAVA_IMPORT = re.compile(r"\bimport\s+(?:static\s+)?((?:[a-z_]\w*\.)+)")
_JAVA_TYPE = re.compile(r"\b(?:class|interface|enum|record)\s+(\w+)")
_LARGEST_PARSED_BYTES = 1_000_000
"""The imports of a Python file larger than this are not followed, as it is mostly data and slow to parse."""


def once_a_file(read: Callable[[str], _Fact]) -> Callable[[str], _Fact]:
    """Make a function of one file's contents remember its answer for as long as the file is unchanged."""
    remembered = lru_cache(maxsize=4096)(lambda path, _: read(path))

    @wraps(read)
    def answer(path: str) -> _Fact:
        try:
            status = os.stat(path)
        except (OSError, ValueError):
            return read(path)
        return remembered(path, (status.st_ino, status.st_size, status.st_ctime_ns))

    return answer


def language_of(path: str) -> str:
    """Return the programming language that a file's extension shows, or "" if the arena knows none."""
    return _LANGUAGES.get(suffix_of(path), "")


def suffixes_of(language: str) -> tuple[str, ...]:
    return _SUFFIXES[language]


def is_program(path: str) -> bool:
    """Return whether a file is source code or an executable, even one that has lost its run bit."""
    if language_of(path):
        return True
    if suffix_of(path) in _BINARY_PARTS or ".so." in os.path.basename(path):
        return False
    return head_of(path, 8).startswith(_EXECUTABLE_HEADS)


def sources_of(main: str) -> list[str]:
    """Return `main`, followed by the files near it that it imports, includes or starts, directly or not."""
    found = {main}
    waiting = [(main, main)]
    while waiting and len(found) < MOST_FILES:
        source, start = waiting.pop()
        follow = _REFERENCES.get(language_of(start), _started)
        for path in map(os.path.normpath, follow(source, start)):
            if path not in found and os.path.isfile(path):
                found.add(path)
                # What a wrapper starts is a program in its own language.
                waiting.append((path, path if follow is _started else start))
    return [main, *sorted(found - {main})]


def files_in(folder: str, *, whole: bool = False, hidden: bool = False) -> list[str]:
    """List the files in and below a bot's folder, without hidden files, packages, caches and run folders.

    `whole` adds `node_modules` and the files with which git keeps an empty folder. `hidden` adds hidden
    files, apart from what tools leave behind. Raises `InputError` if there are more than `MOST_FILES`.
    """

    def is_wanted(name: str) -> bool:
        return (
            name[0] != "." or (whole and name in _KEEPERS) or (hidden and not _LEFT_BY_TOOLS.fullmatch(name))
        )

    found = []
    for place, folders, names in os.walk(folder):
        folders[:] = sorted(
            name
            for name in folders
            if (is_wanted(name) and _is_its_own(os.path.join(place, name)))
            or (whole and name == "node_modules")
        )
        found += [os.path.join(place, name) for name in sorted(names) if is_wanted(name)]
        if len(found) > MOST_FILES:
            raise InputError(f"{folder} holds more than the limit of {MOST_FILES:,} files.")
    return list(filter(os.path.isfile, found))


def is_ordinary_folder(path: str) -> bool:
    """Return whether a folder may hold a bot, as against being hidden, a cache, an environment or a run."""
    return not os.path.basename(path).startswith(".") and _is_its_own(path)


def _is_its_own(folder: str) -> bool:
    if os.path.basename(folder) in _NOT_ITS_OWN:
        return False
    return not any(os.path.exists(os.path.join(folder, mark)) for mark in _MARKS_OF_OTHER_FOLDERS)


def why_clutter(name: str, neighbours: Collection[str], inside: Collection[str]) -> str:
    """Say why a file or folder is no part of a bot, or return "" if it may be one.

    It is judged by its `name`, by the names of its `neighbours`, and for a folder by the names `inside` it.
    """
    marks = [mark for mark in _MARKS_OF_OTHER_FOLDERS if mark in inside]
    # An environment may have been made in the project's own folder.
    if marks and "env" not in name.lower() and any(language_of(each) or each == "src" for each in inside):
        marks = []
    is_part = "pyvenv.cfg" in neighbours and name.lower() in _PARTS_OF_AN_ENVIRONMENT
    if is_part or name == ".venv" or "pyvenv.cfg" in marks or "conda-meta" in marks:
        return ENVIRONMENT
    if marks or _LEFT_BY_TOOLS.fullmatch(name) or name in ("__pycache__", "__MACOSX"):
        return "left by a tool"
    return ""


def is_named_in(file: str, code: str) -> bool:
    """Return whether some code has a file's name as a word, with or without its suffix."""
    stem = os.path.splitext(os.path.basename(file))[0]
    return stem in code and bool(re.search(rf"(?<![\w-]){re.escape(stem)}(?![\w-])", code))


def is_source(path: str) -> bool:
    """Return whether a file's name shows it to be code, as against data that a bot may write."""
    return bool(language_of(path)) or suffix_of(path) in _CODE_SUFFIXES


def text_of(path: str) -> str:
    """Return the start of a file as text, or "" if it cannot be read. Only a huge file is cut short."""
    return head_of(path, LARGEST_READ_BYTES).decode("utf-8-sig", errors="replace")


def code_of(path: str) -> str:
    """Return the text of a C, C++, Java or Rust file without its comments and strings."""
    return _COMMENT_OR_STRING.sub(" ", text_of(path).replace("\r", "\n"))


@once_a_file
def has_main(path: str) -> bool:
    """Return whether a program could start in this file, which is a script or a source with a `main`."""
    return language_of(path) not in ("c", "cpp", "java", "rust") or bool(_MAIN.search(code_of(path)))


def included_by(source: str) -> Iterator[str]:
    """Yield the paths that a C or C++ file includes with quotes, whether or not they exist."""
    for name in _INCLUDE.findall(text_of(source)):
        yield os.path.normpath(os.path.join(os.path.dirname(source), name))


def java_package(source: str) -> tuple[str, str]:
    """Return the package of a Java file, and the root folder of its tree of packages."""
    found = _JAVA_PACKAGE.search(code_of(source))
    package, folder = found[1] if found else "", os.path.dirname(source)
    return package, folder.removesuffix("/" + package.replace(".", "/")) or "/"


def _python_references(source: str, main: str) -> Iterator[str]:
    if source == main:
        yield from python_sources(main)


def _c_references(source: str, main: str) -> Iterator[str]:
    for header in included_by(source):
        yield header
        for suffix in suffixes_of(language_of(main)) + suffixes_of("c"):
            if not has_main(implementation := os.path.splitext(header)[0] + suffix):
                yield implementation


def _java_references(source: str, main: str) -> Iterator[str]:
    code, root = code_of(source), java_package(main)[1]
    packages = [os.path.join(root, *package.split(".")) for package in set(_JAVA_IMPORT.findall(code))]
    folders = [os.path.dirname(source), *filter(os.path.isdir, packages)]
    for name in set(re.findall(r"\b[A-Z]\w*", code)) - set(_JAVA_TYPE.findall(code)):
        yield from (os.path.join(folder, f"{name}.java") for folder in folders)


def _rust_references(source: str, main: str) -> Iterator[str]:
    folder = os.path.dirname(source)
    is_root = source == main or os.path.basename(source) == "mod.rs"
    for name in _RUST_MODULE.findall(code_of(source)):
        module = os.path.join(folder if is_root else source.removesuffix(".rs"), name)
        yield from (f"{module}.rs", f"{module}/mod.rs")
    yield from (os.path.join(folder, name) for name in _RUST_INCLUDE.findall(text_of(source)))


@once_a_file
def _relative_imports(source: str) -> list[str]:
    return _RELATIVE_IMPORT.findall(text_of(source))


def _script_references(source: str, main: str) -> Iterator[str]:
    for name in _relative_imports(source):
        module = os.path.join(os.path.dirname(source), name)
        endings = ("", ".js", ".ts", "/index.js", "/index.ts")
        yield from [
            path for ending in endings if is_source(path := module + ending) and os.path.isfile(path)
        ][:1]


def _started(source: str, main: str) -> Iterator[str]:
    """Yield the programs beside a wrapper script that the script names."""
    if b"\0" in head_of(source, 512):
        return
    text = re.sub(r"(?m)(^|\s)#.*", "", text_of(source))
    for word in set(re.findall(r"[\w./-]+", text)):
        # A leading slash may follow something like $(dirname "$0").
        path = os.path.join(os.path.dirname(main), word.lstrip("/"))
        if ("." in word or "/" in word) and os.path.dirname(main) != "/" and is_program(path):
            yield path


_REFERENCES: dict[str, Callable[[str, str], Iterator[str]]] = {
    "python": _python_references,
    "c": _c_references,
    "cpp": _c_references,
    "java": _java_references,
    "rust": _rust_references,
    "javascript": _script_references,
    "typescript": _script_references,
}


def python_sources(script: str) -> list[str]:
    """Return `script`, followed by the modules in and below its folder that it imports, directly or not."""
    root = Path(script).resolve().parent
    found = [Path(script).resolve()]
    for source in found:
        for folder, module in _imports(source, root):
            found += [path for path in _module_files(folder, module) if path not in found]
    return [script, *sorted(map(str, found[1:]))]


def _imports(source: Path, root: Path) -> Iterator[tuple[Path, list[str]]]:
    """Yield each module that `source` may import, as the folder to search and the parts of its name."""
    for node in _import_statements(str(source)):
        if isinstance(node, ast.Import):
            modules, level = [alias.name.split(".") for alias in node.names], 0
        else:
            package = node.module.split(".") if node.module else []
            modules, level = [[*package, alias.name] for alias in node.names], node.level
        for module in modules:
            if 0 < level <= len(source.parents):
                yield source.parents[level - 1], module
            elif any(_module_files(root, module)) and not _is_installed(module[0], root):
                yield root, module


@once_a_file
def _import_statements(source: str) -> list[ast.Import | ast.ImportFrom]:
    nodes = ast.walk(parsed(source, _LARGEST_PARSED_BYTES))
    return [node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]


def _is_installed(name: str, root: Path) -> bool:
    """Return whether an installed module has this name, and so hides a module in the bot's folder `root`."""
    if name == "arena" or name in sys.stdlib_module_names:
        return True
    spec = PathFinder.find_spec(
        name, [folder for folder in sys.path if os.path.realpath(folder) != str(root)]
    )
    return spec is not None and spec.origin is not None


def _module_files(folder: Path, module: list[str]) -> Iterator[Path]:
    for part in module:
        folder /= part
        yield from filter(os.path.isfile, (folder / "__init__.py", folder.parent / f"{part}.py"))
