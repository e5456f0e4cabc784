"""What the engines know in Python about each game, beyond its rules.

`greedy` and the plain searches use all of it. The compiled searches take only their first moves from here,
and evaluate positions in `kernels`. The ladder's ratings rest on both, so neither may change.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

from arena.sdk import Game, State, Turn
from arena_engines.heuristics.base import Heuristic
from arena_engines.heuristics.lines import Connect4Heuristic, PopOutHeuristic
from arena_engines.heuristics.look_ahead import win_in_time
from arena_engines.heuristics.pop10 import Pop10Heuristic
from arena_engines.heuristics.powerup import PowerUpHeuristic
from arena_engines.heuristics.roundfour import RoundFourHeuristic

__all__ = ["Heuristic", "heuristic_for", "report_win"]

_HEURISTICS: dict[str, Callable[[Any], Heuristic]] = {
    "connect4": Connect4Heuristic,
    "popout": PopOutHeuristic,
    "pop10": Pop10Heuristic,
    "five": Connect4Heuristic,
    "powerup": PowerUpHeuristic,
    "roundfour": RoundFourHeuristic,
}


@cache
def heuristic_for(game: Game) -> Heuristic:
    """Return the engines' knowledge of `game`. A game that they do not know gets the base `Heuristic`."""
    return _HEURISTICS.get(game.bundled_name, Heuristic)(game)


def report_win(state: State, turn: Turn) -> str | None:
    """If the player to move can win in this turn, report that and return the first move of the win."""
    if not (wins := win_in_time(state, heuristic_for(state.game), turn)):
        return None
    turn.report(depth=1, nodes=1, mate=len(wins), pv=wins)
    return wins[0]
