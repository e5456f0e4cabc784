"""This module serves the page at which people sign themselves up, with the code that the host gave out."""

from collections import deque
from time import monotonic

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from arena.people.inviting import NameRefusedError, self_invited
from arena.store.inbox import Inbox
from arena.terminal import say
from arena.text import printable
from arena.web.addresses import redirect
from arena.web.forms import read_fields
from arena.web.pages import Pages
from arena.web.sessions import Sessions
from arena.web.view import View

_MINUTES_REMEMBERED = 10
_MOST_GUESSES_AN_ADDRESS = 30
_MOST_GUESSES = 1000


class _Guesses:
    """This remembers the latest tries at the code that were not right, so that guessing it takes too long."""

    def __init__(self) -> None:
        self._recent = deque[tuple[float, str]]()

    def count(self, address: str, *, is_right: bool) -> None:
        """Raise `HTTPException` if the code is wrong, or if too many were for this one to be answered."""
        while self._recent and self._recent[0][0] < monotonic() - 60 * _MINUTES_REMEMBERED:
            self._recent.popleft()
        own = sum(other == address for _, other in self._recent)
        if own >= _MOST_GUESSES_AN_ADDRESS or len(self._recent) >= _MOST_GUESSES:
            raise HTTPException(429, f"Too many wrong codes. Try again in {_MINUTES_REMEMBERED} minutes.")
        if not is_right:
            self._recent.append((monotonic(), address))
            raise HTTPException(403, "That is not the code. Capitals matter.")


class Joining:
    """This handles the requests by which people join a contest. At most `most_an_hour` of them may."""

    def __init__(self, view: View, pages: Pages, sessions: Sessions, most_an_hour: int) -> None:
        self._sessions = sessions
        self._view, self._pages, self._most_an_hour = view, pages, most_an_hour
        self._guesses = _Guesses()

    def routes(self) -> list[Route]:
        """Return the routes. The form is under `submit/`, where its answer can set the session's cookie."""
        return [
            Route("/join", lambda request: redirect(request, "submit/join")),
            Route("/submit/join", self.form),
            Route("/submit/join", self.join, methods=["POST"]),
        ]

    def form(self, request: Request, refusal: HTTPException | None = None, **typed: str) -> Response:
        inbox = self._view.inbox
        return self._pages.page(
            request,
            "join.html",
            status=refusal.status_code if refusal else 200,
            refusal=refusal.detail if refusal else "",
            closed=_why_closed(inbox),
            deadline=inbox.deadline(),
            typed=typed,
        )

    async def join(self, request: Request) -> Response:
        code, name = await read_fields(request, "code", "name")
        inbox = await run_in_threadpool(lambda: self._view.inbox)
        try:
            if closed := await run_in_threadpool(_why_closed, inbox):
                raise HTTPException(403, closed)
            is_right = await run_in_threadpool(inbox.is_join_code, code)
            self._guesses.count(request.client.host if request.client else "", is_right=is_right)
            return await run_in_threadpool(self._admit, request, inbox, name)
        except HTTPException as refusal:
            return await run_in_threadpool(self.form, request, refusal, code=code, name=name)

    def _admit(self, request: Request, inbox: Inbox, name: str) -> Response:
        opponents = [engine.name for engine in self._view.run.engines if not engine.person]
        try:
            joined = inbox.join(lambda people: self_invited(name, people, opponents), self._most_an_hour)
        except NameRefusedError as error:
            raise HTTPException(400, str(error)) from None
        if joined is None:
            raise HTTPException(429, f"Only {self._most_an_hour:,} people may join an hour. Try again later.")
        person, token = joined
        say(f"{printable(person)} has joined.")
        page = self._pages.page(request, "joined.html", name=person, token=token)
        return self._sessions.sign_in(token, request, page)


def _why_closed(inbox: Inbox) -> str:
    """Say why nobody can join now, or return "" if they can."""
    if not inbox.takes_joiners():
        return "This contest is by invitation. Ask the host for a link."
    return str(deadline) if (deadline := inbox.deadline()).has_passed else ""
