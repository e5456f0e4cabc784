"""The part of UGI with which a bot that waits on a service says what it has paid, and what went wrong."""

import re
from collections.abc import Callable

from arena.model.game import Answer
from arena.process.channel import MOST_KEPT, Channel
from arena.process.child import EngineFaultError
from arena.text import printable

LONGEST_LINE = 1 << 19
"""A line from a bot with the option `Service` may have this many bytes, since it may hold a whole answer."""
MOST_ANSWERS = 100
"""A bot may pay for this many answers in one move."""
_PAID = re.compile(rb"\s*info\s+paid\s+([0-9]{1,12})(?:[ \t]+(\S*))?\s*")
_WASTED = re.compile(rb"\s*info\s+wasted\s+([0-9]{1,12})\s*")
_BEST_MOVE = re.compile(rb"\s*bestmove\s")
_UNAVAILABLE = re.compile(
    rb"^[ \t]*info[ \t]+unavailable\b(?:[ \t]+retry[ \t]+([0-9]{1,6})\b)?(.*)", re.MULTILINE
)


class Service:
    """The conversation about one process's paid answers."""

    def __init__(self, channel: Channel, conceal: Callable[[str], str]) -> None:
        self._channel, self._conceal = channel, conceal
        channel.longest_line = LONGEST_LINE
        self.answers: list[Answer] = []
        """The answers that have been paid for in this move. Set it before a move that was begun earlier."""
        self.on_answer: Callable[[], None] = lambda: None
        """This is called as soon as an answer has been added."""
        self.illegal = 0
        """How many answers the bot has said that it could not use, in the last move that it was asked for."""
        self.is_trial = False
        """Whether a move is asked for only to see that the bot works, so that it should cost little."""

    def ask(self, position: bytes, go: bytes) -> bytes:
        """Ask for a move, and return the output as far as `bestmove`, without the lines on its answers."""
        earlier = "".join(
            f"paid {answer.text}\n" for answer in self.answers if answer.text is not None
        ).encode()
        self._channel.send(position + earlier + (go.rstrip() + b" trial\n" if self.is_trial else go))
        output, self.illegal = b"", 0
        try:
            while not _BEST_MOVE.match(line := self._channel.read_through()):
                if paid := _PAID.fullmatch(line):
                    self._add(Answer(int(paid[1]), self._conceal((paid[2] or b"").decode(errors="replace"))))
                elif wasted := _WASTED.fullmatch(line):
                    self._add(Answer(int(wasted[1]), None))
                elif line.split() == [b"info", b"illegal"]:
                    self.illegal += 1
                else:
                    output = (output + line)[-MOST_KEPT:]
        except EngineFaultError:
            self._channel.unanswered = output
            raise
        return output + line

    def _add(self, answer: Answer) -> None:
        if answer.text is not None and sum(each.text is not None for each in self.answers) == MOST_ANSWERS:
            raise EngineFaultError("protocol", f"paid for more than {MOST_ANSWERS} answers in one move")
        self.answers.append(answer)
        self.on_answer()


def outage_in(output: bytes) -> tuple[str, int] | None:
    """Return why a bot says that its service is unavailable, and how many seconds to wait, if it says so."""
    if not (found := _UNAVAILABLE.search(output)):
        return None
    return printable(found[2].decode(errors="replace").strip(), 500) or "it gave no reason", int(
        found[1] or 0
    )
