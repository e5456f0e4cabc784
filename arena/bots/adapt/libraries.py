"""This module tells which missing library a project's player needs, leaving aside what the rest needs."""

import os
import re
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from glob import glob
from pathlib import Path

from arena.bots.base.calls import family_of
from arena.bots.base.sources import code_of, included_by, java_package, sources_of, text_of
from arena.bots.build.needed import java_needed
from arena.text import listed, printable

_HEADERS = {"SFML": "SFML", "SDL": "SDL*", "raylib": "raylib.h", "gtk": "gtk*", "GLFW": "GLFW"}
"""What each library puts in a folder of headers, by the word with which an `#include` of it starts."""
_INCLUDES_ONE = re.compile(rf"""^[ \t]*#[ \t]*include[ \t]*[<"]({"|".join(_HEADERS)})""", re.MULTILINE)
_JAVA_IMPORT = re.compile(r"\bimport\s+(?:static\s+)?([a-z]\w*(?:\.[a-z]\w*)*)\.[A-Z*]")
_OF_THE_JDK = re.compile(
    r"(java|jdk|sun\.misc|com\.sun\.(net|management)|org\.(w3c|xml)|javax\.(accessibility|crypto|imageio|lang"
    r"|management|naming|net|print|rmi|script|security|sound|sql|swing|tools|xml))\b"
)
_INCLUDES_A_PATH = re.compile(r'^[ \t]*#[ \t]*include[ \t]*"((?!sys/|bits/)[\w.-]+/[\w./-]+)"', re.MULTILINE)
_NODE_IMPORT = re.compile(
    r"""(?:\brequire\(|^import [^;"']{0,300}from )["']((?:@[\w.-]+/)?\w[\w.-]*)["'/]""", re.M
)
_NEEDS_NO_INSTALL = re.compile(
    r"assert|buffer|child_process|crypto|events|fs|https?|net|os|path|perf_hooks|process|readline(-sync)?|stream"
    r"|url|util|worker_threads|zlib|prompt-sync|inquirer|express|cors|socket\.io|ws"
)
"""These are Node's own modules, and those for which a drafted main has a stand-in."""
_SYSTEM_FOLDERS = ("/usr/include", "/usr/local/include", "/opt/homebrew/include")


def advice_on_libraries(player: str, files: Sequence[str], everything: Sequence[str]) -> str:
    """Say what must be installed before the source file `player` can be called, or return "".

    `files` are the project's sources, and `everything` is all its files.
    """
    if family_of(player) == "cpp" and (found := _missing_window_library(player, files)):
        library, file = found[0], printable(os.path.basename(found[1]))
        return (
            f"Only its window should need {library}, which is not installed, but its player includes it "
            f"through {file}. Install {library}'s headers, or take it out of the player's files."
        )
    if family_of(player) == "cpp" and (names := _missing_headers(player, files, everything)):
        return (
            f"Its player includes {listed(names)}, which is not there. Fetch the submodule or library "
            "that has it, or take it out of the player's files."
        )
    if family_of(player) == "java" and (names := _missing_java_packages(player, files, everything)):
        return (
            f"Its player needs {listed(names)}. Take those imports out of the player's files, or put their "
            ".jar files in its folder."
        )
    if family_of(player) == "javascript" and (names := _missing_node_packages(player)):
        # A copy of a bot has no links, so a package from its own repository must be copied too.
        command = "npm install --install-links"
        return f"Its player needs the package {listed(names)}. Run `{command}` beside its package.json first."
    return ""


def _missing_java_packages(player: str, files: Sequence[str], everything: Sequence[str]) -> list[str]:
    known = {java_package(path)[0] for path in files if family_of(path) == "java"}
    for jar in (path for path in everything if path.endswith(".jar")):
        with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(jar) as archive:
            known.update(os.path.dirname(name).replace("/", ".") for name in archive.namelist())
    imported = {name for path in java_needed(player, files) for name in _JAVA_IMPORT.findall(code_of(path))}
    missing = [name for name in imported - known if not _OF_THE_JDK.match(name)]
    return sorted({printable(".".join(name.split(".")[:2]), 60) for name in missing})


def _missing_node_packages(player: str) -> list[str]:
    imported = {name for path in sources_of(player) for name in _NODE_IMPORT.findall(text_of(path))}
    return sorted(
        name
        for name in imported
        if not _NEEDS_NO_INSTALL.fullmatch(name)
        and not any((folder / "node_modules" / name).exists() for folder in Path(player).parents)
    )


def _missing_window_library(source: str, files: Sequence[str]) -> tuple[str, str] | None:
    """Return a missing library that `source` includes, perhaps through `files`, and the file that does."""
    for path in _reached_from(source, files):
        for library in _INCLUDES_ONE.findall(text_of(path)):
            if not any(glob(os.path.join(folder, _HEADERS[library])) for folder in _SYSTEM_FOLDERS):
                return library, path
    return None


def _missing_headers(source: str, files: Sequence[str], everything: Sequence[str]) -> list[str]:
    """List the headers in other folders that `source` includes, and that neither project nor system has."""
    present = set(map(os.path.basename, everything))
    names = (
        name for path in _reached_from(source, files) for name in _INCLUDES_A_PATH.findall(text_of(path))
    )
    return sorted(
        {
            printable(name, 80)
            for name in names
            if os.path.basename(name) not in present
            and not any(os.path.exists(os.path.join(folder, name)) for folder in _SYSTEM_FOLDERS)
        }
    )


def _reached_from(source: str, files: Sequence[str]) -> list[str]:
    """Return a C or C++ file, followed by those of `files` that it includes, directly or not."""
    by_name = {os.path.basename(path): path for path in files}
    reached = [source]
    for path in reached:
        named = (by_name.get(os.path.basename(each)) for each in included_by(path))
        reached += [each for each in named if each and each not in reached]
    return reached
