"""Rendering the page of `arena board`, which draws its positions with the viewer's scripts."""

from collections.abc import Sequence

from arena.games import Game
from arena.report.page import assets, render

_STYLES = ("base", "opening", "games", "playing")
_SCRIPTS = ("elements", "replays", "board", "cells", "rings", "targets", "playing")


def render_board(game: Game, engines: Sequence[str], *, is_solved: bool, has_run: bool) -> str:
    return render(
        "playing.html", engines, game, [], is_solved=is_solved, has_run=has_run, **assets(_STYLES, _SCRIPTS)
    )
