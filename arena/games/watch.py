"""Threads that notice when a call of a user's game does not return. They cost the calls nothing."""

from __future__ import annotations

import ctypes
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from traceback import walk_stack, walk_tb
from types import FrameType

from arena.games.base import State
from arena.games.faults import StuckError, is_in_rules

TRAIL = "The position in hand was reached by:"
"""Starts the line on which a bot gives the moves of a position that it was looking at when it failed."""
MOST_TRAILS = 3
_SECONDS_BETWEEN_LOOKS = 0.5
_SECONDS_BETWEEN_A_BOTS_LOOKS = 0.025
"""A bot is ended soon after its move is late, so it must notice sooner."""
_WAKE = signal.SIGURG
"""Nothing else uses this signal, and by default it does no harm."""
_watcher: threading.Thread | None = None


def stop_stuck_calls() -> None:
    """From now on, raise `StuckError` in any call of the rules that takes too long, in any thread."""
    if threading.current_thread() is threading.main_thread() and signal.getsignal(_WAKE) == signal.SIG_DFL:
        signal.signal(_WAKE, lambda *_: None)
    _watch(_SECONDS_BETWEEN_LOOKS, round(StuckError.SECONDS / _SECONDS_BETWEEN_LOOKS), _interrupt)


def report_stuck_calls() -> None:
    """From now on, leave a trail whenever a call of the rules takes long enough to cost a bot its move."""
    _watch(_SECONDS_BETWEEN_A_BOTS_LOOKS, 1, lambda _, call: _leave_trail([call]))


def report_failure(error: BaseException) -> None:
    """Leave a trail to the positions that a bot was looking at when it raised `error`."""
    _leave_trail(reversed([frame for frame, _ in walk_tb(error.__traceback__)]))


def _leave_trail(frames: Iterable[FrameType]) -> None:
    """Print the moves of the first few positions in these frames, so that the referee can examine them."""
    states = (
        value for frame in frames for value in list(frame.f_locals.values()) if isinstance(value, State)
    )
    with suppress(Exception):  # The positions may be as broken as the rules.
        for moves in list(dict.fromkeys(" ".join(state.moves) for state in states))[:MOST_TRAILS]:
            print(TRAIL, moves, file=sys.stderr, flush=True)


def _watch(seconds: float, patience: int, act: Callable[[int, FrameType], None]) -> None:
    """Start this process's one watcher, which calls `act` for a call that outlasts `patience` more looks.

    Looks are counted, and not seconds, so that a process which was suspended is not taken to be stuck.
    """
    global _watcher

    def look_for_ever() -> None:
        calls: dict[int, tuple[FrameType, int]] = {}
        while True:
            time.sleep(seconds)
            earlier, calls = calls, {}
            for thread, frame in sys._current_frames().items():
                if inside := [each for each, _ in walk_stack(frame) if is_in_rules(each)]:
                    call, looks = earlier.get(thread, (None, 0))
                    calls[thread] = inside[-1], looks + 1 if call is inside[-1] else 0
                    if calls[thread][1] == patience:
                        act(thread, inside[-1])

    if not (_watcher and _watcher.is_alive()):
        _watcher = threading.Thread(target=look_for_ever, name="rules-watcher", daemon=True)
        _watcher.start()


def _interrupt(thread: int, _: FrameType) -> None:
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(StuckError))
    signal.pthread_kill(thread, _WAKE)  # A call that sleeps or reads would not see the exception.
