"""What a competition has shown, for the terminal, the report and programs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from arena.model.people import Person

BYE = "bye"


class Series(NamedTuple):
    x: Sequence[float]
    y: Sequence[float]
    style: str = "line"
    """`line`, `dots`, `joined` dots, or the dashes of a `fit`."""
    label: str = ""
    intervals: Sequence[tuple[float, float] | None] = ()
    hollow: Sequence[bool] = ()


class Plot(NamedTuple):
    name: str
    """Of its files."""
    title: str
    caption: str
    x_label: str
    y_label: str
    series: Sequence[Series]
    ticks: Sequence[tuple[float, str]] = ()
    bounds: Sequence[tuple[float, str]] = ()
    """The heights below and above which a verdict falls, each with that verdict."""


class Match(NamedTuple):
    """In a bracket. A side that is not yet known, or a bye, has no name."""

    names: tuple[str, str]
    points: tuple[float, float] | None = None
    winner: int | None = None
    remark: str = ""


class Feedback(NamedTuple):
    """A page for one person, with nothing of anybody else's."""

    person: Person
    headline: str
    summary: str = ""
    cause: str = ""
    """Why the bot did not start."""
    output: str = ""
    """What the bot or its compiler wrote as it failed to start."""
    advice: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    """The headings, and then the results against each opponent."""
    rules: Sequence[str] = ()
    """How the results come to the mark."""
    files: Sequence[tuple[str, Sequence[str]]] = ()
    """The files that were handed in, in groups by what became of them."""
    own_folders: Sequence[str] = ()
    """Where this machine has the bot's files, which the page must not show."""
    names: Mapping[int, str] = {}
    """The engines of its games by id, their own first."""
    games: Sequence[int] = ()
    """The ids of the games to show."""
    graded: Sequence[int] = ()
    """The ids of the games whose mistakes are shown."""
    played: int = 0


class Handouts(NamedTuple):
    files: dict[str, bytes | None]
    """The content of each, by name. A file that this run does not have is None."""
    pages: Sequence[Feedback] = ()
    warnings: Sequence[str] = ()


@dataclass(frozen=True)
class Answer:
    headline: str
    support: str = ""
    sentence: str = ""
    """The same for the terminal, if it is worded otherwise."""
    details: tuple[str, ...] = ()
    """Lines to show before that."""
    remarks: tuple[str, ...] = ()
    """What to do next, and other messages that are no part of the result."""
    exit_status: int = 0
    plots: tuple[Plot, ...] = ()
    fields: Any = None
    """The same for programs, as `--json` prints it."""
    table: Sequence[Sequence[str]] = ()
    """Figures that go with it, headings first."""
    bracket: Sequence[tuple[str, Sequence[Match]]] = ()
    """Each round of a knockout, after its title."""
    warnings: tuple[str, ...] = ()
    """What goes to stderr however the result is asked for, even quietly or as JSON."""

    def __str__(self) -> str:
        return self.sentence or f"{self.headline} {self.support}".rstrip()
