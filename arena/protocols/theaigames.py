"""TheAIGames' Four in a Row, of 2016."""

from collections.abc import Sequence

from arena.games import Connect4, State
from arena.protocols.base import column_named
from arena.protocols.four_in_a_row import FourInARow

_ATTEMPTS = 3


class TheAIGames(FourInARow):
    title = "TheAIGames"

    @staticmethod
    def settings(game: Connect4, seat: int, times: dict[str, int]) -> dict[str, object]:
        return {
            **times,
            "player_names": "player1,player2",
            "your_bot": f"player{seat}",
            "your_botid": seat,
            "field_columns": game.width,
            "field_rows": game.height,
        }

    @staticmethod
    def round(state: State) -> int:
        return len(state.moves) + 1

    @staticmethod
    def field(board_text: str) -> str:
        return ";".join(",".join(row) for row in board_text.replace(".", "0").split("/"))

    def move(self, state: State, banks: Sequence[float]) -> str:
        for attempt in range(_ATTEMPTS):
            move = column_named("".join(self.ask(state, banks, again=attempt > 0)[:1]), self.game)
            if move in state.legal_moves():
                self.channel.send(self.field_update(state.after(move)).encode())
                break
        return move
