"""Five-in-a-Row: five in a line, between two columns that start full."""

from __future__ import annotations

from collections.abc import Mapping
from typing import ClassVar

from arena.games.connect4 import Connect4State
from arena.games.grid import GridGame
from arena.games.options import Option


class Five(GridGame):
    name = "five"
    title = "Five-in-a-Row"
    summary = "Five-in-a-Row: five in a line on 9x6, whose outer columns start full"
    options: ClassVar[Mapping[str, Option]] = {}

    def __init__(self, spec: str) -> None:
        super().__init__(spec, width=9, height=6, connect=5)
        odd_rows, even_rows, right = 0b010101, 0b101010, 8 * self.stride
        self._walls = (odd_rows | even_rows << right, even_rows | odd_rows << right)

    def rules(self) -> list[str]:
        walls = "The outer columns start full, and their discs count in lines. A full board is a draw."
        return [*super().rules(), walls]

    def start(self) -> Connect4State:
        state = Connect4State(self)
        first, second = self._walls
        state.mover += self.tally_of(first)
        state.waiter += self.tally_of(second)
        state.filled = first | second
        state.find_open_columns()
        return state
