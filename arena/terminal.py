"""Writing for a person: results go to standard output, and messages and progress to standard error."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from time import monotonic
from typing import TYPE_CHECKING

from arena.text import printable_lines

if TYPE_CHECKING:
    from rich.console import Console, RenderableType
    from rich.live import Live
    from rich.text import Text

_SECONDS_BETWEEN_FRAMES = 0.25
_SECONDS_BETWEEN_LINES = 10
_displays: list["Live"] = []


def is_watched() -> bool:
    """Return whether standard error is a terminal, so that a person is probably watching it."""
    return bool(sys.stderr and sys.stderr.isatty())


def say(message: str) -> None:
    """Write a message to standard error, above any progress bar that is showing."""
    text = printable_lines(message)
    with suppress(OSError):  # After a hang-up there is no terminal, and a run must still close well.
        if _displays:
            _displays[-1].console.print(text)
        elif sys.stderr:
            sys.stderr.write(f"{text}\n")  # One write, since threads call this.
            sys.stderr.flush()


def notice(message: str) -> None:
    """Write a message to standard error only if that is a terminal. Use it to explain a wait."""
    if is_watched():
        say(message)


def console(*, stderr: bool = False) -> "Console":
    """Return a Rich console that never reads text as markup and never wraps it."""
    from rich.console import Console

    return Console(stderr=stderr, highlight=False, markup=False, emoji=False, soft_wrap=True)


def show(*parts: "str | Text | tuple[str, str]", end: str = "\n") -> None:
    """Write a result to standard output. Each part is plain or styled text, or a pair of text and style."""
    from rich.text import Text

    output, text = console(), Text.assemble(*parts)
    text.plain = text.plain.encode(output.encoding, "replace").decode(output.encoding)
    output.print(text, end=end)


class Meter:
    """A display of how far some work has got, on standard error.

    In a terminal it is a bar. Elsewhere it is at most one line for each tenth of the work. `verb` follows the
    counts, as in `3 of 10 graded`, and `may_stop_early` makes the time left an upper limit.
    """

    def __init__(self, total: int, verb: str, *, may_stop_early: bool = False) -> None:
        self.done = 0
        self.status = ""
        self.is_costly = False
        """Whether the work costs money. A line is then written now and then, even within a tenth."""
        self._total, self._verb, self._may_stop_early = total, verb, may_stop_early
        self._started = self._last_line = monotonic()
        self._next_frame = 0.0
        self._tenths_shown = 0
        self._live: Live | None = None

    @property
    def elapsed(self) -> str:
        """The time since the meter was made, as text such as `12 s`."""
        return duration(monotonic() - self._started)

    @contextmanager
    def shown(self) -> Iterator[None]:
        """Show the bar while the `with` block runs, if standard error is a terminal."""
        if not is_watched():
            yield
            return
        from rich.live import Live

        # The bar is drawn only as work arrives, because a thread of its own would take time from the engines.
        self._live = Live(
            console=console(stderr=True), auto_refresh=False, transient=True, redirect_stdout=False
        )
        _displays.append(self._live)
        with suppress(OSError):
            self._live.start()
        try:
            self.advance(0)
            yield
        finally:
            with suppress(OSError):
                _displays.pop().stop()

    def above(self, width: int, height: int) -> list["RenderableType"]:
        """Return what a terminal of this size shows above the bar.

        That is nothing, unless a subclass adds it.
        """
        return []

    def advance(self, count: int) -> None:
        """Count `count` more items as done, and update the display if an update is due."""
        self.done += count
        now, tenths = monotonic(), 10 * self.done // max(self._total, 1)
        if self._live and now > self._next_frame:
            self._next_frame = now + _SECONDS_BETWEEN_FRAMES
            self._draw(self._live)
        elif (
            not self._live
            and (self.is_costly or self._tenths_shown < tenths < 10)
            and now > self._last_line + _SECONDS_BETWEEN_LINES
        ):
            self._tenths_shown, self._last_line = tenths, now
            say(f"{self._summary()}. {self.status}".rstrip())

    def _summary(self) -> str:
        counts = f"{self.done:,} of {max(self._total, self.done):,} {self._verb}"
        if not self.done:
            return f"{counts}, starting"
        left = (monotonic() - self._started) / self.done * max(self._total - self.done, 0)
        return f"{counts}, {'at most' if self._may_stop_early else 'about'} {duration(left)} left"

    def _draw(self, live: "Live") -> None:
        from rich.console import Group
        from rich.progress_bar import ProgressBar
        from rich.table import Table

        width, height = live.console.size
        bar = Table.grid(padding=(0, 2))
        bar.add_row(ProgressBar(self._total, self.done, width=min(30, width // 3)), self._summary())
        with suppress(OSError):
            live.update(Group(*self.above(width, height), *filter(None, [self.status]), bar), refresh=True)


def duration(seconds: float) -> str:
    """Return a length of time as text, such as `4.2 s`, `7 min` or `2 h 5 min`."""
    if seconds < 100:
        return f"{seconds:.0f} s" if seconds >= 10 else f"{seconds:.1f} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours:,} h {minutes} min" if hours else f"{minutes} min"
