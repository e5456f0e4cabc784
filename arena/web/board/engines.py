"""The engines that the board can ask, and the words in which their answers are shown."""

from collections.abc import Callable
from random import Random

from msgspec.structs import replace

from arena.bots import changed_files
from arena.errors import ArenaError, InputError
from arena.games import State
from arena.model import Conditions, Engine, MoveLog
from arena.process.child import HostFaultError
from arena.protocols import RefusalError
from arena.referee.engine import Failure
from arena.referee.player import Player
from arena.rules.drawing import label_of
from arena.text import printable, printable_lines


class NoAnswerError(ArenaError):
    """An engine gave no move. The message holds only what the engine's owner may see."""


class Adviser:
    """An adviser is an engine that is set one position after another, each as `arena ask` would set it.

    One lasting thread must make all the calls, because a process ends with the thread that started it.
    """

    def __init__(self, engine: Engine, conditions: Conditions) -> None:
        self.name, self._conditions = printable(engine.name), replace(conditions, logs=True)
        self._player = Player(engine, self._conditions)
        self._seeds = Random(conditions.seed)

    def ask(self, state: State) -> dict[str, object]:
        """Return the engine's move, with what it said of it."""
        if state.scores:
            raise InputError("the game is over after these moves.")
        try:
            reply = self._player.ask(state, self._seeds.getrandbits(63))
        except (HostFaultError, RefusalError) as fault:
            raise NoAnswerError(f"{self.name} could not be asked: {fault}") from None
        except Failure as failure:
            raise NoAnswerError(f"{self.name} {failure.explain()}") from None
        return {
            "move": reply.move,
            "label": label_of(state, reply.move),
            "time": reply.time_ms,
            "said": reply.evaluation,
            "line": _expected_line(state, reply.move, reply.log),
            "log": log_text(reply.log),
        }

    def renew(self, ready_again: Callable[[str], Engine]) -> None:
        """If the engine's files have changed, go on with what `ready_again` returns for its name."""
        if changed_files(engine := self._player.engine):
            self._player.close()
            self._player = Player(ready_again(engine.name), self._conditions)

    def close(self) -> None:
        self._player.close()


def log_text(log: MoveLog | None) -> str:
    if log is None:
        return ""
    return printable_lines("\n".join(filter(None, [log.text, log.stderr, log.cost])))


def _expected_line(state: State, move: str, log: MoveLog | None) -> list[tuple[str, str]]:
    """Return the legal part of the engine's last `pv`, as moves with labels, if it starts with `move`."""
    reports = [line.split() for line in log.text.splitlines()] if log else []
    lines = [words[words.index("pv") + 1 :] for words in reports if "pv" in words]
    if not lines or lines[-1][:1] != [move]:
        return []
    state, line = state.copy(), []
    for each in lines[-1]:
        if each not in state.legal_moves():
            break
        line.append((each, label_of(state, each)))
        state.play(each)
    return line
