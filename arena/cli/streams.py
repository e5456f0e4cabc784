"""Standard output and error that outlast their reader, so that `| head` cannot change an exit status."""

import io
import os
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer


class ReaderLeftError(Exception):
    """Nobody reads standard output any more."""


class Outlet(io.FileIO):
    """Discards what can no longer be written, for the reasons that are `harmless`."""

    harmless: type[OSError] = BrokenPipeError
    stops_command = False

    def write(self, data: "ReadableBuffer", /) -> int:
        try:
            return super().write(data)
        except self.harmless:
            if self.stops_command:
                self.stops_command = False  # Python flushes again as it exits.
                raise ReaderLeftError from None
            return memoryview(data).nbytes


def guard_streams() -> Outlet:
    """Returns what lies under standard output."""
    outlets = []
    for name in ("stdout", "stderr"):
        # Python has no stream for a descriptor that was closed before it started.
        stream = getattr(sys, name) or io.TextIOWrapper(
            io.FileIO(os.open(os.devnull, os.O_WRONLY), "w", False)
        )
        outlets.append(outlet := Outlet(stream.fileno(), "w", closefd=False))
        by_line = stream.line_buffering or stream.write_through
        guarded = io.TextIOWrapper(io.BufferedWriter(outlet), stream.encoding, stream.errors, None, by_line)
        setattr(sys, name, guarded)
    output, messages = outlets
    messages.harmless = OSError  # After a hang-up there is no terminal, and a run must still close well.
    return output
