"""The `perfect` engine, which plays the solver's move as far as its limit allows.

A short alpha-beta search breaks ties, and plays the games that cannot be solved.
"""

from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING

from arena.sdk import Game, State, Turn, serve
from arena.solver import is_solvable, is_wide, search_modules
from arena.solver.compiling import precompile
from arena_engines import alphabeta

if TYPE_CHECKING:
    from arena.solver.solving import BestMove, Solver

_TABLE_MEGABYTES = 64
_HINT_SHARE = 0.1
"""The share of a move's time that may go on the alpha-beta search that breaks ties."""
_HINT_NODES = 4000
_HINT_NODES_ON_A_CLOCK = 100_000
_NODES_FOR_THE_LENGTH = 250_000
"""Under a limit of depth alone, this many nodes may go on finding the quickest win or the slowest loss."""
_NODES_OUT_OF_REACH = 5_000_000
"""Under a limit of depth alone, a move gets this many nodes in games whose openings take hours to solve."""
_DECIDED = 10_000
"""The score that the engine reports for a win of unknown length."""


@lru_cache(maxsize=1)
def _solver(game: Game) -> "Solver | None":
    """Load the solver for `game`, or return None if the game cannot be solved."""
    if not is_solvable(game):
        return None
    precompile(search_modules(game))  # in another process, or the compiler's memory would stay ours
    from arena.solver.searcher import new_table
    from arena.solver.solving import Solver

    return Solver(game, new_table(_TABLE_MEGABYTES))


def new_game(game: Game) -> None:
    """Prepare for a game before the clock starts: load both searches, and empty their tables."""
    alphabeta.new_game(game)
    if solver := _solver(game):
        solver.forget()


def choose(state: State, turn: Turn) -> str:
    """Return the best move that the solver finds within the turn's limit."""
    solver = _solver(state.game)
    if solver is None:
        return alphabeta.choose(state, turn)
    preferred = _order_moves(state, turn)
    searcher, first_node = solver.searcher, solver.searcher.nodes
    rationed = turn.seconds is not None or turn.nodes is not None or turn.infinite
    is_far = not rationed and (is_wide(solver.game) or solver.game.name == "five")
    searcher.allow(turn.should_stop, _NODES_OUT_OF_REACH if is_far else turn.nodes)

    from arena.solver.searcher import StoppedError

    with suppress(StoppedError):
        for best in solver.choices(state, preferred):
            if len(preferred) == 1:
                break
            if not rationed and (best.low > 0 or best.high < 0):
                rationed = True
                searcher.allow(turn.should_stop, _NODES_FOR_THE_LENGTH)
    _report(solver, state, turn, best, searcher.nodes - first_node)
    return best.move


def _order_moves(state: State, turn: Turn) -> list[str]:
    """Return the legal moves, with the choice of a short alpha-beta search first and then the centre's."""
    from arena.solver.solving import centre_first

    limit = f"nodes {_HINT_NODES}"
    if turn.seconds is not None:
        limit = f"nodes {_HINT_NODES_ON_A_CLOCK} movetime {int(1000 * _HINT_SHARE * turn.seconds)}"
    elif turn.nodes is not None:
        limit = f"nodes {min(turn.nodes, _HINT_NODES)}"
    aside = Turn(limit.split(), turn.seat, turn.rng, turn.options, lambda _: None, lambda _: False)
    hint = alphabeta.choose(state.copy(), aside)
    return sorted(centre_first(state), key=lambda move: move != hint)


def _report(solver: "Solver", state: State, turn: Turn, best: "BestMove", nodes: int) -> None:
    score = mate = None
    if best.low == best.high != 0 and not (solver.game.swap and len(state.moves) < 2):
        mate = solver.plies_to_end(state, best.low)
    elif best.low > 0 or best.high < 0:
        score = _DECIDED if best.low > 0 else -_DECIDED
    elif best.low == best.high:
        score = 0
    turn.report(nodes=nodes, score=score, mate=mate, pv=[best.move])


if __name__ == "__main__":
    serve(choose, name="perfect", author="connect4-arena", new_game=new_game)
