"""How a fault in a user's game is told from any other, and is traced to its file and line."""

from __future__ import annotations

import linecache
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from traceback import walk_tb
from types import FrameType

from arena.errors import ArenaError
from arena.games.base import Game, State
from arena.text import printable

MODULE_PREFIX = "arena_rules_"
"""The name of the module of every game's file starts with this."""
_MOST_MOVES_SHOWN = 200


class RulesError(ArenaError):
    """The rules of a user's game are at fault, and no bot is. The message names the file and the line."""


class StuckError(BaseException):
    """This is raised inside a call of the rules that does not return. `except Exception` lets it pass."""

    SECONDS = 5
    """How long one call of the rules may take."""


def is_in_rules(frame: FrameType) -> bool:
    """Return whether the frame runs code from a game's file."""
    return str(frame.f_globals.get("__name__")).startswith(MODULE_PREFIX)


def fault_in(culprit: type[object], method: str, sentence: str, state: State | None = None) -> RulesError:
    """Return the error for a class of a game whose `method` breaks the contract that `sentence` states.

    It points at the method if the game's file defines it, and otherwise at the class. `state` is the position
    in which the fault shows.
    """
    return RulesError(f"{_place_of(culprit, method)}: {sentence}{_position(state)}")


def fault_behind(error: BaseException) -> RulesError | None:
    """Return the fault of the rules that an exception shows, or None if no user's game raised it."""
    frames = list(walk_tb(error.__traceback__))
    subjects = [each for frame, _ in frames if _is_of_own_game(each := frame.f_locals.get("self"))]
    places = [(frame.f_code.co_filename, line) for frame, line in frames if is_in_rules(frame)]
    if not (places or subjects):
        return None
    cause = f"{type(error).__name__}: {printable(str(error), 300)}".rstrip(": .")
    if isinstance(error, StuckError):
        cause = f"the rules were still running here after {StuckError.SECONDS} s"
    elif isinstance(error, ModuleNotFoundError):
        cause += ". A game is one file, which can import only what is installed with the arena"
    state = next((each for each in subjects if isinstance(each, State)), None)
    if not places:  # The game inherits the code that failed.
        return fault_in(type(subjects[-1]), "", f"{cause}.", state)
    file, line = places[-1]
    code = printable(linecache.getline(file, line).strip(), 200)
    return RulesError(f"{file}, line {line}: {cause}.\n    {code}{_position(state)}")


@contextmanager
def blaming_rules() -> Iterator[None]:
    """Turn any exception that comes out of a user's game into a `RulesError`, and let the others pass."""
    try:
        yield
    except ArenaError:
        raise
    except (Exception, SystemExit, StuckError) as error:
        if fault := fault_behind(error):
            raise fault from None
        raise


def _is_of_own_game(value: object) -> bool:
    if not isinstance(value, (Game, State)):
        return False
    game = getattr(value, "game", value)
    return type(value).__module__.startswith(MODULE_PREFIX) or bool(getattr(game, "version", ""))


def _place_of(culprit: type[object], method: str) -> str:
    if not culprit.__module__.startswith(MODULE_PREFIX):
        return "the game's rules"
    file = str(sys.modules[culprit.__module__].__file__)
    code = getattr(getattr(culprit, method, None), "__code__", None)
    if code and code.co_filename == file:
        return f"{file}, line {code.co_firstlineno}"
    heading = re.compile(rf"\s*class\s+{re.escape(culprit.__name__)}\b")
    line = next((number for number, text in enumerate(linecache.getlines(file), 1) if heading.match(text)), 1)
    return f"{file}, line {line}"


def _position(state: State | None) -> str:
    """Return a line that gives the moves which lead to `state`, with a line break before it."""
    moves = getattr(state, "moves", None)
    if not isinstance(moves, Sequence):
        return ""
    if not moves:
        return "\n  It shows in the starting position."
    shown = " ".join(map(str, moves[:_MOST_MOVES_SHOWN])) + (" …" if len(moves) > _MOST_MOVES_SHOWN else "")
    return f"\n  It shows after the moves {printable(shown)}"
