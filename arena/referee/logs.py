"""What a bot printed as it chose a move, made into a log of bounded size."""

import re
from collections.abc import Callable
from typing import NamedTuple

from arena.model import Conditions, Engine
from arena.model.roles import Submission
from arena.text import printable_lines


class Room(NamedTuple):
    """How many characters of one bot's log are kept."""

    a_move: int
    a_game: int


USUAL_ROOM = Room(100_000, 2_000_000)
ROOM_FOR_A_SUBMISSION = Room(1000, 10_000)
"""A contest keeps the logs of many games, from people who need not be sparing with the host's disk."""
_NO_NEWS = re.compile(r"^\s*(?:bestmove\b|info\s+(?:illegal\s*$|say\s)).*\n?", re.MULTILINE)
_FREE_TEXT = re.compile(r"^[ \t]*info[ \t]+string(?: |$)", re.MULTILINE)
_CUT = "\n[…]\n"
_FULL = "[The log of this game is full.]"


def room_for(engine: Engine, conditions: Conditions, *, has_service: bool) -> Room | None:
    """Return how much of this engine's log the run keeps, or None if it keeps none."""
    if isinstance(engine.role, Submission):
        return ROOM_FOR_A_SUBMISSION if conditions.logs else None
    return USUAL_ROOM if conditions.logs is True or has_service else None


class GameLog:
    """Keeps one bot's log of one game within its room."""

    def __init__(self, room: Room, conceal: Callable[[str], str]) -> None:
        self._room, self._left, self._conceal = room, room.a_game, conceal

    def of_move(self, output: bytes, stderr: bytes) -> tuple[str, str]:
        """Return the text to keep of a move's standard output and of its standard error."""
        if self._left <= 0:
            return "", ""
        lines = _FREE_TEXT.sub("", _NO_NEWS.sub("", output.decode(errors="replace")))
        text, errors = (
            printable_lines(self._conceal(each)).strip("\n")
            for each in (lines, stderr.decode(errors="replace"))
        )
        room = min(self._room.a_move, self._left)
        errors = _within(errors, max(room - len(text), room // 2))
        text = _within(text, room - len(errors))
        self._left -= len(text) + len(errors)
        return (text, errors) if self._left > 0 else (f"{text}\n{_FULL}".lstrip("\n"), errors)


def _within(text: str, most: int) -> str:
    """Return the text with its middle left out if need be, since its start and end tell the most."""
    if len(text) <= most:
        return text
    if (half := (most - len(_CUT)) // 2) <= 0:
        return text[:most]
    return text[: most - len(_CUT) - half] + _CUT + text[-half:]
