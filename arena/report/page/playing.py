"""Rendering the page of `arena board`, which draws its positions with the viewer's scripts."""

from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256

from arena.games import Game
from arena.report.page import joined_files, render

_STYLES = ("base", "opening", "games", "playing")
_SCRIPTS = ("elements", "replays", "board", "cells", "rings", "targets", "playing")


def render_board(game: Game, engines: Sequence[str], *, is_solved: bool, has_run: bool) -> str:
    script = f'(() => {{\n"use strict";\n{joined_files("scripts", _SCRIPTS, "js")}}})();'
    return render(
        "playing.html",
        engines,
        game,
        [],
        is_solved=is_solved,
        has_run=has_run,
        style=joined_files("styles", _STYLES, "css"),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )
