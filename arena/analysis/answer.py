"""The values in which a competition states what it has shown, for the terminal, the report and programs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from arena.model.people import Person

BYE = "bye"
OPEN_DOT = "An open dot has no useful interval: the games are too few or too one-sided."


class Series(NamedTuple):
    """One set of points on a `Plot`, and how to draw it."""

    x: Sequence[float]
    y: Sequence[float]
    style: str = "line"
    """How the points are drawn: as a `line` that ends in a dot, as a `trail` that does not, as `dots`, as
    dots `joined` by a line, as the dashes of a `fit`, or as those of a `level`, which end in a dot.
    """
    label: str = ""
    intervals: Sequence[tuple[float, float] | None] = ()
    hollow: Sequence[bool] = ()
    """For each point, whether its dot is drawn open, to show that its value is rough."""


class Plot(NamedTuple):
    """A chart that goes with an answer, described as data so that no plotting library is needed here."""

    name: str
    """The stem of the names of the chart's files."""
    title: str
    caption: str
    x_label: str
    y_label: str
    series: Sequence[Series]
    ticks: Sequence[tuple[float, str]] = ()
    bounds: Sequence[tuple[float, str]] = ()
    """The lower and upper heights beyond which a test ends, each with its verdict, or empty
    if there are none.
    """
    games: int = 0
    """How many games are behind the chart, or 0 if they are those of the standings."""
    leads: bool = False
    """Whether the chart is the answer itself, so that the page opens with it."""


class Match(NamedTuple):
    """One match in a knockout's bracket. A side that is not yet known, or is a bye, has an empty name."""

    names: tuple[str, str]
    points: tuple[float, float] | None = None
    winner: int | None = None
    remark: str = ""


class Feedback(NamedTuple):
    """The content of one person's feedback page after a marking. It holds nothing of anybody else's."""

    person: Person
    headline: str
    summary: str = ""
    cause: str = ""
    """Why the person's bot did not start, or empty if it did."""
    output: str = ""
    """What the bot or its compiler wrote as it failed to start."""
    advice: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    """The table of results: a row of headings, and then a row for each opponent."""
    rules: Sequence[str] = ()
    """The sentences that explain how the results lead to the mark."""
    files: Sequence[tuple[str, Sequence[str]]] = ()
    """The files that were handed in, grouped by what became of them.

    Each group is a label and its file names.
    """
    own_folders: Sequence[str] = ()
    """The folders on this machine that hold the bot's files, whose paths the page must not show."""
    names: Mapping[int, str] = {}
    """The name of each engine in the page's games, by id, with the person's own bot first."""
    games: Sequence[int] = ()
    """The ids of the games to show."""
    graded: Sequence[int] = ()
    """The ids of the games whose mistakes are shown."""
    played: int = 0
    """How many games the mark rests on, of which `games` may be only some."""


class Handouts(NamedTuple):
    """What a competition writes into its folder for people: files such as a gradebook, and feedback pages."""

    files: dict[str, bytes | None]
    """The content of each file, by its name. It is None for a file that this run does not have."""
    pages: Sequence[Feedback] = ()
    warnings: Sequence[str] = ()


@dataclass(frozen=True)
class Answer:
    """What a competition has shown: one headline, with the figures and charts that support it."""

    headline: str
    support: str = ""
    sentence: str = ""
    """The wording for the terminal, if that differs from the headline followed by the support."""
    details: tuple[str, ...] = ()
    """The lines that the terminal shows just before the answer's sentence."""
    remarks: tuple[str, ...] = ()
    """Messages that are no part of the result, such as what to do next."""
    exit_status: int = 0
    plots: tuple[Plot, ...] = ()
    fields: Any = None
    """The answer as data for programs, which `--json` prints."""
    table: Sequence[Sequence[str]] = ()
    """A table of figures that goes with the answer. Its first row holds the headings."""
    bracket: Sequence[tuple[str, Sequence[Match]]] = ()
    """The rounds of a knockout, each as its title and its matches. It is empty for other kinds of run."""
    warnings: tuple[str, ...] = ()
    """Messages that go to standard error however the result is asked for, even quietly or as JSON."""
    to_copy: tuple[str, str] | None = None
    """A label, and words for a command line that the page offers with a Copy button."""

    def __str__(self) -> str:
        return self.sentence or f"{self.headline} {self.support}".rstrip()
