import os
import shlex
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
import uuid
from contextlib import closing, suppress

import psutil
import pytest

from support import ARENA, ROOT, arena, exported, started, wait_until


class Bench:
    """A folder with the faulty bot in it. Every process started from here carries a mark."""

    def __init__(self, folder):
        self.folder = folder
        self.out = folder / "run"
        self.bot = folder / "faulty.py"
        shutil.copy(ROOT / "tests/programs/faulty.py", self.bot)
        self.environment = {**os.environ, "ARENA_TEST_MARK": uuid.uuid4().hex}
        self._started = []

    def engine(self, mode, name="faulty"):
        return f'{name}=ugi:"{shlex.join([sys.executable, "-I", "-S", str(self.bot), *mode.split()])}"'

    def arguments(self, mode, *options):
        """A short run of the faulty bot against a sound one. Later options override earlier ones."""
        limit = [] if {"--tc", "--movetime", "--nodes"} & set(options) else ["--depth", 1]
        usual = ["--games", 2, "--jobs", 1, "--openings", "none", "--no-report", "--out", self.out]
        return ["run", self.engine(mode), self.engine("sound", "sound"), *usual, *limit, *options]

    def arena(self, *arguments, **options):
        return arena(*arguments, cwd=self.folder, env=self.environment, **options)

    def run(self, mode, *options, **more):
        return self.arena(*self.arguments(mode, *options), **more)

    def start(self, *arguments):
        command = [*ARENA, *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        process = started(command, cwd=self.folder, env=self.environment, process_group=0, **pipes)
        self._started.append(process)
        return process

    def start_until_thinking(self, mode, *options):
        process = self.start(*self.arguments(mode, *options))
        wait_until((self.folder / "thinking").exists)
        return process

    def book(self, text):
        (self.folder / "book.txt").write_text(text)
        return self.folder / "book.txt"

    def games(self):
        return exported(self.out)

    def stored(self):
        with (
            suppress(sqlite3.Error),
            closing(sqlite3.connect(f"file:{self.out}/games.sqlite?mode=ro", uri=True)) as db,
        ):
            return db.execute("SELECT count(*) FROM games").fetchone()[0]
        return 0

    def log(self):
        return (self.out / "arena.log").read_text()

    def processes(self, containing=""):
        mark = self.environment["ARENA_TEST_MARK"]
        return [
            process
            for process in psutil.process_iter(["environ", "cmdline", "ppid"])
            if (process.info["environ"] or {}).get("ARENA_TEST_MARK") == mark
            and containing in " ".join(process.info["cmdline"] or ())
        ]

    def guards(self):
        """One for each engine: the process that the worker started."""
        both = self.processes("guard.py")
        pids = {guard.pid for guard in both}
        inner = {guard.pid for guard in both if guard.info["ppid"] in pids}
        return [guard for guard in both if guard.pid not in inner]

    def worker(self):
        """The only one: the process of ours that has guards below it."""
        parents = {guard.info["ppid"] for guard in self.guards()}
        (worker,) = (each for each in self.processes() if each.pid in parents)
        return worker

    def finish(self):
        deadline = time.monotonic() + 15
        while (left := self.processes()) and time.monotonic() < deadline:
            time.sleep(0.05)
        for process in left:
            with suppress(psutil.Error):
                process.send_signal(signal.SIGKILL)
        for process in self._started:
            process.communicate()
        assert not [process.info["cmdline"] for process in left], "processes outlived the arena"


@pytest.fixture
def bench(tmp_path):
    bench = Bench(tmp_path)
    yield bench
    bench.finish()
