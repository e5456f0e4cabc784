"""The routes that need a token. There are no cookies, so another site has nothing to ride on."""

import os
import re
from functools import cached_property

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from arena.store.inbox import Inbox
from arena.web.pages import Pages
from arena.web.view import View

_FORM_BYTES = 4096
"""Room for what a form wraps round its file."""


class Submitting:
    def __init__(self, view: View, pages: Pages, largest_mb: int, most_an_hour: int) -> None:
        self._view, self._pages, self._largest_mb, self._most_an_hour = view, pages, largest_mb, most_an_hour

    def routes(self) -> list[Route]:
        return [
            Route("/api/submissions", self.upload, methods=["POST"]),
            Route("/api/submissions/{id:int}", self.status),
            Route("/submit/{token}", self.own_page),
            Route("/submit/{token}", self.upload, methods=["POST"]),
            Route("/submit/{token}/games/{game:int}", self.own_game),
        ]

    @cached_property
    def _inbox(self) -> Inbox:
        return Inbox(self._view.folder)

    async def upload(self, request: Request) -> Response:
        person = await run_in_threadpool(self._owner, request)
        if request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin"):
            raise HTTPException(403, "Uploads are not taken from other sites.")
        length, largest = request.headers.get("Content-Length", ""), self._largest_mb << 20
        if not length.isdecimal() or "Transfer-Encoding" in request.headers:
            raise HTTPException(411, "An upload needs a Content-Length.")
        if int(length) > largest + _FORM_BYTES:
            raise HTTPException(413, f"The upload is larger than the limit of {self._largest_mb:,} MB.")
        async with request.form(max_files=1, max_fields=8) as form:
            if not isinstance(file := form.get("file"), UploadFile) or not (content := await file.read()):
                raise HTTPException(400, "Send a file that is not empty, in the form field `file`.")
        name = re.sub(r"[^\w.+ -]", "_", os.path.basename((file.filename or "").replace("\\", "/")))
        name = name[-60:].lstrip(".- ") or "bot"
        added = await run_in_threadpool(self._inbox.add, person, name, content, self._most_an_hour)
        if added is None:
            raise HTTPException(429, f"The limit is {self._most_an_hour:,} uploads an hour. Try again later.")
        if "token" in request.path_params:
            return RedirectResponse(request.url.path, 303)
        return JSONResponse({"id": added}, 202)

    def status(self, request: Request) -> Response:
        for each in self._inbox.of_person(self._owner(request)):
            if each.id == request.path_params["id"]:
                return JSONResponse({"status": each.status, "reason": each.reason})
        raise HTTPException(404, "You have no such submission.")

    def own_page(self, request: Request) -> Response:
        person = self._owner(request)
        own = {
            "path": request.url.path,
            "submissions": self._inbox.of_person(person)[:20],
            "limits": f"Up to {self._largest_mb:,} MB, and {self._most_an_hour:,} uploads an hour.",
        }
        return self._pages.page(
            "person.html", name=person, versions=self._view.scoreboard.versions.get(person, []), own=own
        )

    def own_game(self, request: Request) -> Response:
        return self._pages.game(request, self._owner(request))

    def _owner(self, request: Request) -> str:
        scheme, _, bearer = request.headers.get("Authorization", "").partition(" ")
        token = request.path_params.get("token") or bearer.strip() * (scheme.lower() == "bearer")
        if (person := self._inbox.owner(token)) is None:
            raise HTTPException(401, "That token is not valid. Ask the host for a new one.")
        return person
