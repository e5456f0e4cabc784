"""These are the site's routes that anybody may read. None gives out a path, or anything that a bot wrote."""

import re
import zlib
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from arena.analysis.anonymity import anonymous_record
from arena.analysis.own_output import record_for
from arena.competitions import competition_of
from arena.errors import InputError
from arena.model import MoveLog, Record
from arena.report.page import render, templates
from arena.report.page.logs import shown_logs
from arena.report.page.replays import Replay, replay_of
from arena.store.reader import RunReader
from arena.text import short_names
from arena.web.addresses import root_of
from arena.web.view import View


class Pages:
    def __init__(self, view: View) -> None:
        self._view = view
        self._live_game = lru_cache(maxsize=64)(self._encoded_game)

    def routes(self) -> list[Route]:
        return [
            Route("/", self.home),
            Route("/people/{name:path}", self.person),
            Route("/games/{game:int}", self.game),
            Route("/api/standings", self.standings),
            Route("/api/scoreboard", self.scoreboard),
            Route("/api/live", self.live),
            Route("/api/show", self.show),
            Route("/api/state", self.state),
        ]

    def title(self) -> str:
        return f"{self._view.rules.title} {competition_of(self._view.run.kind).title.lower()}"

    def page(
        self,
        request: Request,
        template: str,
        record: Record | None = None,
        status: int = 200,
        logs: Sequence[MoveLog] = (),
        **values: Any,
    ) -> Response:
        """Serve a page. Its replay of `record` has these `logs`, and never the record's own."""
        view = self._view
        names, replays = ([], []) if record is None else (self._names(record), [self._replay(record)])
        for replay in replays:
            replay.logs = shown_logs(logs)
        html = render(
            template,
            names,
            view.rules,
            replays,
            title=self.title(),
            root=root_of(request),
            is_contest=view.stays_open,
            **values,
        )
        return HTMLResponse(html, status)

    def home(self, request: Request) -> Response:
        view = self._view
        return self.page(
            request,
            "live.html",
            scoreboard=view.show.first_score if view.show else view.scoreboard.html,
            is_show=bool(view.show),
            pace=view.pace,
        )

    def person(self, request: Request) -> Response:
        name = request.path_params["name"]
        if self._view.state() == "starting":
            raise HTTPException(503, "The site is starting. Try again in a moment.")
        if name not in self._view.scoreboard.histories.versions:
            raise HTTPException(404, "Nobody of that name has played.")
        return self.history(request, name)

    def history(
        self, request: Request, name: str, own: dict[str, object] | None = None, status: int = 200
    ) -> Response:
        """Serve a person's page, or with `?part` only what changes in it. `own` is for their eyes alone."""
        histories, outcome = self._view.scoreboard.histories, request.query_params.get("result", "")
        values: dict[str, Any] = {
            "own": own,
            "versions": histories.versions.get(name, []),
            "rank": histories.ranks.get(name),
            "listing": histories.listing(
                name, _number(request, "version"), outcome, _number(request, "page") or 1
            ),
        }
        if "part" in request.query_params:
            return HTMLResponse(
                templates().get_template("history.html").render(values, root=root_of(request))
            )
        return self.page(request, "person.html", status=status, name=name, **values)

    def game(self, request: Request, owner: str | None = None) -> Response:
        """Serve one game's replay.

        The evidence of a forfeit, and the log of a move, are shown only if the bot is `owner`'s.
        """
        try:
            with RunReader(self._view.folder, check=False) as run:
                record, engines = run.game(request.path_params["game"]), run.tournament.engines
        except InputError:
            raise HTTPException(404, "There is no such game.") from None
        own_seats = [
            seat
            for seat, index in enumerate(record.job.players, 1)
            if owner and engines[index].person == owner
        ]
        shown = record_for(record, own_seats)
        return self.page(request, "game.html", shown, logs=shown.logs)

    async def standings(self, request: Request) -> Response:
        return Response(self._view.scoreboard.json, media_type="application/json")

    async def scoreboard(self, request: Request) -> Response:
        html = self._view.scoreboard.html.encode()
        headers = {"ETag": f'"{zlib.crc32(html)}"', "Cache-Control": "no-cache"}
        if request.headers.get("If-None-Match") == headers["ETag"]:
            return Response(status_code=304, headers=headers)
        return HTMLResponse(html, headers=headers)

    async def live(self, request: Request) -> Response:
        record = self._view.game(_number(request, "game"), _number(request, "after"))
        content = self._live_game(msgspec.msgpack.encode(anonymous_record(record))) if record else b"null"
        return Response(content, media_type="application/json")

    def show(self, request: Request) -> Response:
        if not self._view.show:
            raise HTTPException(404, "This run is not played as a show.")
        acts = self._view.show.acts_from(_number(request, "from") or 0, self._viewed)
        return Response(msgspec.json.encode(acts), media_type="application/json")

    async def state(self, request: Request) -> Response:
        return JSONResponse({"state": self._view.state()})

    def _encoded_game(self, packed: bytes) -> bytes:
        return msgspec.json.encode(self._viewed(msgspec.msgpack.decode(packed, type=Record)))

    def _viewed(self, record: Record) -> dict[str, object]:
        names = self._names(record)
        return {"names": names, "short": short_names(names, 22), "game": self._replay(record)}

    def _names(self, record: Record) -> list[str]:
        return [self._view.public_name(index) for index in record.job.players]

    def _replay(self, record: Record) -> Replay:
        return replay_of(record, None, self._view.rules, list(range(len(record.job.players))))


def _number(request: Request, key: str) -> int | None:
    text = request.query_params.get(key, "")
    return int(text) if re.fullmatch("[0-9]{1,18}", text) else None
