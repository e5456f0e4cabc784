"""This module reads what the board's page asks, and waits for a worker to answer it."""

import asyncio
from collections.abc import Callable
from typing import Annotated

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from arena.web.board.worker import Worker
from arena.web.forms import length_of

_MOST_BYTES = 1_000_000
_SECONDS_BETWEEN_LOOKS = 0.02
_Count = Annotated[int, msgspec.Meta(ge=0)]


class Question(msgspec.Struct, forbid_unknown_fields=True):
    """A question is the body of every request. Each kind of request reads only the fields that it needs."""

    moves: list[str] = []
    ply: _Count = 0
    engine: _Count = 0
    """The engine's place among those that the command named. The page has no other way to name a program."""
    game: int = 0
    weak: bool = False


async def read_question(request: Request) -> Question:
    if length_of(request) > _MOST_BYTES:
        raise HTTPException(413, f"The request is larger than the limit of {_MOST_BYTES:,} bytes.")
    try:
        return msgspec.json.decode(await request.body(), type=Question)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise HTTPException(400, f"The request cannot be read: {error}") from None


async def answer_by(worker: Worker, task: Callable[[], object], request: Request) -> Response:
    """Return the task's result as JSON. Raises `ClientDisconnect` as soon as the page drops the request."""
    answer = asyncio.wrap_future(worker.submit(task))
    try:
        while not (await asyncio.wait([answer], timeout=_SECONDS_BETWEEN_LOOKS))[0]:
            if await request.is_disconnected():
                raise ClientDisconnect
        return Response(msgspec.json.encode(answer.result()), media_type="application/json")
    finally:
        answer.cancel()
