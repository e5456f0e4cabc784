"""How an engine's process is started, and the two things that can come of asking it for a move."""

from typing import NamedTuple

from arena.games import load_game
from arena.games.files import FOLDER_VARIABLE
from arena.model import Conditions, Engine, Evaluation, Evidence, MoveLog
from arena.process.child import Child, EngineFaultError, HostFaultError
from arena.process.sandbox import Sandbox
from arena.protocols import PROTOCOLS
from arena.rules.accepting import remember

_NO_EVIDENCE = Evidence()


class Failure(Exception):  # noqa: N818 (a verdict on an engine, which is not an error of ours)
    """An engine's fault, with all that is known once its process has ended.

    `end` is one of `arena.model.FORFEITS`, and `detail` says what happened in words that follow the engine's
    name, such as "exited with status 1". `late_ms` is how many milliseconds the arena waited, if the fault is
    a late or missing answer.
    """

    def __init__(
        self, end: str, detail: str, evidence: Evidence = _NO_EVIDENCE, late_ms: float | None = None
    ) -> None:
        super().__init__(detail)
        self.end = end
        self.detail = detail
        self.evidence = evidence
        self.late_ms = late_ms
        self.log: MoveLog | None = None
        """The log of the move that the engine failed to make, if one is kept."""

    def explain(self) -> str:
        """Return the detail, with an excerpt of the evidence indented below it."""
        return self.evidence.below(self.detail)


class Reply(NamedTuple):
    """A legal move, with whatever the engine said as it made it."""

    move: str
    time_ms: float | None = None
    """How long the move took, in milliseconds, or None if it was not timed, as a person's is not."""
    evaluation: Evaluation | None = None
    talk: str = ""
    log: MoveLog | None = None


class ServiceFaultError(HostFaultError):
    """The service that an engine waits on is unavailable, so the game is void.

    `retry_seconds` is how long the service asked to be left alone, or 0.
    """

    def __init__(self, engine: Engine, reason: str, retry_seconds: int = 0) -> None:
        super().__init__(f"its service is unavailable: {reason.rstrip('.')}")
        self.engine, self.retry_seconds = engine, retry_seconds


def start_child(engine: Engine, conditions: Conditions) -> Child:
    """Start the engine's process, in a sandbox if the run has one. Raise `Failure` if it cannot be run."""
    game, sandbox = load_game(conditions.game), None
    rules = {FOLDER_VARIABLE: remember(game.file)} if game.file else {}
    if conditions.sandbox and not engine.bundled:
        ours = PROTOCOLS[engine.protocol].files_to_read(game) if engine.protocol else ()
        sandbox = Sandbox(
            (*engine.visible, *ours, *rules.values()),
            aliases=_aliases(engine),
            processes=conditions.processes,
        )
    try:
        actual = engine.with_secrets_revealed()
        return Child(actual.command, engine.folder, actual.environment | rules, conditions.memory, sandbox)
    except EngineFaultError as fault:
        raise Failure(fault.end, engine.conceal(fault.detail)) from None


def _aliases(engine: Engine) -> dict[str, str]:
    """Map each of a bot's original paths to the copy in its snapshot, which a sandbox shows there too.

    A bot may name its own files by their full paths.
    """
    recipe = engine.recipe
    paths = [recipe.home] if recipe.home else engine.files
    return {recipe.original(path): path for path in paths if recipe.origin}
