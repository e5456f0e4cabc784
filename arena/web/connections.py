"""Closing connections whose clients stall. Uvicorn itself times only the silence that follows an answer."""

import asyncio

from uvicorn.protocols.http.h11_impl import H11Protocol

PATIENCE_SECONDS = 20.0
"""How many seconds a client has to send a request's head or `LEAST_BYTES` of its body, or
to take an answer.
"""
LEAST_BYTES = 10_000
_TIMED_OUT = b"HTTP/1.1 408 Request Timeout\r\nConnection: close\r\nContent-Length: 0\r\n\r\n"


class ImpatientProtocol(H11Protocol):
    """An HTTP protocol that closes a connection whose client keeps the site waiting for
    `PATIENCE_SECONDS`.
    """

    _timer: asyncio.TimerHandle | None = None
    _received = 0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._wait_anew()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        if self._timer:
            self._timer.cancel()

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        # A head that trickles in earns no time, nor does the body of a request that has been refused.
        if self._is_answering():
            self._received += len(data)
            if self._received >= LEAST_BYTES or not self.cycle.more_body:
                self._wait_anew()

    def on_response_complete(self) -> None:
        self._wait_anew()
        super().on_response_complete()

    def _is_answering(self) -> bool:
        return self.cycle is not None and not self.cycle.response_complete

    def _wait_anew(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer, self._received = self.loop.call_later(PATIENCE_SECONDS, self._give_up), 0

    def _give_up(self) -> None:
        if self._is_answering() and not self.flow.write_paused:
            # The site is the slow one here, so the client gets more time.
            if self.flow.read_paused or not self.cycle.more_body:
                self._wait_anew()
                return
            if not self.cycle.response_started:
                self.transport.write(_TIMED_OUT)
        self.transport.abort()
