"""The web server, which runs in a thread beside the runner's loop and never in a worker."""

import asyncio
import socket
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import Message, Receive, Scope, Send

from arena.errors import ArenaError
from arena.text import printable
from arena.web.addresses import redirect
from arena.web.connections import ImpatientProtocol

MOST_CONNECTIONS = 500
_HEADERS = [
    ("Referrer-Policy", "no-referrer"),
    ("X-Content-Type-Options", "nosniff"),
    ("Content-Security-Policy", "frame-ancestors 'none'"),
]


@contextmanager
def serving(is_open: threading.Event, routes: Sequence[Route], host: str, port: int) -> Iterator[str]:
    """Serve `routes` in a thread while the `with` block runs, and yield the site's URL.

    Requests wait until `is_open` is set. Raises `ArenaError` if the port cannot be listened on.
    """
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise ArenaError(f"cannot listen on {printable(host)}, port {port}: {error.strerror}.") from None
    handlers = {HTTPException: _refusal, ArenaError: _failure, ClientDisconnect: _failure}
    site = Starlette(routes=routes, exception_handlers=handlers)
    # Starlette's own redirects are absolute, which would break behind a proxy.
    site.router.redirect_slashes = False

    async def answer_once_open(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_uncached(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).setdefault("Cache-Control", "no-store")
            await send(message)

        while not is_open.is_set():
            await asyncio.sleep(0.05)
        await site(scope, receive, send_uncached)

    config = uvicorn.Config(
        answer_once_open,
        http=ImpatientProtocol,
        lifespan="off",
        ws="none",
        log_config=None,
        log_level="critical",
        access_log=False,  # An invitation may hold a token.
        limit_concurrency=MOST_CONNECTIONS,
        headers=_HEADERS,
        server_header=False,
        timeout_graceful_shutdown=1,
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    try:
        yield f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/"
    finally:
        server.should_exit = True
        thread.join(3)


def _refusal(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    path = request.scope["path"]
    if error.status_code == 404 and path.endswith("/") and path.strip("/"):
        return redirect(request, path.strip("/"), 307)
    if path.startswith(("/api/", "/submit/api/")):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    return PlainTextResponse(error.detail, error.status_code)


def _failure(request: Request, error: Exception) -> Response:
    """Answer a request that failed with a general 503, since the error's own message may hold a path."""
    return _refusal(request, HTTPException(503, "The site could not do that just now."))
