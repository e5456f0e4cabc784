"""This module defines a bot, which is a program whose files have been found."""

import os
from itertools import pairwise

from msgspec import Struct

from arena.model import Limit, Recipe

CLASS_PATH_FLAGS = ("-cp", "-classpath", "--class-path")


class Bot(Struct, frozen=True, kw_only=True):
    """A bot is a program whose files have been found, but which has not been started yet."""

    name: str
    program: str
    """The program as an ENGINE argument would give it, with paths that work from any folder."""
    recipe: Recipe
    folder: str = ""
    files: tuple[str, ...] = ()
    bundled: bool = False
    protocol: str = ""
    """The bot's protocol if that is already known, or empty if it is yet to be detected."""
    limit: Limit | None = None
    """The limit that was given for this bot or for the run, or None if none was."""
    has_default_limit: bool = False
    """Whether `limit` is one that the arena set for a contest, and not one that the user gave."""
    options: dict[str, str] = {}
    settings: dict[str, str] = {}
    tokens: int = 0
    search_in: tuple[str, ...] = ()
    """The Python files that may hold the function or class that moves, by their names in the bot's folder.

    It is empty if the user or an arena.toml has named the main file, which is then the only one searched.
    """
    has_main: bool = True
    """Whether the main file may be run as a program. If not, it only stands in until a search finds one."""
    optional: bool = False
    """Whether the bot is listed as unranked if it cannot play, instead of stopping the command."""
    person: str = ""
    """Whose submission this is, as in `Engine.person`, or empty if it is not a submission."""
    added: bool = False
    """Whether the arena added this bot as an opponent, as against the user entering it."""


def named_paths(recipe: Recipe) -> list[str]:
    """Return the files that a command's arguments name by absolute paths, and its class path's folders."""
    words = (*recipe.words, *recipe.arguments)
    return [
        word
        for before, word in pairwise(words)
        if os.path.isabs(word) and (os.path.exists if before in CLASS_PATH_FLAGS else os.path.isfile)(word)
    ]
