"""The grading of one game's moves against perfect play."""

from collections.abc import Callable
from contextlib import suppress

from arena.analysis.proofs import PROOF_BUDGET, Prover, states_of
from arena.games import State
from arena.model import Record
from arena.model.grade import Grade, Grades
from arena.solver.searcher import StoppedError, after_cpu_seconds
from arena.solver.solving import Solver, centre_first

_QUICK_LOSS_TURNS = 5
_SHARE_AFTER_A_TIMEOUT = 1 / 4


class Grader:
    """Grades games with the solver, for one thread.

    `budget` is the CPU seconds for a position, and every search ends early once `abandon` returns true.
    """

    def __init__(self, solver: Solver, budget: float, abandon: Callable[[], bool]) -> None:
        self._solver, self._budget, self._abandon = solver, budget, abandon
        self._prover = Prover(solver.game, min(budget, PROOF_BUDGET), abandon)

    def grade(self, record: Record) -> Grades:
        """Grade each move of a game, with None where the budget ran out.

        Raises `IllegalMoveError` for a record that the rules do not allow.
        """
        states = states_of(self._solver.game, record)
        values = self._values(states)
        grades: Grades = []
        for index, move in enumerate(record.moves):
            before, answer = values[index : index + 2]
            if before is None or answer is None:
                # The move may have walked into a short loss from a position that is too hard to solve.
                grades.append(self._prover.grade_move(states[index], move) if answer == 1 else None)
                continue
            critical = None
            if index >= len(record.job.opening):
                critical = -answer < before or self._had_worse(states[index], move, before)
            held = self._holding_moves(states[index], before) if critical and -answer < before else ()
            grades.append(Grade(before, -answer, critical, held))
        return grades

    def _values(self, states: list[State]) -> list[int | None]:
        """Return each position's value for its mover, or None where time ran out.

        They are solved from the end backwards, since a position is worth at least what the move made from it
        got.
        """
        values: list[int | None] = []
        value, seconds = None, self._budget
        for state in reversed(states):
            self._allow(seconds)
            try:
                value = self._value(state, -1 if value is None else -value)
                seconds = self._budget
            except StoppedError:
                # Earlier positions are mostly harder still.
                value, seconds = None, seconds * _SHARE_AFTER_A_TIMEOUT
            values.append(value)
        return values[::-1]

    def _value(self, state: State, at_least: int) -> int:
        """Return the position's value for its mover (1, 0 or -1), which is known to be `at_least` or more."""
        if state.scores:
            return round(2 * state.scores[state.to_move - 1]) - 1
        value = at_least
        while value < 1 and self._solver.bound(state, value + 1) > value:
            value += 1
        return value

    def _had_worse(self, state: State, played: str, value: int) -> bool | None:
        """Return whether a move other than `played` would have lost the `value`, or None if time ran out."""
        if value < 0:
            return False
        self._allow(self._budget)
        others = [move for move in reversed(centre_first(state)) if move != played]
        quick_loss = min(value, _QUICK_LOSS_TURNS - self._solver.empties(state) // 2)
        with suppress(StoppedError):
            return any(
                self._solver.move_bound(state, move, target) < target
                for target in (quick_loss, value)
                for move in others
            )
        return None

    def _holding_moves(self, state: State, value: int) -> tuple[str, ...]:
        """Return the moves that are proven, within the budget, to keep the position's `value`."""
        held = []
        for move in state.legal_moves():
            self._allow(self._budget)
            with suppress(StoppedError):
                if self._solver.move_bound(state, move, value) >= value:
                    held.append(move)
        return tuple(held)

    def _allow(self, seconds: float) -> None:
        overdue = after_cpu_seconds(seconds)
        self._solver.searcher.allow(lambda: self._abandon() or overdue())
