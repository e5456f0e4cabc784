"""This module puts the test positions to an adapter, and says whether its answers prove it right."""

from __future__ import annotations

import random
import sys
from collections import Counter
from collections.abc import Callable, Mapping
from functools import partial
from types import ModuleType
from typing import Any, NamedTuple

from arena.sdk.search.answers import as_column, readings_of
from arena.sdk.search.isolation import Outcome, isolated, seconds_used
from arena.sdk.search.positions import (
    BLOCKS,
    COLUMNS,
    QUIET,
    WINS,
    Position,
    has_too_many_misses,
    is_proof,
    looks_swapped,
)
from arena.sdk.turn import Turn

_SECONDS_A_MOVE = 8
_SECONDS_A_QUIET_MOVE = 1
_EFFORT = {"screen": {"Depth": 3, "Iterations": 150}, "prove": {"Depth": 4, "Iterations": 1000}}
"""Each stage holds an adapter's options to these values, which are enough for one move's threats."""


class Score(NamedTuple):
    """A score counts an adapter's answers to the test positions."""

    right: int = 0
    asked: int = 0
    """How many positions with one right answer were put to it."""
    faults: int = 0
    """How many positions of any kind it answered with a crash or an illegal move."""
    is_proven: bool = False
    first_fault: Outcome = Outcome()
    """The first crash, or an empty outcome if there was none."""
    looks_swapped: bool = False
    """Whether it blocked where it could have won, as a bot whose sides are swapped does."""


class Examiner:
    """An examiner tries adapters on one loaded file of a bot.

    Each position gets a fresh copy of the process.
    """

    def __init__(self, bot: ModuleType, deadline: float) -> None:
        """Once `seconds_used` has passed `deadline`, every answer counts as late."""
        self._bot, self._deadline = bot, deadline

    def screen(self, adapter: str) -> tuple[list[str], Outcome]:
        """Try a guess on a few wins, and return the ways to read its answer that deserve a full test.

        `adapter` must return its own variables. The outcome is that of the first position.
        """
        rights, first = Counter[str](), Outcome()
        for asked, position in enumerate(WINS[:4], 1):
            outcome = self.ask(adapter, position, "screen", partial(readings_of, state=position.state()))
            first = first if asked > 1 else outcome
            rights.update(
                way
                for way, column in (outcome.value or {}).items()
                if column == COLUMNS.index(position.answer)
            )
            if not first.value or max(rights.values(), default=0) < asked - 1:
                return [], first
        return [way for way, count in rights.most_common(3) if count >= 3], first

    def score(self, adapter: str, *, to_the_end: bool = False) -> Score:
        """Test a finished adapter. Unless `to_the_end` is set, stop as soon as it can no longer be proven.

        It is proven if it answers nearly all the wins and blocks rightly, and plays legally where it is free.
        """
        answers, faults, first_fault = dict[Position, str](), 0, Outcome()
        for position in (*(each for pair in zip(WINS, BLOCKS) for each in pair), *QUIET):
            if position.answer and is_proof(answers):
                continue
            outcome = self.ask(adapter, position, "prove", as_column)
            if outcome.is_late and position.answer:
                first_fault = first_fault if faults else outcome
                break
            move = COLUMNS[outcome.value] if outcome.value in range(7) else ""
            # A solver may need minutes for an early position, which says nothing of how it sees the board.
            if move not in position.state().legal_moves() and not outcome.is_late:
                faults += 1
                first_fault = first_fault if first_fault.error else outcome
            if position.answer:
                answers[position] = move
            if (faults or has_too_many_misses(answers)) and not to_the_end:
                break
        right = sum(move == position.answer for position, move in answers.items())
        is_proven = is_proof(answers) and not faults
        return Score(right, len(answers), faults, is_proven, first_fault, looks_swapped(answers))

    def ask(self, adapter: str, position: Position, stage: str, read: Callable[[Any], Any]) -> Outcome:
        """Put one position to an adapter, and return what `read` makes of the result of its `choose`."""

        def work() -> Any:
            namespace: dict[str, Any] = {"__name__": "adapter"}
            exec(compile(adapter, "adapter.py", "exec", dont_inherit=True), namespace)
            state, options = position.state(), _options(namespace.get("OPTIONS", {}), _EFFORT[stage])
            random.seed(position.moves)
            if numpy := sys.modules.get("numpy"):
                numpy.random.seed(len(position.moves))
            turn = Turn([], state.to_move, random.Random(0), options, lambda line: None, lambda waits: False)
            return read(namespace["choose"](self._bot, state, turn))

        if seconds_used() > self._deadline:
            return Outcome(error="the search ran out of time", is_late=True)
        return isolated(work, _SECONDS_A_MOVE if position.answer else _SECONDS_A_QUIET_MOVE)


def _options(declared: Mapping[str, Any], most: Mapping[str, int]) -> dict[str, Any]:
    values = {name: getattr(value, "default", value) for name, value in declared.items()}
    return {
        name: min(value, most[name]) if name in most and isinstance(value, int) else value
        for name, value in values.items()
    }
