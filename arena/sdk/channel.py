"""The lines that pass between a bot and the program that runs it."""

from __future__ import annotations

import os
import sys
from collections import deque
from select import select

LONGEST_LINE = 1 << 20


class Pipes:
    """A bot's channel for protocol lines, which takes over the process's standard input and output.

    Whatever else the process prints then goes to standard error, and whatever else it reads is empty.
    """

    def __init__(self) -> None:
        self.input, self._output = os.dup(0), os.dup(1)
        os.dup2(2, 1)
        with open(os.devnull, "rb") as nothing:
            os.dup2(nothing.fileno(), 0)
        sys.stdout.flush()
        sys.stdout = sys.stderr
        self.pending: deque[list[str]] = deque()
        """The words of each line that has arrived and is not yet taken. Blank lines are left out."""
        self.ended = False
        self._partial = b""

    def receive(self) -> list[str] | None:
        """Wait for the next line and return its words, or None at the end of input."""
        while not self.pending and not self.ended:
            self.wait()
        return self.pending.popleft() if self.pending else None

    def poll(self) -> None:
        """Add any lines that have arrived to `pending`, without waiting."""
        if not self.ended and select([self.input], [], [], 0)[0]:
            self.wait()

    def send(self, text: str) -> None:
        """Write `text` as a line. If nobody is reading any more, end the process quietly."""
        data = f"{text}\n".encode(errors="replace")
        try:
            while data:
                data = data[os.write(self._output, data) :]
        except BrokenPipeError:
            raise SystemExit(0) from None

    def wait(self) -> None:
        """Wait until more input comes or the input ends, and add any whole lines to `pending`."""
        data = os.read(self.input, 1 << 16)
        self.ended = not data
        *lines, self._partial = (self._partial + (data or b"\n")).split(b"\n")
        if len(self._partial) > LONGEST_LINE:
            raise SystemExit(f"a line of input is longer than {LONGEST_LINE:,} bytes")
        self.pending.extend(filter(None, (line.decode(errors="replace").split() for line in lines)))
