"""The runner's one loop asks a scheduler for jobs, hands them to a back end, and stores the records."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice, takewhile
from pathlib import Path
from time import monotonic
from typing import Any, NamedTuple

from arena.backends.base import Backend
from arena.bots import replaced_data, with_written_files
from arena.competitions.open_run import OpenRun, Spectator, resume_command
from arena.competitions.schedule import games_per_round
from arena.competitions.scheduler import Scheduler
from arena.errors import ArenaError
from arena.games.faults import RulesError, blaming_rules
from arena.model import Block, Delivery, Record
from arena.runner.backend import BlockSize, crowding, open_backend
from arena.runner.progress import progress
from arena.runner.retries import Retries
from arena.runner.services import Services
from arena.runner.signals import on_stop_signal
from arena.settings.options import USUAL_PATIENCE, Settings
from arena.store.writer import RunWriter
from arena.terminal import say
from arena.text import listed, printable, printable_lines

COMMIT_INTERVAL = 0.1
"""Finished games are written to the database this many seconds apart."""
LOG_FILE = "arena.log"
MakeScheduler = Callable[[OpenRun], Scheduler[Any]]
_log = logging.getLogger(__name__)


class Outcome(NamedTuple):
    """An outcome says how far a run has got when play ends."""

    folder: Path
    stored: int
    """How many games the run holds."""
    unplayed: int
    """How many games the run still owes, because they could not be played."""
    job_noun: str
    """What `stored` and `unplayed` count: `game`, or `position` in a run of a suite."""
    is_capped: bool = False
    """Whether an entrant stopped at its cap on tokens."""


def play(
    writer: RunWriter, settings: Settings, spectator: Spectator | None, scheduler: MakeScheduler
) -> Outcome:
    """Play the games that the run owes, and end every process that was started for them."""
    session = _Session(OpenRun(writer, say, spectator), settings, scheduler)
    kept = ["--cluster", settings.cluster] if settings.cluster else []
    try:
        with blaming_rules():
            return session.play()
    except RulesError as error:
        advice = "Mend them, and start a new run." if session.run.game.file else "They are OpenSpiel's."
        raise RulesError(
            f"{error}\nThe game's rules are at fault, so the run has stopped and no bot has forfeited for "
            f"it. {advice}"
        ) from None
    except BaseException as error:
        if session.run.stays_open:
            say("Stopped. Every upload and every finished game is kept. The same command goes on.")
        elif isinstance(error, KeyboardInterrupt) or session.run.stored:
            work = "finished game" if session.run.tournament.kind.plays_games else "answer"
            say(f"Stopped. Every {work} is kept. To go on: {resume_command(session.run.folder, *kept)}")
        raise


class _Session:
    def __init__(self, run: OpenRun, settings: Settings, scheduler: MakeScheduler) -> None:
        self.run = run
        self._settings = settings
        if not settings.quiet:
            self.run.tell = say
        self._scheduler = scheduler(run)
        self._retries = Retries(run, self._scheduler)
        self._services = Services(run, self._retries, settings.patience or USUAL_PATIENCE)
        self._block_size = BlockSize(len(run.tournament.engines), games_per_round(self.run.game.seats))
        self._interrupted = False
        self._games_at_next_look = 1

    def play(self) -> Outcome:
        run, scheduler, resources = self.run, self._scheduler, ExitStack()
        try:
            resources.enter_context(_logging_to(run.folder))
            playing = run.tournament.playing
            backend = open_backend(self._settings, run)
            resources.callback(backend.close)
            run.rounds_at_once = lambda tables, left: self._block_size.rounds(run.slots, tables, left)
            if spectator := self.run.spectator:
                spectator.begin(run.folder, run.tournament, run.stored)
            owed = scheduler.start()
            _log.info("%d %ss are stored and %d to play", run.stored, run.tournament.kind.job_noun, owed)
            with progress(run, scheduler, owed, quiet=self._settings.quiet or run.stays_open) as advance:
                if warning := crowding(self._settings, playing):
                    run.note(warning)
                # A signal only sets a flag, so that it cannot come between a game's arrival and its commit.
                with on_stop_signal(self._interrupt):
                    self._loop(backend, advance)
            if self._interrupted:
                raise KeyboardInterrupt
            scheduler.stop()
            if spectator:
                spectator.see(run.tournament, Delivery(), run.stored)
            noun, is_capped = run.tournament.kind.job_noun, self._services.has_reached_a_cap
            return Outcome(run.folder, run.stored, scheduler.count_unplayed(), noun, is_capped)
        finally:
            with on_stop_signal(lambda: None):
                resources.close()
                with suppress(ArenaError):  # A full disk has been reported.
                    self._notice_written_files()

    def _loop(self, backend: Backend, advance: Callable[[Sequence[Record]], None]) -> None:
        run, upcoming, spectator = self.run, self._playable_blocks(), self.run.spectator
        services = self._services
        waiting: list[Block] = []
        finished: list[Record] = []
        next_commit, self._exhausted = 0.0, False
        try:
            while not (self._interrupted or self._scheduler.is_over):
                run.slots, run.in_play = backend.slots or 1, bool(backend.busy or waiting or finished)
                run.in_play |= bool(services.held)
                # A choice of blocks helps a worker only when it cannot keep every engine running.
                on_offer = run.slots * (4 if self._block_size.engines_come_and_go else 1)
                wanted = max(on_offer - len(waiting), 0) if services.has_room else 0
                waiting += filter(None, islice(takewhile(bool, upcoming), wanted))
                waiting = services.hand_out(self._worth_playing(waiting, finished), backend)
                delivery = Delivery()
                if backend.busy or waiting or services.held:
                    delivery = backend.collect(COMMIT_INTERVAL)
                    services.take_in(delivery)
                    if delivery.receipts:
                        advance([])
                    self._retries.void_yardsticks_forfeits(delivery)
                    finished += self._scheduler.settle(delivery.records)
                    self._block_size.count(len(delivery.records))
                    for warning in delivery.warnings:
                        run.note(warning)
                    waiting = list(
                        filter(self._retries.playable, self._retries.to_play_again(delivery) + waiting)
                    )
                elif self._exhausted:
                    break
                if finished and (monotonic() >= next_commit or not (backend.busy or waiting)):
                    next_commit = monotonic() + COMMIT_INTERVAL
                    records, finished = finished, []
                    self._commit(records, advance)
                if spectator:
                    spectator.see(run.tournament, delivery, run.stored)
            if backend.busy:  # Answers may have been paid for since the last look.
                services.take_in(Delivery(receipts=backend.collect(0).receipts))
        finally:
            if finished:
                self._commit(finished, advance)

    def _worth_playing(self, blocks: list[Block], finished: list[Record]) -> list[Block]:
        """Return the blocks that need a referee. The games of the others join `finished` as forfeits."""
        playing = []
        for block in blocks:
            if forfeits := self._scheduler.forfeit_unplayed(block):
                finished += self._scheduler.settle(forfeits)
            else:
                playing.append(block)
        return playing

    def _interrupt(self) -> None:
        self._interrupted = True

    def _playable_blocks(self) -> Iterator[Block | None]:
        for block in self._scheduler.blocks():
            if block is None or self._retries.playable(block):
                yield block
            elif self._interrupted or (not self.run.stays_open and self._retries.leave_no_table()):
                break
        self._exhausted = True

    def _commit(self, records: list[Record], advance: Callable[[Sequence[Record]], None]) -> None:
        self.run.store(records)
        self._scheduler.add(records)
        if spectator := self.run.spectator:
            spectator.see(self.run.tournament, Delivery(), self.run.stored)
        advance(records)
        if self.run.stored >= self._games_at_next_look:
            self._games_at_next_look = 2 * self.run.stored
            self._notice_written_files()

    def _notice_written_files(self) -> None:
        """Record the files that engines have written, so that those do not count as a change of version.

        This is also done now and then during play, so that a run that is killed can be resumed.
        """
        before = self.run.tournament.playing
        engines = [with_written_files(engine) for engine in before]
        if engines != before:
            self.run.update(engines=self.run.tournament.with_engines(engines).engines)
        for old, new in zip(before, engines, strict=True):
            if files := replaced_data(new):
                self.run.note(
                    f"{listed(files)} changed while {printable(new.name)} played, so its games may mix "
                    "two versions."
                )
            if files := list(new.written[len(old.written) :]):
                self.run.note(
                    f"{listed(files)} changed while {printable(new.name)} played. A file that a bot writes "
                    "is no part of its version; but if these are weights, its games mix two players."
                )


class _LogFile(logging.FileHandler):
    def format(self, record: logging.LogRecord) -> str:
        return printable_lines(super().format(record))

    def handleError(self, record: logging.LogRecord) -> None:  # noqa: N802
        """Ignore a failed write, because the store reports a full disk, and does so only once."""


@contextmanager
def _logging_to(folder: Path) -> Iterator[None]:
    handler = _LogFile(folder / LOG_FILE, encoding="utf-8")
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(processName)s: %(message)s"))
    log = logging.getLogger("arena")
    level, propagate = log.level, log.propagate
    log.setLevel(logging.INFO)
    log.propagate = False
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)
        log.propagate = propagate
        with suppress(OSError):
            handler.close()
