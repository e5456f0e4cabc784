"""A run's progress in a terminal: a bar, and the standings so far."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from time import monotonic

from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Column, Table
from rich.text import Text

from arena.model import Record, Tournament
from arena.runner.plain_progress import PlainProgress
from arena.runner.progress import Result
from arena.text import printable, printable_lines

_SECONDS_BETWEEN_FRAMES = 0.25
_MOST_ROWS = 15
_WIDE_ENOUGH = 66


class LiveProgress(PlainProgress):
    def __init__(self) -> None:
        super().__init__()
        self._console = Console(stderr=True, highlight=False)
        # Drawn only when games arrive: a thread of its own would take time from the engines.
        self._live = Live(console=self._console, auto_refresh=False, transient=True, redirect_stdout=False)
        self._names: list[str] = []
        self._results: Counter[tuple[int, float, bool]] = Counter()
        """By engine, score, and whether the game had a loser."""
        self._next_frame = 0.0

    def say(self, message: str) -> None:
        with suppress(OSError):
            self._console.print(Text(printable_lines(message)), soft_wrap=True)

    def begin(self, folder: Path, tournament: Tournament, owed: int, stored: Iterable[Result]) -> None:
        super().begin(folder, tournament, owed, stored)
        self._names = [printable(engine.name, 40) for engine in tournament.engines]
        self._count(stored)
        self._live.start()
        self._draw()

    def advance(self, records: Sequence[Record]) -> None:
        self._played += len(records)
        self._count((record.job.players, record.scores) for record in records)
        if monotonic() > self._next_frame:
            self._draw()

    def end(self) -> None:
        with suppress(OSError):
            self._live.stop()
        super().end()

    def _count(self, results: Iterable[Result]) -> None:
        self._results.update(
            (index, score, 0 in scores)
            for players, scores in results
            for index, score in zip(players, scores, strict=True)
        )

    def _draw(self) -> None:
        self._next_frame = monotonic() + _SECONDS_BETWEEN_FRAMES
        bar = Table.grid(padding=(0, 2))
        bar.add_row(
            ProgressBar(total=self._owed, completed=self._played, width=min(30, self._console.width // 3)),
            Text(f"{self._played:,} of {self._owed:,} games, {self._time_left()}"),
        )
        status = [Text(self._status)] if self._status else []
        with suppress(OSError):
            self._live.update(Group(Text(), self._standings(), Text(), *status, bar), refresh=True)

    def _standings(self) -> Table:
        tallies = [[0, 0, 0] for _ in self._names]
        points = [0.0] * len(self._names)
        for (index, score, decided), times in self._results.items():
            tallies[index][1 if not decided else 0 if score else 2] += times
            points[index] += score * times
        shares = [total / (sum(tally) or 1) for total, tally in zip(points, tallies, strict=True)]
        ranked = sorted(range(len(shares)), key=lambda index: -shares[index])
        # In a narrow window columns go and names shorten, so that no number is cut.
        width = self._console.width
        titles = ("Score", "Games", "Wins", "Draws", "Losses")[: 5 if width >= _WIDE_ENOUGH else 2]
        names = Column("Engine", no_wrap=True, max_width=max(width - 9 * len(titles) - 7, 6))
        numbers = (Column(title, justify="right") for title in titles)
        table = Table(Column("#", justify="right"), names, *numbers, box=None)
        shown = min(_MOST_ROWS, max(self._console.height - 8, 2))
        for rank, index in enumerate(ranked[:shown], 1):
            counts = [f"{count:,}" for count in (sum(tallies[index]), *tallies[index])][: len(titles) - 1]
            table.add_row(str(rank), Text(self._names[index]), f"{shares[index]:.1%}", *counts)
        if len(ranked) > shown:
            table.add_row("", f"and {len(ranked) - shown} more")
        return table
