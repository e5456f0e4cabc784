"""How a run tells the outside what it is doing."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from arena.model import Record, Tournament

Result = tuple[Sequence[int], Sequence[float]]
"""A game's players and scores, by seat."""


class Progress:
    """Shows nothing. A display overrides what it wants to show."""

    def say(self, message: str) -> None:
        """Something that the user should read."""

    def begin(self, folder: Path, tournament: Tournament, owed: int, stored: Iterable[Result]) -> None:
        """Play is about to start, with at most `owed` games to go."""

    def advance(self, records: Sequence[Record]) -> None:
        """These games have just been stored."""

    def status(self, text: str) -> None:
        """A few words on where the run stands, in place of the last."""

    def end(self) -> None:
        """Play is over, for whatever reason."""
