"""This module serves `/how`, from which an entrant learns all that they need to enter, and its downloads."""

import shlex
from collections.abc import Iterator
from urllib.parse import quote

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from arena.bots import STARTERS, can_run, starter_source
from arena.competitions.openings import BOOK, is_file
from arena.games import Game
from arena.model import Limit, Tournament
from arena.protocols.adapted import bundled_adapters
from arena.settings.values import DEFAULT_LIMIT, limit_values
from arena.solver import book
from arena.text import counted
from arena.web.checker import usual_deadline
from arena.web.pages import Pages
from arena.web.site import Site
from arena.web.view import View

_LANGUAGES = {"python": "Python", "cpp": "C++", "js": "JavaScript", "java": "Java", "rust": "Rust"}
_SET_BY_THE_HOST = {
    "adapter": "an adapter, which says how your function is called",
    "with_": "some files, which are laid over yours",
    "build": "the command that builds a project",
}


class Guide:
    """The guide tells entrants the contest's terms as they are now. It gives away no path and no seed."""

    def __init__(self, view: View, pages: Pages, site: Site) -> None:
        self._view, self._pages, self._site = view, pages, site

    def routes(self) -> list[Route]:
        return [
            Route("/how", self.how),
            Route("/how/starters/{file}", self.starter),
            Route("/how/rules", self.rules_file),
        ]

    def how(self, request: Request) -> Response:
        run, inbox = self._view.run, self._view.inbox
        allowance = inbox.allowance()
        uploads = [
            ("Size of an upload", f"{self._site.upload_size:,} MB"),
            ("Uploads an hour", f"{self._site.upload_rate:,}"),
            ("Disk for all your versions", f"{allowance.quota_mb:,} MB"),
            ("Time to build and check", f"{allowance.check_seconds or usual_deadline(run.limit):g} s"),
        ]
        if self._site.play_time:
            uploads.append(("Playing your own bot", f"{self._site.play_time:,} s of its time an hour"))
        return self._pages.page(
            request,
            "how.html",
            limits=[*_limits(run), *uploads],
            is_timed=(run.limit or DEFAULT_LIMIT).timed,
            first_moves=self._view.rules.start().legal_moves(),
            openings=_openings(run.openings),
            starters={_LANGUAGES[language]: file for language, file in STARTERS.items() if can_run(file)},
            command=_check_command(run, self._view.rules),
            installs=run.for_entries.get("install"),
            to_ask_for=[words for key, words in _SET_BY_THE_HOST.items() if _is_private(run, key)],
            may_join=inbox.takes_joiners(),
            deadline=inbox.deadline(),
        )

    def starter(self, request: Request) -> Response:
        if (file := request.path_params["file"]) not in STARTERS.values():
            raise HTTPException(404, "There is no such starter.")
        return _download(file, starter_source(file))

    def rules_file(self, request: Request) -> Response:
        if not (file := self._view.rules.file):
            raise HTTPException(404, "This game comes with the arena, so it has no file.")
        return _download(file.name, file.encoded())


def _download(name: str, content: bytes) -> Response:
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}
    return Response(content, media_type="application/octet-stream", headers=headers)


def _thinking(limit: Limit) -> str:
    if limit.bank:
        return f"{limit.bank / 1000:g} s a game, plus {limit.increment / 1000:g} s a move"
    if limit.movetime:
        return f"{limit.movetime:,} ms a move"
    return f"to depth {limit.depth:,}" if limit.depth else f"{counted(limit.nodes, 'node')} a move"


def _limits(run: Tournament) -> Iterator[tuple[str, str]]:
    limit, conditions = run.limit or DEFAULT_LIMIT, run.conditions
    yield "Thinking", _thinking(limit)
    if limit.timed:
        yield "Grace on the clock", f"{conditions.margin:,} ms"
    else:
        yield "Longest move", f"{conditions.hang:g} s"
    yield "Time to get ready", f"{conditions.startup:g} s"
    yield "Memory", f"{conditions.memory:,} MB" if conditions.memory else "no limit"
    yield "Processes", f"{conditions.processes:,}"


def _openings(openings: str) -> str:
    if openings == "none":
        return "Every game starts from the first position."
    if is_file(openings):
        start = "a position from the host's own list"
    elif openings == BOOK:
        start = f"a position that is {book.PLIES} moves in, which is usually a draw with perfect play"
    else:
        start = f"a position that is {counted(int(openings.partition(':')[2]), 'random move')} in"
    return f"Each pair of games starts from {start}. So your bot must be able to take over a game under way."


def _is_private(run: Tournament, key: str) -> bool:
    """Return whether the host has set this key to something of their own, which may hold a path."""
    value = run.for_entries.get(key)
    return bool(value) and not (key == "adapter" and value in bundled_adapters())


def _check_command(run: Tournament, game: Game) -> str:
    """Return the command that checks the Python starter under the contest's conditions."""
    _, colon, options = game.spec.partition(":")
    limit, conditions = run.limit or DEFAULT_LIMIT, run.conditions
    values = {
        "game": f"./{game.file.name}{colon}{options}" if game.file else game.spec,
        **limit_values(limit),
        **({"margin": conditions.margin} if limit.timed else {"hang": f"{conditions.hang:g}"}),
        "startup": f"{conditions.startup:g}",
        "memory": conditions.memory,
        "processes": conditions.processes,
    }
    if (adapter := run.for_entries.get("adapter")) and not _is_private(run, "adapter"):
        values["adapter"] = adapter
    words = [word for key, value in values.items() for word in (f"--{key}", str(value))]
    words += ["--sandbox", *(["--install"] if run.for_entries.get("install") else [])]
    return shlex.join(["arena", "check", STARTERS["python"], *words])
