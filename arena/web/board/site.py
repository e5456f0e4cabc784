"""The board's routes, and the checks that keep other sites from using them."""

import secrets
from collections.abc import Callable, Sequence
from concurrent.futures import wait
from pathlib import Path
from threading import Event

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from arena.errors import ArenaError
from arena.games import Game, State
from arena.model import Conditions, Engine
from arena.report.page.playing import render_board
from arena.solver import is_solvable
from arena.web.board.engines import Adviser
from arena.web.board.positions import position_of, state_after
from arena.web.board.questions import Question, answer_by, read_question
from arena.web.board.stored import stored_game
from arena.web.board.worker import Worker

_SECONDS_TO_CLOSE = 2


class BoardSite:
    """The site answers only requests that were addressed to loopback, and questions only with `secret`."""

    def __init__(
        self,
        game: Game,
        engines: Sequence[Engine],
        conditions: Conditions,
        run: Path | None,
        ready_again: Callable[[str], Engine],
    ) -> None:
        """`ready_again` returns the engine of a name as its files are now."""
        self._ready_again = ready_again
        self.secret = secrets.token_urlsafe(24)
        self.ticket = secrets.token_urlsafe(24)
        """`open/TICKET` leads once to the secret. A browser is started with that, since `ps` shows it."""
        self._game, self._run, self._rules, self._judge = game, run, Worker(), None
        self._advisers = [(Worker(), Adviser(engine, conditions)) for engine in engines]
        if is_solvable(game):
            from arena.web.board.values import Judge

            self._judge = Judge(game)
        names = [engine.name for engine in engines]
        self._html = render_board(game, names, is_solved=is_solvable(game), has_run=run is not None)

    def routes(self) -> list[Route]:
        return [
            Route("/", self._page),
            Route("/open/{ticket}", self._open),
            Route("/api/{kind}", self._answer, methods=["POST"]),
        ]

    def close(self) -> None:
        """End the engines. One that is still thinking is ended by its guard as the command exits."""
        wait([worker.submit(adviser.close) for worker, adviser in self._advisers], _SECONDS_TO_CLOSE)

    async def _page(self, request: Request) -> Response:
        _require_loopback(request)
        return HTMLResponse(self._html)

    async def _open(self, request: Request) -> Response:
        _require_loopback(request)
        if not secrets.compare_digest(request.path_params["ticket"].encode(), self.ticket.encode()):
            raise HTTPException(403, "This link works once. Open the address that `arena board` printed.")
        self.ticket = secrets.token_urlsafe(24)
        return RedirectResponse(f"/#{self.secret}")

    async def _answer(self, request: Request) -> Response:
        _require_loopback(request)
        if not secrets.compare_digest(request.headers.get("X-Secret", "").encode(), self.secret.encode()):
            raise HTTPException(403, "Open the whole address that `arena board` printed, with its # part.")
        question, unwanted = await read_question(request), Event()
        try:
            return await answer_by(*self._task(request.path_params["kind"], question, unwanted), request)
        except ArenaError as error:
            raise HTTPException(422, str(error)) from None
        finally:
            # The page drops its requests when it leaves a position, which frees the solver for the next.
            unwanted.set()

    def _task(self, kind: str, asked: Question, unwanted: Event) -> tuple[Worker, Callable[[], object]]:
        """Return the work that answers a question, and the worker that must do it."""
        game, judge, run = self._game, self._judge, self._run

        def state() -> State:
            return state_after(game, asked.moves)

        match kind:
            case "position":
                return self._rules, lambda: position_of(game, asked.moves, asked.ply)
            case "game" if run:
                return self._rules, lambda: stored_game(run, game, asked.game)
            case "ask" if asked.engine < len(self._advisers):
                worker, adviser = self._advisers[asked.engine]
                return worker, lambda: self._advice(adviser, state())
            case "values" if judge:
                return judge.worker, lambda: judge.values(state(), unwanted, weak=asked.weak)
            case "mistake" if judge:
                return judge.worker, lambda: judge.mistake(state(), unwanted)
            case "line" if judge:
                return judge.worker, lambda: judge.best_line(state(), unwanted)
        raise HTTPException(404, "This board has no such engine, run or solver.")

    def _advice(self, adviser: Adviser, state: State) -> dict[str, object]:
        adviser.renew(self._ready_again)
        return adviser.ask(state)


def _require_loopback(request: Request) -> None:
    """Refuse another site's name, which its owner could have pointed at this machine."""
    if request.headers.get("Host", "").partition(":")[0] not in ("127.0.0.1", "localhost"):
        raise HTTPException(403, "The board answers only at 127.0.0.1 and localhost.")
