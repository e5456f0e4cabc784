"""`ComputerPlayer(id, level).pick_move(rack)`, on a tuple for each column with its bottom cell first."""

from __future__ import annotations

from typing import Any

from arena.sdk import State, Turn

SIGNS = r"(?s)^class ComputerPlayer\b.*def pick_move\("
FILE = "connect4player.py"
GAMES = ["connect4"]
OPTIONS = {"Depth": 4}
players: dict[int, Any] = {}


def choose(bot: Any, state: State, turn: Turn) -> Any:
    if turn.seat not in players:
        players[turn.seat] = bot.ComputerPlayer(turn.seat, turn.depth or turn.options["Depth"])
    rack = tuple(zip(*reversed(state.rows())))  # noqa: B905 (it may run under Python 3.9)
    return players[turn.seat].pick_move(rack)
