"""What the Four in a Row of TheAIGames shares with that of its successor, Riddles.io."""

from abc import abstractmethod
from collections.abc import Sequence

from arena.games import Connect4, Game, State
from arena.model import Engine, Limit
from arena.protocols.base import Protocol, plain_board
from arena.protocols.readiness import introduce

PLATFORM_LIMIT = Limit(bank=10_000, increment=500, bank_cap=10_000)


class FourInARow(Protocol):
    platform_limit = PLATFORM_LIMIT
    takes_openings = False
    one_game_only = True

    _limit = PLATFORM_LIMIT

    @classmethod
    def require_playable(cls, engine: Engine, game: Game) -> None:
        board = plain_board(game)
        if board is None or board.connect != 4:
            raise cls.cannot_play(game, "connect4 with lines of four and no swap")

    @classmethod
    def introduction(cls, game: Game, seat: int, limit: Limit) -> str:
        assert isinstance(game, Connect4)
        times = {"timebank": limit.bank or limit.movetime, "time_per_move": limit.increment or limit.movetime}
        return "".join(f"settings {key} {value}\n" for key, value in cls.settings(game, seat, times).items())

    @classmethod
    def turn(cls, state: State, milliseconds: int) -> str:
        return f"update game round {cls.round(state)}\n{cls.field_update(state)}action move {milliseconds}\n"

    @classmethod
    def field_update(cls, state: State) -> str:
        return f"update game field {cls.field(state.board_text())}\n"

    @staticmethod
    @abstractmethod
    def settings(game: Connect4, seat: int, times: dict[str, int]) -> dict[str, object]:
        """In the order in which they are sent."""

    @staticmethod
    @abstractmethod
    def round(state: State) -> int: ...

    @staticmethod
    @abstractmethod
    def field(board_text: str) -> str: ...

    def new_game(self, seat: int, limits: Sequence[Limit], seed: int) -> None:
        self._limit = limits[seat - 1]
        introduce(self.channel, self.introduction(self.game, seat, self._limit))

    def ask(self, state: State, banks: Sequence[float], *, again: bool = False) -> list[str]:
        """The words after `place_disc`. Asked `again`, a bot is not told the round a second time."""
        milliseconds = self._limit.movetime + int(banks[state.to_move - 1]) or 1
        request = self.turn(state, milliseconds)
        output = self.channel.ask((request.partition("\n")[2] if again else request).encode(), b"place_disc")
        return output.rpartition(b"place_disc")[2].decode(errors="replace").split()
