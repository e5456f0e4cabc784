"""A running engine, from its start to its end."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from arena.games import Game, IllegalMoveError, State, load_game
from arena.model import Conditions, Engine, Evaluation, Evidence, Limit
from arena.process.channel import Channel
from arena.process.child import Child, EngineFaultError, HostFaultError
from arena.process.sandbox import Sandbox
from arena.protocols import PROTOCOLS, RefusalError
from arena.referee.clock import Clock
from arena.text import printable_lines, quoted

QUIT_GRACE = 0.5
"""Seconds between asking an engine to quit and ending it."""
SLOW_MS = 25.0
"""A quicker move skips the checks that only a long wait calls for."""
_DYING_GRACE = 1.0
_NO_EVIDENCE = Evidence()


class Failure(Exception):  # noqa: N818 (a verdict on an engine, which is not an error of ours)
    """An engine's fault, with all that is known once its process has ended."""

    def __init__(self, end: str, detail: str, evidence: Evidence = _NO_EVIDENCE) -> None:
        super().__init__(detail)
        self.end = end
        self.detail = detail
        self.evidence = evidence

    def explained(self) -> str:
        """The detail, then the last of the evidence, indented."""
        text = self.detail
        for title, lines in (
            ("Last lines", self.evidence.lines),
            ("stderr", self.evidence.stderr.splitlines()),
        ):
            if lines:
                text += f"\n  {title}:" + "".join(f"\n    {line}" for line in lines[-8:])
        return text


class Reply(NamedTuple):
    move: str
    time_ms: float | None = None
    evaluation: Evaluation | None = None
    talk: str = ""


def start_child(engine: Engine, conditions: Conditions) -> Child:
    """The engine's process, in a sandbox if the run has one. Raises `Failure`."""
    sandbox = None
    if conditions.sandbox and not engine.bundled:
        ours = PROTOCOLS[engine.protocol].files_to_read(load_game(conditions.game)) if engine.protocol else ()
        sandbox = Sandbox((*engine.visible, *ours), aliases=_aliases(engine), processes=conditions.processes)
    try:
        actual = engine.with_secrets_revealed()
        return Child(actual.command, engine.folder, actual.environment, conditions.memory, sandbox)
    except EngineFaultError as fault:
        raise Failure(fault.end, engine.conceal(fault.detail)) from None


def _aliases(engine: Engine) -> dict[str, str]:
    """Its snapshot shows where the originals were too, since a bot may name its files by their full paths."""
    recipe = engine.recipe
    paths = [recipe.home] if recipe.home else engine.files
    return {recipe.original(path): path for path in paths if recipe.origin}


class RunningEngine:
    """Starts the engine's process. At a fault of the engine's it ends that, and raises `Failure`."""

    def __init__(self, engine: Engine, game: Game, conditions: Conditions) -> None:
        self.engine = engine
        self.child = start_child(engine, conditions)
        self.channel = Channel(
            self.child, engine.name, log_lines=conditions.log_lines, conceal=engine.conceal
        )
        self.protocol = PROTOCOLS[engine.protocol](engine.with_secrets_revealed(), game, self.channel)
        self.hear = self.protocol.hear
        self.games = 0
        """That it has been got ready for."""
        self.awaited_move: Callable[[], str] | None = None
        """Set if it has already been asked for its next move."""
        self._conditions = conditions
        is_default = conditions.startup == Conditions().startup
        self._startup = max(conditions.startup, self.protocol.usual_startup * is_default)

    def new_game(
        self,
        seat: int,
        limits: Sequence[Limit],
        seed: Callable[[], int],
        options: Mapping[str, str] | None = None,
        opening: Sequence[str] = (),
    ) -> None:
        """Raises `RefusalError` too."""
        channel, protocol, startup = self.channel, self.protocol, self._startup
        try:
            if not self.games:
                channel.begin(startup)
                channel.stray = b""  # A banner, printed before it was spoken to.
                protocol.handshake()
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
            raise RefusalError(self.engine.conceal(str(refusal))) from None

    def play(self, state: State, clock: Clock) -> Reply:
        """Ask for a move under the clock, and make it."""
        channel, protocol, index = self.channel, self.protocol, state.to_move - 1
        try:
            if awaited := self.awaited_move:
                self.awaited_move = None
                move = awaited()
            else:
                channel.begin(clock.allowed[index])
                move = protocol.move(state, clock.banks)
            used_ms = channel.finish() * 1e6 // 1 / 1000
            if clock.running[index]:
                if used_ms > SLOW_MS:
                    self._allow_for_the_machine(used_ms)
                clock.charge(index, used_ms)
            state.play(move)
        except IllegalMoveError:
            detail = f"played {quoted(move)}; the legal moves were {' '.join(state.legal_moves())}"
            raise self.fail(EngineFaultError("illegal", detail)) from None
        except EngineFaultError as fault:
            raise self.fail(fault) from None
        remarks, protocol.remarks = protocol.remarks, None
        if not remarks:
            return Reply(move, used_ms)
        evaluation, talk = remarks
        return Reply(move, used_ms, evaluation, talk and self.engine.conceal(talk))

    def _allow_for_the_machine(self, used_ms: float) -> None:
        # In time or not, the engine is charged for the pause, and might lose on time by it later.
        if self.channel.was_frozen():
            raise HostFaultError(f"the arena was suspended while {self.engine.name}'s clock ran")
        limit = self.engine.limit
        if limit.bank and used_ms > limit.movetime:
            self.channel.owed += min(self.channel.withheld(), (used_ms - limit.movetime) / 1000)

    def fail(self, fault: EngineFaultError) -> Failure:
        """End the process and give the verdict; raises `HostFaultError` if the fault was not its own."""
        end, detail = fault.end, fault.detail
        ending = self.child.end(_DYING_GRACE if end == "crash" else 0)
        if ending.cause == "interrupted":
            raise HostFaultError(f"the process that guards {self.engine.name} was ended from outside")
        if ending.cause == "memory":
            end, detail = "memory", f"used more than {self._conditions.memory} MB"
        elif ending.cause == "processes":
            end, detail = "crash", f"had more than {self._conditions.processes} processes at once"
        elif end == "crash":
            detail = str(ending)
        stderr = printable_lines(self.engine.conceal(ending.stderr))
        return Failure(end, self.engine.conceal(detail), Evidence(self.channel.transcript(), stderr))

    def ask_to_quit(self) -> None:
        if self.child.stdin >= 0 and not self.child.has_ended():
            with suppress(EngineFaultError, HostFaultError):
                self.channel.begin(0)
                self.channel.send(self.protocol.farewell)
            self.child.close_input()

    def close(self) -> None:
        self.ask_to_quit()
        self.child.end(QUIT_GRACE if self.protocol.farewell else 0)
