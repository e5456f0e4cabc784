"""The guard, which is the parent of one engine, keeps the end of its stderr and enforces its limits.

This file is run as a program, and it starts without `site` to be quick. It passes its stdin and stdout to the
engine. It reads its orders from one pipe and reports on another. Any later byte on the first asks for what is
new on the engine's stderr. When that pipe closes, as it does however the arena dies, it ends every process
that the engine started.
"""

import ctypes
import marshal
import os
import select
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
    from collections.abc import Callable

    import psutil
else:
    # This has the same functions without the enums, whose import would be a quarter of our start-up.
    import _signal as signal

STDERR_KEPT = 8192
"""How many bytes are kept of the end of an engine's stderr."""
_MEMORY_POLL_MS = 20
_SEARCH_MS = 100
PR_SET_PDEATHSIG = 1
PR_SET_CHILD_SUBREAPER = 36
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def prctl(option: int, value: int) -> None:
    """Set an option of this process with Linux's `prctl`. On another system, do nothing."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(option, ctypes.c_ulong(value), 0, 0, 0)


def _start(command: list[str], folder: str, environment: dict[str, str], stderr: int) -> tuple[int, int]:
    """Start the engine, and return its process id and the `errno` that kept it from starting, or 0."""
    failure_in, failure_out = os.pipe()
    pid = os.fork()
    if pid == 0:
        try:
            os.setsid()
            prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
            for number in (signal.SIGPIPE, signal.SIGXFSZ, *STOP_SIGNALS):
                signal.signal(number, signal.SIG_DFL)
            os.dup2(stderr, 2)
            os.chdir(folder or ".")
            os.execvpe(command[0], command, environment)
        except OSError as error:
            os.write(failure_out, b"%d" % (error.errno or 1))
        finally:
            os._exit(127)
    os.close(failure_out)
    failure = int(os.read(failure_in, 16) or 0)
    os.close(failure_in)
    return pid, failure


if sys.platform == "linux":
    # Importing psutil would be most of a guard's start-up, and a marking starts several for each student.

    def _all_pids() -> list[int]:
        return [int(name) for name in os.listdir("/proc") if name.isdecimal()]

    def _parent_of(pid: int) -> int:
        with open(f"/proc/{pid}/stat", "rb", buffering=0) as file:
            # The program's name comes before these fields, and may hold any character.
            return int(file.read().rpartition(b")")[2].split()[1])

    def _resident_bytes(pid: int) -> int:
        with open(f"/proc/{pid}/statm", "rb", buffering=0) as file:
            return int(file.read().split()[1]) * os.sysconf("SC_PAGE_SIZE")

else:

    def _all_pids() -> list[int]:
        import psutil

        return psutil.pids()

    def _parent_of(pid: int) -> int:
        return _ask_psutil(pid, lambda process: process.ppid())

    def _resident_bytes(pid: int) -> int:
        return _ask_psutil(pid, lambda process: process.memory_info().rss)


def _ask_psutil(pid: int, question: "Callable[[psutil.Process], int]") -> int:
    """Return what `question` gives for the process `pid`.

    Raise the `OSError` that reading /proc would, if it fails.
    """
    import psutil

    try:
        return question(psutil.Process(pid))
    except psutil.AccessDenied:
        raise PermissionError from None
    except psutil.Error:
        raise ProcessLookupError from None


class _Gauge:
    """Checks all the guard's descendants together against limits on bytes of memory and on processes."""

    def __init__(self, memory: int, processes: int) -> None:
        self._limit, self._most_processes = memory, processes
        self._is_ours = {0: False, os.getpid(): True}
        self._tree: list[int] = []
        self._next_search, self._began = 0.0, time.monotonic()
        self.poll_ms = _MEMORY_POLL_MS if memory else _SEARCH_MS

    def exceeded(self) -> str:
        """Return "memory" or "processes" if the engine has passed that limit, and otherwise ""."""
        if (now := time.monotonic()) >= self._next_search:
            # Searches come sooner at first, while a sandbox is still starting the engine.
            self._next_search = now + min(now - self._began, _SEARCH_MS / 1000)
            self._search()
        if 0 < self._most_processes < len(self._tree):
            return "processes"
        return "memory" if self._limit and self._use_too_much_memory() else ""

    def _search(self) -> None:
        """Bring the list of the guard's descendants up to date.

        Only new processes are read, since every guard sees those of all the other guards come and go.
        """
        pids = {0, *_all_pids()}
        self._is_ours = known = {pid: is_ours for pid, is_ours in self._is_ours.items() if pid in pids}
        self._tree = [pid for pid in self._tree if pid in pids]
        # A process whose id comes before its parent's waits for the next search.
        for pid in sorted(pids - known.keys()):
            try:
                known[pid] = known[_parent_of(pid)]
            except (OSError, LookupError):
                continue
            if known[pid]:
                self._tree.append(pid)

    def _use_too_much_memory(self) -> bool:
        try:
            if sum(map(_resident_bytes, self._tree)) <= self._limit:
                return False
            if len(self._tree) == 1 or sys.platform != "linux":
                return True
            # Forked processes share pages, which must count once.
            shares = (_ask_psutil(pid, lambda process: process.memory_full_info().pss) for pid in self._tree)
            return sum(shares) > self._limit
        except PermissionError:
            return True
        except (OSError, LookupError):
            self._next_search = 0.0
            return False


