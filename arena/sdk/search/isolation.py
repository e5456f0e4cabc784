"""This module runs a piece of a bot's code so that a hang, an exit or a changed global cannot spoil the
rest.
"""

from __future__ import annotations

import builtins
import io
import os
import pickle
import signal
import sys
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from arena.sdk.stand_ins import MissingPackage

_SECONDS_AT_TRUE_SPEED = 0.25
_SDK = os.path.dirname(os.path.dirname(__file__))
_HASTE = 20
"""After its first moments, a move's clock runs this many times too fast, so that a timed search ends soon."""
_WAITING_ALLOWED = 10
"""Code is ended after this many times its CPU allowance on the wall clock, since it may be blocked."""
_CHANGES_FILES = ("os.remove", "os.rename", "os.rmdir", "os.truncate", "shutil.rmtree", "shutil.move")


class Outcome(NamedTuple):
    """An outcome is what a piece of code returned, or why it returned nothing."""

    value: Any = None
    error: str = ""
    """The exception that it raised, with its place, or empty if it raised none."""
    missing: str = ""
    """The package that it needed and that is not installed, if that was the error."""
    is_late: bool = False
    """Whether it was ended for using all the time that it was allowed."""


def seconds_used() -> float:
    """Return the CPU seconds of this process and of the children that it has collected."""
    return sum(os.times()[:4])


def isolated(work: Callable[[], Any], seconds: float) -> Outcome:
    """Call `work` in a copy of this process, for at most this many seconds of that copy's own CPU time.

    CPU time is counted, so that a busy machine changes no result.
    """
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        try:
            os.close(reading)
            for number in (signal.SIGPROF, signal.SIGALRM):
                signal.signal(number, signal.SIG_DFL)
            signal.setitimer(signal.ITIMER_PROF, seconds)
            signal.setitimer(signal.ITIMER_REAL, _WAITING_ALLOWED * seconds)
            data = pickle.dumps(attempt(work))
            with os.fdopen(writing, "wb") as pipe:
                pipe.write(data)
        finally:
            os._exit(0)
    os.close(writing)
    with os.fdopen(reading, "rb") as pipe, suppress(Exception):
        outcome: Outcome = pickle.load(pipe)
        os.waitpid(child, 0)
        return outcome
    status = os.waitpid(child, 0)[1]
    is_late = os.WIFSIGNALED(status) and os.WTERMSIG(status) in (signal.SIGPROF, signal.SIGALRM)
    return Outcome(error="it took too long" if is_late else "its process ended", is_late=is_late)


def attempt(work: Callable[[], Any]) -> Outcome:
    """Call `work` in this process, and return its result or its exception as an outcome."""
    try:
        return Outcome(work())
    except BaseException as error:
        frames = traceback.extract_tb(error.__traceback__)
        frame = [frames[-1], *(each for each in frames if not each.filename.startswith(_SDK))][-1]
        place = f"{os.path.basename(frame.filename)}, line {frame.lineno}"
        is_missing = isinstance(error, (MissingPackage, ModuleNotFoundError))
        missing = (getattr(error, "name", "") or "").partition(".")[0] if is_missing else ""
        return Outcome(error=f"{type(error).__name__}: {str(error)[:200]} ({place})", missing=missing)


def confine(root: str) -> None:
    """Keep the code that is tried from changing the files in `root`, using the network or running a shell.

    The search calls functions that nobody has vouched for, and one of them may save a model or clear a
    folder. This guards against such accidents only: the sandbox is what confines a hostile bot.
    """
    inside, real_open, real_mkdir = os.path.join(os.path.realpath(root), ""), builtins.open, os.mkdir

    def is_theirs(path: Any) -> bool:
        return isinstance(path, (str, bytes, os.PathLike)) and os.path.realpath(os.fsdecode(path)).startswith(
            inside
        )

    def open_or_discard(file: Any, mode: str = "r", *rest: Any, **options: Any) -> Any:
        is_written = set(mode) & set("wax+") and is_theirs(file)
        return real_open(
            os.devnull if is_written else file,
            mode.replace("x", "w") if is_written else mode,
            *rest,
            **options,
        )

    def refuse(event: str, arguments: tuple[Any, ...]) -> None:
        writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if (
            (writes or event in _CHANGES_FILES or event == "sqlite3.connect")
            and any(map(is_theirs, arguments[: 1 if writes else 2]))
        ) or event in (
            "socket.connect",
            "socket.bind",
            "socket.getaddrinfo",
            "webbrowser.open",
        ):
            raise PermissionError(f"{event} is not allowed while the arena tries out how to call a bot")

    sys.dont_write_bytecode = True
    builtins.open = io.open = open_or_discard
    os.mkdir = lambda path, *rest, **options: None if is_theirs(path) else real_mkdir(path, *rest, **options)
    os.system = lambda command: 0
    sys.addaudithook(refuse)


def hasten_clocks() -> None:
    """Make the `time` module count CPU time, ever faster, and make `sleep` return at once.

    A bot that thinks for five seconds then answers in half a second, and alike on a busy machine. Each copy
    of the process starts at true speed again.
    """
    used, epoch = time.process_time, time.time()

    def now() -> float:
        seconds = used()
        return epoch + seconds + (_HASTE - 1) * max(seconds - _SECONDS_AT_TRUE_SPEED, 0)

    for name in ("time", "monotonic", "perf_counter", "process_time", "clock"):
        setattr(time, name, now)
        setattr(time, f"{name}_ns", lambda: int(now() * 1e9))
    time.sleep = lambda seconds: None
