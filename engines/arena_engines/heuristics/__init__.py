"""What the engines know about each game beyond its rules."""

from collections.abc import Callable
from functools import cache
from typing import Any

from arena.sdk import Game, State, Turn
from arena_engines.heuristics.base import Heuristic
from arena_engines.heuristics.lines import Connect4Heuristic, PopOutHeuristic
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
    return _HEURISTICS.get(game.name, Heuristic)(game)


def report_win(state: State, turn: Turn) -> str | None:
    """If the player to move can win in this turn, report that and return the first move of the win."""
    if not (wins := heuristic_for(state.game).winning_turn(state)):
        return None
    turn.report(depth=1, nodes=1, mate=len(wins), pv=wins)
    return wins[0]
