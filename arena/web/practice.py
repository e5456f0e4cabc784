"""This module lets a person play against their own bot on a contest's site, on the board's page.

Nothing of such a game is stored, and the rated games always come first. The bots of all people take turns
on one core that those games leave free, and a bot's process lasts only for its move.
"""

import secrets
from collections import defaultdict, deque
from contextlib import closing
from time import monotonic

from msgspec.structs import replace
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from arena.analysis.own_output import without_paths
from arena.errors import InputError
from arena.model import Engine
from arena.model.roles import Submission
from arena.report.page.playing import render_practice
from arena.web.addresses import redirect
from arena.web.board.engines import Adviser, NoAnswerError
from arena.web.board.positions import position_of, state_after
from arena.web.board.questions import answer_by, read_question
from arena.web.board.worker import Worker
from arena.web.pages import Pages
from arena.web.sessions import Sessions
from arena.web.view import View

_HOUR = 3600
_LOWEST_PRIORITY = ("nice", "-n", "19")
"""This goes before a bot's command, for the rated games that begin while it thinks."""
_NO_FREE_CORE = "The rated games come first, and need every core just now. Your bot moves when one is free."


class Practice:
    """This serves the page on which a person plays their current version, and asks it for its moves."""

    def __init__(
        self, view: View, pages: Pages, sessions: Sessions, seconds_an_hour: int, *, has_spare_core: bool
    ) -> None:
        """`has_spare_core` says whether a core of this machine is free even while rated games are played."""
        self._view, self._pages, self._sessions = view, pages, sessions
        self._seconds_an_hour, self._has_spare_core = seconds_an_hour, has_spare_core
        self._rules, self._bots = Worker(), Worker()
        self._spent = defaultdict[str, deque[tuple[float, float]]](deque)
        """When each of a person's recent moves ended, and how many seconds it took."""

    def routes(self) -> list[Route]:
        return [
            Route("/submit/play", self.page),
            Route("/submit/api/position", self.position, methods=["POST"]),
            Route("/submit/api/ask", self.ask, methods=["POST"]),
        ]

    def page(self, request: Request) -> Response:
        person = self._sessions.visitor(request)
        if not (self._seconds_an_hour and person and self._view.bot_of(person)):
            return redirect(request, "submit/")
        secret = self._sessions.form_key(request)
        return HTMLResponse(
            render_practice(self._view.rules, self._pages.title(), secret, self._seconds_an_hour)
        )

    async def position(self, request: Request) -> Response:
        await run_in_threadpool(self._asker, request)
        asked = await read_question(request)
        try:
            return await answer_by(
                self._rules, lambda: position_of(self._view.rules, asked.moves, asked.ply), request
            )
        except InputError as error:
            raise HTTPException(422, str(error)) from None

    async def ask(self, request: Request) -> Response:
        person = await run_in_threadpool(self._asker, request)
        asked = await read_question(request)
        try:
            return await answer_by(self._bots, lambda: self._move(person, asked.moves), request)
        except (InputError, NoAnswerError) as error:  # Any other error is the host's business.
            raise HTTPException(422, without_paths(str(error))) from None

    def _asker(self, request: Request) -> str:
        person = self._sessions.signed_in(request)
        self._sessions.require_form_key(request, request.headers.get("X-Secret", ""))
        return person

    def _move(self, person: str, moves: list[str]) -> dict[str, object]:
        if not (engine := self._view.bot_of(person)):
            raise HTTPException(404, "You have no bot that is playing.")
        self._require_time_left(person)
        if not self._has_spare_core and self._view.state() != "resting":
            raise HTTPException(503, _NO_FREE_CORE, {"Retry-After": "2"})
        state, started = state_after(self._view.rules, moves), monotonic()
        try:
            with closing(self._adviser(engine)) as adviser:
                answer = adviser.ask(state)
        finally:
            self._spent[person].append((monotonic(), monotonic() - started))
        assert isinstance(engine.role, Submission)
        return answer | {"name": f"Version {engine.role.number}", "log": without_paths(str(answer["log"]))}

    def _adviser(self, engine: Engine) -> Adviser:
        # A bot can show its seed to its owner, so that must tell nothing of the rated games' seeds.
        conditions = replace(self._view.run.conditions, seed=secrets.randbits(63))
        return Adviser(replace(engine, command=(*_LOWEST_PRIORITY, *engine.command)), conditions)

    def _require_time_left(self, person: str) -> None:
        recent, an_hour_ago = self._spent[person], monotonic() - _HOUR
        while recent and recent[0][0] < an_hour_ago:
            recent.popleft()
        if sum(seconds for _, seconds in recent) >= self._seconds_an_hour:
            limit = f"{self._seconds_an_hour:,} s in an hour"
            raise HTTPException(429, f"Your bot has used its time here, which is {limit}. Try again later.")
