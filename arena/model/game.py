"""The values that describe a game to be played, and what came of it."""

from msgspec import Struct

from arena.model.engine import Engine
from arena.text import counted

FORFEITS = ("illegal", "time", "crash", "memory", "protocol")
"""The ways in which a game can end other than `win` and `draw`. Each is a loss for the engine at fault."""
ANSWERED = "answered"
"""The ending in the record of a single position, when the engine gave a legal move there."""


class Evaluation(Struct, frozen=True, omit_defaults=True, gc=False):
    """What an engine reported of its search for one move. A field is None if it was not reported."""

    depth: int | None = None
    nodes: int | None = None
    score: int | float | None = None
    """How good the engine thinks the position is for itself, in its own units."""
    mate: int | None = None
    """How many plies the engine sees to its own win. It is negative if the engine sees a loss."""


class Talk(Struct, frozen=True, gc=False):
    """Something that a player said to the other players as it made a move."""

    ply: int
    """The number of the move that the remark came with, counted from 1."""
    seat: int
    """The seat of the speaker, counted from 1."""
    text: str


class MoveLog(Struct, frozen=True, omit_defaults=True, gc=False):
    """What a bot printed and spent as it chose one move, or as it failed to."""

    ply: int
    """The number of the move, counted from 1. After a forfeit it is one more than the game has."""
    seat: int
    """The bot's seat, counted from 1."""
    text: str = ""
    """The lines that came before the move, such as `info` lines. `info string` is taken off its lines."""
    stderr: str = ""
    tokens: int = 0
    answers: int = 0
    """How many answers the bot paid its service for."""
    illegal: int = 0
    """How many of its service's answers held no legal move."""

    @property
    def cost(self) -> str:
        """What the bot paid for the move, in words, or "" if it paid nothing."""
        return f"{counted(self.tokens, 'token')} in {counted(self.answers, 'answer')}" if self.answers else ""

    @property
    def has_possible_counts(self) -> bool:
        """Whether a run could have stored these counts, which a log from a file need not have."""
        return all(0 <= count < 1e18 for count in (self.tokens, self.answers, self.illegal))


class Answer(Struct, frozen=True, array_like=True, gc=False):
    """An answer that a bot has paid its service for."""

    tokens: int
    text: str | None
    """The answer in the bot's own form, as one word. The bot is given it back if it must choose again.

    It is None if the tokens were wasted, so that there is nothing to give back.
    """


class SoFar(Struct, frozen=True):
    """An unfinished game, up to a move for which a bot has paid. The fields are as in `Record`."""

    moves: list[str]
    times_ms: list[float | None]
    evals: dict[int, Evaluation | None]
    """The evaluations, by the index of their move."""
    talk: tuple[Talk, ...]
    logs: tuple[MoveLog, ...]
    seat: int
    """The seat that is to move, counted from 1."""
    answers: tuple[Answer, ...]
    """The answers that this seat has paid for in choosing its move."""


class Job(Struct, frozen=True, array_like=True, gc=False):
    """One scheduled game, which a referee is to play.

    A job with only one player is no game: it asks that engine for one move in the position after `opening`.
    """

    id: int
    """The number of the game, which is unique in its run."""
    round: int
    """The number of the round that the game belongs to. The games of a round share an opening."""
    players: tuple[int, ...]
    """The ids of the entrants who play, in the order of their seats."""
    opening: tuple[str, ...]
    """The moves that are made for the players before they take over."""
    options: tuple[dict[str, str], ...] = ()
    """The engine options to set for this game alone, for each seat in order.

    It is empty if there are none.
    """
    so_far: SoFar | None = None
    """How far the game had got when it was broken off, if any of it had been paid for."""
    allowances: tuple[int | None, ...] = ()
    """How many more tokens each seat may spend, or None for one with no cap. It is empty if none has one."""

    def as_scheduled(self) -> "Job":
        """Return the job without what the runner added as it handed it out."""
        return Job(self.id, self.round, self.players, self.opening, self.options)


class Receipt(Struct, frozen=True, array_like=True):
    """The message that a bot has just paid for an answer, which is the last in `so_far`."""

    job: Job
    so_far: SoFar

    @property
    def payer(self) -> int:
        """The id of the entrant that paid."""
        return self.job.players[self.so_far.seat - 1]

    @property
    def tokens(self) -> int:
        return self.so_far.answers[-1].tokens


Block = list[Job]
"""The jobs that a worker gets at once, which are a few rounds of games between the same entrants."""


