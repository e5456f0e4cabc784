"""The `alphabeta` engine, which searches in compiled code where the game allows, and else in plain Python."""

import sys
from functools import lru_cache
from typing import TYPE_CHECKING

from arena.games.grid import GridGame
from arena.sdk import Game, State, Turn, serve
from arena_engines import COMPILED_GAMES, has_compiled_rules, plain_alphabeta
from arena_engines.heuristics import heuristic_for, report_win

if TYPE_CHECKING:
    from arena_engines.grid_alphabeta import GridAlphaBeta
    from arena_engines.rules_alphabeta import RulesAlphaBeta


@lru_cache(maxsize=1)
def _compiled_search(game: Game) -> "GridAlphaBeta | RulesAlphaBeta | None":
    """Load the compiled search for `game`, or return None if it has none."""
    if has_compiled_rules(game):
        from arena_engines.rules_alphabeta import RulesAlphaBeta

        return RulesAlphaBeta(game)
    if game.bundled_name not in COMPILED_GAMES or not isinstance(game, GridGame):
        return None
    from arena_engines.grid_alphabeta import GridAlphaBeta

    return GridAlphaBeta(game)


def new_game(game: Game) -> None:
    """Load the search for `game` before the clock starts, and forget what earlier games taught it."""
    if search := _compiled_search(game):
        search.forget()
    heuristic_for(game)
    if game.may_be_slow:  # With turns of many moves, a line can be 400 moves long, at three calls for each.
        sys.setrecursionlimit(max(sys.getrecursionlimit(), 3000))


def choose(state: State, turn: Turn) -> str:
    """Return a move that wins in this turn, or else the best that a search finds within the turn's limit."""
    if win := report_win(state, turn):
        return win
    search = _compiled_search(state.game)
    return search.choose(state, turn) if search else plain_alphabeta.choose(state, turn)


if __name__ == "__main__":
    serve(choose, name="alphabeta", author="connect4-arena", new_game=new_game)
