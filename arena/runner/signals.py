"""This module sets what Ctrl-C, SIGTERM and SIGHUP do while a run lasts."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


def _interrupt() -> None:
    raise KeyboardInterrupt


@contextmanager
def on_stop_signal(action: Callable[[], None] = _interrupt) -> Iterator[None]:
    """Call `action` on Ctrl-C, SIGTERM or SIGHUP. A SIGHUP that `nohup` ignores stays ignored."""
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
