"""A role says what an entrant is in its run.

A competition goes by roles, never by a name or a place in a list.
"""

from msgspec import Struct


class _Role(Struct, frozen=True, omit_defaults=True, tag_field="kind", tag=str.lower):
    pass


class Player(_Role, frozen=True):
    """A player is an ordinary entrant, which is rated among the others."""


class Challenger(_Role, frozen=True):
    """The challenger is the entrant that a gauntlet or a comparison is about. It plays in every game."""


class Opponent(_Role, frozen=True):
    """An opponent is a fixed engine that a teacher or a host chose for people's bots to meet."""

    bar: float | None = None
    """The score in percent that a bot needs against this opponent to pass, or None outside a marking."""
    column: int = 0
    """The position, from 0, of this opponent's column among the scores in a table of marks."""
    points: float = 1.0
    """What a bot adds to its mark by passing this opponent's bar."""


class Rung(_Role, frozen=True):
    """A rung is an engine of the reference ladder, which the run's tables hold at its published rating."""

    elo: float


class Checkpoint(_Role, frozen=True):
    """A checkpoint is a network as it was at one step of its training."""

    step: int
    games: int = 0
    """How many games the checkpoint is to play."""


class Submission(_Role, frozen=True):
    """A submission is one version of a person's bot."""

    number: int
    """The number counts that person's versions from 1."""


class Swept(_Role, frozen=True):
    """A swept entrant is the engine of a sweep, set to one of the sweep's values."""

    value: str


class Trial(_Role, frozen=True):
    """A trial entrant is one of the two copies of an engine that play each other at nudged values, to
    tune it.
    """


class Tuned(_Role, frozen=True):
    """A tuned entrant has the values that a tuning found, and is tested against the engine's defaults."""


Role = Player | Challenger | Opponent | Rung | Checkpoint | Submission | Swept | Trial | Tuned
