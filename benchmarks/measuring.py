"""Helpers that run a command and measure its whole process tree. They need Linux."""

import ctypes
import os
import resource
import shlex
import sqlite3
import subprocess
import sys
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryFile
from time import monotonic, sleep
from typing import NamedTuple

import click
import psutil

ARENA = (sys.executable, "-P", "-m", "arena")
_PR_SET_CHILD_SUBREAPER = 36


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mb: float
    """The peak resident memory of the largest single process, in megabytes."""
    output: str


def adopt_orphans() -> None:
    """Keep every process that a command starts among our descendants, however its parent ends."""
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def reap_orphans(seconds: float) -> list[psutil.Process]:
    """Wait up to `seconds` for this process's descendants to end, and return those that have not."""
    deadline = monotonic() + seconds
    with suppress(ChildProcessError):
        while monotonic() < deadline:
            if not os.waitpid(-1, os.WNOHANG)[0]:
                sleep(0.005)
    return psutil.Process().children(recursive=True)


def measure(command: Sequence[object], folder: Path) -> Cost:
    adopt_orphans()
    words = [str(word) for word in command]
    with TemporaryFile() as output:
        cpu_before, started = _cpu_of_descendants(), monotonic()
        process = subprocess.Popen(words, cwd=folder, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = monotonic() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        reap_orphans(2)
        output.seek(max(output.tell() - 1500, 0))
        said = output.read().decode(errors="replace")
    if process.returncode:
        raise click.ClickException(f"{shlex.join(words)[:300]} exited with {process.returncode}:\n{said}")
    return Cost(seconds, _cpu_of_descendants() - cpu_before, usage.ru_maxrss / 1024, said)


def compiled(source: Path, folder: Path) -> Path:
    executable = folder / source.stem
    subprocess.run(["cc", "-O2", "-o", executable, source], check=True)
    return executable


def query(run: Path, sql: str) -> list[tuple[object, ...]]:
    with closing(sqlite3.connect(f"file:{run}/games.sqlite?mode=ro", uri=True)) as database:
        return database.execute(sql).fetchall()


def judge(title: str, value: float, *, at_least: float = 0.0, at_most: float = 0.0, unit: str = "") -> None:
    met = value >= at_least if at_least else value <= at_most
    target = f"at least {at_least:g}" if at_least else f"at most {at_most:g}"
    click.echo(f"{title}: {value:.3g}{unit} (target {target}{unit}: {'met' if met else 'MISSED'})")


def _cpu_of_descendants() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
