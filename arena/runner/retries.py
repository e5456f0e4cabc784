"""This module decides what to do about games that could not be played."""

import logging
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from arena.bots import keep_snapshots, ready_here
from arena.competitions import planner_of
from arena.competitions.open_run import OpenRun
from arena.competitions.scheduler import Scheduler
from arena.errors import ArenaError
from arena.games.faults import RulesError
from arena.model import Block, Delivery, Evidence, Job, Record, Void
from arena.referee.hanging import MOST_HANGS, is_hang
from arena.runner.changed_files import changed_message

MOST_TRIES = 3
_log = logging.getLogger(__name__)


class Retries:
    """This gives a void game up to three tries, and sets aside an engine that keeps spoiling games."""

    def __init__(self, run: OpenRun, scheduler: Scheduler[Any]) -> None:
        self._run, self._scheduler = run, scheduler
        self._voids: Counter[int] = Counter()
        self._failed_starts: Counter[int] = Counter()
        self._hangs: Counter[int] = Counter()
        self._forfeits: Counter[int] = Counter()
        """This counts, for each game, how often a yardstick has forfeited it."""
        self._set_aside: set[int] = set()
        self._gave_up = False

    def playable(self, block: Block) -> bool:
        return self._set_aside.isdisjoint(block[0].players)

    def set_aside(self, entrant: int) -> bool:
        """Have this entrant play no more for now. Return false if it had been set aside already."""
        if entrant in self._set_aside:
            return False
        self._set_aside.add(entrant)
        self._scheduler.set_aside(entrant)
        return True

    def leave_no_table(self) -> bool:
        """Whether every table has an engine that was set aside."""
        if not self._run.tournament.kind.plays_games:  # Each engine answers its positions alone.
            return len(self._set_aside) == len(self._run.tournament.playing)
        too_few = len(self._run.tournament.playing) - len(self._set_aside) < self._run.game.seats
        return too_few or any(map(planner_of(self._run.tournament).needs, self._set_aside))

    def void_yardsticks_forfeits(self, delivery: Delivery) -> None:
        """Give back as unplayed each game that a yardstick forfeited, since its rival has earned nothing."""
        scored = []
        for record in delivery.records:
            if record.culprit and self._scheduler.is_yardstick(record.job.players[record.culprit - 1]):
                self._yardstick_failed(record.job.players[record.culprit - 1], record)
                self._run.discard_answers(record.job)
                delivery.returned.insert(0, record.job)
            else:
                scored.append(record)
        delivery.records = scored

    def to_play_again(self, delivery: Delivery) -> list[Block]:
        if self._failed_starts:
            for record in delivery.records:
                for index in record.job.players:
                    del self._failed_starts[index]
        return _by_table([void.job for void in delivery.voids if self._may_retry(void)] + delivery.returned)

    def _may_retry(self, void: Void) -> bool:
        _log.warning("%s is void: %s", self._name_of(void.job), void.reason)
        if void.by_the_rules:
            raise RulesError(void.reason)
        if void.unstartable is not None:
            self._failed_to_start(void.unstartable, void)
            return True
        self._voids[void.job.id] += 1
        if self._voids[void.job.id] < MOST_TRIES:
            return True
        if not self._gave_up:
            self._gave_up = True
            name = self._name_of(void.job)
            self._run.say(
                f"{name[0].upper()}{name[1:]} was void {MOST_TRIES} times and stays unplayed: {void.reason}."
            )
        return False

    def _name_of(self, job: Job) -> str:
        """Return what messages call a job, such as `game 7` or `position 3 for mybot`."""
        if self._run.tournament.kind.plays_games:
            return f"game {job.id}"
        return f"position {job.round} for {self._run.tournament.engines[job.players[0]].name}"

    def _yardstick_failed(self, index: int, record: Record) -> None:
        name = self._run.tournament.engines[index].name
        _log.warning("game %d is void: %s %s", record.job.id, name, record.detail)
        self._hangs[index] += is_hang(record, self._run.tournament)
        self._forfeits[record.job.id] += 1
        keeps_failing = self._hangs[index] >= MOST_HANGS or self._forfeits[record.job.id] >= MOST_TRIES
        if keeps_failing and self.set_aside(index):
            self._run.say(
                f"The opponent {name} keeps forfeiting, which earns nobody a pass, so it is set aside and "
                "its games stay unplayed. Mend it or give it more time, and type the command again."
            )
            self._run.say((record.evidence or Evidence()).below(f"{name} {record.detail}"))

    def _failed_to_start(self, index: int, void: Void) -> None:
        self._failed_starts[index] += 1
        engine = self._run.tournament.engines[index]
        # A snapshot never changes, but the cache that it plays from may have been deleted.
        has_changed = void.changed and not engine.recipe.snapshot
        if engine.recipe.snapshot:
            with suppress(ArenaError, OSError):
                keep_snapshots([engine], self._run.folder)
                ready_here(engine, self._run.tournament.conditions)
        if not ((has_changed or self._failed_starts[index] >= MOST_TRIES) and self.set_aside(index)):
            return
        if has_changed:
            self._run.say(changed_message(engine, self._run.folder))
        else:
            self._scheduler.give_up_starting(index, void.reason)


def _by_table(jobs: Iterable[Job]) -> list[Block]:
    blocks: dict[frozenset[int], Block] = {}
    for job in jobs:
        blocks.setdefault(frozenset(job.players), []).append(job)
    return list(blocks.values())
