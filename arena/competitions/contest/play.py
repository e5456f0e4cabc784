"""A contest's scheduler admits people's uploads as they come, and plays wherever the order is in doubt."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator

from msgspec import structs

from arena.bots import (
    UnfitError,
    is_same_player,
    keep_snapshots,
    limit_in_contest,
    ready_here,
)
from arena.competitions.admission import admit
from arena.competitions.schedule import rounds_for
from arena.competitions.scheduler import Scheduler
from arena.model import Block, Engine, Job
from arena.model.kinds import Contest
from arena.stats.pairing import (
    NEW_PAIRS,
    NO_ESTIMATES,
    Estimates,
    Pairing,
    next_pairings,
    pairing,
    pairs_by_entrant,
)
from arena.store.inbox import Inbox
from arena.text import printable

_SECONDS_BETWEEN_LOOKS = 0.25
_GROWTH = 0.02
"""A batch adds about this share to the games, so that a long contest needs few fits."""
_MOST_ROUNDS_A_BLOCK = 5
_NO_LONGER_STARTS = "It no longer starts here, so it is not playing. Upload a new version, or tell the host."


class ContestScheduler(Scheduler[Contest]):
    """This scheduler has no stages: it chooses each pair of games as it goes, so no game is ever owed."""

    def start(self) -> int:
        self._inbox, self._next_look = Inbox(self.run.folder), 0.0
        self._entrants: dict[int, int | None] | None = None
        """This maps the id of each upload that should play to its entrant's, or None if it cannot start."""
        self._next_id = self.run.last_stored_id() + 1
        self._pairs = Counter[Pairing]()
        self._stored_rounds = defaultdict[tuple[int, ...], int](int)
        """For each seating, bit N is set if its game of round N was stored when play began."""
        for game in self.run.outcomes():
            table = pairing(*game.players)
            self._pairs[table] = max(self._pairs[table], game.round - _rounds_skipped(table))
            self._stored_rounds[game.players] |= 1 << game.round
        return 0

    def blocks(self) -> Iterator[Block | None]:
        self._admit()
        yield from self._interrupted_pairs()
        yield from self.wait_for_games()
        estimates, rated = NO_ESTIMATES, 0
        while True:
            is_new = self._admit()
            # A newcomer need not wait for a long fit.
            if rated != self.run.stored and not (is_new and estimates.elo):
                estimates, rated = self.run.estimates(), self.run.stored
            active, most = (
                [engine.id for engine in self.tournament.playing],
                rounds_for(self.tournament.games, 2),
            )
            chosen = self._next_pairings(active, estimates, most)
            # The standings wait for the end of a batch, so the games that give a first rating go alone.
            chosen = [table for table in chosen if not estimates.elo.keys() >= set(table)] or chosen
            self.status = "Playing." if chosen else "All is settled."
            if chosen:
                yield from self._batch(chosen, most if set(active) <= estimates.elo.keys() else 1)
            elif is_new and rated != self.run.stored:
                continue
            elif not self.run.stays_open:
                return
            while not (chosen or self._has_news()):
                time.sleep(_SECONDS_BETWEEN_LOOKS / 2)
                yield None
            yield None
            while self.run.in_play and not self._has_news():
                yield None

    def set_aside(self, entrant: int) -> None:
        for upload, its_entrant in (self._entrants or {}).items():
            if its_entrant == entrant:
                self._inbox.remark(upload, _NO_LONGER_STARTS)

    def count_unplayed(self) -> int:
        return 0

    def _next_pairings(self, active: list[int], estimates: Estimates, most: int) -> list[Pairing]:
        return next_pairings(active, estimates, self._pairs, most)

    def _interrupted_pairs(self) -> Iterator[Block]:
        """Yield the games that a stop left out of their pairs, without which one side had the better seat."""
        active = {engine.id for engine in self.tournament.playing}
        for table, pairs in self._pairs.items():
            first = _rounds_skipped(table) + 1
            missing = [
                self._job(number, seating)
                for number in range(first, first + pairs if active.issuperset(table) else first)
                for seating in (table, table[::-1])
                if not self._stored_rounds[seating] >> number & 1
            ]
            if missing:
                yield missing

    def _batch(self, chosen: list[Pairing], most_rounds: int) -> Iterator[Block]:
        rounds = min(max(round(_GROWTH * self.run.stored / 2 / len(chosen)), 1), most_rounds)
        for start in range(0, rounds, _MOST_ROUNDS_A_BLOCK):
            for table in chosen:
                left = min(
                    rounds - start,
                    _MOST_ROUNDS_A_BLOCK,
                    rounds_for(self.tournament.games, 2) - self._pairs[table],
                )
                if self._has_news():
                    return
                if block := [job for _ in range(left) for job in self._pair(table)]:
                    yield block

    def _pair(self, table: Pairing) -> Block:
        self._pairs[table] += 1
        number = self._pairs[table] + _rounds_skipped(table)
        return [self._job(number, table), self._job(number, table[::-1])]

    def _job(self, round_number: int, seating: tuple[int, ...]) -> Job:
        self._next_id += 1
        return Job(self._next_id - 1, round_number, seating, self.run.openings.of_round(round_number))

    def _has_news(self) -> bool:
        if time.monotonic() > self._next_look:
            self._next_look = time.monotonic() + _SECONDS_BETWEEN_LOOKS
            self._wanted = self._inbox.playing()
        return self._entrants is None or self._wanted != list(self._entrants)

    def _admit(self) -> bool:
        """Bring the entrants into line with the inbox, and say whether there was anything new."""
        if not self._has_news():
            return False
        before, now = self._entrants or {}, self.tournament
        entering = {each: self._engine_of(each) for each in self._wanted if each not in before}
        staying = {before[each] for each in self._wanted if each in before}
        leaving = [engine.id for engine in now.playing if engine.person and engine.id not in staying]
        now = admit(now, filter(None, entering.values()), leaving)
        current = {engine.person: engine.id for engine in now.playing}
        ids = before | {each: current[engine.person] if engine else None for each, engine in entering.items()}
        self._entrants = {each: ids[each] for each in self._wanted}
        self.run.update(engines=now.engines, retired=now.retired)
        return True

    def _engine_of(self, upload: int) -> Engine | None:
        """Make an upload ready to play, or return None. A version that comes back keeps its id and games."""
        engine, now = self._inbox.engine(upload), self.tournament
        engine = structs.replace(
            engine, limit=limit_in_contest(engine.protocol, now), contents=engine.recipe.snapshot
        )
        earlier = (each for each in now.engines if each.person == engine.person)
        engine = next((each for each in earlier if is_same_player(each, engine)), engine)
        engine = structs.replace(engine, name=engine.person)
        keep_snapshots([engine], self.run.folder)
        try:
            return ready_here(engine, now.conditions)
        except UnfitError as error:
            self.run.say(f"The bot of {printable(engine.person)} {error}")
            self._inbox.remark(upload, _NO_LONGER_STARTS)
            return None


class CatchingUpScheduler(ContestScheduler):
    """This scheduler takes in a stopped contest's last changes, and plays only a new version's first
    games.
    """

    def _next_pairings(self, active: list[int], estimates: Estimates, most: int) -> list[Pairing]:
        totals = pairs_by_entrant(self._pairs)
        chosen = super()._next_pairings(active, estimates, most)
        return [table for table in chosen if min(totals[each] for each in table) < NEW_PAIRS]


def _rounds_skipped(table: Pairing) -> int:
    """Return how many openings a pairing skips, so that even a few games for each pairing use many
    openings.
    """
    return sum(table) % 64
