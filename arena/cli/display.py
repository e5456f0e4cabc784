"""Choosing how a command shows a run's progress."""

import sys

from arena.runner.plain_progress import Messages, PlainProgress
from arena.runner.progress import Progress


def display(*, quiet: bool) -> Progress:
    if quiet:
        return Messages()
    if not sys.stderr.isatty():
        return PlainProgress()
    from arena.cli.live_display import LiveProgress

    return LiveProgress()
