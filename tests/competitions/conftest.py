import os
import shutil
import signal
import subprocess

import pytest

from arena.store.reader import RunReader
from support import ARENA, ROOT, games_stored, started, wait_until


class Field:
    """A folder that holds the bot whose skill is an option."""

    options = ("--depth", 1, "--openings", "random:4", "--seed", 5, "--no-report")

    def __init__(self, folder):
        self.folder = folder
        self.bot = shutil.copy(ROOT / "tests/programs/skilled.py", folder)

    def engines(self, *skills):
        return [f"s{skill}={self.bot}:Skill={skill}" for skill in skills]

    def kill_part_way(self, *arguments, out, moves, stored):
        """Kills the command once a bot has stalled after so many moves, and so many games are stored."""
        gate = self.folder / "gate"
        gate.write_text(str(moves))
        command = [*ARENA, *map(str, [*arguments, *self.options, "--jobs", 1, "--out", out])]
        with started(command, stderr=subprocess.DEVNULL, process_group=0) as process:
            try:
                wait_until((self.folder / "stalled").exists)
                wait_until(lambda: games_stored(out) >= stored)
            finally:
                os.killpg(process.pid, signal.SIGKILL)
        gate.unlink()
        (self.folder / "stalled").unlink()

    @staticmethod
    def games(out):
        with RunReader(out) as reader:
            return [
                (*(getattr(r.job, key) for key in ("id", "round", "players", "opening")), r.moves)
                for r in reader.games()
            ]


@pytest.fixture(scope="module")
def field(tmp_path_factory):
    return Field(tmp_path_factory.mktemp("field"))
