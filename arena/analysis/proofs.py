"""What a short search proves of a move, in any game: a forced win missed, or a loss walked into."""

from collections.abc import Callable
from contextlib import suppress
from itertools import accumulate, islice
from time import thread_time

from msgspec import structs

from arena.analysis.forced_wins import OutOfTimeError, WinSearch
from arena.games import Game, State
from arena.games.sequences import movers
from arena.model import Record
from arena.model.grade import Grade, Grades

PROOF_BUDGET = 0.05
"""The CPU seconds that a `Prover` may spend on one move, unless the user gives a budget."""
_DEEPEST = 100


class Prover:
    """Grades moves by short searches, for one thread.

    `budget` is the CPU seconds for a move, and every search ends early once `abandon` returns true.
    """

    def __init__(self, game: Game, budget: float, abandon: Callable[[], bool]) -> None:
        self._game, self._budget, self._deadline = game, budget, 0.0
        self._search = WinSearch(
            thorough=True, should_stop=lambda: thread_time() > self._deadline or abandon()
        )

    def grade(self, record: Record) -> Grades:
        """Grade each move of a game, with None for the opening's moves and where nothing was proven."""
        # Each position holds its moves, so those of a long game would not fit in memory together.
        states = accumulate(record.moves, State.after, initial=self._game.start())
        opening = len(record.job.opening)
        grades = map(self.grade_move, islice(states, opening, None), record.moves[opening:])
        return [None] * opening + list(grades)

    def grade_move(self, state: State, move: str) -> Grade | None:
        """Grade one move, or return None if nothing was proven. A mistake may have one value unknown."""
        self._deadline = thread_time() + self._budget
        seat, child = state.to_move, state.after(move)
        found, missed_at, is_sure = None, 0, False
        with suppress(OutOfTimeError):
            for plies in range(1, _DEEPEST):
                before, after = self.value(state, seat, plies), self.value(child, seat, plies - 1)
                if before is not None and after is not None:
                    held = self._moves_worth(state, plies, before) if after < before else ()
                    return Grade(before, after, after < before or None, held, seat)
                if before == 1 and found is None:
                    wins = self._moves_worth(state, plies, 1)
                    found, missed_at = Grade(1, None, held=wins, seat=seat), plies
                elif after == -1 and found is None:
                    if not (slower := self._moves_worth(state, plies, 0, None)):
                        # With several rivals every move can lose, though not all to the same one.
                        return Grade(-1, -1, seat=seat)
                    found = Grade(None, -1, seat=seat, slower=slower)
                # A move that wins a turn later has missed nothing.
                is_sure = found is not None and (not missed_at or plies >= missed_at + state.game.seats)
        return found if is_sure else None

    def value(self, state: State, seat: int, plies: int) -> int | None:
        """Return 1 if `seat` can force a win within `plies` moves, -1 if a rival can, and 0 for a proven
        draw.

        The result is None if none of these is proven.
        """
        if state.scores and not state.scores[seat - 1]:
            return -1  # Several rivals may share the point.
        outcomes = []
        for each in range(1, state.game.seats + 1):
            outcomes.append(self._search.forces_win(state, each, plies))
            if outcomes[-1]:
                return 1 if each == seat else -1
        is_drawn = None not in outcomes and (state.game.seats == 2 or state.scores)
        return 0 if is_drawn else None

    def _moves_worth(self, state: State, plies: int, *values: int | None) -> tuple[str, ...]:
        """Return the legal moves whose value for the mover, searched to `plies`, is one of `values`."""
        return tuple(
            move
            for move in state.legal_moves()
            if self.value(state.after(move), state.to_move, plies - 1) in values
        )


def with_movers(game: Game, record: Record, grades: Grades) -> Grades:
    """Return the grades with the seat of each move filled in, since an imported file may lack it.

    In a game of two seats that alternate, the move's number tells the seat, and the grades are returned as
    they are.
    """
    if game.alternates and game.seats == 2:
        return grades
    seats = movers(game, record.moves)
    return [
        structs.replace(grade, seat=seats[index])
        if grade and not grade.seat and index < len(seats)
        else grade
        for index, grade in enumerate(grades)
    ]


def states_of(game: Game, record: Record) -> list[State]:
    """Return the position before each move of a game, and the final one.

    Raises `IllegalMoveError` for a record that the rules do not allow.
    """
    return list(accumulate(record.moves, State.after, initial=game.start()))
