"""Bringing a contest's run into line with its uploads and withdrawals, before a final is drawn from it."""

import time
from collections import Counter
from itertools import chain
from pathlib import Path

from arena.competitions import kind_of
from arena.competitions.contest import Contest, ContestCatchingUp
from arena.errors import ArenaError
from arena.model import Tournament
from arena.runner.resuming import resume
from arena.settings.options import Settings
from arena.stats.pairing import NEW_PAIRS
from arena.store.inbox import Inbox
from arena.store.reader import RunReader
from arena.store.writer import FolderInUseError, RunWriter
from arena.terminal import say
from arena.text import listed
from arena.web.checker import SECONDS_BETWEEN_LOOKS, check_waiting

_SECONDS_FOR_THE_SITE = 10
"""How long a site that is running gets to take in what has just happened."""


def catch_up(folder: Path, settings: Settings) -> None:
    """If the folder holds a contest, check its waiting uploads, and rate each person's last working one.

    Of `settings` it takes where to play.
    """
    with RunReader(folder) as reader:
        run = reader.tournament
        if kind_of(run) is not Contest:
            return
        played = Counter(chain.from_iterable(game.players for game in reader.outcomes()))
    has_newcomer = any(played[engine.id] < 2 * NEW_PAIRS for engine in Contest(run).contestants())
    if not (has_newcomer or _out_of_line(folder)):
        return
    try:
        with RunWriter.open(folder):  # The lock keeps a site from starting to check the same uploads.
            _check_last_uploads(folder, run)
    except FolderInUseError:
        _wait_for_the_site(folder)
        return
    resume(folder, Settings(jobs=settings.jobs, cluster=settings.cluster, quiet=True), ContestCatchingUp)


def _check_last_uploads(folder: Path, run: Tournament) -> None:
    inbox = Inbox(folder)
    if people := list(dict.fromkeys(each.person for each in inbox.waiting())):
        say(f"Checking the uploads that were still waiting, from {listed(people)}.")
        check_waiting(folder, run)
    if refused := [person for person in people if inbox.of_person(person)[0].status == "refused"]:
        say(f"The last upload of {listed(refused)} failed its check, so any earlier one counts.")


def _wait_for_the_site(folder: Path) -> None:
    deadline = time.monotonic() + _SECONDS_FOR_THE_SITE
    while people := _out_of_line(folder):
        if time.monotonic() > deadline:
            raise ArenaError(
                f"the site has not yet taken in the latest upload or withdrawal of {listed(people)}. Try "
                "again in a moment, or stop the site first."
            )
        time.sleep(SECONDS_BETWEEN_LOOKS)


def _out_of_line(folder: Path) -> list[str]:
    """The people who have an upload waiting, or whose bot in the run is not the one that should play."""
    inbox = Inbox(folder)
    waiting = {each.person for each in inbox.waiting()}
    wanted = {(each.person, each.recipe.snapshot) for each in map(inbox.engine, inbox.playing())}
    with RunReader(folder, check=False) as reader:
        entered = {(each.person, each.recipe.snapshot) for each in Contest(reader.tournament).contestants()}
    return sorted(waiting | {person for person, _ in wanted ^ entered})
