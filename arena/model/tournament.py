"""These values describe a run as its database holds it."""

from collections.abc import Iterable
from typing import Annotated, Literal, Self

from msgspec import Meta, Struct, structs

from arena.games import load_game
from arena.model.engine import Engine, Limit
from arena.model.kinds import Kind, RoundRobin
from arena.model.people import Enrolment
from arena.model.roles import Rung
from arena.model.unranked import Unranked

MOST_ENGINES = 2500


class Conditions(Struct, frozen=True, kw_only=True):
    """The conditions are the settings that the referee applies to every game of a run."""

    game: str = "connect4"
    seed: int = 0
    margin: int = 100
    """How many milliseconds an engine may overstep its clock without losing."""
    startup: float = 30.0
    """How many seconds an engine has to start, or to get ready for a game."""
    hang: float = 60.0
    """How many seconds an engine that has no clock may take over a move."""
    memory: int = 0
    """How many megabytes of resident memory each engine may use, or 0 for no limit."""
    processes: int = 64
    """How many processes each engine may have at once in the sandbox."""
    sandbox: bool = False
    log_lines: bool = False
    """Whether every line to or from an engine is written to the run's log."""
    logs: bool | Literal["submissions"] = False
    """Whether what each engine prints with a move is stored. A contest's referees do so for submissions."""


class Stage(Struct, frozen=True, kw_only=True):
    """A stage is a stretch of a run's rounds. Stages are only ever appended, so that games keep their ids."""

    first_round: int
    last_round: int
    engines: int
    """How many entrants the run had when this stage was added."""
    newcomers_from: int = 0
    """Only tables with an engine of this id or a later one are played."""
    tables: tuple[tuple[int, ...], ...] | None = None
    """The ids of the entrants at each table that plays, or None if all the usual tables play."""


class Tournament(Struct, frozen=True, kw_only=True):
    """A tournament holds a run's settings with every default resolved.

    With its openings, it can be resumed.
    """

    conditions: Conditions
    engines: tuple[Engine, ...]
    """These are all the entrants that were ever admitted.

    Ids count from 0 in this order, and none is ever removed.
    """
    games: int
    """The games that were asked for at each table: an average in an adaptive run, and a cap in a
    comparison.
    """
    seats: Annotated[int, Meta(ge=0, le=4)] = 0
    """How many seats the game has, for a reader who lacks its rules. It is 0 if the run does not say."""
    limit: Limit | None = None
    """The limit that was given for the run, which late entries get too."""
    kind: Kind = RoundRobin()
    openings: str = "none"
    """Where the openings come from: `none`, `random:PLIES`, `drawn:PLIES` or a file's absolute path."""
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
    created: str = ""
    """When the run was started, in ISO 8601."""

    @property
    def seat_count(self) -> int:
        """How many seats the run's game has. No code of a user's game is run to find that out."""
        return self.seats or load_game(self.conditions.game).seats

    @property
    def playing(self) -> list[Engine]:
        """The entrants that have not retired."""
        retired = set(self.retired)
        return [engine for engine in self.engines if engine.id not in retired]

    @property
    def anchors(self) -> dict[int, float]:
        """The ratings, by id, that the run's tables hold fixed unless they are given others."""
        return {engine.id: engine.role.elo for engine in self.engines if isinstance(engine.role, Rung)}

    def with_engines(self, changed: Iterable[Engine]) -> Self:
        """Return the run with each of these engines in place of the entrant that has its id."""
        by_id = {engine.id: engine for engine in changed}
        return structs.replace(self, engines=tuple(by_id.get(engine.id, engine) for engine in self.engines))
