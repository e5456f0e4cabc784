"""This module renders the pages on which a person plays. They draw positions with the viewer's scripts."""

from collections.abc import Sequence

from arena.games import Game
from arena.report.page import assets, render

_STYLES = ("base", "opening", "games", "playing")
_SCRIPTS = ("elements", "theme", "replays", "board", "cells", "rings", "targets", "playing")


def render_board(game: Game, engines: Sequence[str], *, is_solved: bool, has_run: bool) -> str:
    return render(
        "playing.html", engines, game, [], is_solved=is_solved, has_run=has_run, **assets(_STYLES, _SCRIPTS)
    )


def render_practice(game: Game, title: str, secret: str, seconds_an_hour: int) -> str:
    """Render the board for a contest's site, where the only engine is the visitor's own bot."""
    values = {"title": title, "secret": secret, "seconds_an_hour": seconds_an_hour}
    return render(
        "practice.html",
        ["Your bot"],
        game,
        [],
        is_solved=False,
        has_run=False,
        **values,
        **assets(_STYLES, _SCRIPTS),
    )
