"""Iterative deepening at the root, for the alpha-beta searches over compiled rules and in plain Python."""

from collections.abc import Callable
from typing import Protocol

from arena.sdk import State, Turn
from arena_engines.heuristics import heuristic_for
from arena_engines.heuristics.look_ahead import put_block_first
from arena_engines.rule_layouts import DECIDED, REDUCTION, WIN

_MAX_DEPTH = 100

MoveSearch = Callable[[str, int, int, bool, Turn], int | None]
"""Searches one move of the root: `search(move, depth, alpha, is_long_shot, turn)`.

It returns the move's value, or a bound on it if that is no more than `alpha`, or None once the turn's limit
is reached. A long shot is a move that is not promising, and is first searched `REDUCTION` turns less deeply.
"""


class Progress(Protocol):
    """The counters that a search keeps up to date as it goes."""

    nodes: int
    """How many positions the search has visited in this turn."""
    guessed: bool
    """Whether this iteration stopped any line short of the game's end, so that going deeper could help."""


def deepen(state: State, turn: Turn, search: MoveSearch, progress: Progress) -> str:
    """Search ever deeper until the limit or a proof comes, then report and return the best move."""
    moves, promising = heuristic_for(state.game).root_moves(state, turn.rng)
    put_block_first(state, moves, heuristic_for(state.game), turn)
    score = finished = 0
    for depth in range(1, min(_MAX_DEPTH if turn.depth is None else max(turn.depth, 1), _MAX_DEPTH) + 1):
        values = _search_moves(moves, promising, depth, turn, search, progress)
        best = max(values, key=values.__getitem__, default=moves[0])
        if len(values) < len(moves) and values.get(best, 0) < -DECIDED:
            # The moves tried at this depth lose, but one of the rest may not.
            moves.sort(key=values.__contains__)
            break
        promising += moves.index(best) >= promising
        moves.sort(key=lambda move: move != best)
        score = values.get(best, score)
        if len(values) < len(moves):
            break
        finished = depth
        if abs(score) > DECIDED or not progress.guessed or len(moves) == 1:
            break
    plies = max(WIN - abs(score) - len(state.moves), 1)
    mate = None if abs(score) < DECIDED else plies if score > 0 else -plies
    turn.report(depth=finished, nodes=progress.nodes, score=score, mate=mate, pv=moves[:1])
    return moves[0]


def _search_moves(
    moves: list[str], promising: int, depth: int, turn: Turn, search: MoveSearch, progress: Progress
) -> dict[str, int]:
    """Return the values of as many of the moves as the limit allows. Only the best value is exact."""
    values, best, progress.guessed = {}, -WIN, False
    for index, move in enumerate(moves):
        # One iteration is full width, so that a double threat is found whichever move makes it.
        is_long_shot = index >= promising and best > -DECIDED and depth != REDUCTION
        if is_long_shot and depth < REDUCTION:
            values[move], progress.guessed = -WIN, True
        elif (value := search(move, depth, best, is_long_shot, turn)) is None:
            break
        else:
            values[move], best = value, max(best, value)
    return values
