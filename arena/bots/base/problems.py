"""This module helps to report why a bot cannot play, whichever step finds that out."""

import os
import re
from collections.abc import Iterable, Sequence

from arena.bots.base.bot import Bot
from arena.errors import InputError
from arena.files import is_within
from arena.model import Engine, Recipe
from arena.model.problem import Advice, Kind, Problem
from arena.settings.values import absolute
from arena.text import printable, printable_lines

_ERROR = re.compile(r"\b(?:\w{0,60}(?:Error|Exception)|error(?:\[\w+\])?):.+")


class UnfitError(InputError):
    """A bot exists but cannot play. The message is its `problem` as worded for the host."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.problem = problem

    def __str__(self) -> str:
        return self.problem.text("host")


def unfit(kind: Kind, summary: str, *advice: str | Advice) -> UnfitError:
    """Make the error for a problem that has no evidence. The arguments are the fields of `Problem`."""
    return UnfitError(Problem(kind, summary, advice))


def problem_of(error: InputError | OSError) -> Problem:
    """Return the problem that an error from finding a bot's files stands for."""
    if isinstance(error, UnfitError):
        return error.problem
    if isinstance(error, OSError) and error.filename:
        return Problem("files", f"{error.filename} cannot be read: {error.strerror}.")
    return Problem("files", str(error))


def excerpt_of(lines: Sequence[str]) -> tuple[str, ...]:
    """Return lines of a compiler's or a build's output, shortened and safe to show."""
    return tuple(printable_lines(line[:300]) for line in lines)


def with_cause(summary: str, lines: Sequence[str]) -> str:
    """Make `summary` a sentence, adding in brackets the last error among the output `lines`."""
    for line in reversed(lines):
        if error := _ERROR.search(line):
            return f"{summary} ({printable(error[0].strip(), 240)})."
    return f"{summary}."


def is_hidden(bot: Bot | Engine, names: Iterable[str]) -> bool:
    """Return whether one of the files that a bot could not find exists, and is only hidden by the sandbox."""
    recipe = bot.recipe
    places = {
        recipe.original(bot.folder),
        *(os.path.dirname(recipe.original(path)) for path in bot.files[:1]),
    }
    paths = (absolute(recipe.original(name), place) for name in names for place in places)
    # Only near its own files, since a bot could otherwise learn what else exists.
    near = os.path.dirname(recipe.origin)
    return bool(recipe.origin) and any(is_within(path, near) and os.path.exists(path) for path in paths)


def sandbox_hint(recipe: Recipe) -> str:
    """Return the sentence that tells a bot's author what the sandbox lets the bot see."""
    if recipe.home:
        return "In a sandbox it sees only its own folder, and can write only to /tmp."
    return "In a sandbox a file sees only itself; enter a bot of several files as NAME=FOLDER."
