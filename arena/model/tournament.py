"""What a run is, as its database holds it."""

from collections.abc import Iterable
from typing import Any, Self

from msgspec import Struct, structs

from arena.model.engine import Engine, Limit
from arena.model.people import Enrolment
from arena.model.roles import Rung
from arena.model.unranked import Unranked

MOST_ENGINES = 2500


class Conditions(Struct, frozen=True, kw_only=True):
    """What the referee applies to every game."""

    game: str = "connect4"
    seed: int = 0
    margin: int = 100
    """Grace on the clock, in milliseconds."""
    startup: float = 30.0
    """Seconds in which to get ready."""
    hang: float = 60.0
    """Seconds allowed for a move with no clock."""
    memory: int = 0
    """Resident megabytes per engine; 0 for no limit."""
    processes: int = 64
    """Per engine, in the sandbox."""
    sandbox: bool = False
    log_lines: bool = False
    """Log every line exchanged."""


class Stage(Struct, frozen=True, kw_only=True):
    """A stretch of the schedule. Stages are only ever appended, so that ids never change."""

    first_round: int
    last_round: int
    engines: int
    """How many of the run's engines had been entered."""
    newcomers_from: int = 0
    """Only tables with an engine of this id or a later one are played."""
    tables: tuple[tuple[int, ...], ...] | None = None
    """Chosen tables, in place of those that the schedule implies."""


class Sprt(Struct, frozen=True, kw_only=True):
    """A sequential test of whether the run's first engine leads its second by `elo1` or only by `elo0`."""

    elo0: float = 0.0
    elo1: float = 30.0
    alpha: float = 0.05
    beta: float = 0.05
    model: str = "logistic"
    """The unit of the bounds: `logistic` or `normalized` Elo."""
    allow_forfeits: bool = False
    """Whether the first engine may pass although it crashed or broke the rules."""
    verdict: str = ""
    """`stronger` or `not stronger`, once the games have shown it."""
    out_of_openings: bool = False


class Sweep(Struct, frozen=True, kw_only=True):
    """One program is entered once for each of `values`, which are those of a limit or an option."""

    name: str
    """What their names begin with."""
    key: str
    """As in an ENGINE argument."""
    values: tuple[str, ...]


class Tournament(Struct, frozen=True, kw_only=True):
    """A run's resolved settings. With the stored openings, enough to resume it."""

    conditions: Conditions
    engines: tuple[Engine, ...]
    """Every entrant that was ever admitted. Ids count from 0 in this order, and none is ever removed."""
    games: int
    """Per table, as asked for: on average if the schedule is adaptive, and at most in a comparison."""
    limit: Limit | None = None
    """The limit that was given for the run, which late entries get too."""
    schedule: str = "roundrobin"
    openings: str = "none"
    """`none`, `random:PLIES`, a file's absolute path, or what else `auto` chose."""
    sprt: Sprt | None = None
    """Makes the run a comparison."""
    sweep: Sweep | None = None
    stages: tuple[Stage, ...] = ()
    retired: tuple[int, ...] = ()
    """The ids of the entrants that play no more. Their games are kept, and their remaining ones not owed."""
    unranked: tuple[Unranked, ...] = ()
    notes: tuple[str, ...] = ()
    """What a reader of the results should know about how they were played."""
    for_entries: dict[str, str | bool] = {}
    """The settings, such as `adapter`, that late entries get too."""
    enrolment: Enrolment = Enrolment()
    first_current: int = 0
    """Entrants with a lower id played under other conditions, so no bot is recognised as one of them."""
    details: dict[str, Any] = {}
    """What only its own kind of competition reads."""
    created: str = ""
    """In ISO 8601."""

    @property
    def playing(self) -> list[Engine]:
        """The entrants that have not retired."""
        retired = set(self.retired)
        return [engine for engine in self.engines if engine.id not in retired]

    @property
    def anchors(self) -> dict[int, float]:
        """Give the ratings, by id, that the run's tables hold fixed unless they are given others."""
        return {engine.id: engine.role.elo for engine in self.engines if isinstance(engine.role, Rung)}

    def with_engines(self, changed: Iterable[Engine]) -> Self:
        """The run with each of these in place of the entrant that has its id."""
        by_id = {engine.id: engine for engine in changed}
        return structs.replace(self, engines=tuple(by_id.get(engine.id, engine) for engine in self.engines))
