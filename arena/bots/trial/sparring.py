"""This module plays practice games with one engine, and advises on what to mend if it fails in them."""

from contextlib import closing
from random import Random

from msgspec import structs

from arena.bots.base.bot_file import BOT_FILE
from arena.bots.base.sources import text_of
from arena.bots.trial.first_move import hints_for, protocol_hints
from arena.games import State, load_game
from arena.model import Conditions, Engine, Evidence, Job, Limit
from arena.model.problem import Advice
from arena.process.child import EngineFaultError
from arena.protocols import PROTOCOLS, RefusalError
from arena.protocols.readiness import forced_positions
from arena.referee.clock import Clock
from arena.referee.engine import Failure, Reply
from arena.referee.game import Seat, play_game
from arena.referee.player import Player
from arena.text import listed, printable

_MOST_MOVES = 40
_PATIENCE = 5.0
"""An engine has this many seconds to start and to move in each try with other settings."""


class _Partner:
    """This opponent plays random moves that do not win, and stops the game once the engine has made
    `most_moves`.
    """

    def __init__(self, rng: Random, times: list[float], most_moves: int) -> None:
        self._rng, self._times, self._most_moves = rng, times, most_moves

    def play(self, state: State, clock: Clock) -> Reply:
        if len(self._times) >= self._most_moves:
            raise Failure("draw", "")
        legal, winning = state.legal_moves(), state.winning_moves()
        state.play(move := self._rng.choice([move for move in legal if move not in winning] or legal))
        return Reply(move)

    def hear(self, seat: int, text: str) -> None:
        """Ignore what the engine says."""


class Sparring:
    """This plays practice games with one engine, and keeps its process between them as a run would.

    The engine's faults are raised as `Failure`.
    """

    def __init__(self, engine: Engine, conditions: Conditions) -> None:
        self.engine, self.conditions = engine, conditions
        self.game = load_game(conditions.game)
        self.wins_taken = 0
        self.wins_missed: list[str] = []
        self.stray = b""
        """The first output that the engine wrote when it was not its turn."""
        self.options: dict[str, str] = {}
        """Extra options that are sent to the engine before each game."""
        self.patient = False
        """Whether each move may take the start-up time on top of its limit."""
        self.late: Failure | None = None
        """The failure of the first move that would have lost a game on time."""
        self.awaits_move = False
        """Whether the engine was last asked for a move, as against being asked to get ready."""
        self._rng = Random(1)
        self._player = Player(engine, conditions, strict=True)

    @property
    def player(self) -> Player:
        """The engine's player, whose process is started if none is running."""
        self._player.start()
        return self._player

    def close(self) -> None:
        self._player.end()

    def play(
        self, state: State, seat: int, *, most_moves: int = _MOST_MOVES, limit: Limit | None = None
    ) -> list[float]:
        """Play a game from `state` with the engine in `seat`, and return the milliseconds that each of its
        moves took.
        """
        limits, times = [limit or self.engine.limit] * self.game.seats, list[float]()
        player, self.awaits_move = self._player, False
        player.new_game(seat, limits, lambda: self._rng.getrandbits(31), self.options, state.moves)
        if player.child.has_ended():
            raise player.fail(EngineFaultError("crash", "ended"))
        self.awaits_move = True
        if most_moves:
            self._play_out(player, state, seat, _Partner(self._rng, times, most_moves), limits, times)
        self.stray = self.stray or player.channel.stray
        return times

    def ask(self, state: State) -> None:
        """Have the engine make one move in a position that it has not played up to."""
        self.play(state.copy(), state.to_move, most_moves=1)

    def _play_out(
        self,
        player: Player,
        state: State,
        seat: int,
        partner: Seat,
        limits: list[Limit],
        times: list[float],
    ) -> None:
        winning = state.winning_moves()

        def watch(after: State, mover: int, reply: Reply) -> None:
            nonlocal winning
            if mover == seat:
                times.append(reply.time_ms or 0)
                self.wins_taken += reply.move in winning
                if winning and reply.move not in winning:
                    line = printable(" ".join(after.moves[:-1]), 200)
                    self.wins_missed.append(f"after {line} it played {reply.move}, where {winning[0]} wins")
            winning = after.winning_moves()

        seats = [player if number == seat else partner for number in range(1, len(limits) + 1)]
        clock = Clock(limits, self.conditions, self.conditions.startup * self.patient)
        record = play_game(Job(0, 0, (), ()), state, seats, clock, watch)
        if record.culprit == seat:
            raise Failure(record.end, record.detail, record.evidence or Evidence())


def _ends_without_serving(engine: Engine, failure: Failure) -> bool:
    """Return whether a Python bot that imports the SDK ran to its end without answering the first command."""
    return (
        engine.recipe.language == "python"
        and failure.detail.endswith("status 0")
        and "< ugiok" not in failure.evidence.lines
        and list(failure.evidence.lines[:1]) == ["> ugi"]
        and any("arena.sdk" in text_of(path) for path in engine.files[:1])
    )


def advice_on(engine: Engine, failure: Failure, conditions: Conditions) -> tuple[str | Advice, ...]:
    """Say what to mend in an engine that failed in practice, trying other settings if they might help."""
    protocol = PROTOCOLS[engine.protocol]
    has_moved = any(line.startswith("> go") for line in failure.evidence.lines)
    if has_moved and (settings := _better_settings(engine, conditions)):
        return "It follows the game with other settings.", _how_to_give(settings)
    advice: str | Advice = protocol.answers
    if failure.end == "crash":
        has_stderr = failure.evidence.stderr.strip()
        advice = "Its stderr shows where it stopped." if has_stderr else "It must keep running."
        if _ends_without_serving(engine, failure):
            advice = "It ended before it played. End the file with `serve(choose)`, naming your function."
    elif failure.end == "memory":
        advice = Advice("Use less memory, or raise --memory.", "Use less memory.")
    elif failure.end == "time":
        flush = f"{protocol.answers} Flush the output after each line."
        advice = "Return sooner." if protocol.launcher_flags else flush
    hints = hints_for(engine, failure, conditions)
    # A program's illegal move suggests another notation, but the others have just been tried.
    if failure.end != "illegal" or protocol.launcher_flags:
        hints += protocol_hints(engine, failure)
    return advice, *hints


def _how_to_give(settings: dict[str, str]) -> Advice:
    keys = ":" + ",".join(f"{key}={value}" for key, value in settings.items())
    lines = listed([f'`{key} = "{value}"`' for key, value in settings.items()])
    return Advice(
        "Write this after its program: " + (f"'{keys}'" if " " in keys else keys),
        f"Put {lines} in an {BOT_FILE} beside it.",
    )


def _better_settings(engine: Engine, conditions: Conditions) -> dict[str, str]:
    """Find other settings with which the engine makes the only legal move in a few positions, if any do."""
    game = load_game(conditions.game)
    if not (positions := forced_positions(game, 3)):
        return {}
    brief = structs.replace(conditions, startup=min(conditions.startup, _PATIENCE), hang=_PATIENCE)
    for change in PROTOCOLS[engine.protocol].other_settings(engine, game):
        variant = structs.replace(engine, settings=engine.settings | change)
        with closing(Sparring(variant, brief)) as sparring:
            sparring.patient = True
            try:
                for state in [game.start(), *positions]:
                    sparring.ask(state)
            except Failure as failure:
                if failure.end == "time" and not change:
                    return {}  # Waiting for every other spelling would take minutes, and seldom help.
                continue
            except RefusalError:
                return {}
        return variant.settings if change else {}
    return {}
