"""Hosting a contest for a test, and entering it through its API."""

import re
import subprocess
from contextlib import contextmanager
from pathlib import Path

import httpx

from support import ARENA, arena, program, started, wait_until


def always(place):
    """A bot that plays the legal move at this place in their list."""
    return f"from arena.sdk import serve\nserve(lambda state: state.legal_moves()[{place}])\n".encode()


class Contest:
    def __init__(self, folder, *people):
        program("bwrap")
        self.folder = folder
        self._tokens = dict(line.split("\t") for line in arena("invite", folder, *people).stdout.splitlines())

    @contextmanager
    def served(self, *arguments):
        """It ends with a kill."""
        log = Path(f"{self.folder}.log")
        command = [*ARENA, "serve", str(self.folder), *map(str, arguments), "--port", "0"]
        with log.open("w") as file, started(command, stderr=file, stdin=subprocess.DEVNULL) as process:
            try:
                wait_until(lambda: "http://" in log.read_text() or process.poll() is not None)
                address = re.search(r"http://127\.0\.0\.1:\d+", log.read_text())[0]
                with httpx.Client(base_url=address, timeout=90, trust_env=False) as self._client:
                    self._client.get("/api/standings").raise_for_status()
                    yield
            finally:
                process.kill()
        assert "Traceback" not in log.read_text()

    def upload(self, person, content, name="bot.py"):
        """Returns the verdict on it."""
        headers = {"Authorization": f"Bearer {self._tokens[person]}"}
        answer = self._client.post("/api/submissions", files={"file": (name, content)}, headers=headers)
        path = f"/api/submissions/{answer.raise_for_status().json()['id']}"
        wait_until(lambda: self._client.get(path, headers=headers).json()["status"] != "checking")
        return self._client.get(path, headers=headers).json()

    def standings(self):
        pools = self._client.get("/api/standings").json()["pools"]
        return {row["name"]: row for pool in pools for row in pool["players"]}
