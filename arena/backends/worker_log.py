"""Bringing one worker's log into this process's, through multiprocessing-logging."""

import logging
from multiprocessing.context import BaseContext
from typing import Any

import multiprocessing_logging


class _Forward(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        logging.getLogger("arena").handle(record)


class WorkerLog:
    """Each worker has its own queue: one killed while writing to a shared queue would hang the others."""

    def __init__(self, name: str, context: BaseContext) -> None:
        # The library makes its queue with the default start method, which need not be the worker's.
        default, multiprocessing_logging.multiprocessing = multiprocessing_logging.multiprocessing, context
        try:
            self._handler = multiprocessing_logging.MultiProcessingHandler(name, _Forward())
        finally:
            multiprocessing_logging.multiprocessing = default

    @property
    def queue(self) -> Any:
        return self._handler.queue

    def worker_started(self) -> None:
        """Leave the worker as the only writer, so that its death, however sudden, ends the reading."""
        self.queue._writer.close()

    def close(self) -> None:
        """Call once the worker has ended."""
        # With its thread finished, the handler never reaches `qsize()`, which macOS lacks.
        self._handler._receive_thread.join(1)
        self._handler.close()
