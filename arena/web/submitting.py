"""This module serves the routes that are private to one person: their page, uploads and forfeited games."""

import os
import re
from collections import Counter
from collections.abc import Callable

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from arena.store.inbox import OverQuotaError
from arena.web.addresses import redirect
from arena.web.forms import FORM_BYTES, length_of, read_fields, require_own_site
from arena.web.history import utc_time
from arena.web.pages import Pages
from arena.web.sessions import Sessions
from arena.web.site import Site
from arena.web.view import View

_OWN_PAGE = "submit/"


class Submitting:
    """This handles the requests by which people sign in, upload bots and see their own results."""

    def __init__(self, view: View, pages: Pages, sessions: Sessions, site: Site) -> None:
        self._view, self._pages, self._sessions, self._may_play = view, pages, sessions, site.play_time > 0
        self._largest_mb, self._most_an_hour = site.upload_size, site.upload_rate
        self._arriving = Counter[str]()
        """How many bytes of each person's uploads are being received, and so wait in temporary files."""

    def routes(self) -> list[Route]:
        return [
            Route("/api/submissions", self.upload_by_api, methods=["POST"]),
            Route("/api/submissions/{id:int}", self.status),
            Route("/submit", lambda request: redirect(request, _OWN_PAGE)),
            Route("/submit/", self.own_page),
            Route("/submit/", self.upload_by_page, methods=["POST"]),
            Route("/submit/sign-in", self.sign_in, methods=["POST"]),
            Route("/submit/sign-in", lambda request: redirect(request, _OWN_PAGE)),
            Route("/submit/games/{game:int}", self.own_game),
            Route("/submit/{token}", self.invitation),
            Route("/submit/{token}", self.upload_by_link, methods=["POST"]),
            # Such an address has been passed around, so it signs nobody in.
            Route("/submit/{token}/games/{game:int}", _public_game),
        ]

    def invitation(self, request: Request) -> Response:
        """Sign in the owner of the token in the address, and redirect to their own page."""
        return self._signed_in(request.path_params["token"], request)

    async def sign_in(self, request: Request) -> Response:
        [token] = await read_fields(request, "token")
        return await run_in_threadpool(self._signed_in, token, request)

    def own_page(self, request: Request, refusal: HTTPException | None = None) -> Response:
        if (person := self._sessions.visitor(request)) is None:
            has_ended = self._sessions.has_cookie(request)
            return self._pages.page(
                request,
                "sign_in.html",
                status=401 if has_ended or "part" in request.query_params else 200,
                ended=has_ended,
                may_join=self._view.inbox.takes_joiners(),
            )
        own: dict[str, object] = {
            "form_key": self._sessions.form_key(request),
            "may_play": self._may_play,
            "refusal": refusal.detail if refusal else "",
            "deadline": self._view.inbox.deadline(),
            "submissions": [
                (each, utc_time(each.received)) for each in self._view.inbox.of_person(person)[:20]
            ],
            "limits": f"Up to {self._largest_mb:,} MB, and {self._most_an_hour:,} uploads an hour. "
            f"{self._view.inbox.disk_use(person)}",
        }
        return self._pages.history(request, person, own, refusal.status_code if refusal else 200)

    def own_game(self, request: Request) -> Response:
        person = self._sessions.visitor(request)
        return self._pages.game(request, person) if person else _public_game(request)

    def status(self, request: Request) -> Response:
        for each in self._view.inbox.of_person(self._sessions.bearer(request)):
            if each.id == request.path_params["id"]:
                return JSONResponse({"status": each.status, "reason": each.reason})
        raise HTTPException(404, "You have no such submission.")

    async def upload_by_api(self, request: Request) -> Response:
        return JSONResponse({"id": await self._upload(request, lambda: self._sessions.bearer(request))}, 202)

    async def upload_by_link(self, request: Request) -> Response:
        await self._upload(request, lambda: self._sessions.owner(request.path_params["token"]))
        return await run_in_threadpool(self.invitation, request)

    async def upload_by_page(self, request: Request) -> Response:
        try:
            await self._upload(request, lambda: self._sessions.signed_in(request), needs_form_key=True)
        except HTTPException as refusal:
            if refusal.status_code == 401:
                raise
            return await run_in_threadpool(self.own_page, request, refusal)
        return redirect(request, _OWN_PAGE)

    def _signed_in(self, token: str, request: Request) -> Response:
        return self._sessions.sign_in(token, request, redirect(request, _OWN_PAGE))

    def _require_in_time(self) -> None:
        if (deadline := self._view.inbox.deadline()).has_passed:
            raise HTTPException(403, f"{deadline} Your last working bot plays on.")

    async def _upload(
        self, request: Request, sender: Callable[[], str], *, needs_form_key: bool = False
    ) -> int:
        """Store the request's file in the inbox, and return the submission's id.

        `sender` returns whose upload it is, or raises `HTTPException`. So does this method if the upload is
        refused.
        """
        person = await run_in_threadpool(sender)
        require_own_site(request)
        await run_in_threadpool(self._require_in_time)
        if (length := length_of(request)) > (self._largest_mb << 20) + FORM_BYTES:
            raise HTTPException(413, f"The upload is larger than the limit of {self._largest_mb:,} MB.")
        use = await run_in_threadpool(self._view.inbox.disk_use, person)
        use = use._replace(waiting=use.waiting + self._arriving[person])
        if length > use.room + FORM_BYTES:
            raise HTTPException(413, use.refusal())
        self._arriving[person] += length
        try:
            name, content, form_key = await _read_form(request)
        finally:
            self._arriving[person] -= length
        if needs_form_key:
            self._sessions.require_form_key(request, form_key)
        # The deadline may have passed, or the host have withdrawn them, while it arrived.
        await run_in_threadpool(self._require_in_time)
        await run_in_threadpool(sender)
        try:
            added = await run_in_threadpool(self._view.inbox.add, person, name, content, self._most_an_hour)
        except OverQuotaError as error:
            raise HTTPException(413, str(error)) from None
        if added is None:
            raise HTTPException(429, f"The limit is {self._most_an_hour:,} uploads an hour. Try again later.")
        return added


def _public_game(request: Request) -> Response:
    return redirect(request, f"games/{request.path_params['game']}")


async def _read_form(request: Request) -> tuple[str, bytes, str]:
    """Read an upload's form, and return a safe name for the file, its content and the form's key."""
    async with request.form(max_files=1, max_fields=8) as form:
        if not isinstance(file := form.get("file"), UploadFile) or not (content := await file.read()):
            raise HTTPException(400, "Send a file that is not empty, in the form field `file`.")
        form_key = str(form.get("key", ""))
    name = re.sub(r"[^\w.+ -]", "_", os.path.basename((file.filename or "").replace("\\", "/")))
    return name[-60:].lstrip(".- ") or "bot", content, form_key
