"""Sends lines to an engine and reads its answers, under a deadline and in bounded memory."""

import logging
import re
import select
from collections import deque
from collections.abc import Callable, Container
from functools import cache
from itertools import chain
from os import read, write
from time import perf_counter

from arena.process.child import Child, EngineFaultError, HostFaultError
from arena.process.deadline import SLICE_MS, Deadline
from arena.process.load import LoadMeter
from arena.text import printable

LONGEST_LINE = 1 << 16
"""The most bytes of an unfinished line that are kept. The middle of a longer line is dropped."""
MOST_KEPT = 1 << 18
"""How many bytes of the output before an answer are kept. Earlier output is dropped."""
TRANSCRIPT_LINES = 40
"""How many of the last lines exchanged are kept as evidence."""

SMALL_READ = 448
"""How many bytes are read at first. It fits any ordinary answer, and Python's allocator of small objects."""

_PIPE_SIZE = 1 << 16
_Note = Callable[[tuple[bytes, bytes]], None]
_log = logging.getLogger(__name__)


@cache
def _line_starting(keyword: bytes) -> re.Pattern[bytes]:
    start = re.escape(keyword) + rb"(?![^\s\0])" if keyword else rb"[^\s\0]"
    return re.compile(rb"^(?:[ \t\r\0]|\xef\xbb\xbf)*" + start + rb".*\n", re.MULTILINE)


