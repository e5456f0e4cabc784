"""This module schedules the checks of a contest's uploads: one at a time for each person, and people in
parallel.
"""

import logging
import subprocess
import sys
from collections import Counter
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryFile
from time import monotonic, sleep

import msgspec
import psutil

from arena.errors import ArenaError
from arena.files import cache_folder
from arena.games.faults import RulesError
from arena.model import Limit, Tournament
from arena.process.machine import usable_cores
from arena.process.sandbox import require_sandbox
from arena.settings.values import DEFAULT_LIMIT
from arena.store.inbox import INBOX, Inbox, Submission
from arena.store.migration.contest import charge_earlier_versions
from arena.text import printable
from arena.web.disk import kept_entries_of, remove_abandoned

USUAL_SECONDS = 120
MOVES_ALLOWED_FOR = 100
"""A check's default deadline is `USUAL_SECONDS` plus the time that this many moves may take."""
SECONDS_BETWEEN_LOOKS = 0.1
RULES_FAILED = 3
"""A check exits with this status if it has met a fault in the host's own game."""
_SCRATCH = "checks"
_MOVES_A_BANK = 20
_SECONDS_OF_A_TURN = 2.0
"""A check that has run for this many seconds no longer keeps another from starting."""
_FREE_MEMORY_MB = 1024
"""A further check starts only if this many megabytes are free, or the system could kill a sound bot."""
_LONGEST_PAUSE = 60
_MOST_TRIES_UNATTENDED = 5
_log = logging.getLogger(__name__)


class Order(msgspec.Struct, frozen=True, kw_only=True):
    """An order tells the supervisor process which upload to check, and within which limits."""

    submission: Submission
    folder: str
    """The absolute path of the contest's run folder."""
    run: Tournament
    scratch: str
    """The folder in which the supervisor makes its own temporary folder."""
    seconds: float
    """How many seconds the check may take, as measured on an idle machine."""
    startup: float
    """How many seconds the bot has to show its protocol. It doubles after each check that gave no verdict."""


def usual_deadline(limit: Limit | None) -> float:
    """Return how many seconds a check may take under this limit, unless the host has chosen a deadline."""
    limit = limit or DEFAULT_LIMIT
    move_ms = limit.movetime + limit.increment + limit.bank / _MOVES_A_BANK
    return USUAL_SECONDS + MOVES_ALLOWED_FOR * move_ms / 1000


def check_waiting(folder: Path, run: Tournament) -> None:
    """Check every upload that is still waiting, as the site would, and return when all are settled.

    Raises `ArenaError` if the machine repeatedly keeps an upload from being judged. That upload goes on
    waiting.
    """
    if not (folder / INBOX).exists() or not (inbox := Inbox(folder)).waiting():
        return
    require_sandbox()
    with closing(Checker(folder)) as checker:
        while checker.advance(run):
            for submission in inbox.waiting():
                if checker.setbacks[submission] >= _MOST_TRIES_UNATTENDED:
                    raise ArenaError(
                        f"the upload of {printable(submission.person)} could not be checked, and still "
                        f"waits: {printable(checker.last_cause, 300)}"
                    )
            sleep(SECONDS_BETWEEN_LOOKS)


class _Check:
    """This starts and holds the supervisor process that settles one upload."""

    def __init__(self, order: Order) -> None:
        self.submission, self.started = order.submission, monotonic()
        self._said = TemporaryFile()  # noqa: SIM115 (closed by `end`)
        with TemporaryFile() as file:
            file.write(msgspec.json.encode(order))
            file.seek(0)
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "arena.web.supervisor", str(file.fileno())],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=self._said,
                pass_fds=[file.fileno()],
                start_new_session=True,
            )

    def end(self) -> str:
        """Tell the supervisor to stop, wait until it has cleared up, and return what it wrote to stderr."""
        self.process.communicate()
        with self._said as said:
            said.seek(0)
            return said.read().decode(errors="replace").strip()


class Checker:
    """A checker starts a check for each person with a waiting upload, and repeats any with no verdict."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._inbox = folder.absolute(), Inbox(folder)
        self._checks: dict[str, _Check] = {}
        self._last_turn: dict[str, float] = {}
        self._not_before: dict[Submission, float] = {}
        self.setbacks = Counter[Submission]()
        """How many checks of each waiting upload have ended with no verdict."""
        self.last_cause = ""
        remove_abandoned(cache_folder(_SCRATCH))
        charge_earlier_versions(self._inbox, lambda engine: kept_entries_of(engine, self._folder))

    def advance(self, run: Tournament) -> bool:
        """Collect the checks that have ended and start those that are due, without waiting for any.

        Return whether any upload is still waiting or being checked.
        """
        for person, check in list(self._checks.items()):
            if check.process.poll() is not None:
                self._note_end(self._checks.pop(person))
        waiting = self._inbox.waiting()
        next_of = {each.person: each for each in reversed(waiting)}
        for person in sorted(next_of, key=lambda name: (self._last_turn.get(name, 0), next_of[name].id)):
            is_due = monotonic() >= self._not_before.get(next_of[person], 0)
            if person not in self._checks and is_due and self._has_room():
                self._start(next_of[person], run)
        return bool(waiting or self._checks)

    def close(self) -> None:
        """End the checks that are under way. Their uploads go on waiting."""
        while self._checks:
            self._checks.popitem()[1].end()

    def _has_room(self) -> bool:
        if not self._checks:
            return True
        recent = sum(monotonic() - check.started < _SECONDS_OF_A_TURN for check in self._checks.values())
        return recent < max(usable_cores(), 2) and psutil.virtual_memory().available > _FREE_MEMORY_MB << 20

    def _start(self, submission: Submission, run: Tournament) -> None:
        without_keys = tuple(msgspec.structs.replace(engine, secrets={}) for engine in run.engines)
        order = Order(
            submission=submission,
            folder=str(self._folder),
            run=msgspec.structs.replace(run, engines=without_keys),
            scratch=str(cache_folder(_SCRATCH)),
            seconds=self._inbox.allowance().check_seconds or usual_deadline(run.limit),
            startup=run.conditions.startup * 2 ** min(self.setbacks[submission], 5),
        )
        self._checks[submission.person] = _Check(order)
        self._last_turn[submission.person] = monotonic()

    def _note_end(self, check: _Check) -> None:
        submission, said = check.submission, check.end()
        remove_abandoned(cache_folder(_SCRATCH))
        if check.process.returncode == 0:
            if said:
                _log.error("submission %d could not be checked: %s", submission.id, said)
            del self.setbacks[submission]
            self._not_before.pop(submission, None)
            return
        if check.process.returncode == RULES_FAILED:
            raise RulesError(said)
        self.last_cause = said or "its check was interrupted."
        _log.warning("submission %d will be checked again: %s", submission.id, self.last_cause)
        self._not_before[submission] = monotonic() + min(2 ** self.setbacks[submission] - 1, _LONGEST_PAUSE)
        self.setbacks[submission] += 1
