"""What a bot printed as it chose a move, made into a log of bounded size."""

import logging
import re
from collections.abc import Iterable
from typing import NamedTuple

from arena.model import Conditions, Engine, MoveLog
from arena.model.game import Answer
from arena.model.roles import Submission
from arena.protocols import Protocol
from arena.text import printable, printable_lines, without_middle


class Room(NamedTuple):
    """How many characters of one bot's log are kept."""

    a_move: int
    a_game: int


USUAL_ROOM = Room(100_000, 2_000_000)
ROOM_FOR_A_SUBMISSION = Room(1000, 10_000)
"""A contest keeps the logs of many games, from people who need not be sparing with the host's disk."""
_NO_ROOM = Room(0, 0)
_NO_NEWS = re.compile(r"^[ \t]*(?:bestmove\b|info[ \t]+say[ \t]).*\n?", re.MULTILINE)
_FREE_TEXT = re.compile(r"^[ \t]*info[ \t]+string(?: |$)", re.MULTILINE)
_FULL = "[The log of this game is full.]"
_log = logging.getLogger(__name__)


class GameLog:
    """Collects what one bot prints and pays for in one game, and keeps the text within the bot's room."""

    def __init__(self, engine: Engine, room: Room, *, logs_lines: bool) -> None:
        """If `logs_lines`, the bot's stderr is also written to the run's log file."""
        self._engine, self._room, self._logs_lines = engine, room, logs_lines
        self._left = room.a_game

    def go_on_from(self, logs: Iterable[MoveLog]) -> None:
        """Leave only the room that remains after these logs, which the bot has in this game already."""
        self._left = self._room.a_game - sum(len(log.text) + len(log.stderr) for log in logs)

    def of_move(self, protocol: Protocol, ply: int, seat: int) -> MoveLog | None:
        """Return the log of the move that the bot was just asked for, or None if there is nothing to tell."""
        conceal, answers = self._engine.conceal, list[Answer]()
        stderr = conceal(protocol.channel.child.new_stderr().decode(errors="replace"))
        for line in stderr.splitlines() if self._logs_lines else ():
            _log.info("%s ! %s", self._engine.name, printable(line, 1000))
        if protocol.service:
            answers, protocol.service.answers = protocol.service.answers, []
        log = MoveLog(
            ply,
            seat,
            *self._kept(conceal(protocol.output.decode(errors="replace")), stderr),
            tokens=sum(answer.tokens for answer in answers),
            answers=sum(answer.text is not None for answer in answers),
            illegal=protocol.service.illegal if protocol.service else 0,
        )
        return None if log == MoveLog(ply, seat) else log

    def _kept(self, output: str, stderr: str) -> tuple[str, str]:
        """Return the text to keep of a move's standard output and of its standard error."""
        if self._left <= 0:
            return "", ""
        text = printable_lines(_FREE_TEXT.sub("", _NO_NEWS.sub("", output))).strip("\n")
        room = min(self._room.a_move, self._left)
        errors = without_middle(printable_lines(stderr).strip("\n"), max(room - len(text), room // 2))
        text = without_middle(text, room - len(errors))
        self._left -= len(text) + len(errors)
        return (text, errors) if self._left > 0 else (f"{text}\n{_FULL}".lstrip("\n"), errors)


def new_log(engine: Engine, conditions: Conditions, *, has_service: bool) -> GameLog | None:
    """Return an engine's log for a new game, or None if the run wants nothing of what it prints."""
    if isinstance(engine.role, Submission):
        room = ROOM_FOR_A_SUBMISSION if conditions.logs else _NO_ROOM
    else:
        room = USUAL_ROOM if conditions.logs is True or has_service else _NO_ROOM
    is_wanted = room != _NO_ROOM or conditions.log_lines
    return GameLog(engine, room, logs_lines=conditions.log_lines) if is_wanted else None
