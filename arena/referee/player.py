"""The one place where an engine is started, seated for a game, asked for moves and restarted."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from arena.games import IllegalMoveError, State, load_game
from arena.games.faults import RulesError
from arena.games.refereeing import referee_for
from arena.model import Conditions, Engine, Evidence, Limit
from arena.model.problem import Advice
from arena.process.channel import Channel
from arena.process.child import Child, EngineFaultError, HostFaultError
from arena.protocols import PROTOCOLS, Protocol, RefusalError
from arena.protocols.service import outage_in
from arena.referee.clock import Clock
from arena.referee.engine import Failure, Reply, ServiceFaultError, start_child
from arena.referee.logs import GameLog, new_log
from arena.rules.checking import examine_failure
from arena.text import printable, printable_lines, quoted

_QUIT_GRACE = 0.5
"""The seconds between asking an engine to quit and ending it."""
_SLOW_MS = 25.0
"""A move that takes fewer milliseconds than this skips the checks that only a long wait calls for."""
_DYING_GRACE = 1.0
"""The seconds that an engine which has closed its output gets to exit, so that its status is known."""
_USUAL_WAIT_FOR_A_SERVICE = 600.0
"""The seconds that replace the default of `--hang` for a bot with a service, as a model may think long."""


class Player:
    """An engine that plays game after game, in a process that is started whenever one is needed.

    Call `new_game`, then `play` at each of its turns, and so on for each game; call `close` at the end. `ask`
    does both for a single position. These raise `Failure` if the engine is at fault, `RefusalError` if it
    will not play this game, and `HostFaultError` if the machine is at fault. Each of those ends the process,
    and the next game starts another. They raise `RulesError` if a user's game is at fault, and
    `ServiceFaultError`, which is a `HostFaultError` that may leave the process running, if a service is.

    `child`, `channel` and `protocol` belong to the latest process, and do not exist before the first.
    """

    child: Child
    channel: Channel
    protocol: Protocol

    def __init__(self, engine: Engine, conditions: Conditions, *, strict: bool = False) -> None:
        """A `strict` player fails if its process breaks between two games, where another is restarted."""
        self.engine = engine
        self.is_running = False
        """Whether a process has been started and we have not yet ended it."""
        self.games = 0
        """How many games the latest process has been asked to get ready for since its handshake."""
        self.awaited_move: Callable[[], str] | None = None
        """If the fast path has already asked for the next move, this function waits for the answer."""
        self.before_start: Callable[[], None] = lambda: None
        """This is called before each process is started, and may raise to prevent that."""
        self.after_start: Callable[[Player], None] = lambda _: None
        """This is called with the player once each process exists, before anything is sent to it."""
        self.log: GameLog | None = None
        """The log of the latest game, or None if none is kept. The fast path cannot keep one."""
        self._conditions, self._strict = conditions, strict
        self.game = load_game(conditions.game)
        usual_startup = PROTOCOLS[engine.protocol].usual_startup
        is_default = conditions.startup == Conditions().startup
        self._startup = max(conditions.startup, usual_startup) if is_default else conditions.startup

    def start(self) -> None:
        """Start a process, unless one is running. Nothing is sent to it until `new_game`."""
        if self.is_running:
            return
        engine, conditions = self.engine, self._conditions
        self.games, self.awaited_move = 0, None
        self.before_start()
        self.child, self.is_running = start_child(engine, conditions), True
        self.channel = Channel(
            self.child, engine.name, log_lines=conditions.log_lines, conceal=engine.conceal
        )
        self.protocol = PROTOCOLS[engine.protocol](engine.with_secrets_revealed(), self.game, self.channel)
        is_confined = conditions.sandbox and not engine.bundled
        self.protocol.is_trusted = not (is_confined or engine.person)
        self.after_start(self)

    def new_game(
        self,
        seat: int,
        limits: Sequence[Limit],
        seed: Callable[[], int],
        options: Mapping[str, str] | None = None,
        opening: Sequence[str] = (),
    ) -> None:
        """Get the engine ready to play `seat`, counted from 1, in a game that starts after `opening`.

        `limits` has a limit for each seat. `seed` is called only if the engine takes a seed. `options` are
        set before the game. The last game's process is used again, if it still works and its protocol allows.
        """
        if self.games and self.is_running:
            if not self.protocol.one_game_only:
                try:
                    self._seat(seat, limits, seed, options, opening)
                    return
                except (Failure, RefusalError):
                    # In a run, whatever an engine did after its last game is no fault.
                    if self._strict:
                        raise
            self.end()
        self.start()
        self._seat(seat, limits, seed, options, opening)

    def ask(self, state: State, seed: int) -> Reply:
        """Return the engine's move in `state`, as the first of a new game. `state` is left as it was."""
        self.get_ready_for(state, seed)
        return self.play(state.copy(), self.own_clock())

    def get_ready_for(self, state: State, seed: int) -> None:
        """Begin a new game in `state`, with the engine in the seat to move."""
        self.new_game(state.to_move, [self.engine.limit] * self.game.seats, lambda: seed, opening=state.moves)

    def own_clock(self) -> Clock:
        """Return a new clock on which every seat has this engine's limit."""
        return Clock([self.engine.limit] * self.game.seats, self._conditions)

    def play(self, state: State, clock: Clock) -> Reply:
        """Ask the engine for a move, charge the time to `clock`, and make the move in `state`."""
        channel, protocol, index = self.channel, self.protocol, state.to_move - 1
        protocol.output = b""
        try:
            if awaited := self.awaited_move:
                self.awaited_move = None
                move = awaited()
            else:
                protocol.before_move(state)
                channel.begin(
                    self._wait_for_service(clock.allowed[index]) if protocol.service else clock.allowed[index]
                )
                move = protocol.move(state, clock.banks)
            used_ms = channel.finish() * 1e6 // 1 / 1000
            if clock.running[index]:
                if used_ms > _SLOW_MS:
                    self._allow_for_the_machine(used_ms)
                clock.charge(index, used_ms)
            referee_for(state)(move)
        except IllegalMoveError:
            raise self._no_legal_move(state, move) from None
        except EngineFaultError as fault:
            raise self._fail_in(state, fault) from None
        except HostFaultError:
            self.end()
            raise
        log = self.log.of_move(protocol, len(state.moves), index + 1) if self.log else None
        remarks, protocol.remarks = protocol.remarks, None
        if not remarks:
            return Reply(move, used_ms, log=log)
        evaluation, talk = remarks
        return Reply(move, used_ms, evaluation, talk and self.engine.conceal(talk), log)

    def hear(self, seat: int, text: str) -> None:
        """Pass on to the engine what the player in another seat said."""
        self.protocol.hear(seat, text)

    def fail(self, fault: EngineFaultError) -> Failure:
        """End the process, and return the failure with its true cause and its evidence.

        Raise `HostFaultError` if the way in which the process ended shows that it was not at fault.
        """
        end, detail = fault.end, fault.detail
        self.end(_DYING_GRACE if end == "crash" else 0)
        ending = self.child.end()
        if ending.cause == "interrupted":
            raise HostFaultError(f"the process that guards {self.engine.name} was ended from outside")
        if ending.cause == "memory":
            end, detail = "memory", f"used more than {self._conditions.memory} MB"
        elif ending.cause == "processes":
            end, detail = "crash", f"had more than {self._conditions.processes} processes at once"
        elif end == "crash":
            detail = str(ending)
        stderr = printable_lines(self.engine.conceal(ending.stderr))
        evidence = Evidence(self.channel.transcript(), stderr)
        return Failure(end, self.engine.conceal(detail), evidence, fault.late_ms if end == "time" else None)

    def _wait_for_service(self, allowed: float) -> float:
        """Return the seconds that a bot with a service has for a move, where another would have `allowed`."""
        is_trial = self.protocol.service and self.protocol.service.is_trial
        is_bound = self.engine.limit.timed or self._conditions.hang != Conditions().hang or is_trial
        return allowed if is_bound else _USUAL_WAIT_FOR_A_SERVICE

    def _no_legal_move(self, state: State, move: str) -> Exception:
        """Return the failure of an engine that played `move`, unless it may say that its service failed."""
        detail = f"played {quoted(move)}; the legal moves were {' '.join(state.legal_moves())}"
        if outage := outage_in(self.engine.conceal(self.protocol.output.decode(errors="replace")).encode()):
            if self.protocol.is_trusted:
                self.protocol.remarks = None
                return ServiceFaultError(self.engine, *outage)
            detail = "said that a service was unavailable, which a submission or a confined bot may not"
        return self._fail_in(state, EngineFaultError("illegal", detail))

    def _fail_in(self, state: State, fault: EngineFaultError) -> Exception:
        """Do as `fail` does, unless the fault in this position is a service's or that of a user's game."""
        if fault.end == "time" and self.protocol.service and not self.engine.limit.timed:
            self.end()
            return ServiceFaultError(self.engine, f"the bot {fault.detail}")
        self.protocol.output = self.protocol.output or self.channel.unanswered
        log = self.log.of_move(self.protocol, len(state.moves) + 1, state.to_move) if self.log else None
        failure = self.fail(fault)
        failure.log = log
        if self.game.version:
            try:
                examine_failure(state, self.child.end().stderr)
            except RulesError as error:
                finder = f"{printable(self.engine.name)} met it while choosing move {len(state.moves) + 1}."
                raise RulesError(f"{error}\n  {finder}") from None
        return failure

    def ask_to_quit(self) -> None:
        """Send the protocol's farewell and close the engine's input, without waiting for it to exit."""
        if self.is_running and self.child.stdin >= 0 and not self.child.has_ended():
            with suppress(EngineFaultError, HostFaultError):
                self.channel.begin(0)
                self.channel.send(self.protocol.farewell)
            self.child.close_input()

    def end(self, grace: float = 0.0) -> None:
        """End the process, if there is one, once it has had `grace` seconds to exit by itself."""
        if self.is_running:
            self.child.end(grace)
            self.is_running = False

    def close(self) -> None:
        """Ask the engine to quit, and end its process if it does not do so promptly."""
        if self.is_running:
            self.ask_to_quit()
            self.end(_QUIT_GRACE if self.protocol.farewell else 0)

    def _seat(
        self,
        seat: int,
        limits: Sequence[Limit],
        seed: Callable[[], int],
        options: Mapping[str, str] | None,
        opening: Sequence[str],
    ) -> None:
        channel, protocol, startup = self.channel, self.protocol, self._startup
        try:
            if not self.games:
                channel.begin(startup)
                channel.stray = b""  # What it printed before it was spoken to is a banner, and no fault.
                protocol.handshake()
                if self.engine.tokens and not protocol.service:
                    raise RefusalError(
                        "counts no tokens, so it cannot have a cap.",
                        Advice("For an option of its own with that name, write option.tokens."),
                    )
            elif self.log:
                self.child.new_stderr()  # That belongs to the last game.
            self.log = new_log(self.engine, self._conditions, has_service=bool(protocol.service))
            if protocol.service:
                protocol.service.answers = []
            self.games += 1
            channel.owed = 0.0
            channel.begin(startup)
            if options:
                protocol.set_options(options)
            protocol.new_game(seat, limits, seed() if protocol.takes_seed else 0)
            if opening:
                protocol.catch_up(seat, opening)
        except EngineFaultError as fault:
            raise self.fail(fault) from None
        except RefusalError as refusal:
            self.close()
            raise RefusalError(
                self.engine.conceal(refusal.problem.summary), *refusal.problem.advice
            ) from None
        except HostFaultError:
            self.end()
            raise

    def _allow_for_the_machine(self, used_ms: float) -> None:
        """Void the game if the arena was suspended, and note time that a busy machine took from the bank."""
        # In time or not, the engine is charged for the pause, and might lose on time by it later.
        if self.channel.was_frozen():
            raise HostFaultError(f"the arena was suspended while {self.engine.name}'s clock ran")
        limit = self.engine.limit
        if limit.bank and used_ms > limit.movetime:
            self.channel.owed += min(self.channel.withheld(), (used_ms - limit.movetime) / 1000)
