"""Starts and ends one engine's processes, through the guard that is their parent."""

import errno
import marshal
import os
import select
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from time import monotonic
from typing import Any

from msgspec import Struct

from arena.model import PYTHON
from arena.process.sandbox import Sandbox

_GUARD = str(Path(__file__).with_name("guard.py"))
_PROCESSES_OF_BUBBLEWRAP = 2
_SHORTAGES = (errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.EAGAIN)
_LIKELY_CAUSES = {
    signal.SIGILL: ", so it may be built for another processor",
    signal.SIGKILL: ", perhaps by the system for want of memory",
}
KEPT = 1 << 16
"""How many bytes a `Listener` keeps of the start of a program's output, and how many of its end."""


class EngineFaultError(Exception):
    """The engine did something for which it forfeits. `end` is one of `arena.model.FORFEITS`.

    `late_ms` is how many milliseconds the arena waited, if the fault is a late or missing answer.
    """

    def __init__(self, end: str, detail: str, late_ms: float | None = None) -> None:
        super().__init__(detail)
        self.end = end
        self.detail = detail
        self.late_ms = late_ms


class HostFaultError(Exception):
    """The machine, and not an engine, spoiled a game, which is therefore void."""


class Exit(Struct, frozen=True):
    """How an engine's process ended."""

    cause: str
    """Why the process ended.

    It `exited` by itself, was `ended` by us, passed its limit of `memory` or `processes`, or had its guard
    `interrupted` from outside.
    """
    status: int | None = None
    """The process's exit status, or minus the number of the signal that killed it. It is None if unknown."""
    stderr: str = ""
    """The end of what the process wrote to its standard error."""

    def __str__(self) -> str:
        if self.cause != "exited" or self.status is None:
            return "closed its output"
        if self.status >= 0:
            return f"exited with status {self.status}"
        number = -self.status
        name = next((each.name for each in signal.Signals if each == number), f"signal {number}")
        return f"was killed by {name}" + next((v for k, v in _LIKELY_CAUSES.items() if k == number), "")


