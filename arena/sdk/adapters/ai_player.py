"""`AIPlayer(number).get_alpha_beta_move(board)`, on an array with row 0 at the top."""

from __future__ import annotations

from typing import Any

import numpy as np

from arena.sdk import State, Turn

SIGNS = r"(?s)^class AIPlayer\b.*def get_alpha_beta_move\("
FILE = "Player.py"
GAMES = ["connect4"]
players: dict[int, Any] = {}


def choose(bot: Any, state: State, turn: Turn) -> Any:
    if turn.seat not in players:
        players[turn.seat] = bot.AIPlayer(turn.seat)
    return players[turn.seat].get_alpha_beta_move(np.array(state.rows()))
