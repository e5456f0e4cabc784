"""This module hands out the games of bots that wait on a service, around outages and within their caps."""

import logging
from collections import Counter
from dataclasses import dataclass
from time import monotonic

from msgspec import structs

from arena.backends.base import Backend
from arena.competitions.open_run import OpenRun
from arena.model import Block, Delivery, Void
from arena.runner.retries import Retries
from arena.store.spending import key_of
from arena.text import printable

_FIRST_REST, _LONGEST_REST = 0.25, 30.0
"""After each failure in a row an engine rests twice as many seconds, between these two."""
_SECONDS_BEFORE_TELLING = 3.0
_MOST_HELD = 500
"""While this many blocks wait for a service, no more are drawn from the schedule."""
_log = logging.getLogger(__name__)


@dataclass
class _Outage:
    began: float
    rest: float = _FIRST_REST / 2
    rest_ends: float = 0.0
    is_told: bool = False


class Services:
    """This stands between the runner's loop and its back end. In a run with no service it does nothing.

    A cap holds over any number of workers because each game is given an *allowance* of what is left. A game
    that has spent its allowance comes back, and goes on from where it stood once it is given another.
    """

    def __init__(self, run: OpenRun, retries: Retries, patience: float) -> None:
        """An engine whose service stays unavailable for `patience` seconds is set aside."""
        self._run, self._retries, self._patience = run, retries, patience
        self.held: list[Block] = []
        """The blocks that must wait for an engine to have rested, or for an allowance."""
        self.has_reached_a_cap = False
        self._outages: dict[int, _Outage] = {}
        self._failed: set[int] = set()
        """The ids of the games in which a service has failed, and has not answered since."""
        self._allowed: dict[int, Counter[int]] = {}
        """For each game in play, by its id, the tokens that each entrant may still spend in it."""
        self._last_answer: Counter[int] = Counter()
        """How many tokens each entrant's latest answer cost."""
        self._has_caps = any(engine.tokens for engine in run.tournament.engines)

    @property
    def has_room(self) -> bool:
        return len(self.held) < _MOST_HELD

    def hand_out(self, waiting: list[Block], backend: Backend) -> list[Block]:
        """Give the back end what it will take of the held and the waiting blocks, and return the others."""
        run = self._run
        if not (self._has_caps or self._outages or self.held or run.unfinished):
            backend.take(waiting, run.tournament.engines)
            return waiting
        free = self._free_tokens()
        shares = {entrant: tokens // (4 * run.slots) for entrant, tokens in free.items()}
        blocks, offered, self.held = [*self.held, *waiting], list[Block](), []
        for block in sorted(filter(self._retries.playable, blocks), key=self._can_wait):
            if self._must_wait(block, free) or len(offered) >= 4 * run.slots:
                self.held.append(block)
            else:
                offered.append(self._funded(block, shares, free))
        left = offered.copy()
        backend.take(left, run.tournament.engines)
        for job in (job for block in offered if block not in left for job in block if job.allowances):
            pairs = zip(job.players, job.allowances, strict=True)
            self._allowed[job.id] = Counter({entrant: tokens or 0 for entrant, tokens in pairs})
        return left

    def take_in(self, delivery: Delivery) -> None:
        """Store the delivery's receipts. Give back as unplayed each game that only has to wait."""
        if delivery.receipts:
            self._run.pay(delivery.receipts)
        for receipt in delivery.receipts:
            self._last_answer[receipt.payer] = receipt.tokens
            self._allowed.get(receipt.job.id, Counter())[receipt.payer] -= receipt.tokens
            if receipt.so_far.answers[-1].text is not None:
                self._failed.discard(receipt.job.id)
                self._end_outage(receipt.payer)
        if self._outages:
            for entrant in {entrant for record in delivery.records for entrant in record.job.players}:
                self._end_outage(entrant)
        if self._allowed:
            ended = [record.job for record in delivery.records] + [void.job for void in delivery.voids]
            for job in ended + delivery.returned:
                self._allowed.pop(job.id, None)
        voids, delivery.voids = delivery.voids, []
        for void in voids:
            if void.is_paused:
                delivery.returned.insert(0, void.job)
            elif void.unavailable is not None:
                self._note_failure(void.unavailable, void)
                delivery.returned.append(void.job)  # The cause may be this game, so the others go first.
            else:
                delivery.voids.append(void)

    def _can_wait(self, block: Block) -> bool:
        """Say whether to put other blocks first. Tokens are best spent on games that have been begun.

        But a game in which a service has just failed may itself be the cause.
        """
        return block[0].id in self._failed or key_of(block[0]) not in self._run.unfinished

    def _free_tokens(self) -> dict[int, int]:
        """Return how many tokens each entrant with a cap has neither spent nor been allowed, by its id."""
        free, spent = {}, self._run.spent
        for engine in (each for each in self._run.tournament.playing if each.tokens):
            allowed = sum(max(game[engine.id], 0) for game in self._allowed.values())
            free[engine.id] = engine.tokens - spent[engine.id] - allowed
        return free

    def _must_wait(self, block: Block, free: dict[int, int]) -> bool:
        for engine in (self._run.tournament.engines[entrant] for entrant in block[0].players):
            if 0 < engine.tokens <= self._run.spent[engine.id] and self._retries.set_aside(engine.id):
                self.has_reached_a_cap = True
                self._run.say(
                    f"{printable(engine.name)} has reached its cap of {engine.tokens:,} tokens, so its other "
                    "games stay unplayed."
                )
            outage = self._outages.get(engine.id)
            if free.get(engine.id, 1) <= 0 or (outage and monotonic() < outage.rest_ends):
                return True
        return False

    def _funded(self, block: Block, shares: dict[int, int], free: dict[int, int]) -> Block:
        """Return the block with each game's allowances and its moves so far, and take those from `free`."""
        each = {
            entrant: max(shares[entrant] // len(block), self._last_answer[entrant], 1)
            for entrant in block[0].players
            if entrant in shares
        }
        for entrant, tokens in each.items():
            free[entrant] -= tokens * len(block)
        return [
            structs.replace(
                job,
                so_far=self._run.unfinished.get(key_of(job)),
                allowances=tuple(map(each.get, job.players)) if each else (),
            )
            for job in block
        ]

    def _note_failure(self, entrant: int, void: Void) -> None:
        _log.warning("%s %d is void: %s", self._run.tournament.kind.job_noun, void.job.id, void.reason)
        self._failed.add(void.job.id)
        now = monotonic()
        outage = self._outages.setdefault(entrant, _Outage(now))
        if now < outage.rest_ends:  # The game was under way when an earlier one failed.
            return
        lasted = now - outage.began
        if lasted >= self._patience and not self._run.stays_open:
            if self._retries.set_aside(entrant):
                self._run.say(f"{void.reason}. That has lasted {lasted:.0f} s, so its games stay unplayed.")
            return
        outage.rest = min(2 * outage.rest, _LONGEST_REST)
        # The last try comes as our patience ends.
        longest = self._patience - (0 if self._run.stays_open else lasted)
        outage.rest_ends = now + min(max(outage.rest, void.retry_seconds), longest)
        if outage.rest_ends - outage.began > _SECONDS_BEFORE_TELLING and not outage.is_told:
            outage.is_told = True
            self._run.say(f"{void.reason}. Its games wait, and none is lost.")

    def _end_outage(self, entrant: int) -> None:
        if (outage := self._outages.pop(entrant, None)) and outage.is_told:
            self._run.say(f"{printable(self._run.tournament.engines[entrant].name)} has its service again.")
