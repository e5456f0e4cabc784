"""Running a bot that is only a function or a class as a UGI engine, by calling it through an adapter."""

from __future__ import annotations

import operator
import sys
from collections.abc import Iterator
from pathlib import Path
from types import FrameType
from typing import Any

from arena.games import Game, GridGame, State
from arena.sdk.loading import Submission, restore_old_names
from arena.sdk.server import serve
from arena.sdk.turn import Turn


class _Host:
    def __init__(self, adapter: str, path: str, root: str) -> None:
        source = Path(adapter).read_bytes()
        restore_old_names(source + Path(path).read_bytes())
        self._code = compile(source, adapter, "exec", dont_inherit=True)
        self._submission = Submission(path, tolerant=True, root=root)
        self.adapter = self._fresh_adapter()

    def new_game(self, game: Game) -> None:
        """Load both the bot and its adapter afresh, so that nothing is left from another game."""
        self._bot, self.adapter = self._submission.module(), self._fresh_adapter()

    def choose(self, state: State, turn: Turn) -> Any:
        given: list[str] = []

        def spy(frame: FrameType, event: str, _: object) -> None:
            files = frame.f_back and frame.f_back.f_code.co_filename, frame.f_code.co_filename
            if event == "call" and files == (self._code.co_filename, self._submission.path):
                given[:] = list(_boards(frame)) or given

        sys.setprofile(spy if turn.options["ShowBoard"] else None)
        answer = self.adapter["choose"](self._bot, state, turn)
        sys.setprofile(None)
        for line in given[:24]:
            turn._send(f"info string board{line}")
        if isinstance(state.game, GridGame) and hasattr(answer, "__index__") and not isinstance(answer, bool):
            column = operator.index(answer)
            return state.game.columns[column] if 0 <= column < state.game.width else column
        return answer

    def _fresh_adapter(self) -> dict[str, Any]:
        namespace: dict[str, Any] = {"__name__": "adapter"}
        exec(self._code, namespace)
        return namespace


def _boards(frame: FrameType) -> Iterator[str]:
    """Yield a line of text for each row of those arguments of a call that look like boards."""
    for name in frame.f_code.co_varnames[: frame.f_code.co_argcount]:
        value: Any = frame.f_locals[name]
        value = (
            value["observation"]
            if isinstance(value, dict) and "observation" in value
            else getattr(value, "board", value)
        )
        rows = value.tolist() if hasattr(value, "tolist") else value
        if name != "self" and isinstance(rows, (list, tuple)) and rows and isinstance(rows[0], (list, tuple)):
            for number, row in enumerate(rows):
                cells = (
                    "".join(map(str, cell)) if isinstance(cell, list) else str(cell).removesuffix(".0")
                    for cell in row
                )
                yield f"{name}[{number}]  {' '.join(cells)}"


def host(adapter: str, path: str, root: str) -> None:
    """Play as a UGI engine until told to quit, calling the bot in the file `path` through
    the file `adapter`.
    """
    hosted = _Host(adapter, path, root)
    options = {**hosted.adapter.get("OPTIONS", {}), "ShowBoard": False}
    serve(hosted.choose, options=options, games=hosted.adapter.get("GAMES"), new_game=hosted.new_game)
