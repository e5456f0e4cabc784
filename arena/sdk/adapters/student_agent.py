"""`StudentAgent(name).get_move(board)`, which returns (row, column), on the course's own `Board`."""

from __future__ import annotations

from importlib import import_module
from typing import Any

from arena.sdk import State, Turn

SIGNS = r"(?s)^class StudentAgent\b.*def get_move\("
FILE = "agent_student.py"
GAMES = ["connect4"]
agents: dict[int, Any] = {}


def choose(bot: Any, state: State, turn: Turn) -> Any:
    if turn.seat not in agents:
        agents[turn.seat] = bot.StudentAgent(f"Player {turn.seat}")
        agents[turn.seat].id = turn.seat
    board = import_module("connectfour.board").Board()
    for ply, move in enumerate(state.moves):
        board = board.next_state(ply % 2 + 1, "abcdefg".index(move))
    return agents[turn.seat].get_move(board)[1]
