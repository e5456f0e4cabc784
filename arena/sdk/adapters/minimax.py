"""Functions such as `minimax(board, depth, alpha, beta, maximizingPlayer)`, on an array with row 0 at the
bottom."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from arena.sdk import State, Turn

SIGNS = r"^def ((minimax|alpha_?beta)\(\s*board\s*,\s*depth|pick_best_move\(\s*board\s*,\s*piece)"
GAMES = ["connect4"]
OPTIONS = {"Depth": 4}


def choose(bot: Any, state: State, turn: Turn) -> Any:
    own, other = getattr(bot, "AI_PIECE", 2), getattr(bot, "PLAYER_PIECE", 1)
    pieces = {0: getattr(bot, "EMPTY", 0), turn.seat: own, 3 - turn.seat: other}
    board = np.array([[pieces[cell] for cell in row] for row in state.rows()])
    # Most count rows from the bottom. The bot's own rules tell.
    if not hasattr(bot, "get_next_open_row") or not bot.get_next_open_row(np.full_like(board, pieces[0]), 0):
        board = np.flipud(board).copy()
    search = next(
        (getattr(bot, name) for name in ("minimax", "alpha_beta", "alphabeta") if hasattr(bot, name)), None
    )
    if search is None:
        return bot.pick_best_move(board, own)
    window = (-math.inf, math.inf) if search.__code__.co_argcount > 3 else ()
    return search(board, turn.depth or turn.options["Depth"], *window, True)[0]
