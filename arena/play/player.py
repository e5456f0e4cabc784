"""A running engine, from its start to its end."""

from collections.abc import Sequence
from contextlib import suppress

from arena.games import Game, State, load_game
from arena.model import Conditions, Engine, Evidence, Limit
from arena.process.channel import Channel
from arena.process.child import Child
from arena.process.faults import EngineFaultError, HostFaultError
from arena.process.sandbox import Sandbox
from arena.protocols import PROTOCOLS
from arena.text import printable_lines, quoted

QUIT_GRACE = 0.5
"""Seconds between asking an engine to quit and ending it."""
_DYING_GRACE = 1.0


class Failure(Exception):  # noqa: N818 (a verdict on an engine, which is not an error of ours)
    """An engine's fault, with all that is known once its process has ended."""

    def __init__(self, end: str, detail: str, evidence: Evidence) -> None:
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


def illegal_move(move: str, state: State) -> EngineFaultError:
    return EngineFaultError(
        "illegal", f"played {quoted(move)}; the legal moves were {' '.join(state.legal_moves())}"
    )


def require_legal(move: str, state: State) -> None:
    if move not in state.legal_moves():
        raise illegal_move(move, state)


def start_child(engine: Engine, conditions: Conditions, hidden: Sequence[str] = ()) -> Child:
    """The engine's process, in a sandbox if the run has one. Raises `Failure`."""
    sandbox = None
    if conditions.sandbox and not engine.bundled:
        own = engine.visible or engine.files
        if engine.protocol:
            own += PROTOCOLS[engine.protocol].files_to_read(load_game(conditions.game))
        sandbox = Sandbox(own, hidden=tuple(path for path in hidden if path not in own))
    try:
        return Child(engine.command, engine.folder, engine.environment, conditions.memory, sandbox)
    except EngineFaultError as fault:
        raise Failure(fault.end, fault.detail, Evidence()) from None


class Player:
    """Starts the engine's process. Whoever catches an `EngineFaultError` passes it to `fail`.

    In a sandbox, the paths `hidden` are kept from it even if they lie in its own folder.
    """

    def __init__(
        self, engine: Engine, game: Game, conditions: Conditions, hidden: Sequence[str] = ()
    ) -> None:
        self.engine = engine
        self._conditions = conditions
        self.child = start_child(engine, conditions, hidden)
        self.channel = Channel(self.child, engine.name, log_lines=conditions.log_lines)
        self.protocol = PROTOCOLS[engine.protocol](engine, game, self.channel)

    def handshake(self) -> None:
        self.channel.begin(self._conditions.startup)
        self.channel.stray = b""  # A banner, printed before it was spoken to.
        self.protocol.handshake()

    def new_game(self, seat: int, limits: Sequence[Limit], seed: int) -> None:
        self.channel.owed = 0.0
        self.channel.begin(self._conditions.startup)
        self.protocol.new_game(seat, limits, seed)

    def fail(self, fault: EngineFaultError) -> Failure:
        """End the process and give the verdict; raises `HostFaultError` if the fault was not its own."""
        end, detail = fault.end, fault.detail
        ending = self.child.end(_DYING_GRACE if end == "crash" else 0)
        if ending.cause == "interrupted":
            raise HostFaultError(f"the process that guards {self.engine.name} was ended from outside")
        if ending.cause == "memory":
            end, detail = "memory", f"used more than {self._conditions.memory} MB"
        elif end == "crash":
            detail = str(ending)
        return Failure(end, detail, Evidence(self.channel.transcript(), printable_lines(ending.stderr)))

    def ask_to_quit(self) -> None:
        if self.child.stdin >= 0 and not self.child.has_ended():
            with suppress(EngineFaultError, HostFaultError):
                self.channel.begin(0)
                self.channel.send(self.protocol.farewell)
            self.child.close_input()

    def quit(self) -> None:
        self.ask_to_quit()
        self.child.end(QUIT_GRACE if self.protocol.farewell else 0)