class Order(Struct, frozen=True, array_like=True):
    """The message that gives a worker a block to play."""

    jobs: Block
    engines: dict[int, Engine]
    """These are the block's engines that the worker has not been sent before, by their ids."""
    pace: float | None = None
    """The seconds to pause after each move for a spectator, or None if nobody is watching."""


class Position(Struct, frozen=True, array_like=True):
    """The moves so far of a game that is being played for a spectator."""

    job: Job
    moves: list[str]


class Evidence(Struct, frozen=True, omit_defaults=True):
    """What an engine was sent and what it wrote just before it failed."""

    lines: tuple[str, ...] = ()
    """The last lines exchanged. One that starts with `> ` went to the engine, and `< ` came from it."""
    stderr: str = ""
    """The end of what the engine wrote to its standard error."""

    def excerpt(self, most: int = 8) -> list[str]:
        """Return the lines that show this evidence: a title for each part, then its last lines, indented.

        At most `most` lines of each part are shown, or all if `most` is 0. An empty part is left out.
        """
        shown = []
        for title, lines in (("Last lines:", self.lines), ("stderr:", self.stderr.splitlines())):
            if lines:
                shown += [title, *(f"  {line}" for line in lines[-most:])]
        return shown

    def below(self, summary: str) -> str:
        """Return `summary` with an excerpt of this evidence indented below it."""
        return "\n  ".join([summary, *self.excerpt()])


class Record(Struct, frozen=True, array_like=True, gc=False):
    """A finished game, as it is stored.

    The record of a job with one player has no `scores`. It ends as `ANSWERED`, with the engine's move last,
    or else as a forfeit.
    """

    job: Job
    moves: list[str]
    """All the moves of the game, starting with those of the opening."""
    times_ms: list[float | None]
    """How many milliseconds each move took. It is None for a move that was not timed, as in the opening."""
    scores: tuple[float, ...]
    """Each seat's share of the game's one point, in the order of seats."""
    end: str
    """How the game ended: `win`, `draw`, or one of `FORFEITS`."""
    evals: list[Evaluation | None] | None = None
    """What the mover reported of its search, for each move. It is None if no engine reported anything."""
    talk: tuple[Talk, ...] = ()
    culprit: int | None = None
    """The seat that forfeited the game, counted from 1, or None if none did."""
    detail: str = ""
    """What the engine that forfeited did wrong, in words that follow its name."""
    evidence: Evidence | None = None
    host: str = ""
    """The name of the cluster's machine that played the game. It is empty for a local game."""
    late_ms: float | None = None
    """How many milliseconds the referee waited for the move that lost the game on time, if it timed one.

    That move was never played, so it is not in `times_ms`.
    """
    given_up: str = ""
    """Why a marking forfeited this game without playing it, in words that follow the bot's name, or empty."""
    logs: tuple[MoveLog, ...] = ()
    """The logs that the run kept, in the order of their moves. A move with nothing to tell has none."""


class Void(Struct, frozen=True, array_like=True):
    """A game that the machine spoiled, or for which an engine would not start. It is not scored."""

    job: Job
    reason: str
    unstartable: int | None = None
    """The id of the engine that would not start, if that was the cause."""
    changed: bool = False
    """Whether the cause is that the files of the engine `unstartable` have changed since it was entered."""
    by_the_rules: bool = False
    """Whether the cause is a fault in a user's game, which stops the run."""
    unavailable: int | None = None
    """The id of the engine whose service was unavailable, if that was the cause."""
    retry_seconds: int = 0
    """How long that service asked to be left alone, or 0 if it did not say."""
    is_paused: bool = False
    """Whether the cause is only that a bot has spent its allowance of tokens."""


class LogLine(Struct, frozen=True, array_like=True):
    """A line for the run's log, from a referee that was not forked and so sends its log in deliveries."""

    level: int
    """The line's level in `logging`, such as `logging.INFO`."""
    text: str


class Delivery(Struct, array_like=True):
    """Everything that workers have to report since their last delivery."""

    records: list[Record] = []
    voids: list[Void] = []
    returned: list[Job] = []
    """The jobs that were handed out but not begun, and so must be handed out again."""
    warnings: list[str] = []
    """Sentences that warn the user of an engine's conduct."""
    log: list[LogLine] = []
    positions: list[Position] = []
    receipts: list[Receipt] = []

    def extend(self, other: "Delivery") -> None:
        """Add what `other` holds to this delivery, except for its log, which the back end has written."""
        self.records += other.records
        self.voids += other.voids
        self.returned += other.returned
        self.warnings += other.warnings
        self.positions += other.positions
        self.receipts += other.receipts