class Channel:
    """The conversation with one engine's process. Call `begin` before each exchange, to set its deadline.

    A method raises `EngineFaultError` if the engine is late or has gone, and `HostFaultError` if the machine
    made it late.
    """

    def __init__(
        self, child: Child, name: str, *, log_lines: bool = False, conceal: Callable[[str], str] = str
    ) -> None:
        """Talk to `child`, which is called `name` in messages.

        `conceal` removes secrets from text that is shown.
        """
        self.child = child
        self.meter = LoadMeter(child.guard_pid)
        self.stray = b""
        """The first line that the engine wrote off its turn, which was discarded.

        It is empty if there was none.
        """
        self.on_long_wait: Callable[[], None] | None = None
        """A function that is called once in each exchange that lasts longer than `SLICE_MS`."""
        self.unanswered = b""
        """What the engine had printed in the exchange that it failed, if it has failed one."""
        self.longest_line = LONGEST_LINE
        self.owed = 0.0
        """The seconds that a busy machine has taken from the engine's bank in this game."""
        self._name, self._conceal = name, conceal
        self._stdin, self._stdout = child.stdin, child.stdout
        readable = select.poll()
        readable.register(child.stdout, select.POLLIN)
        self._poll = readable.poll
        self._unread = b""
        self._started = self._allowed = 0.0
        self._deadline: Deadline | None = None
        self._long_wait: Deadline | None = None
        self._transcript: deque[tuple[bytes, bytes]] = deque(maxlen=TRANSCRIPT_LINES)
        self._note = (
            _also_logged(self._transcript.append, name, conceal) if log_lines else self._transcript.append
        )
        self.wires = (self._stdin, self._stdout, self._note)
        """What the fast path needs to write and read by itself: the descriptors of the engine's input and
        output, and a function that adds a pair of sent and received bytes to the transcript.
        """

    @property
    def has_unread(self) -> bool:
        """Whether output has been read from the pipe that no caller has yet taken."""
        return bool(self._unread)

    def take_over(
        self, started: float, allowed: float, request: bytes, written: int, received: bytes
    ) -> None:
        """Go on with an exchange that the fast path began on the `wires`, and send the rest of its request.

        It began at the `perf_counter` time `started`, and may take `allowed` seconds. So far `written` bytes
        of `request` have gone, and `received` has come back.
        """
        self._started, self._allowed, self._deadline = started, allowed, None
        self._note((request, received))
        self._unread = received
        self._send_all(request[written:])

    def begin(self, allowed: float) -> None:
        """Discard what the engine wrote unasked, and start a clock of `allowed` seconds."""
        if self._poll(0) or self._unread:
            self._discard_stray()
        self._deadline = None
        self._allowed = allowed
        self._started = perf_counter()

    def finish(self) -> float:
        """Return the seconds since `begin`, and raise if they are more than were allowed.

        The error is `HostFaultError` if the engine would have been in time on an idle machine, and otherwise
        `EngineFaultError`.
        """
        used = perf_counter() - self._started
        if used > self._allowed:
            if self._tick().settle() <= self._allowed + self.owed:
                raise self._held_up()
            detail = f"answered after {_ms(used)}, with {_ms(self._allowed)} allowed"
            raise EngineFaultError("time", detail, round(used * 1000))
        return used

    def withheld(self) -> float:
        """Return how many seconds of the last exchange were caused by the machine, and not by the engine."""
        used = perf_counter() - self._started
        return max(used - self._tick().settle(), 0.0)

    def was_frozen(self) -> bool:
        """Say whether the arena was suspended during the last exchange."""
        return self._tick().frozen

    def send(self, lines: bytes) -> None:
        """Write `lines` to the engine, and wait for no answer."""
        self._note((lines, b""))
        self._send_all(lines)

    def ask(self, request: bytes, keyword: bytes, usual: Container[bytes] = ()) -> bytes:
        """Send `request`, and return the output up to the end of the next line whose first word is `keyword`.

        As a short cut, output that is exactly one of the `usual` answers is returned without being searched.
        """
        note = self._note
        note((request, b""))
        try:
            written = write(self._stdin, request)
        except OSError:
            written = 0
        if written != len(request):
            self._send_all(request[written:])
        elif not self._unread and self._poll(SLICE_MS):
            chunk = read(self._stdout, SMALL_READ)
            note((b"", chunk))
            if chunk in usual:
                return chunk
            self._unread = chunk
        return self.read_through(keyword)

    def read_through(self, keyword: bytes = b"") -> bytes:
        """Wait for the next line whose first word is `keyword`, and return the output up to the end of it.

        With no keyword, wait for the next line that is not blank.
        """
        pattern = _line_starting(keyword)
        passed = b""
        while True:
            unread = self._unread
            if keyword in unread:
                first_candidate = unread.rfind(b"\n", 0, unread.find(keyword)) + 1
                if found := pattern.search(unread, first_candidate):
                    self._unread = unread[found.end() :]
                    return passed + unread[: found.end()]
            whole = unread.rfind(b"\n") + 1
            passed = (passed + unread[:whole])[-MOST_KEPT:]
            self._unread = unread[whole : whole + self.longest_line]
            try:
                self._wait_for_output(keyword)
            except EngineFaultError:
                self.unanswered += passed
                raise

    def transcript(self) -> tuple[str, ...]:
        """Return the last lines exchanged, made printable and free of secrets, each after `> ` or `< `."""
        lines = [
            line
            for entry in self._joined_transcript()
            for line in _shown(*entry, self._conceal)[-TRANSCRIPT_LINES:]
        ]
        return tuple(lines[-TRANSCRIPT_LINES:])

    def _joined_transcript(self) -> list[tuple[str, bytes]]:
        joined: list[tuple[str, bytes]] = []
        for arrow, data in chain.from_iterable(map(_with_arrows, self._transcript)):
            if joined and joined[-1][0] == arrow:
                data = joined.pop()[1][-_PIPE_SIZE:] + data
            joined.append((arrow, data))
        return joined

    def _tick(self) -> Deadline:
        if self._deadline is None:
            self._deadline = Deadline(self._started, self._allowed, self.meter, self.owed)
        self._deadline.tick()
        return self._deadline

    def _out_of_time(self) -> bool:
        deadline = self._tick()
        if deadline is not self._long_wait and deadline.has_lasted_a_slice() and self.on_long_wait:
            self._long_wait = deadline
            self.on_long_wait()
        expired = deadline.expired()
        if expired and deadline.excused():
            raise self._held_up()
        return expired

    def _held_up(self) -> HostFaultError:
        used = perf_counter() - self._started
        return HostFaultError(f"the machine held up {self._name}'s move, which took {used:.3f} s")

    def _wait_for_output(self, keyword: bytes) -> None:
        while not self._out_of_time():
            if self._poll(SLICE_MS):
                if not self._read():
                    raise EngineFaultError("crash", "closed its output")
                return
        awaited = f"`{keyword.decode()}`" if keyword else "answer"
        raise EngineFaultError(
            "time", f"sent no {awaited} within {_ms(self._allowed)}", round(self._allowed * 1000)
        )

    def _read(self) -> bool:
        chunk = read(self._stdout, _PIPE_SIZE)
        self._note((b"", chunk))
        self._unread += chunk
        return bool(chunk)

    def _send_all(self, data: bytes) -> None:
        while data:
            try:
                data = data[write(self._stdin, data) :]
            except BlockingIOError:
                writable = select.poll()
                writable.register(self._stdin, select.POLLOUT)
                writable.poll(SLICE_MS)
                if self._out_of_time():
                    raise EngineFaultError("time", "stopped reading its input") from None
            except BrokenPipeError:
                # Its last words, or the end of its output, say more than this does.
                return

    def _discard_stray(self) -> None:
        if self._poll(0):
            self._read()
        if not self.stray:
            lines = (line.strip() for line in self._unread.splitlines())
            first = next((line for line in lines if line), b"")
            self.stray = self._conceal(first.decode(errors="replace")).encode()
        self._unread = b""


def _also_logged(note: _Note, name: str, conceal: Callable[[str], str]) -> _Note:
    def note_and_log(exchange: tuple[bytes, bytes]) -> None:
        note(exchange)
        for arrow, data in _with_arrows(exchange):
            for line in _shown(arrow, data, conceal)[:TRANSCRIPT_LINES]:
                _log.info("%s %s", name, line)

    return note_and_log


def _shown(arrow: str, data: bytes, conceal: Callable[[str], str]) -> list[str]:
    return [arrow + printable(conceal(line.decode(errors="replace")), 1000) for line in data.splitlines()]


def _with_arrows(exchange: tuple[bytes, bytes]) -> list[tuple[str, bytes]]:
    return [(arrow, data) for arrow, data in zip(("> ", "< "), exchange, strict=True) if data]


def _ms(seconds: float) -> str:
    return f"{seconds:g} s" if seconds >= 10 and seconds == round(seconds) else f"{seconds * 1000:,.0f} ms"
