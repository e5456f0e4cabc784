"""Collecting a program's output when no particular line is awaited."""

import os
import select
from time import monotonic

from arena.process.child import Child

KEPT = 1 << 16
"""Bytes, at each end of the output."""


class Listener:
    def __init__(self, child: Child) -> None:
        self.head = self.tail = b""
        self.size = 0
        self.closed = False
        self._stdout = child.stdout
        self._readable = select.poll()
        self._readable.register(child.stdout, select.POLLIN)

    def listen(self, seconds: float) -> bool:
        """Wait that long at most for more output, and say whether any came."""
        if self.closed or not self._readable.poll(seconds * 1000):
            return False
        chunk = os.read(self._stdout, KEPT)
        self.head += chunk[: KEPT - len(self.head)]
        self.tail = (self.tail + chunk)[-KEPT:]
        self.size += len(chunk)
        self.closed = not chunk
        return bool(chunk)

    def until_closed(self, seconds: float) -> bool:
        """Whether the output ended in time."""
        deadline = monotonic() + seconds
        while not self.closed and (left := deadline - monotonic()) > 0:
            self.listen(left)
        return self.closed
