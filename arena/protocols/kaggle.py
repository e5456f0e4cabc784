"""Kaggle ConnectX agents, which are Python functions. `arena.sdk.kaggle` hosts one, and has the lines."""

from collections.abc import Sequence

from arena.games import Connect4, Game, State
from arena.model import Engine, Limit
from arena.process.channel import Channel
from arena.protocols.base import Protocol, RefusalError, column_named, plain_board
from arena.text import printable

_CELLS = str.maketrans(".", "0", "/")
_MOVES_TO_PLAN_FOR = 12


class Kaggle(Protocol):
    title = "Kaggle"
    setting_keys = ("function",)
    platform_limit = Limit(movetime=2000, bank=60_000)
    farewell = b"quit\n"

    def __init__(self, engine: Engine, game: Game, channel: Channel) -> None:
        super().__init__(engine, game, channel)
        self.takes_seed = True
        self._limit = engine.limit

    @classmethod
    def require_playable(cls, engine: Engine, game: Game) -> None:
        if plain_board(game) is None:
            raise cls.cannot_play(game, "connect4 with no swap")

    def new_game(self, seat: int, limits: Sequence[Limit], seed: int) -> None:
        assert isinstance(self.game, Connect4)
        self._limit = limits[seat - 1]
        size = f"{self.game.width} {self.game.height} {self.game.connect}"
        request = f"load {seed % (1 << 32)} {size} {self.engine.settings.get('function', '')}\n"
        output = self.channel.ask(request.encode(), b"loaded")
        if problem := output.partition(b"loaded no agent: ")[2]:
            raise RefusalError(printable(problem.decode(errors="replace").strip(), 500))

    def move(self, state: State, banks: Sequence[float]) -> str:
        limit, reserve = self._limit, int(banks[state.to_move - 1])
        allowance = limit.movetime
        if not allowance:
            # An agent expects to be free to spend `actTimeout` on every move.
            allowance = min(reserve // _MOVES_TO_PLAN_FOR + limit.increment * 4 // 5, reserve // 2) or 1
            reserve = max(reserve - allowance, 0)
        request = f"act {state.to_move} {allowance} {reserve} {state.board_text().translate(_CELLS)}\n"
        output = self.channel.ask(request.encode(), b"action")
        answer = output.rstrip().rpartition(b"\n")[2].removeprefix(b"action ")
        return column_named(answer.decode(errors="replace"), self.game)
