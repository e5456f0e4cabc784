"""A worker process: referees the blocks that it is sent."""

import logging
import multiprocessing
import os
import signal
import threading
from collections import deque
from logging.handlers import QueueHandler
from multiprocessing.connection import Connection, wait
from typing import Any

from msgspec import msgpack

from arena.model import Block, Delivery, Job, Record, Setup, Void
from arena.plan.fingerprint import changed_files
from arena.play.referee import Referee

_DELIVERY_INTERVAL = 0.05
"""Seconds. Games go home in groups, since a message for each would cost as much as several moves."""
_decode_block = msgpack.Decoder(Block).decode


class _Outbox:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._waiting: deque[Record | Void | Job | str] = deque()
        self._lock = threading.Lock()
        self.add = self._waiting.append

    def send(self) -> None:
        with self._lock:
            if not self._waiting:
                return
            delivery = Delivery()
            for _ in range(len(self._waiting)):
                match item := self._waiting.popleft():
                    case Record():
                        delivery.records.append(item)
                    case Void():
                        delivery.voids.append(item)
                    case Job():
                        delivery.returned.append(item)
                    case str():
                        delivery.warnings.append(item)
            self._connection.send_bytes(msgpack.encode(delivery))

    def send_while_parent_lives(self) -> None:
        parent = multiprocessing.parent_process()
        try:
            while parent and not wait([parent.sentinel], _DELIVERY_INTERVAL):
                self.send()
        finally:
            # Even in the middle of a move. The engines' guards see to the rest.
            os._exit(1)


def serve(
    connection: Connection,
    log_queue: Any,
    setup: Setup,
    safe_path: str | None,
) -> None:
    """Play blocks until an empty message comes. `safe_path` is the user's own PYTHONSAFEPATH."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
    if safe_path is None:
        del os.environ["PYTHONSAFEPATH"]
    log = logging.getLogger("arena")
    log.handlers, log.propagate = [QueueHandler(log_queue)], False
    log.setLevel(logging.INFO)
    outbox = _Outbox(connection)
    threading.Thread(target=outbox.send_while_parent_lives, daemon=True).start()
    referee = Referee(setup, outbox.add, changed_files)
    try:
        while message := connection.recv_bytes():
            for outcome in referee.play_block(_decode_block(message)):
                outbox.add(outcome)
            outbox.send()
        referee.close()
    except (EOFError, ConnectionError):
        os._exit(1)
    except Exception:
        log.exception("the worker failed")
