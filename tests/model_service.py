"""A chat completions service on loopback, which follows a script and records what it is asked.

with ModelService(lambda request: says(f"Final answer: {request.legal[0]}")) as service:
    arena("run", service.engine(), "random")
"""

import json
import re
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

TOKENS = 100
"""What each answer costs, unless a script says otherwise."""


class Request(NamedTuple):
    path: str
    headers: dict
    """The headers, by their names in lower case."""
    body: dict

    @property
    def prompt(self):
        """The last message."""
        return self.body["messages"][-1]["content"]

    @property
    def legal(self):
        return re.findall(r"(?m)^Legal moves: (.*)", self.prompt)[-1].split()

    @property
    def is_trial(self):
        return self.prompt.startswith("This is a test of the connection.")

    @property
    def attempt(self):
        """Which try at its move this is, from 1."""
        return (len(self.body["messages"]) + 1) // 2


class Response(NamedTuple):
    body: object
    """Bytes, or else data to send as JSON. With None the connection is closed, and nothing is sent."""
    status: int = 200
    headers: tuple = ()
    seconds: float = 0
    """How long to wait first. The wait ends when the service does."""


def says(content, finish_reason="stop", tokens=TOKENS, seconds=0, **fields):
    """A completion, with `fields` such as `refusal` in its message. With no `tokens` it has no usage."""
    message = {"role": "assistant", "content": content, "refusal": None, **fields}
    choice = {"index": 0, "message": message, "logprobs": None, "finish_reason": finish_reason}
    body = {"id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice]}
    if tokens:
        body["usage"] = {"prompt_tokens": tokens - 1, "completion_tokens": 1, "total_tokens": tokens}
    return Response(body, seconds=seconds)


def refuses(status, message="No.", retry_after=None):
    error = {"message": message, "type": "invalid_request_error", "param": None, "code": None}
    return Response(
        {"error": error}, status, (("Retry-After", str(retry_after)),) * (retry_after is not None)
    )


def redirects(url):
    return Response(b"", 307, (("Location", url),))


def stalls():
    return Response(None, seconds=3600)


def first_legal(request):
    return says(f"The left looks good.\nFinal answer: {request.legal[0]}")


def in_turn(*responses, then=first_legal):
    """A script that passes every trial, gives these responses to the first other requests, and goes on."""
    waiting = list(responses)
    return lambda request: waiting.pop(0) if waiting and not request.is_trial else then(request)


class ModelService(ThreadingHTTPServer):
    """`script(request)` gives each `Response`, and may be replaced at any time."""

    request_queue_size = 256

    def __init__(self, script=first_legal):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.requests, self.ended = script, [], threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def engine(self, keys="", model="mock"):
        """The ENGINE argument of a model that this serves."""
        return f"llm:model={model},url={self.url}{',' * bool(keys)}{keys}"

    @property
    def asked(self):
        """The requests that were not trials."""
        return [request for request in self.requests if not request.is_trial]

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.ended.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):  # Engines are ended while they wait.
            super().handle()

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
        self.server.requests.append(request)
        is_known = self.path.partition("?")[0] == "/v1/chat/completions"
        response = (
            self.server.script(request) if is_known else refuses(404, f"Invalid URL (POST {self.path})")
        )
        self.server.ended.wait(response.seconds)
        if response.body is None:
            self.close_connection = True
            return
        content = response.body if isinstance(response.body, bytes) else json.dumps(response.body).encode()
        self.send_response(response.status)
        for header in (
            ("Content-Type", "application/json"),
            ("Content-Length", len(content)),
            *response.headers,
        ):
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass
