"""What a competition has shown, for the terminal, the report and programs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple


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

    def __str__(self) -> str:
        return self.sentence or f"{self.headline} {self.support}".rstrip()
