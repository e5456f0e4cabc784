"""A game that a user has written in one Python file, and how that file's code becomes a `Game` class."""

from __future__ import annotations

import linecache
import os
import re
import sys
from functools import cache, partial
from hashlib import sha256
from importlib.util import decode_source
from inspect import isabstract
from types import ModuleType
from typing import NamedTuple

from arena.errors import InputError
from arena.games.base import Game
from arena.games.faults import MODULE_PREFIX, RulesError, blaming_rules, fault_in
from arena.games.options import Option
from arena.text import listed, printable

LARGEST_FILE = 1_000_000
"""A game's file may have at most this many bytes."""
FOLDER_VARIABLE = "ARENA_RULES"
"""The environment variable that tells a bot which folder holds the file of the game that it is to play."""
VERSIONED_NAME = re.compile(r"([a-z][a-z0-9_-]*)@([0-9a-f]{12})")
"""Matches how the spec of a game from a file starts: with the game's name, and the hash of the file."""
_FILE_SPEC = re.compile(r"(.+?\.py)(?::(.*))?", re.IGNORECASE | re.DOTALL)
IS_MADE = "_is_made"
"""Once this attribute of a user's game is true, no other can be set."""
_LONGEST_NAME = 40
_SETTABLE = ("seats", "most_moves", "opening_plies")
"""These members of `Game` may be options. An option with the name of any other would hide it."""


class RulesFile(NamedTuple):
    """The text of a game's file, with the name that it was saved under."""

    name: str
    text: str

    @property
    def version(self) -> str:
        """The hash of the text. How the lines end makes no difference to it, and nor does the file's name."""
        return sha256(self.text.encode()).hexdigest()[:12]

    def encoded(self) -> bytes:
        """Return the bytes from which Python would read this text, in the encoding that the text declares."""
        declared = re.search(r"\A(?:.*\n)??[ \t\f]*#.*?coding[:=][ \t]*([-\w.]+)", self.text)
        return self.text.encode(declared[1] if declared else "utf-8")


def file_and_options(spec: str) -> tuple[str, str] | None:
    """Split a spec such as `nim.py:sticks=9` into its path and its options. Other specs give None."""
    match = _FILE_SPEC.fullmatch(spec.strip())
    return (match[1], match[2] or "") if match else None


def read_rules(path: str) -> RulesFile:
    """Read a game's file without running it. Raises `InputError` if it cannot be a Python file."""
    shown = printable(path)
    try:
        with open(os.path.expanduser(path), "rb") as file:
            data = file.read(LARGEST_FILE + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"the game {shown} cannot be read: {getattr(error, 'strerror', error)}.") from None
    if len(data) > LARGEST_FILE:
        raise InputError(f"{shown}: too large. The limit for a game's file is {LARGEST_FILE:,} bytes.")
    try:
        text = decode_source(data)
    except (SyntaxError, ValueError):
        text = "\0"
    if "\0" in text:
        raise InputError(f"{shown}: Python cannot read this file as text. Save it as UTF-8.")
    return RulesFile(printable(os.path.basename(path)), text)


def rules_in(folder: str, version: str) -> RulesFile | None:
    """Return the newest file in `folder` that has this hash, or None if there is none."""
    try:
        paths = [entry.path for entry in os.scandir(folder) if not entry.name.startswith(".")]
        files = map(read_rules, sorted(paths, key=os.path.getmtime, reverse=True))
        return next((file for file in files if file.version == version), None)
    except (OSError, InputError):
        return None


@cache
def game_class(file: RulesFile) -> type[Game]:
    """Run the file's code, and return the one game that it defines.

    Raises `RulesError` if the code fails, or does not define exactly one.
    """
    module = _run(file)
    defined = {
        each
        for each in vars(module).values()
        if isinstance(each, type) and issubclass(each, Game) and each.__module__ == module.__name__
    }
    # A class that another one extends is only a part of that game.
    games = sorted(defined - {base for each in defined for base in each.__mro__[1:]}, key=str)
    if len(games) != 1:
        found = f"{len(games)}: {listed([each.__name__ for each in games])}" if games else "none"
        raise RulesError(
            f"{file.name}: a game's file defines one subclass of arena.sdk.Game, and this has {found}. "
            "`arena new --game-file FILE` writes an example."
        )
    [rules] = games
    if isabstract(rules):
        raise fault_in(
            rules, "", f"{rules.__name__} needs a method `start`, which returns the first position."
        )
    _complete(rules, module)
    _require_options(rules)
    rules.file, rules.version = file, file.version
    return rules


def _run(file: RulesFile) -> ModuleType:
    module = ModuleType(MODULE_PREFIX + file.version)
    # The standard output of every process that plays the game is spoken for.
    vars(module).update(__file__=file.name, print=partial(print, file=sys.stderr))
    sys.modules[module.__name__] = module
    linecache.cache[file.name] = (len(file.text), None, file.text.splitlines(keepends=True), file.name)
    try:
        code = compile(file.text, file.name, "exec", dont_inherit=True)
    except (SyntaxError, RecursionError, MemoryError) as error:
        line, cause = getattr(error, "lineno", 1), getattr(error, "msg", "it is nested too deeply")
        raise RulesError(f"{file.name}, line {line}: this is not valid Python: {printable(cause)}.") from None
    with blaming_rules():
        exec(code, vars(module))
    return module


def _complete(rules: type[Game], module: ModuleType) -> None:
    """Fill in what the file leaves out, so that a twist on a bundled game is never described as that game."""
    classes = [each for each in rules.__mro__ if each.__module__ == module.__name__]
    given = {key for each in classes for key in vars(each)}
    name = str(rules.name) if "name" in given else rules.__name__
    if "title" not in given:
        rules.title = name[:1].upper() + name[1:]
    if "summary" not in given:
        rules.summary = (rules.__doc__ or module.__doc__ or rules.title).strip().split("\n")[0].rstrip(".")
    if "rules" not in given:
        rules.rules = Game.rules  # type: ignore[method-assign]
    rules.name = re.sub("^[^a-z]+", "", re.sub("[^a-z0-9_-]+", "-", name.lower()))[:_LONGEST_NAME] or "game"
    # Who made each move is then found by replaying it, which is right whatever the order of turns.
    rules.alternates = False
    rules.__setattr__ = _set_unless_made  # type: ignore[method-assign, assignment]


def _set_unless_made(game: Game, name: str, value: object) -> None:
    if vars(game).get(IS_MADE):
        raise AttributeError(
            f"a game is shared by all its positions, so `{name}` cannot be set on it once it is made. Keep "
            "what changes on the state, and work out the rest in the game's __init__"
        )
    object.__setattr__(game, name, value)


def _require_options(rules: type[Game]) -> None:
    options: object = rules.options
    for key, option in options.items() if isinstance(options, dict) else [("", None)]:
        if not (isinstance(option, Option) and re.fullmatch("[a-z][a-z0-9_]*", str(key))):
            raise fault_in(
                rules,
                "",
                "`options` maps lower-case names to a Number, Flag, Choice or Subset from arena.sdk, "
                'as in {"sticks": Number(21, 1, 99)}.',
            )
        if key not in _SETTABLE and (hasattr(Game, key) or key in Game.__annotations__):
            raise fault_in(rules, "", f"every game has a member `{key}`, so an option needs another name.")
