"""What an entrant is in its run. A competition goes by these, never by a name or a place in a list."""

from msgspec import Struct


class _Role(Struct, frozen=True, omit_defaults=True, tag_field="kind", tag=str.lower):
    pass


class Player(_Role, frozen=True):
    """An ordinary entrant, which is rated among the others."""


class Challenger(_Role, frozen=True):
    """The entrant that a gauntlet or a comparison is about. It plays in every game."""


class Opponent(_Role, frozen=True):
    """A fixed opponent that a teacher or a host chose."""

    bar: float | None = None
    """The score against it that passes, in percent, if bots are marked against it."""
    column: int = 0
    """Where its score stands among the others in a row of marks."""
    points: float = 1.0
    """What passing its bar adds to a mark."""


class Rung(_Role, frozen=True):
    """A rung of the ladder, which the run's tables hold at its published rating."""

    elo: float


class Checkpoint(_Role, frozen=True):
    """A network as it was at one step of its training."""

    step: int
    games: int = 0
    """How many games it is to play."""


class Submission(_Role, frozen=True):
    """One version of a person's bot."""

    number: int
    """Counts that person's versions from 1."""


class Swept(_Role, frozen=True):
    """The engine of a sweep, at one of its values."""

    value: str


class Trial(_Role, frozen=True):
    """One of the two copies of an engine that play each other at nudged values, to tune it."""


class Tuned(_Role, frozen=True):
    """An engine with the values that tuning found, which are tested against its defaults."""


Role = Player | Challenger | Opponent | Rung | Checkpoint | Submission | Swept | Trial | Tuned
