"""Practice games and positions for one engine, against a partner that tries not to win."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from random import Random

from arena.games import State, load_game
from arena.model import Conditions, Engine, Limit
from arena.play.clock import Clock
from arena.play.player import Failure, Player, require_legal
from arena.process.faults import EngineFaultError
from arena.text import printable

_MOST_MOVES = 40


class Sparring:
    """Keeps the engine's process between games, as a run would. Its faults are raised as `Failure`."""

    def __init__(self, engine: Engine, conditions: Conditions, hidden: Sequence[str]) -> None:
        self.engine = engine
        self.game = load_game(conditions.game)
        self.wins_taken = 0
        self.wins_missed: list[str] = []
        self.stray = b""
        self.patient = False
        """Whether a move may take the time to start up, on top of its limit."""
        self.late: Failure | None = None
        """The first move that would have lost a game on time."""
        self.awaits_move = False
        """Whether it was last asked for a move, and not to get ready."""
        self._conditions = conditions
        self._hidden = hidden
        self._rng = Random(1)
        self._player: Player | None = None
        self._has_played = False

    @property
    def player(self) -> Player:
        """The running engine; a new process if there is none."""
        if self._player is None:
            self._player = Player(self.engine, self.game, self._conditions, self._hidden)
            self._has_played = False
        return self._player

    def close(self) -> None:
        if self._player:
            self._player.child.end()
            self._player = None

    def play(
        self, state: State, seat: int, *, most_moves: int = _MOST_MOVES, limit: Limit | None = None
    ) -> list[float]:
        """The milliseconds that each of its moves took."""
        limits = [limit or self.engine.limit] * self.game.seats
        if self.player.protocol.one_game_only and self._has_played:
            self.close()
        clocks, times = Clock(limits, self._conditions), list[float]()
        grace = self._conditions.startup if self.patient else 0
        self.awaits_move = False
        with self._judging() as player:
            if not self._has_played:
                player.handshake()
            self._has_played = True
            player.new_game(seat, limits, self._rng.getrandbits(31) if player.protocol.takes_seed else 0)
            if player.child.has_ended():
                raise EngineFaultError("crash", "ended")
            self.awaits_move = True
            while state.scores is None and len(times) < most_moves:
                if state.to_move != seat:
                    state.play(self._gentle_move(state))
                    continue
                player.channel.begin(clocks.allowed[seat - 1] + grace)
                move = player.protocol.move(state, clocks.banks)
                times.append(player.channel.finish() * 1000)
                clocks.charge(seat - 1, 0 if self.patient else times[-1])
                self._take(state, move)
        self.stray = self.stray or player.channel.stray
        return times

    def ask(self, state: State) -> None:
        """Have it make one move in a position that it has not played up to."""
        self.play(state.copy(), state.to_move, most_moves=1)

    def _take(self, state: State, move: str) -> None:
        require_legal(move, state)
        if move in (winning := state.winning_moves()):
            self.wins_taken += 1
        elif winning:
            line = printable(" ".join(state.moves), 200)
            self.wins_missed.append(f"after {line} it played {move}, where {winning[0]} wins")
        state.play(move)

    def _gentle_move(self, state: State) -> str:
        legal, winning = state.legal_moves(), state.winning_moves()
        return self._rng.choice([move for move in legal if move not in winning] or legal)

    @contextmanager
    def _judging(self) -> Iterator[Player]:
        player = self.player
        try:
            yield player
        except EngineFaultError as fault:
            self._player = None
            raise player.fail(fault) from None
