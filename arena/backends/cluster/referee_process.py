"""Runs a referee as a subprocess of a Dask worker.

Inside the worker, the time that Dask's own threads take would be charged to the engines' clocks.
"""

import os
import subprocess
import sys
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection

from msgspec import msgpack

from arena.backends.worker import SECONDS_TO_QUIT, play_blocks
from arena.model import Conditions


class RefereeProcess:
    """A Dask worker's handle on one referee.

    The referee ends when its stdin closes, however the worker dies.
    """

    def __init__(self, conditions: Conditions) -> None:
        self.connection, far_end = Pipe()
        with far_end:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(far_end.fileno())],
                stdin=subprocess.PIPE,
                pass_fds=[far_end.fileno()],
                start_new_session=True,
            )
        self.connection.send_bytes(msgpack.encode(conditions))

    def ask_to_end(self) -> None:
        with suppress(OSError):
            self.connection.send_bytes(b"")

    def end(self, *, at_once: bool) -> None:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(0 if at_once else SECONDS_TO_QUIT)
        self._process.kill()
        self._process.communicate()


def _main(connection: Connection) -> None:
    conditions = msgpack.decode(connection.recv_bytes(), type=Conditions)
    play_blocks(connection, sys.stdin.fileno(), conditions)


if __name__ == "__main__":
    os.set_inheritable(int(sys.argv[1]), False)
    _main(Connection(int(sys.argv[1])))
