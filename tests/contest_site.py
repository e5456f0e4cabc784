"""Helpers that run a contest's site and take part in it."""

import io
import re
import subprocess
import zipfile
from contextlib import contextmanager
from pathlib import Path

import httpx

from support import ARENA, arena, program, started, wait_until

LEFT = b"from arena.sdk import serve\nserve(lambda state: state.legal_moves()[0])\n"
RIGHT = LEFT.replace(b"[0]", b"[-1]")
RANDOM = b"from arena.sdk import serve\nserve(lambda state, turn: turn.rng.choice(state.legal_moves()))\n"


@contextmanager
def site(*arguments, command=ARENA):
    """Gives a client, which has the site's `process`. Ends with a kill."""
    with (
        open("log", "w") as log,
        started([*command, *map(str, arguments)], stderr=log, stdin=subprocess.DEVNULL) as process,
    ):
        try:
            wait_until(lambda: "http://" in Path("log").read_text() or process.poll() is not None)
            address = re.search(r"http://127\.0\.0\.1:\d+", Path("log").read_text())[0]
            with httpx.Client(base_url=address, timeout=90, trust_env=False) as client:
                client.process = process
                yield client
        finally:
            process.kill()
    assert "Traceback" not in Path("log").read_text()


def contest(*options, command=ARENA):
    program("bwrap")
    return site("serve", "club", "greedy", "--port", 0, "--games", 8, "--jobs", 1, *options, command=command)


def invite(*names, folder="club"):
    return [line.split("\t")[1] for line in arena("invite", folder, *names).stdout.splitlines()]


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def upload(client, token, content, name="../bot.py", **headers):
    return client.post("/api/submissions", files={"file": (name, content)}, headers=bearer(token) | headers)


def verdict(client, token, number):
    def status():
        return client.get(f"/api/submissions/{number}", headers=bearer(token)).json()

    wait_until(lambda: status()["status"] != "checking")
    return status()


def checked(client, token, content, name="bot.py"):
    return verdict(client, token, upload(client, token, content, name).raise_for_status().json()["id"])


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def standings(client):
    return {
        row["name"]: row for pool in client.get("/api/standings").json()["pools"] for row in pool["players"]
    }


def games_of(client, name):
    return standings(client).get(name, {}).get("games", 0)