class Child:
    """A running program, with the non-blocking pipes `stdin` and `stdout`. No shell sees `command`.

    Making one starts the program. That raises `EngineFaultError` if it cannot be run, and `HostFaultError` if
    the machine is short of processes, descriptors or memory.
    """

    pid: int
    guard_pid: int
    """The process id of the guard, which is the ancestor of all the engine's processes."""
    stdin: int
    stdout: int
    _orders: int
    _reports: int

    def __init__(
        self,
        command: Sequence[str],
        folder: str = "",
        environment: Mapping[str, str] | None = None,
        memory_mb: int = 0,
        sandbox: Sandbox | None = None,
    ) -> None:
        command = [sys.executable if word == PYTHON else word for word in command]
        if sandbox:
            command, folder = sandbox.command(command, folder, environment), "/"
            environment = sandbox.environment()
        else:
            environment = {**os.environ, **(environment or {})}
        self._exit: Exit | None = None
        self._last_report: Any = None
        """The guard's report of the end, if that came when something else was asked for."""
        self._confined = sandbox is not None
        try:
            self._start_guard()
        except OSError as error:
            raise HostFaultError(f"could not start a process: {error.strerror}") from error
        import_path = [entry for entry in sys.path if os.path.isabs(entry)]
        limits = memory_mb << 20, sandbox.processes + _PROCESSES_OF_BUBBLEWRAP if sandbox else 0
        orders = (command, folder, dict(environment), limits, import_path)
        with suppress(BrokenPipeError), open(self._orders, "wb", closefd=False) as file:
            marshal.dump(orders, file)
        self.guard_pid, self.pid, failure = self._read_report() or (0, 0, errno.EAGAIN)
        if failure:
            self.end()
            if failure in _SHORTAGES:
                raise HostFaultError(f"could not start a process: {os.strerror(failure)}")
            raise EngineFaultError("crash", f"could not be started: {os.strerror(failure)}")

    def close_input(self) -> None:
        if self.stdin >= 0:
            os.close(self.stdin)
            self.stdin = -1

    def has_ended(self, wait: float = 0.0) -> bool:
        """Say whether the program has ended, after waiting up to `wait` seconds for it to do so."""
        if self._exit is not None or self._last_report:
            return True
        poll = select.poll()
        poll.register(self._reports, select.POLLIN)
        return bool(poll.poll(wait * 1000))

    def new_stderr(self) -> bytes:
        """Return the end of what the program has written to its standard error since the last call."""
        if self._exit is not None or self._last_report:
            return b""
        with suppress(BrokenPipeError):
            os.write(self._orders, b"?")
        # Every report starts with stderr, and only the last has more.
        new, tail, *rest = report = self._read_report() or (0, b"")
        self._last_report = report if rest else None
        if new > len(tail):  # Part of a line could hold part of a secret, which would not be recognised.
            return "[…]\n".encode() + bytes(tail.partition(b"\n")[2])
        return bytes(tail[len(tail) - new :])

    def end(self, grace: float = 0.0) -> Exit:
        """Give the program `grace` seconds to exit, then end it and all that it started.

        Return how it ended. A second call only returns the same again.
        """
        if self._exit is not None:
            return self._exit
        self.has_ended(grace)
        os.close(self._orders)
        if report := self._last_report or self._read_report():
            _, stderr, cause, status = report
            if self._confined and status and 128 < status < 128 + signal.NSIG:
                status = 128 - status  # Bubblewrap passes a signal on as a shell does.
            self._exit = Exit(cause, status, stderr.decode(errors="replace"))
        else:
            self._exit = Exit("interrupted")
        self.close_input()
        os.close(self.stdout)
        os.close(self._reports)
        self._guard.wait()
        return self._exit

    def _start_guard(self) -> None:
        with ExitStack() as theirs, ExitStack() as ours:

            def pipe(*, to_guard: bool) -> tuple[int, int]:
                far, near = os.pipe()[:: 1 if to_guard else -1]
                theirs.callback(os.close, far)
                ours.callback(os.close, near)
                return far, near

            stdin, self.stdin = pipe(to_guard=True)
            stdout, self.stdout = pipe(to_guard=False)
            orders, self._orders = pipe(to_guard=True)
            reports, self._reports = pipe(to_guard=False)
            self._guard = subprocess.Popen(
                [sys.executable, "-I", "-S", _GUARD, str(orders), str(reports)],
                stdin=stdin,
                stdout=stdout,
                stderr=subprocess.DEVNULL,
                pass_fds=(orders, reports),
                start_new_session=True,
            )
            ours.pop_all()
        os.set_blocking(self.stdin, False)
        os.set_blocking(self.stdout, False)

    def _read_report(self) -> Any:
        """Wait for the guard's next message and return it, or return None if the guard has died."""
        with open(self._reports, "rb", buffering=0, closefd=False) as file:
            try:
                return marshal.load(file)
            except EOFError:
                return None


class Listener:
    """Collects a program's raw output.

    It keeps the start in `head`, the end in `tail`, and the length in `size`.
    """

    def __init__(self, child: Child) -> None:
        self.head = self.tail = b""
        self.size = 0
        self.closed = False
        self._stdout = child.stdout
        self._readable = select.poll()
        self._readable.register(child.stdout, select.POLLIN)

    def listen(self, seconds: float) -> bool:
        """Wait up to `seconds` for more output, and say whether any came."""
        if self.closed or not self._readable.poll(seconds * 1000):
            return False
        chunk = os.read(self._stdout, KEPT)
        self.head += chunk[: KEPT - len(self.head)]
        self.tail = (self.tail + chunk)[-KEPT:]
        self.size += len(chunk)
        self.closed = not chunk
        return bool(chunk)

    def until_closed(self, seconds: float) -> bool:
        """Collect output for up to `seconds`, and say whether the program closed its output in that time."""
        deadline = monotonic() + seconds
        while not self.closed and (left := deadline - monotonic()) > 0:
            self.listen(left)
        return self.closed
