"""How the log of a forked worker reaches the run's log: through multiprocessing-logging."""

import logging
import multiprocessing
import threading
from time import monotonic

from multiprocessing_logging import install_mp_handler, uninstall_mp_handler

SECONDS_TO_DRAIN = 0.3
"""How long to wait for a log to close. The library notices within 0.2 s that it has been asked to."""


class _ToRunLog(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        logging.getLogger("arena").handle(record)


class WorkerLog:
    """One forked worker's log. Make it before the fork, and have the worker log to `handler`.

    Each worker has a logger of its own, and so a queue of its own, because a worker that is killed while it
    writes to a shared queue would hang all the others.
    """

    def __init__(self, name: str) -> None:
        self._logger = logging.Logger(name)  # It is in no registry, so that it goes with its worker.
        self._logger.addHandler(_ToRunLog())
        # The library goes by the default start method, which need not be the one that this worker gets.
        default = multiprocessing.get_start_method(allow_none=True)
        multiprocessing.set_start_method("fork", force=True)
        try:
            install_mp_handler(self._logger)
        finally:
            multiprocessing.set_start_method(default, force=True)
        [self.handler] = self._logger.handlers
        # Closing takes seconds if the worker was killed in the middle of a line, and nobody should wait.
        self._closing = threading.Thread(target=self.handler.close, daemon=True)

    def close(self, *, ended_cleanly: bool) -> None:
        """Begin to close the log of a worker that has ended. This returns at once."""
        if ended_cleanly:
            # A last line wakes the library's reader, so that it sees the request to close sooner.
            # It must come first, as closing shuts the queue. A killed worker may still hold the queue's lock.
            self._logger.info("%s has ended", self._logger.name)
        uninstall_mp_handler(self._logger)
        self._closing.start()

    def wait_until_closed(self, deadline: float) -> None:
        """Wait until the worker's last lines are in the run's log, or until `monotonic()` is `deadline`."""
        self._closing.join(max(deadline - monotonic(), 0))
