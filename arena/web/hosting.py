"""Running a site for as long as a run is played. Nothing heavy is imported until one is wanted."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from importlib.util import find_spec

from msgspec import structs

from arena.competitions.contest import Contest
from arena.errors import ArenaError, InputError, missing_extra
from arena.process.sandbox import require_sandbox
from arena.runner import tournament
from arena.settings.options import Settings
from arena.terminal import is_watched, say

USUAL_MEMORY = 1024
"""Megabytes for each bot of a contest."""


@contextmanager
def watched(settings: Settings) -> Iterator[Settings]:
    """With `live`, the settings get a spectator whose view is served on loopback."""
    if not settings.live:
        yield settings
        return
    _require_extra("--live")
    from arena.web.pages import Pages
    from arena.web.server import serving
    from arena.web.view import View

    with (
        closing(View(stays_open=False)) as view,
        serving(view, Pages(view).routes(), "127.0.0.1", 0) as address,
    ):
        say(f"Watch at {address}")
        is_attended = is_watched() and sys.stdin.isatty()
        if is_attended and (sys.platform == "darwin" or os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY"}):
            import webbrowser

            webbrowser.open(address)
        is_over = True
        try:
            yield structs.replace(settings, spectator=view)
        except (ArenaError, KeyboardInterrupt):
            is_over = False
            raise
        finally:
            if is_over and is_attended and view.begun.is_set():
                say("The view stays open until you press Enter.")
                with suppress(KeyboardInterrupt):
                    sys.stdin.readline()


def serve(settings: Settings, host: str, port: int, largest_mb: int, most_an_hour: int) -> None:
    """Until it is interrupted."""
    _require_extra("arena serve")
    from arena.web.checker import keep_checking
    from arena.web.pages import Pages
    from arena.web.server import serving
    from arena.web.submitting import Submitting
    from arena.web.view import View

    require_sandbox()
    assert settings.out
    memory = settings.memory or (None if tournament.holds_run(settings.out) else USUAL_MEMORY)
    with closing(View(stays_open=True)) as view:
        pages = Pages(view)
        routes = [*pages.routes(), *Submitting(view, pages, largest_mb, most_an_hour).routes()]
        with serving(view, routes, host, port) as address:
            say(
                f"The contest is at {address} and a person's own page at "
                f"{address}submit/TOKEN. Ctrl-C stops it."
            )
            threading.Thread(target=keep_checking, args=(view,), daemon=True).start()
            tournament.run(
                structs.replace(
                    settings, schedule=Contest.schedule, sandbox=True, memory=memory, spectator=view
                )
            )


def _require_extra(what: str) -> None:
    if not all(map(find_spec, ("starlette", "uvicorn", "python_multipart"))):
        raise InputError(missing_extra(what, "Starlette and uvicorn", "serve"))
