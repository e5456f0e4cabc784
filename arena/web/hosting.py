"""This module serves the live view or a contest's site while a run is played, and imports them only then."""

import logging
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from importlib.util import find_spec
from typing import TYPE_CHECKING

from msgspec import structs

from arena.competitions.again import AnotherRunError
from arena.competitions.open_run import Spectator
from arena.errors import ArenaError, InputError, missing_extra
from arena.games.faults import RulesError
from arena.model.kinds import Contest
from arena.people.confining import USUAL_MEMORY
from arena.process.sandbox import require_sandbox
from arena.runner import tournament
from arena.runner.backend import leaves_a_core
from arena.settings.options import Settings
from arena.store.inbox import Inbox
from arena.store.reader import RunReader
from arena.terminal import is_watched, say
from arena.text import listed
from arena.web.site import Site

if TYPE_CHECKING:
    from arena.web.view import View

USUAL_HANG = 3.0
"""A move may take this many seconds in a contest by depth or nodes, where no clock holds a bot back."""
_SECONDS_AFTER_A_FAULT = 5
_log = logging.getLogger(__name__)


@contextmanager
def watched(settings: Settings, is_final: bool = False) -> Iterator[Spectator | None]:
    """Serve the live view on loopback and yield its spectator, or yield None if the settings ask for no
    view.
    """
    if not settings.live:
        yield None
        return
    require_extra("--live")
    from arena.web.pages import Pages
    from arena.web.server import serving
    from arena.web.view import View

    with (
        closing(
            View(stays_open=False, is_final=is_final, pace=settings.pace or 0, is_attended=_is_attended())
        ) as view,
        serving(view.begun, Pages(view).routes(), "127.0.0.1", 0) as address,
    ):
        say(f"Watch at {address}")
        open_in_a_browser(address)
        is_over = True
        try:
            yield view
        except (ArenaError, KeyboardInterrupt):
            is_over = False
            raise
        finally:
            if is_over and _is_attended() and view.begun.is_set():
                say("The view stays open until you press Enter.")
                with suppress(KeyboardInterrupt):
                    sys.stdin.readline()
            elif is_over and view.show:
                view.show.linger()


def serve(settings: Settings, site: Site) -> None:
    """Run a contest until it is interrupted."""
    require_extra("arena serve")
    from arena.web.guide import Guide
    from arena.web.joining import Joining
    from arena.web.pages import Pages
    from arena.web.practice import Practice
    from arena.web.server import serving
    from arena.web.sessions import Sessions
    from arena.web.submitting import Submitting
    from arena.web.view import View

    settings = _for_a_contest(settings)
    require_sandbox()
    with closing(View(stays_open=True)) as view, _checking(view, site) as is_open:
        pages, sessions = Pages(view), Sessions(view)
        routes = [
            *pages.routes(),
            *Guide(view, pages, site).routes(),
            *Joining(view, pages, sessions, site.join_rate).routes(),
            *Practice(view, pages, sessions, site.play_time, has_spare_core=leaves_a_core(settings)).routes(),
            *Submitting(view, pages, sessions, site).routes(),
        ]
        with serving(is_open, routes, site.host, site.port) as address:
            say(
                f"The contest is at {address} and a person's own page at "
                f"{address}submit/#TOKEN. Ctrl-C stops it."
            )
            tournament.run(settings, view)


def _for_a_contest(settings: Settings) -> Settings:
    """Return the settings with a contest's defaults. Refuse any that the contest would not follow."""
    settings = structs.replace(settings, chosen_kind=Contest(), sandbox=True)
    assert settings.out
    if tournament.holds_run(settings.out):
        with RunReader(settings.out, check=False) as reader:
            stored = reader.tournament
        if not isinstance(stored.kind, Contest):
            raise AnotherRunError(settings, "kind")
        for key, value in settings.for_entries.items():
            if value != stored.for_entries.get(key):
                flag = "--" + key.rstrip("_")
                raise InputError(
                    f"{settings.out} holds another run: it differs in its {flag}. Leave that out, or choose "
                    "another folder."
                )
        return settings
    if settings.memory is None:
        settings = structs.replace(settings, memory=USUAL_MEMORY)
    if settings.hang is None and settings.limit and not settings.limit.timed:
        settings = structs.replace(settings, hang=USUAL_HANG)
    return settings


@contextmanager
def _checking(view: "View", site: Site) -> Iterator[threading.Event]:
    """Check uploads in a thread once the run has begun. Yield an event that is set when they may be taken."""
    from arena.web.checker import SECONDS_BETWEEN_LOOKS, Checker

    is_open, stop = threading.Event(), threading.Event()

    def keep_checking() -> None:
        checker = None
        while not stop.wait(SECONDS_BETWEEN_LOOKS):
            try:
                if checker:
                    checker.advance(view.run)
                elif view.begun.is_set():  # A command that is refused must change nothing.
                    _store_choices(Inbox(view.folder), site)
                    checker = Checker(view.folder)
                    is_open.set()
            except RulesError as error:
                view.fault = error
                break
            except (ArenaError, OSError) as error:  # The uploads stay in the inbox.
                _log.warning("uploads cannot be checked just now: %s", error)
                is_open.set()
                stop.wait(_SECONDS_AFTER_A_FAULT)
        if checker:
            checker.close()

    thread = threading.Thread(target=keep_checking, daemon=True)
    thread.start()
    try:
        yield is_open
    finally:
        stop.set()
        thread.join()


def _store_choices(inbox: Inbox, site: Site) -> None:
    """Store those of the host's choices that outlast a restart, and say which are now in force."""
    inbox.allow(site.quota, site.check_time)
    if site.join is not None:
        inbox.set_join_code(site.join)
    if site.until is not None:
        inbox.set_deadline(site.until)
    if (deadline := inbox.deadline()).words:
        say(str(deadline))
    if late := inbox.late_people():
        say(f"Warning: uploads of {listed(late)} came after that time, before it was set. They still count.")
    if inbox.takes_joiners() and not deadline.has_passed:
        say("People who have the code can sign up at /join.")


def open_in_a_browser(address: str) -> None:
    """Open the address if a person typed the command at a machine with a screen."""
    if _is_attended() and (sys.platform == "darwin" or os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY"}):
        import webbrowser

        webbrowser.open(address)


def _is_attended() -> bool:
    return is_watched() and sys.stdin.isatty()


def require_extra(what: str) -> None:
    """Raise `InputError`, saying that `what` needs them, unless the web server's packages are installed."""
    if not all(map(find_spec, ("starlette", "uvicorn", "python_multipart"))):
        raise InputError(missing_extra(what, "Starlette and uvicorn", "serve"))
