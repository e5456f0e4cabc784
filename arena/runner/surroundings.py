"""What a run changes in its process while it lasts: the log file, and the meaning of signals."""

import logging
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from arena.text import printable_lines

LOG_FILE = "arena.log"


class _LogFile(logging.FileHandler):
    def format(self, record: logging.LogRecord) -> str:
        return printable_lines(super().format(record))

    def handleError(self, record: logging.LogRecord) -> None:  # noqa: N802
        """A full disk is reported by the store, once."""


@contextmanager
def logging_to(folder: Path) -> Iterator[None]:
    handler = _LogFile(folder / LOG_FILE, encoding="utf-8")
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(processName)s: %(message)s"))
    log = logging.getLogger("arena")
    level, propagate = log.level, log.propagate
    log.setLevel(logging.INFO)
    log.propagate = False
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)
        log.propagate = propagate
        with suppress(OSError):
            handler.close()


def _interrupt() -> None:
    raise KeyboardInterrupt


@contextmanager
def on_stop_signal(action: Callable[[], None] = _interrupt) -> Iterator[None]:
    """Calls `action` on Ctrl-C, SIGTERM or SIGHUP. A SIGHUP that `nohup` ignores stays ignored."""
    previous = {}
    if threading.current_thread() is threading.main_thread():
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
                previous[number] = signal.signal(number, lambda *_: action())
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)
