"""The parent of one engine: keeps the tail of its stderr, watches its memory, and outlives none of it.

A program, not a module: it starts without `site`, to be quick. Its stdin and stdout are the
engine's. It reads its orders from one pipe and reports on another, and when the first closes, as it
does however the arena dies, it ends every process that the engine started.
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
else:
    # The same functions without the enums, whose import is a quarter of our start-up.
    import _signal as signal

STDERR_KEPT = 8192
_MEMORY_POLL_MS = 20
_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def _prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(option, ctypes.c_ulong(value), 0, 0, 0)


def _start(command: list[str], folder: str, environment: dict[str, str], stderr: int) -> tuple[int, int]:
    """The engine's process id, and the `errno` that kept it from starting or 0."""
    failure_in, failure_out = os.pipe()
    pid = os.fork()
    if pid == 0:
        try:
            os.setsid()
            _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
            for number in (signal.SIGPIPE, signal.SIGXFSZ, *_STOP_SIGNALS):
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


class _MemoryGauge:
    """Measures the guard's descendants together."""

    def __init__(self, limit: int) -> None:
        import psutil

        self._limit = limit
        self._all_pids: list[int] = []
        self._tree: list[psutil.Process] = []
        self._next_search = 0.0

    def exceeded(self) -> bool:
        import psutil

        # Finding the tree reads every process, so it is done only when one has come or gone.
        if time.monotonic() >= self._next_search:
            self._next_search = time.monotonic() + 0.1
            if (pids := psutil.pids()) != self._all_pids:
                self._all_pids = pids
                self._tree = psutil.Process().children(recursive=True)
        try:
            if sum(process.memory_info().rss for process in self._tree) <= self._limit:
                return False
            if len(self._tree) == 1 or sys.platform != "linux":
                return True
            # Forked processes share pages, which must count once.
            return sum(process.memory_full_info().pss for process in self._tree) > self._limit
        except psutil.AccessDenied:
            return True
        except psutil.Error:
            self._all_pids, self._next_search = [], 0.0
            return False


class _Guard:
    def __init__(self, engine: int, stderr: int) -> None:
        self.engine = engine
        self.stderr = stderr
        self.stderr_tail = b""
        self.status: int | None = None

    def watch(self, orders: int, signals: int, gauge: _MemoryGauge | None) -> str:
        """Wait for a reason to end the engine, and name it."""
        poll = select.poll()
        for descriptor in (orders, signals, self.stderr):
            poll.register(descriptor, select.POLLIN)
        while True:
            for descriptor, _ in poll.poll(_MEMORY_POLL_MS if gauge else None):
                if descriptor == orders:
                    return "ended"
                if descriptor == signals:
                    if set(os.read(signals, 4096)) - {signal.SIGCHLD}:
                        return "interrupted"
                    self._reap()
                elif not self._read_stderr():
                    poll.unregister(descriptor)
            if self.status is not None:
                return "exited"
            if gauge and gauge.exceeded():
                return "memory"

    def end_all(self) -> None:
        self._kill(-self.engine)
        rounds = 0
        while self._reap():
            time.sleep(0.001)
            rounds += 1
            if rounds % 20 == 0:
                # Some left the engine's group. As the subreaper, we are still their ancestor.
                import psutil

                for process in psutil.Process().children(recursive=True):
                    self._kill(process.pid)
        os.set_blocking(self.stderr, False)
        self._read_stderr()

    @staticmethod
    def _kill(target: int) -> None:
        try:
            os.kill(target, signal.SIGKILL)
        except OSError:
            return

    def _read_stderr(self) -> bool:
        try:
            chunk = os.read(self.stderr, 1 << 16)
        except BlockingIOError:
            return False
        self.stderr_tail = (self.stderr_tail + chunk)[-STDERR_KEPT:]
        return bool(chunk)

    def _reap(self) -> bool:
        """Collect the children that have ended, and say whether any are left."""
        try:
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == self.engine:
                    self.status = os.waitstatus_to_exitcode(ended[1])
        except ChildProcessError:
            return False
        return True


def _report(descriptor: int, *message: str | bytes | int | None) -> None:
    try:
        os.write(descriptor, marshal.dumps(message))
    except BrokenPipeError:
        return


def main(orders: int, reports: int) -> None:
    for descriptor in (orders, reports):
        os.set_inheritable(descriptor, False)
    with open(orders, "rb", closefd=False) as file:
        command, folder, environment, memory_limit, import_path = marshal.load(file)
    sys.path += import_path
    _prctl(_PR_SET_CHILD_SUBREAPER, 1)
    signals, wake_up = os.pipe()
    os.set_blocking(wake_up, False)
    signal.set_wakeup_fd(wake_up, warn_on_full_buffer=False)
    for number in (signal.SIGCHLD, *_STOP_SIGNALS):
        signal.signal(number, lambda *_: None)
    stderr, engine_stderr = os.pipe()
    engine, failure = _start(command, folder, environment, engine_stderr)
    guard = _Guard(engine, stderr)
    try:
        for descriptor in (0, 1, engine_stderr):
            os.close(descriptor)
        _report(reports, engine, failure)
        cause = guard.watch(orders, signals, _MemoryGauge(memory_limit) if memory_limit else None)
    finally:
        guard.end_all()
    _report(reports, cause, guard.status, guard.stderr_tail)


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]))
    os._exit(0)