class _Guard:
    def __init__(self, engine: int, stderr: int) -> None:
        os.set_blocking(stderr, False)
        self.engine = engine
        self.stderr = stderr
        self.stderr_tail = b""
        self._new_bytes = 0
        """How many bytes of stderr have come since the arena last asked for them."""
        self.status: int | None = None

    def watch(self, orders: int, reports: int, signals: int, gauge: _Gauge | None) -> str:
        """Wait for a reason to end the engine, and return it as `Exit.cause` names it."""
        poll = select.poll()
        for descriptor in (orders, signals, self.stderr):
            poll.register(descriptor, select.POLLIN)
        exited = False
        while True:
            for descriptor, _ in poll.poll(gauge.poll_ms if gauge else None):
                if descriptor == orders:
                    if not os.read(orders, 1):
                        return "ended"
                    _report(reports, *self.take_stderr())
                elif descriptor == signals:
                    if set(os.read(signals, 4096)) - {signal.SIGCHLD}:
                        return "interrupted"
                    exited = self._has_exited()
                elif self._read_stderr() == b"":
                    poll.unregister(descriptor)
            if exited:
                return "exited"
            if gauge and (limit := gauge.exceeded()):
                return limit

    def end_all(self) -> None:
        self.status = _end_descendants(self.engine)

    def take_stderr(self) -> tuple[int, bytes]:
        """Return how many bytes of stderr are new since the last call, and the end of all of it."""
        self._read_stderr()  # One read empties the pipe.
        new, self._new_bytes = self._new_bytes, 0
        return new, self.stderr_tail

    def _read_stderr(self) -> bytes | None:
        """Read what is waiting on stderr. Return no bytes at its end, and None if nothing is waiting."""
        try:
            chunk = os.read(self.stderr, 1 << 16)
        except BlockingIOError:
            return None
        self._new_bytes += len(chunk)
        self.stderr_tail = (self.stderr_tail + chunk)[-STDERR_KEPT:]
        return chunk

    def _has_exited(self) -> bool:
        """Say whether the engine's own process has exited, and collect any of its orphans that have.

        The engine itself is not collected, since that would free the id of its group for another process.
        """
        if sys.platform != "linux":
            import psutil

            return psutil.Process(self.engine).status() == psutil.STATUS_ZOMBIE
        while ended := os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            if ended.si_pid == self.engine:
                return True
            os.waitpid(ended.si_pid, 0)
        return False


def _end_descendants(first: int) -> int | None:
    """End every process below this one, and return the exit status of the child `first`.

    Only children that we have not collected are signalled, with the groups that they lead, since no other
    process can have those ids. As the subreaper we inherit their children, whose turn comes next.
    """
    _kill(first)
    status, rounds = None, 0
    while True:
        try:
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == first and status is None:
                    status = os.waitstatus_to_exitcode(ended[1])
        except ChildProcessError:
            return status
        time.sleep(0.001)
        rounds += 1
        if rounds >= 20:
            import psutil

            for process in psutil.Process().children():
                _kill(process.pid)


def _kill(child: int) -> None:
    for target in (-child, child):
        try:
            os.kill(target, signal.SIGKILL)
        except OSError:
            continue


def _split_in_two(orders: int) -> None:
    """Fork, and return only in the child.

    If either process is killed, the other ends the engine's processes.
    """
    outer = os.getpid()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    prctl(PR_SET_CHILD_SUBREAPER, 1)
    if inner := os.fork():
        try:
            for descriptor in (0, 1, orders):
                os.close(descriptor)
            os.waitid(os.P_PID, inner, os.WEXITED | os.WNOWAIT)
        finally:
            _end_descendants(inner)
            os._exit(0)
    os.setsid()
    prctl(PR_SET_CHILD_SUBREAPER, 1)
    prctl(PR_SET_PDEATHSIG, signal.SIGTERM)
    if os.getppid() != outer:
        os._exit(0)


def _report(descriptor: int, *message: str | bytes | int | None) -> None:
    try:
        os.write(descriptor, marshal.dumps(message))
    except BrokenPipeError:
        return


def main(orders: int, reports: int) -> None:
    for descriptor in (orders, reports):
        os.set_inheritable(descriptor, False)
    with open(orders, "rb", closefd=False) as file:
        command, folder, environment, limits, import_path = marshal.load(file)
    sys.path += import_path
    if sys.platform == "linux":  # Elsewhere no process can inherit orphans.
        _split_in_two(orders)
    signals, wake_up = os.pipe()
    os.set_blocking(wake_up, False)
    signal.set_wakeup_fd(wake_up, warn_on_full_buffer=False)
    for number in (signal.SIGCHLD, *STOP_SIGNALS):
        signal.signal(number, lambda *_: None)
    stderr, engine_stderr = os.pipe()
    engine, failure = _start(command, folder, environment, engine_stderr)
    guard = _Guard(engine, stderr)
    try:
        for descriptor in (0, 1, engine_stderr):
            os.close(descriptor)
        _report(reports, os.getpid(), engine, failure)
        cause = guard.watch(orders, reports, signals, _Gauge(*limits) if any(limits) else None)
    finally:
        guard.end_all()
    _report(reports, *guard.take_stderr(), cause, guard.status)


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]))
    os._exit(0)
