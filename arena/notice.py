"""Explaining a wait to a person at a terminal, before there is a run whose progress could be shown."""

import sys
from contextlib import suppress

from arena.text import printable


def notice(message: str) -> None:
    if sys.stderr and sys.stderr.isatty():
        with suppress(OSError):
            sys.stderr.write(f"{printable(message)}\n")  # One write, since threads call this.
