"""The life of a worker process, which referees the blocks that it is sent."""

import gc
import logging
import multiprocessing
import os
import signal
import threading
from collections import deque
from multiprocessing.connection import Connection, wait

from msgspec import msgpack

from arena.bots import changed_in_play
from arena.model import Conditions, Delivery, Job, LogLine, Record, Void
from arena.model.game import Order, Position, Receipt
from arena.referee import Referee

SECONDS_TO_QUIT = 1.2
"""How long an idle worker is given to end its engines and exit, before it is killed."""
_DELIVERY_INTERVAL = 0.05
"""The seconds between deliveries. A message for each game would cost as much as several moves."""
_MORE, _LAST = b"+", b"."
_decode_order = msgpack.Decoder(Order).decode
_decode_delivery = msgpack.Decoder(Delivery).decode


def decode_delivery(message: bytes) -> Delivery:
    return _decode_delivery(message[1:])


def ends_block(message: bytes) -> bool:
    """Say whether a worker's message is the last for its block."""
    return message.startswith(_LAST)


class _Outbox:
    """Collects what a worker has to report, and sends it in deliveries from a thread.

    That thread also ends the process when the descriptor `lifeline` closes, as it does when the parent dies.
    """

    def __init__(self, connection: Connection, lifeline: int) -> None:
        self._connection = connection
        self._waiting: deque[Record | Void | Job | LogLine | Position | Receipt | str] = deque()
        self._lock = threading.Lock()
        self.add = self._waiting.append
        threading.Thread(target=self._send_while_parent_lives, args=(lifeline,), daemon=True).start()

    def send(self, *, last_of_block: bool = False) -> None:
        with self._lock:
            if not (self._waiting or last_of_block):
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
                    case LogLine():
                        delivery.log.append(item)
                    case Position():
                        delivery.positions.append(item)
                    case Receipt():
                        delivery.receipts.append(item)
                    case str():
                        delivery.warnings.append(item)
            self._connection.send_bytes((_LAST if last_of_block else _MORE) + msgpack.encode(delivery))

    def send_at_once(self, receipt: Receipt) -> None:
        self.add(receipt)
        self.send()

    def _send_while_parent_lives(self, lifeline: int) -> None:
        try:
            while not wait([lifeline], _DELIVERY_INTERVAL):
                self.send()
        finally:
            # The worker ends even in the middle of a move. Each engine's guard then ends its engine.
            os._exit(1)


class _LogToOutbox(logging.Handler):
    def __init__(self, outbox: _Outbox) -> None:
        super().__init__()
        self._outbox = outbox

    def emit(self, record: logging.LogRecord) -> None:
        self._outbox.add(LogLine(record.levelno, self.format(record)))


def play_blocks(
    connection: Connection, lifeline: int, conditions: Conditions, log_handler: logging.Handler | None = None
) -> None:
    """Referee each order that comes on `connection` and send back deliveries, until an empty message comes.

    The process ends at once if the descriptor `lifeline` closes. Without a `log_handler`, whatever is logged
    travels in the deliveries.
    """
    outbox = _Outbox(connection, lifeline)
    log = logging.getLogger("arena")
    log.handlers, log.propagate = [log_handler or _LogToOutbox(outbox)], False
    log.setLevel(logging.INFO)
    referee = Referee(conditions, outbox.add, changed_in_play, outbox.add, outbox.send_at_once)
    # A collection would be charged to whichever engine is to move, so make them short and rare.
    gc.freeze()
    gc.set_threshold(10_000)
    try:
        while message := connection.recv_bytes():
            for outcome in referee.play_block(_decode_order(message)):
                outbox.add(outcome)
            outbox.send(last_of_block=True)
        referee.close()
    except (EOFError, ConnectionError):
        os._exit(1)
    except Exception:
        log.exception("the worker failed")
        outbox.send()


def serve(
    connection: Connection, log_handler: logging.Handler | None, conditions: Conditions, safe_path: str | None
) -> None:
    """Run a local worker, from the start of its process to the end.

    `safe_path` is the user's own PYTHONSAFEPATH.
    """
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
    if safe_path is None:
        del os.environ["PYTHONSAFEPATH"]
    parent = multiprocessing.parent_process()
    assert parent is not None
    play_blocks(connection, parent.sentinel, conditions, log_handler)
