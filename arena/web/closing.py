"""This module brings a contest's run into line with its uploads and withdrawals, before a final is
drawn from it.
"""

import time
from collections import Counter
from pathlib import Path

from arena.competitions import planner_of
from arena.competitions.contest.play import CatchingUpScheduler
from arena.competitions.schedule import rounds_for
from arena.errors import ArenaError
from arena.model import Tournament
from arena.model.kinds import Contest
from arena.runner.resuming import resume
from arena.settings.options import Settings
from arena.stats.pairing import NEW_PAIRS, pairing, pairs_by_entrant
from arena.store.inbox import Inbox
from arena.store.reader import RunReader
from arena.store.writer import FolderInUseError, RunWriter
from arena.terminal import say
from arena.text import listed
from arena.web.checker import check_waiting

_SECONDS_OF_STANDSTILL = 60
"""We give up on a running site that has made no step towards catching up for this many seconds."""
_SECONDS_BETWEEN_LOOKS = 0.5


def catch_up(folder: Path, settings: Settings) -> None:
    """Check a contest's waiting uploads, if the folder holds one, and rate each person's last working one.

    Any games are played where `settings` say. Its other keys are not used.
    """
    with RunReader(folder) as reader:
        run = reader.tournament
    if not isinstance(run.kind, Contest) or not _pending_changes(folder):
        return
    try:
        with RunWriter.open(folder):  # The lock keeps a site from starting to check the same uploads.
            _check_last_uploads(folder, run)
    except FolderInUseError:
        _wait_for_the_site(folder)
        return
    resume(
        folder, Settings(jobs=settings.jobs, cluster=settings.cluster, quiet=True), None, CatchingUpScheduler
    )


def _check_last_uploads(folder: Path, run: Tournament) -> None:
    inbox = Inbox(folder)
    if people := list(dict.fromkeys(each.person for each in inbox.waiting())):
        say(f"Checking the uploads that were still waiting, from {listed(people)}.")
        check_waiting(folder, run)
    if refused := [person for person in people if inbox.of_person(person)[0].status == "refused"]:
        say(f"The last upload of {listed(refused)} failed its check, so any earlier one counts.")


def _wait_for_the_site(folder: Path) -> None:
    before, deadline = dict[str, int](), 0.0
    while awaited := _pending_changes(folder):
        if awaited.keys() != before.keys():
            say(f"Waiting for the site to check and rate the latest change of {listed(list(awaited))}.")
        if awaited != before:
            before, deadline = awaited, time.monotonic() + _SECONDS_OF_STANDSTILL
        elif time.monotonic() > deadline:
            raise ArenaError(
                f"the site has not yet checked and rated the latest change of {listed(list(awaited))}. Try "
                "again later, or stop the site first."
            )
        time.sleep(_SECONDS_BETWEEN_LOOKS)


def _pending_changes(folder: Path) -> dict[str, int]:
    """Return the people for whom the standings are not yet up to date, each with their bot's number of games.

    They have an upload waiting, or another bot in the run than should play, or one without its first games.
    """
    inbox = Inbox(folder)
    people = {each.person for each in inbox.waiting()}
    wanted = {(each.person, each.recipe.snapshot) for each in map(inbox.engine, inbox.playing())}
    with RunReader(folder, check=False) as reader:
        run, games = reader.tournament, Counter(pairing(*game.players) for game in reader.outcomes())
    bots, totals, most = planner_of(run).contestants(), pairs_by_entrant(games), 2 * rounds_for(run.games, 2)
    people |= {person for person, _ in wanted ^ {(each.person, each.recipe.snapshot) for each in bots}}
    for bot in (each for each in bots if totals[each.id] < 2 * NEW_PAIRS):
        if any(games[pairing(bot.id, each.id)] < most for each in run.playing if each.id != bot.id):
            people.add(bot.person)
    played = {bot.person: totals[bot.id] for bot in bots}
    return {person: played.get(person, 0) for person in sorted(people)}
