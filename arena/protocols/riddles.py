"""Riddles.io's Four in a Row, of 2017."""

from collections.abc import Sequence

from arena.games import Connect4, State
from arena.protocols.base import column_named
from arena.protocols.four_in_a_row import FourInARow

_CELLS = str.maketrans("12", "01", "/")


class Riddles(FourInARow):
    title = "Riddles.io"

    @staticmethod
    def settings(game: Connect4, seat: int, times: dict[str, int]) -> dict[str, object]:
        return {
            "player_names": "player0,player1",
            "your_bot": f"player{seat - 1}",
            **times,
            "your_botid": seat - 1,
            "field_width": game.width,
            "field_height": game.height,
        }

    @staticmethod
    def round(state: State) -> int:
        return len(state.moves) // 2 + 1

    @staticmethod
    def field(board_text: str) -> str:
        return ",".join(board_text.translate(_CELLS))

    def move(self, state: State, banks: Sequence[float]) -> str:
        return column_named(" ".join(self.ask(state, banks)), self.game)
