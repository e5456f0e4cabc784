"""What a short search proves of a move, in any game: a forced win missed, or a loss walked into."""

from collections.abc import Callable
from contextlib import suppress
from itertools import accumulate, islice
from math import inf
from time import thread_time

from msgspec import structs

from arena.analysis.compiled_wins import CompiledWinSearch
from arena.analysis.forced_wins import OutOfTimeError, WinSearch
from arena.games import Game, State
from arena.games.sequences import movers
from arena.model import Record
from arena.model.grade import Grade, Grades
from arena_engines import has_compiled_rules

PROOF_BUDGET = 0.05
"""The CPU seconds that a search in Python may spend on one move, unless the user gives a budget."""
PROOF_NODES = 100_000
"""The positions that a compiled search may visit for one move, unless the user gives a budget."""
_DEEPEST = 100


class Prover:
    """Grades moves by short searches, for one thread.

    `budget` is the CPU seconds for a move, and every search ends early once `abandon` returns true. With no
    budget, a game that has compiled rules is limited by work, so that its grades are the same every time.
    """

    def __init__(self, game: Game, budget: float | None, abandon: Callable[[], bool]) -> None:
        self._game, self._abandon = game, abandon
        self._seconds, self._nodes = budget or PROOF_BUDGET, inf
        self._deadline = self._last_node = inf
        self._search: WinSearch | CompiledWinSearch
        if has_compiled_rules(game):
            self._search = CompiledWinSearch(game, self._should_stop)
            if budget is None:
                self._seconds, self._nodes = inf, PROOF_NODES
        else:
            self._search = WinSearch(thorough=True, should_stop=self._should_stop)

    def grade(self, record: Record) -> Grades:
        """Grade each move of a game, with None for the opening's moves and where nothing was proven."""
        self._search.forget()  # Which games this thread had before is a matter of chance.
        # Each position holds its moves, so those of a long game would not fit in memory together.
        states = accumulate(record.moves, State.after, initial=self._game.start())
        opening = len(record.job.opening)
        grades = map(self.grade_move, islice(states, opening, None), record.moves[opening:])
        return [None] * opening + list(grades)

    def grade_move(self, state: State, move: str) -> Grade | None:
        """Grade one move, or return None if nothing was proven. A mistake may have one value unknown."""
        self._deadline = thread_time() + self._seconds
        self._last_node = self._search.nodes + self._nodes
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

    def _should_stop(self) -> bool:
        return self._search.nodes >= self._last_node or thread_time() > self._deadline or self._abandon()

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
