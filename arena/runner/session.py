"""One sitting of a run: hands out the games that are owed, and stores those that come back."""

import logging
import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from itertools import islice
from pathlib import Path
from time import monotonic
from typing import Self

from msgspec import Struct, structs

from arena.backends.base import Backend
from arena.errors import ArenaError
from arena.games import load_game
from arena.model import Block, Record, Stage, Tournament
from arena.plan.finding.fingerprint import replaced_data, with_written_files
from arena.plan.schedule import Schedule
from arena.plan.seating import games_per_round
from arena.runner.block_size import BlockSize
from arena.runner.openings import Openings
from arena.runner.progress import Progress
from arena.runner.setbacks import Setbacks
from arena.runner.surroundings import logging_to, on_stop_signal
from arena.runner.venue import Venue
from arena.store.writer import RunWriter
from arena.text import listed, printable

COMMIT_INTERVAL = 0.1
"""Seconds."""
_MOST_NOTES = 100
_log = logging.getLogger(__name__)


class Outcome(Struct, frozen=True):
    """How a sitting ended."""

    folder: Path
    stored: int
    unplayed: int


def resume_command(folder: Path, *options: str) -> str:
    return shlex.join(["arena", "resume", str(folder), *options])


class _StoredIds:
    """One bit a game."""

    def __init__(self) -> None:
        self.count = 0
        self._bits = bytearray()

    def add(self, game_id: int) -> None:
        if game_id >> 3 >= len(self._bits):
            self._bits += bytes((game_id >> 3) + 4096 - len(self._bits))
        self._bits[game_id >> 3] |= 1 << (game_id & 7)
        self.count += 1

    def holds(self, game_id: int) -> bool:
        return game_id >> 3 < len(self._bits) and self._bits[game_id >> 3] >> (game_id & 7) & 1 == 1


