"""The protocol of Four in a Row, in the dialects of TheAIGames (2016) and of Riddles.io (2017)."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from arena.games import Connect4, Game, State, load_game
from arena.model import Engine, Limit
from arena.protocols.base import LINE_START, Code, Protocol, Question, column_named, plain_board
from arena.protocols.readiness import forced_positions, introduce

PLATFORM_LIMIT = Limit(bank=10_000, increment=500, bank_cap=10_000)
_ATTEMPTS = 3
_CELLS = str.maketrans("12", "01", "/")


class FourInARow(Protocol):
    """What the two dialects share.

    A subclass gives the settings, the round's number and the board in its own form.
    """

    platform_limit = PLATFORM_LIMIT
    takes_openings = False
    one_game_only = True

    _limit = PLATFORM_LIMIT
    own_word: ClassVar[bytes]
    """A word that occurs in the source of this dialect's bots, and not in that of the other's."""

    @classmethod
    def has_signs(cls, code: Code) -> bool:
        return code.has(b"place_disc", cls.own_word)

    @classmethod
    def question(cls) -> Question:
        return cls._asking([load_game("connect4").start()], LINE_START + rb"place_disc [0-6]\s")

    @classmethod
    def harder_question(cls) -> Question:
        """Return a question with three positions that each have one legal move.

        A bot that names a column in both dialects may be reading the board in only one, and this shows which.
        """
        states = forced_positions(load_game("connect4"), 3)
        columns = [ord(state.legal_moves()[0]) - ord("a") for state in states]
        return cls._asking(
            states, b"(?s)" + b".{0,9999}?".join(rb"place_disc %d\s" % each for each in columns)
        )

    @classmethod
    def _asking(cls, states: Sequence[State], answer: bytes) -> Question:
        request = cls.introduction(states[0].game, states[0].to_move, Limit(bank=1000, increment=100))
        return Question(request + "".join(cls.turn(state, 1000) for state in states), answer, 3)

    @classmethod
    def require_playable(cls, engine: Engine, game: Game) -> None:
        board = plain_board(game)
        if board is None or board.connect != 4:
            raise cls.cannot_play(game, "connect4 with lines of four and no swap")

    @classmethod
    def introduction(cls, game: Game, seat: int, limit: Limit) -> str:
        """Return the `settings` lines that a bot reads before its game."""
        assert isinstance(game, Connect4)
        times = {"timebank": limit.bank or limit.movetime, "time_per_move": limit.increment or limit.movetime}
        return "".join(f"settings {key} {value}\n" for key, value in cls.settings(game, seat, times).items())

    @classmethod
    def turn(cls, state: State, milliseconds: int) -> str:
        """Return the lines that give a bot the round and the board, and ask it to move in this time."""
        return f"update game round {cls.round(state)}\n{cls.field_update(state)}action move {milliseconds}\n"

    @classmethod
    def field_update(cls, state: State) -> str:
        return f"update game field {cls.field(state.board_text())}\n"

    @staticmethod
    @abstractmethod
    def settings(game: Connect4, seat: int, times: dict[str, int]) -> dict[str, object]:
        """Return the settings that a bot is told before its game, in the order in which they are sent."""

    @staticmethod
    @abstractmethod
    def round(state: State) -> int:
        """Return the number that this dialect gives to the round in which the next move is made."""

    @staticmethod
    @abstractmethod
    def field(board_text: str) -> str:
        """Return the board as this dialect writes it, given the text from `State.board_text`."""

    def new_game(self, seat: int, limits: Sequence[Limit], seed: int) -> None:
        self._limit = limits[seat - 1]
        introduce(self.channel, self.introduction(self.game, seat, self._limit))

    def ask(self, state: State, banks: Sequence[float], *, again: bool = False) -> list[str]:
        """Ask the bot for its move, and return the words that follow `place_disc` in its answer.

        When it is asked `again` after an illegal move, it is not told the round a second time.
        """
        milliseconds = self._limit.movetime + int(banks[state.to_move - 1]) or 1
        request = self.turn(state, milliseconds)
        output = self.channel.ask((request.partition("\n")[2] if again else request).encode(), b"place_disc")
        return output.rpartition(b"place_disc")[2].decode(errors="replace").split()


class TheAIGames(FourInARow):
    title = "TheAIGames"
    answers = "Answer `action move` with `place_disc` and a column, from 0, that is not full."
    own_word = b"field_columns"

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


class Riddles(FourInARow):
    title = "Riddles.io"
    answers = "Answer `action move` with `place_disc`, a column from 0 that is not full, and nothing more."
    own_word = b"field_width"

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
