"""Helpers that many tests share."""

import ctypes
import io
import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

from arena.store.export import export_run

ROOT = Path(__file__).parent.parent
PR_SET_PDEATHSIG = 1
ARENA = [sys.executable, "-P", "-m", "arena"]


def arena(*arguments, status=0, **options):
    """Run the real command, and check its exit status and that it printed no traceback of its own."""
    done = subprocess.run([*ARENA, *map(str, arguments)], capture_output=True, text=True, **options)
    assert done.returncode == status, done.stdout + done.stderr
    assert not any(line.startswith("Traceback") for line in done.stderr.splitlines()), done.stderr
    return done


def exported(folder):
    """The games of a run folder, as `arena export` writes them."""
    export_run(Path(folder), "jsonl", text := io.StringIO())
    return [json.loads(line) for line in text.getvalue().split("\n")[:-1]]


def program(name):
    """The path of a system program. Where it is missing the test is skipped, except in CI."""
    path = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], "/usr/games"]))
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return path


def reference_data(name):
    """The path of a reference file that is kept outside the repository; skips where it is absent."""
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"the reference data {name} is absent")
    return path


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def started(command, **options):
    """A process that ends with this one, even if pytest is killed."""
    if sys.platform == "linux":
        prctl = ctypes.CDLL(None).prctl

        def prepare():
            prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
            # `nohup` and a shell's `&` would have it ignore these.
            for number in (signal.SIGHUP, signal.SIGINT):
                signal.signal(number, signal.SIG_DFL)

        options["preexec_fn"] = prepare
    return subprocess.Popen(command, **options)


def games_stored(folder):
    """How many games a run has so far. It may be under way, or not yet begun."""
    if not (path := Path(folder, "games.sqlite")).exists():
        return 0
    with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True, timeout=60)) as database:
        return database.execute("SELECT count(*) FROM games").fetchone()[0]
