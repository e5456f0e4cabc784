"""A run's progress on stderr, as a few plain lines."""

import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from time import monotonic

from arena.model import Record, Tournament
from arena.plan.launch.detection import detection_report
from arena.runner.progress import Progress, Result
from arena.text import counted, printable, printable_lines

_SECONDS_BETWEEN_LINES = 10


class Messages(Progress):
    """Only what the user must know."""

    def say(self, message: str) -> None:
        with suppress(OSError):  # After a hang-up there is no terminal, and the run must still close well.
            print(printable_lines(message), file=sys.stderr, flush=True)


class PlainProgress(Messages):
    """At most one line for each tenth of the run."""

    def __init__(self) -> None:
        self._owed = self._played = self._tenths_shown = 0
        self._started = self._last_line = monotonic()
        self._status = ""
        self._may_stop_early = False

    def begin(self, folder: Path, tournament: Tournament, owed: int, stored: Iterable[Result]) -> None:
        self._owed, self._started = owed, monotonic()
        for line in detection_report(tournament.engines):
            self.say(line)
        for bot in tournament.unranked:
            self.say(f"Unranked: {printable(bot.name)} {bot.reason}")
        for note in tournament.notes:
            self.say(note)
        conditions, self._may_stop_early = tournament.conditions, tournament.sprt is not None
        self.say(
            f"{'At most ' if self._may_stop_early else ''}{counted(owed, 'game')} of {conditions.game} "
            f"to play among {len(tournament.engines) - len(tournament.retired)} engines, "
            f"with seed {conditions.seed}, into {printable(str(folder))}"
        )

    def status(self, text: str) -> None:
        self._status = text

    def advance(self, records: Sequence[Record]) -> None:
        self._played += len(records)
        tenths = 10 * self._played // max(self._owed, 1)
        if self._tenths_shown < tenths < 10 and monotonic() - self._last_line > _SECONDS_BETWEEN_LINES:
            self._tenths_shown, self._last_line = tenths, monotonic()
            self.say(
                f"{self._played:,} of {self._owed:,} played, {self._time_left()}. {self._status}".rstrip()
            )

    def end(self) -> None:
        if self._played:
            self.say(f"Played {counted(self._played, 'game')} in {duration(monotonic() - self._started)}.")

    def _time_left(self) -> str:
        if not self._played:
            return "starting"
        pace = (monotonic() - self._started) / self._played
        left = duration(pace * max(self._owed - self._played, 0))
        return f"{'at most' if self._may_stop_early else 'about'} {left} left"


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s" if seconds >= 10 else f"{seconds:.1f} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours:,} h {minutes} min" if hours else f"{minutes} min"
