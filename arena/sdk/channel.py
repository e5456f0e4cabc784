"""Lines to and from the program that runs a bot."""

from __future__ import annotations

import os
import sys
from collections import deque
from select import select

LONGEST_LINE = 1 << 20


class Pipes:
    """Takes over standard input and output. Whatever else the process prints then goes to standard error."""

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
        """The words of the next line, or None at the end of input."""
        while not self.pending and not self.ended:
            self.wait()
        return self.pending.popleft() if self.pending else None

    def poll(self) -> None:
        """Add what has arrived to `pending`, without waiting."""
        if not self.ended and select([self.input], [], [], 0)[0]:
            self.wait()

    def send(self, text: str) -> None:
        data = f"{text}\n".encode(errors="replace")
        try:
            while data:
                data = data[os.write(self._output, data) :]
        except BrokenPipeError:
            raise SystemExit(0) from None

    def wait(self) -> None:
        """Add to `pending` once more input comes."""
        data = os.read(self.input, 1 << 16)
        self.ended = not data
        *lines, self._partial = (self._partial + (data or b"\n")).split(b"\n")
        if len(self._partial) > LONGEST_LINE:
            raise SystemExit(f"a line of input is longer than {LONGEST_LINE:,} bytes")
        self.pending.extend(filter(None, (line.decode(errors="replace").split() for line in lines)))
