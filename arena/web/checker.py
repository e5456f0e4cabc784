"""Checking a contest's uploads, one after another, in the sandbox."""

import logging
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import structs

from arena.bots.check import steps_of
from arena.bots.ready import ready
from arena.bots.snapshots import keep_snapshots
from arena.errors import ArenaError
from arena.model import Engine, Tournament
from arena.model.tournament import MOST_ENGINES
from arena.referee.engine import Failure
from arena.settings.entry import Entry
from arena.settings.options import Settings
from arena.store.inbox import Inbox, Submission
from arena.text import printable_lines
from arena.web.view import View

_SECONDS_BETWEEN_LOOKS = 0.2
_log = logging.getLogger(__name__)


def keep_checking(view: View) -> None:
    view.begun.wait()
    inbox = Inbox(view.folder)
    while True:
        try:
            if waiting := inbox.next_to_check():
                inbox.settle(waiting[0], *_verdict(*waiting, view.run, view.folder))
                continue
        except ArenaError as error:  # The upload stays in the inbox.
            _log.warning("%s", error)
        time.sleep(_SECONDS_BETWEEN_LOOKS)


def _verdict(
    submission: Submission, content: bytes, run: Tournament, folder: Path
) -> tuple[Engine | None, str]:
    """The engine if it may play, and what to tell its owner."""
    try:
        engine, reason = _checked(submission, content, run)
        if engine is None:
            return None, reason
        if any((each.person, each.version) == (engine.person, engine.version) for each in run.engines):
            return engine, "It is the same as an earlier upload, so it keeps that one's games."
        if len(run.engines) >= MOST_ENGINES - 10:  # A few may be on their way in.
            return None, "The contest has as many versions as it can rate. Tell the host."
        keep_snapshots([engine], folder)
    except Exception:  # No upload may stop the checking of the rest.
        _log.exception("submission %d could not be checked", submission.id)
        return None, "It could not be checked here. Try again, and tell the host if that goes on."
    return engine, reason


def _checked(submission: Submission, content: bytes, run: Tournament) -> tuple[Engine | None, str]:
    with TemporaryDirectory(prefix="arena-") as scratch:
        (path := Path(scratch, submission.file)).write_bytes(content)
        entry = Entry(
            program=scratch, name=submission.person, person=submission.person, files={path.name: str(path)}
        )
        entrants = ready(structs.replace(Settings().within(run), engines=(entry,)))
    if not entrants.engines:
        return None, entrants.reasons.strip()
    [engine] = entrants.engines
    for step, result in steps_of(engine, run.conditions):
        if result.verdict == "failed":
            account = Failure("", result.detail, result.evidence).explained()
            return None, printable_lines(f"It failed the step '{step}': {account}\n{result.advice}".strip())
    return engine, ""
