"""A game to play, and what came of it."""

from msgspec import Struct

from arena.model.engine import Engine

FORFEITS = ("illegal", "time", "crash", "memory", "protocol")
"""The endings other than `win` and `draw`."""


class Job(Struct, frozen=True, array_like=True, gc=False):
    """One scheduled game."""

    id: int
    round: int
    players: tuple[int, ...]
    """These are the ids of the entrants, by seat."""
    opening: tuple[str, ...]
    options: tuple[dict[str, str], ...] = ()
    """By seat, the engine options that are set for this game; empty if none are."""


Block = list[Job]
"""One table's games for a few rounds: what a worker gets at once."""


class Order(Struct, frozen=True, array_like=True):
    """A block as a worker gets it."""

    jobs: Block
    engines: dict[int, Engine]
    """These are the block's engines that the worker has not met, by id."""
    pace: float | None = None
    """If it is watched, the seconds to pause after each move."""


class Position(Struct, frozen=True, array_like=True):
    """How far a watched game has got."""

    job: Job
    moves: list[str]


class Evaluation(Struct, frozen=True, omit_defaults=True, gc=False):
    """What an engine said of its search, from its own point of view."""

    depth: int | None = None
    nodes: int | None = None
    score: int | float | None = None
    mate: int | None = None
    """Plies to a win; negative for a loss."""


class Talk(Struct, frozen=True, gc=False):
    """A remark to the table."""

    ply: int
    """The move that it came with, from 1."""
    seat: int
    text: str


class Evidence(Struct, frozen=True, omit_defaults=True):
    """What an engine did before it failed."""

    lines: tuple[str, ...] = ()
    """The last lines exchanged: `> ` went to the engine and `< ` came from it."""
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
    """A finished game."""

    job: Job
    moves: list[str]
    """The opening included."""
    times_ms: list[float | None]
    """One per move; None in the opening."""
    scores: tuple[float, ...]
    end: str
    evals: list[Evaluation | None] | None = None
    """One per move, or None if no engine reported anything."""
    talk: tuple[Talk, ...] = ()
    culprit: int | None = None
    """The seat, from 1, that forfeited."""
    detail: str = ""
    evidence: Evidence | None = None
    host: str = ""
    """The machine of a cluster that played it; empty for a local game."""


class Void(Struct, frozen=True, array_like=True):
    """A game that the host spoiled. Nothing is scored."""

    job: Job
    reason: str
    unstartable: int | None = None
    """The id of the engine that would not start, if that was the cause."""
    changed: bool = False
    """That engine's files are no longer the ones that were entered."""


class LogLine(Struct, frozen=True, array_like=True):
    """What a referee on another machine logged."""

    level: int
    text: str


class Delivery(Struct, array_like=True):
    """What has come of the jobs handed out, since the last delivery."""

    records: list[Record] = []
    voids: list[Void] = []
    returned: list[Job] = []
    """Jobs that were not begun."""
    warnings: list[str] = []
    log: list[LogLine] = []
    positions: list[Position] = []

    def extend(self, other: "Delivery") -> None:
        self.records += other.records
        self.voids += other.voids
        self.returned += other.returned
        self.warnings += other.warnings
        self.positions += other.positions
