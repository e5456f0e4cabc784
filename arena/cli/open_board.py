"""`arena board`, which serves a board to play and explore on."""

from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from threading import Event
from time import sleep
from typing import Any

import click
from msgspec import structs

from arena.api import supply_to
from arena.bots import ready, require_applicable
from arena.cli.options import settings_from, settings_options
from arena.errors import InputError
from arena.games import load_game
from arena.games.watch import stop_stuck_calls
from arena.model import Engine
from arena.runner.signals import on_stop_signal
from arena.settings.options import Settings
from arena.settings.scopes import ONE_ENGINE
from arena.store.reader import RunReader, require_games
from arena.terminal import say
from arena.text import printable
from arena.web.hosting import open_in_a_browser, require_extra


def serve_board(settings: Settings, run: Path | None, port: int) -> None:
    """Serve the board on loopback until the command is stopped."""
    require_extra("arena board")
    from arena.web.board.site import BoardSite
    from arena.web.server import serving

    settings = settings.with_seed()
    conditions, engines = settings.conditions(), tuple[Engine, ...]()
    if settings.engines:
        entrants = ready(settings)
        conditions, engines = entrants.conditions, entrants.engines
        if not engines:
            raise InputError(f"there is no engine that can play.{entrants.reasons}")
        for note in filter(None, [*entrants.notes, entrants.reasons.strip()]):
            say(note)
    if (game := load_game(conditions.game)).file:
        stop_stuck_calls()
    (is_open := Event()).set()
    with (
        closing(BoardSite(game, engines, conditions, run, partial(_ready_again, settings))) as site,
        serving(is_open, site.routes(), "127.0.0.1", port) as root,
        suppress(KeyboardInterrupt),
        on_stop_signal(),
    ):
        click.echo(f"{root}#{site.secret}")
        say("The board is at that address. Ctrl-C closes it.")
        open_in_a_browser(f"{root}open/{site.ticket}")
        while True:
            sleep(1)


def _ready_again(settings: Settings, name: str) -> Engine:
    entrants = ready(settings)
    for engine in entrants.engines:
        if engine.name == name:
            return engine
    raise InputError(f"{printable(name)} has changed, and can no longer play.{entrants.reasons}")


def _settings_for_run(folder: Path, engines: tuple[str, ...], options: dict[str, Any]) -> Settings:
    """Return the command's settings with the run's game. Nothing else is taken from the run."""
    supply_to(folder, options["game"])
    with RunReader(folder) as run:
        require_games(run.tournament, folder)
        # A stored spec must not go the way of a typed one, which may be a path to run.
        game = load_game(run.tournament.conditions.game)
    typed = settings_from(engines, options | {"game": None}, takes_uploads=True)
    require_applicable(settings := structs.replace(typed, game=game.spec))
    return settings


@click.command("board")
@click.argument("engines", nargs=-1, metavar="[ENGINE]...")
@click.option("--run", metavar="DIR", type=click.Path(path_type=Path), help="A run whose games to open.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="The port; by default a free one."
)
@settings_options(*ONE_ENGINE, "seed")
def board_command(engines: tuple[str, ...], run: Path | None, port: int, **options: Any) -> None:
    """Play and explore positions in a browser.

    Play the ENGINEs, let them play, or ask them about a position. Where the game is solved, each move has its
    exact value. With --run, open any stored game and branch from any move. Only the ENGINEs are ever started.
    """
    settings = _settings_for_run(run, engines, options) if run else settings_from(engines, options)
    serve_board(settings, run, port)