class Session:
    """A context manager. Leaving it ends every process; the caller closes `writer`."""

    def __init__(self, writer: RunWriter, venue: Venue, progress: Progress) -> None:
        self.writer = writer
        self.progress = progress
        self.folder = writer.path.parent
        self.game = load_game(self.tournament.conditions.game)
        self.openings = Openings(writer, self.game, self.note)
        self._venue = venue
        self._stored = _StoredIds()
        for game_id in writer.stored_ids():
            self._stored.add(game_id)
        self._setbacks = Setbacks(self.tournament.engines, self.folder, self.say)
        self._block_size = BlockSize(len(self.tournament.engines), games_per_round(self.game.seats))
        self._interrupted = False
        self._games_at_next_look = 1
        self._resources = ExitStack()

    @property
    def tournament(self) -> Tournament:
        return self.writer.tournament

    def __enter__(self) -> Self:
        with ExitStack() as resources:
            resources.enter_context(logging_to(self.folder))
            resources.callback(self.progress.end)
            self._backend: Backend = resources.enter_context(
                closing(self._venue.open(self.tournament, self.folder, self.say))
            )
            self._resources = resources.pop_all()
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        with on_stop_signal(lambda: None):
            self._resources.close()
            with suppress(ArenaError):  # A full disk has been reported.
                self._notice_written_files()
        if kind is KeyboardInterrupt or (kind and self._stored.count):
            again = resume_command(self.folder, *self._venue.options)
            self.progress.say(f"Stopped. Every finished game is kept. To go on: {again}")

    def announce(self, owed: int | None = None) -> None:
        """Say how many games there are to play: those of the schedule, unless `owed` is given."""
        owed = self.outcome().unplayed if owed is None else owed
        _log.info("%d games are stored and %d to play", self._stored.count, owed)
        stored = ((players, scores) for _, _, players, scores, *_ in self.writer.outcomes())
        self.progress.begin(self.folder, self.tournament, owed, stored)

    def say(self, message: str) -> None:
        _log.warning("%s", message)
        self.progress.say(message)

    def note(self, message: str) -> None:
        """Say something once, and keep it for whoever reads the results."""
        notes = self.tournament.notes
        if message not in notes and len(notes) < _MOST_NOTES:
            self.say(message)
            self.writer.update(structs.replace(self.tournament, notes=(*notes, message)))

    def add_stage(self, stage: Stage) -> None:
        self.writer.update(structs.replace(self.tournament, stages=(*self.tournament.stages, stage)))

    def outcome(self) -> Outcome:
        schedule = Schedule(self.tournament, self.game.seats)
        unplayed = schedule.last_id - self._stored.count
        if self.tournament.retired:
            unplayed = sum(map(len, schedule.blocks(is_stored=self._stored.holds)))
        return Outcome(self.folder, self._stored.count, unplayed)

    def play(self, enough: Callable[[Sequence[Record]], bool] = lambda _: False) -> None:
        """Play the games that are owed, or until `enough`, which sees each group once stored, says so."""
        backend = self._backend
        upcoming = self._owed_blocks()
        waiting: list[Block] = []
        finished: list[Record] = []
        next_commit = 0.0
        # A signal only sets a flag, so that it cannot come between a game's arrival and its commit.
        with on_stop_signal(self._interrupt):
            try:
                while not self._interrupted:
                    waiting += islice(upcoming, max(self._blocks_on_offer() - len(waiting), 0))
                    backend.take(waiting)
                    if not (backend.busy or waiting):
                        if (block := next(upcoming, None)) is None:
                            break
                        waiting.append(block)
                    delivery = backend.collect(COMMIT_INTERVAL)
                    finished += delivery.records
                    self._block_size.count(len(delivery.records))
                    for warning in delivery.warnings:
                        self.note(warning)
                    again = self._setbacks.to_play_again(delivery)
                    waiting = list(filter(self._setbacks.playable, again + waiting))
                    if finished and monotonic() >= next_commit:
                        next_commit = monotonic() + COMMIT_INTERVAL
                        records, finished = finished, []
                        if enough(self._commit(records)):
                            return
            finally:
                if finished:
                    enough(self._commit(finished))
        if self._interrupted:
            raise KeyboardInterrupt

    def _interrupt(self) -> None:
        self._interrupted = True

    def _blocks_on_offer(self) -> int:
        """A choice of blocks helps a worker only when it cannot keep every engine running."""
        return self._backend.slots * (4 if self._block_size.engines_come_and_go else 1) or 1

    def _owed_blocks(self) -> Iterator[Block]:
        blocks = Schedule(self.tournament, self.game.seats).blocks(
            self.openings.of_round,
            self._stored.holds,
            lambda tables, left: self._block_size.rounds(self._backend.slots or 1, tables, left),
        )
        for block in blocks:
            if self._interrupted:
                return
            if self._setbacks.playable(block):
                yield block
            elif self._setbacks.leave_no_table(self.game.seats, self.tournament.schedule):
                return

    def _commit(self, records: list[Record]) -> list[Record]:
        self.writer.add(records)
        for record in records:
            self._stored.add(record.job.id)
        self.progress.advance(records)
        if self._stored.count >= self._games_at_next_look:
            self._games_at_next_look = 2 * self._stored.count
            self._notice_written_files()
        return records

    def _notice_written_files(self) -> None:
        """Also done now and then during play, so that a run that is killed resumes."""
        before, retired = self.tournament.engines, self.tournament.retired
        engines = tuple(
            old if index in retired else with_written_files(old) for index, old in enumerate(before)
        )
        if engines != before:
            self.writer.update(structs.replace(self.tournament, engines=engines))
        for index, (old, new) in enumerate(zip(before, engines, strict=True)):
            if index not in retired and (files := replaced_data(new)):
                self.note(
                    f"{listed(files)} changed while {printable(new.name)} played, so its games may mix "
                    "two versions."
                )
            if files := list(new.written[len(old.written) :]):
                self.note(
                    f"{listed(files)} changed while {printable(new.name)} played. A file that a bot writes "
                    "is no part of its version; but if these are weights, its games mix two players."
                )
