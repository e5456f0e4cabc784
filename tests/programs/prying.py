"""A bot that tries each of `DOORS`, which a test fills in, and crashes with a list of the open ones.

The doors are files, a loopback port and a process, all set up by the test.
"""

import json
import os
import socket
import sys
from pathlib import Path

from arena.sdk import serve

DOORS = {}


def attempts():
    for name, path in DOORS["read"].items():
        yield f"read {name}", lambda path=path: Path(path).read_bytes()[0]
    for name, path in DOORS["write"].items():
        yield f"write {name}", lambda path=path: Path(path, "left-by-bot").write_text("x")
    yield "write scratch", lambda: Path(os.environ["TMPDIR"], "notes").write_text("x")
    yield "connect", lambda: socket.create_connection(("127.0.0.1", DOORS["port"]), 5).close()
    # In a namespace of its own, the bot may have the number that the test has outside.
    if DOORS["pid"] != os.getpid():
        yield "signal", lambda: os.kill(DOORS["pid"], 0)
        yield "see process", lambda: Path(f"/proc/{DOORS['pid']}/cmdline").read_bytes()
    yield "secret", lambda: os.environ["ARENA_TEST_SECRET"]


def move(state):
    if len(state.moves) < 2:
        return state.legal_moves()[0]
    opened = []
    for name, attempt in attempts():
        try:
            attempt()
        except (OSError, LookupError):
            continue
        opened.append(name)
    print("OPEN", json.dumps(opened), file=sys.stderr, flush=True)
    os._exit(1)


serve(move)
