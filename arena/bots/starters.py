"""This module copies the starter bots, adapters and games that `arena new` writes."""

import os
import re
import shutil
from pathlib import Path

import arena_engines
from arena.bots.base.sources import language_of
from arena.errors import InputError
from arena.files.paths import suffix_of
from arena.protocols.adapted import load_adapter
from arena.settings import values

STARTERS = {"python": "main.py", "cpp": "main.cpp", "js": "main.js", "java": "Main.java", "rust": "main.rs"}
EXAMPLE_GAMES = ("blocked", "misere", "hex")


def copy_starter(path: str, language: str | None) -> str:
    """Write a starter bot at `path`, or inside it if it is a folder, and return the new file's path."""
    path = values.text("PATH", path)
    is_folder = path.endswith(os.sep) or os.path.isdir(path)
    if not is_folder and language_of(path):
        language = _language_for(path, language)
    starter = STARTERS[language or "python"]
    if is_folder:
        path = os.path.join(path, starter)
    elif not language_of(path):
        path += suffix_of(starter)
    return _write_new(path, starter_source(starter))


def starter_source(file: str) -> bytes:
    """Return the starter bot that has this file name in `STARTERS`."""
    return (_folder() / file).read_bytes()


def can_run(file: str) -> bool:
    """Return whether this machine has the compiler or interpreter that a starter's file needs."""
    from arena.bots.build.compilers import COMPILERS

    if (language := language_of(file)) == "python":
        return True
    return any(map(shutil.which, COMPILERS[language][0] if language in COMPILERS else ("node", "nodejs")))


def _write_new(path: str, source: bytes) -> str:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    try:
        with open(path, "xb") as file:
            file.write(source)
    except FileExistsError:
        raise InputError(f"{path} exists already, and was left as it is. Choose another name.") from None
    return path


def copy_adapter(path: str, name: str) -> str:
    """Write a copy of the bundled adapter `name` at `path` for the user to edit, and return its path."""
    code = re.sub(r"SIGNS = .*\n", "", load_adapter(name).code)
    return _write_new(path if path.endswith(".py") else f"{path}.py", code.encode())


def copy_game(path: str, example: str | None) -> str:
    """Write an example game at `path`, and return the new file's path.

    Without `example`, the one that the file is named for is copied, or else the first.
    """
    path = values.text("--game-file", path)
    path += "" if path.lower().endswith(".py") else ".py"
    stem = Path(path).stem.lower()
    example = example or (stem if stem in EXAMPLE_GAMES else EXAMPLE_GAMES[0])
    return _write_new(path, (_folder() / "games" / f"{example}.py").read_bytes())


def _language_for(path: str, asked: str | None) -> str:
    implied = next((name for name, file in STARTERS.items() if language_of(file) == language_of(path)), None)
    if implied is None:
        raise InputError(f"there is no starter for {suffix_of(path)} files, only for {', '.join(STARTERS)}.")
    if asked not in (None, implied):
        raise InputError(f"{path} is named as a {implied} file, but --lang is {asked}.")
    return implied


def _folder() -> Path:
    """Return the starters' folder, which is inside the package in a wheel and beside it in a checkout."""
    package = Path(arena_engines.__file__).parent
    return next(folder for parent in (package, package.parent) if (folder := parent / "starters").is_dir())
