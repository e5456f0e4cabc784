"""An engine in a game with people, held to the same rules as in a tournament."""

from typing import NamedTuple

from arena.games import Game, State
from arena.model import Conditions, Engine, Evaluation
from arena.play.clock import Clock
from arena.play.player import Player, require_legal
from arena.process.faults import EngineFaultError


class Reply(NamedTuple):
    move: str
    time_ms: float
    evaluation: Evaluation | None
    talk: str


class Opponent:
    """One process for one game, until `close`. A fault of the engine's is raised as `Failure`."""

    def __init__(self, engine: Engine, game: Game, conditions: Conditions) -> None:
        # People have no clock, and some protocols must give one for every seat.
        self._limits = [engine.limit] * game.seats
        self._clock = Clock(self._limits, conditions)
        self._player = Player(engine, game, conditions)

    def sit(self, seat: int, seed: int) -> None:
        try:
            self._player.handshake()
            self._player.new_game(seat, self._limits, seed if self._player.protocol.takes_seed else 0)
        except EngineFaultError as fault:
            raise self._player.fail(fault) from None

    def reply(self, state: State) -> Reply:
        """A legal move."""
        channel, protocol, index = self._player.channel, self._player.protocol, state.to_move - 1
        try:
            channel.begin(self._clock.allowed[index])
            move = protocol.move(state, self._clock.banks)
            used_ms = channel.finish() * 1000
            require_legal(move, state)
        except EngineFaultError as fault:
            raise self._player.fail(fault) from None
        self._clock.charge(index, used_ms)
        remarks, protocol.remarks = protocol.remarks, None
        return Reply(move, used_ms, *(remarks or (None, "")))

    def hear(self, seat: int, text: str) -> None:
        self._player.protocol.hear(seat, text)

    def close(self) -> None:
        self._player.quit()
