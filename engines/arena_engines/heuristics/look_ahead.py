"""How the engines look one move ahead in a game that may be too wide or too slow to do so freely."""

from collections.abc import Sequence

from arena.sdk import State, Turn
from arena_engines.heuristics.base import Heuristic

_WORK = 40_000
_WORK_OF_A_STEP = 30
"""Making a move takes this much work, and one more for each legal move, since `play` usually lists them."""
_WIDEST = 400
"""Among more moves than this, only some are tried."""


class SpentError(Exception):
    """An `Allowance` has run out."""


class LookAhead:
    """Makes moves and finds wins with no limit, as the bundled games allow."""

    def after(self, state: State, move: str) -> State:
        return state.after(move)

    def winning_moves(self, state: State) -> list[str]:
        return state.winning_moves()


class Allowance(LookAhead):
    """Raises `SpentError` once it has made a number of moves. It counts, so it is the same on any machine."""

    def __init__(self, width: int) -> None:
        self._left = _WORK // (width + _WORK_OF_A_STEP) + 2
        self.wins_found: set[str] = set()
        """The moves that `winning_moves` has returned."""

    def after(self, state: State, move: str) -> State:
        self._spend(1)
        return state.after(move)

    def winning_moves(self, state: State) -> list[str]:
        moves = state.legal_moves()
        self._spend(len(moves))
        if len(moves) > _WIDEST:
            wins = [move for move in affordable(moves) if _wins(state, move)]
        else:
            wins = state.winning_moves()
        self.wins_found.update(wins)
        return wins

    def _spend(self, steps: int) -> None:
        if self._left <= 0:
            raise SpentError
        self._left -= steps


def affordable(moves: list[str]) -> list[str]:
    """Return as many of the first moves as can each be tried once: all, unless the game is very wide."""
    return moves[: max(_WIDEST * _WIDEST // len(moves), 1)]


def win_in_time(state: State, heuristic: Heuristic, turn: Turn) -> Sequence[str]:
    """Return `heuristic.winning_turn(state)`, but give up when time is up if it has to try every move."""
    if not state.game.may_be_slow or type(state).winning_moves is not State.winning_moves:
        return heuristic.winning_turn(state)
    for move in state.legal_moves():
        if _wins(state, move):
            return [move]
        if turn.should_stop():
            break
    return []


def put_block_first(state: State, moves: list[str], heuristic: Heuristic, turn: Turn) -> None:
    """If a rival has a winning answer to the first of `moves`, and that is one of them, move it to the front.

    In a wide game a search has time for only a few moves, and would seldom come upon the one that defends.
    """
    if (
        state.game.may_be_slow
        and not (child := state.after(moves[0])).scores
        and child.to_move != state.to_move
    ):
        threats = win_in_time(child, heuristic, turn)
        moves.sort(key=lambda move: move not in threats)


def _wins(state: State, move: str) -> bool:
    scores = state.after(move).scores
    return scores is not None and scores[state.to_move - 1] == 1
