"""A standing contest: people's bots come and go, and it plays until their order is settled."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from msgspec import structs

from arena.bots import (
    UnfitError,
    held_on_the_ladder,
    is_same_player,
    keep_snapshots,
    limit_in_contest,
    ready_here,
)
from arena.competitions.admission import admit
from arena.competitions.again import completed_from
from arena.competitions.base import Competition
from arena.competitions.open_run import OpenRun
from arena.competitions.schedule import rounds_for
from arena.model import Block, Engine, Job, Tournament
from arena.model.roles import Opponent
from arena.settings.options import Settings
from arena.settings.values import DEFAULT_LIMIT, limit_values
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


class Contest(Competition):
    """Each entrant is a person's `Submission`, or one of the host's fixed opponents. No game is ever owed."""

    schedule = "contest"
    title = "Contest"
    usual_games = 200
    two_seats_only = "Use `arena run`, and `arena resume` for late entries."
    stops_early = grows = True
    repeatable = False

    @classmethod
    def prepared(cls, settings: Settings) -> Settings:
        """A contest always has a limit, so that no kind of bot keeps a clock of its own."""
        opponents = tuple(structs.replace(entry, role=Opponent()) for entry in settings.engines)
        return structs.replace(settings, engines=opponents, **limit_values(settings.limit or DEFAULT_LIMIT))

    def begun(self) -> Tournament:
        return self.joined_by(())

    def lengthened(self, games: int) -> Tournament:
        return structs.replace(self.run, games=games)

    def joined_by(self, newcomers: Sequence[Engine]) -> Tournament:
        """The first rung that ever was among the opponents fixes the scale."""
        return self.run.with_engines(held_on_the_ladder(self.run.conditions.game, self.run.engines)[:1])

    def asked_again(self, settings: Settings, played: Counter[int]) -> tuple[Tournament, Settings]:
        run = structs.replace(self.run, games=settings.games or self.run.games)
        return run, structs.replace(self.prepared(completed_from(run, settings)), games=None)

    def named_in_full(self, settings: Settings) -> list[Engine]:
        return [engine for engine in self.run.engines if not engine.person] if settings.engines else []

    def start(self, run: OpenRun) -> int:
        self._inbox, self._next_look = Inbox(run.folder), 0.0
        self._entrants: dict[int, int | None] | None = None
        """This maps the id of each upload that should play to its entrant's, or None if it cannot start."""
        self._next_id = max(run.writer.stored_ids(), default=0) + 1
        self._pairs = Counter[Pairing]()
        self._stored_rounds = defaultdict[tuple[int, ...], int](int)
        """Each seating has a bit for each round that was stored when play began."""
        for game in run.writer.outcomes():
            table = pairing(*game.players)
            self._pairs[table] = max(self._pairs[table], game.round - _rounds_skipped(table))
            self._stored_rounds[game.players] |= 1 << game.round
        return 0

    def blocks(self, run: OpenRun) -> Iterator[Block | None]:
        self._admit(run)
        yield from self._interrupted_pairs(run)
        yield None
        while run.in_play:
            yield None
        estimates, rated = NO_ESTIMATES, 0
        while True:
            is_new = self._admit(run)
            # A newcomer need not wait for a long fit.
            if rated != run.stored and not (is_new and estimates.elo):
                estimates, rated = _estimates(run), run.stored
            active, most = [engine.id for engine in self.run.playing], rounds_for(self.run.games, 2)
            chosen = self._next_pairings(active, estimates, most)
            self.status = "Playing." if chosen else "All is settled."
            if chosen:
                yield from self._batch(run, chosen, most if set(active) <= estimates.elo.keys() else 1)
            elif is_new and rated != run.stored:
                continue
            elif not run.stays_open:
                return
            while not (chosen or self._has_news()):
                time.sleep(_SECONDS_BETWEEN_LOOKS / 2)
                yield None
            yield None
            while run.in_play and not self._has_news():
                yield None

    def set_aside(self, engine: int) -> None:
        for upload, entrant in (self._entrants or {}).items():
            if entrant == engine:
                self._inbox.remark(upload, _NO_LONGER_STARTS)

    def unplayed(self, run: OpenRun) -> int:
        return 0

    def contestants(self) -> list[Engine]:
        return [engine for engine in self.run.playing if engine.person]

    def terms(self) -> Iterator[tuple[str, str]]:
        yield "Games", f"until the order is clear, and at most {self.run.games:,} for each pairing"

    def _next_pairings(self, active: list[int], estimates: Estimates, most: int) -> list[Pairing]:
        return next_pairings(active, estimates, self._pairs, most)

    def _interrupted_pairs(self, run: OpenRun) -> Iterator[Block]:
        """The games that a stop left out of their pairs. Without them one side has had the better seat."""
        active = {engine.id for engine in self.run.playing}
        for table, pairs in self._pairs.items():
            first = _rounds_skipped(table) + 1
            missing = [
                self._job(run, number, seating)
                for number in range(first, first + pairs if active.issuperset(table) else first)
                for seating in (table, table[::-1])
                if not self._stored_rounds[seating] >> number & 1
            ]
            if missing:
                yield missing

    def _batch(self, run: OpenRun, chosen: list[Pairing], most_rounds: int) -> Iterator[Block]:
        rounds = min(max(round(_GROWTH * run.stored / 2 / len(chosen)), 1), most_rounds)
        for start in range(0, rounds, _MOST_ROUNDS_A_BLOCK):
            for table in chosen:
                left = min(
                    rounds - start, _MOST_ROUNDS_A_BLOCK, rounds_for(self.run.games, 2) - self._pairs[table]
                )
                if self._has_news():
                    return
                if block := [job for _ in range(left) for job in self._pair(run, table)]:
                    yield block

    def _pair(self, run: OpenRun, table: Pairing) -> Block:
        self._pairs[table] += 1
        number = self._pairs[table] + _rounds_skipped(table)
        return [self._job(run, number, table), self._job(run, number, table[::-1])]

    def _job(self, run: OpenRun, round_number: int, seating: tuple[int, ...]) -> Job:
        self._next_id += 1
        return Job(self._next_id - 1, round_number, seating, run.openings.of_round(round_number))

    def _has_news(self) -> bool:
        if time.monotonic() > self._next_look:
            self._next_look = time.monotonic() + _SECONDS_BETWEEN_LOOKS
            self._wanted = self._inbox.playing()
        return self._entrants is None or self._wanted != list(self._entrants)

    def _admit(self, run: OpenRun) -> bool:
        """Bring the entrants into line with the inbox, and say whether there was anything new."""
        if not self._has_news():
            return False
        before, now = self._entrants or {}, run.tournament
        entering = {each: self._engine_of(each, run) for each in self._wanted if each not in before}
        staying = {before[each] for each in self._wanted if each in before}
        leaving = [engine.id for engine in now.playing if engine.person and engine.id not in staying]
        now = admit(now, filter(None, entering.values()), leaving)
        current = {engine.person: engine.id for engine in now.playing}
        ids = before | {each: current[engine.person] if engine else None for each, engine in entering.items()}
        self._entrants = {each: ids[each] for each in self._wanted}
        run.update(engines=now.engines, retired=now.retired)
        self.run = run.tournament
        return True

    def _engine_of(self, upload: int, run: OpenRun) -> Engine | None:
        """The upload, ready to play here. A version that returns is the same entrant, with its games."""
        engine, now = self._inbox.engine(upload), run.tournament
        engine = structs.replace(
            engine, limit=limit_in_contest(engine.protocol, now), contents=engine.recipe.snapshot
        )
        earlier = (each for each in now.engines if each.person == engine.person)
        engine = next((each for each in earlier if is_same_player(each, engine)), engine)
        engine = structs.replace(engine, name=engine.person)
        keep_snapshots([engine], run.folder)
        try:
            return ready_here(engine, now.conditions)
        except UnfitError as error:
            run.say(f"The bot of {printable(engine.person)} {error}")
            self._inbox.remark(upload, _NO_LONGER_STARTS)
            return None


class ContestCatchingUp(Contest):
    """Takes in a stopped contest's last uploads and withdrawals, and plays only what a new version needs."""

    def _next_pairings(self, active: list[int], estimates: Estimates, most: int) -> list[Pairing]:
        totals = pairs_by_entrant(self._pairs)
        chosen = super()._next_pairings(active, estimates, most)
        return [table for table in chosen if min(totals[each] for each in table) < NEW_PAIRS]


def _rounds_skipped(table: Pairing) -> int:
    """Each pairing starts at another opening, so that even a few games a pairing use many."""
    return sum(table) % 64


def _estimates(run: OpenRun) -> Estimates:
    if run.spectator and (estimates := run.spectator.estimates()) is not None:
        return estimates
    from arena.analysis.standings import compute_standings
    from arena.store.results import load_results

    standings = compute_standings(load_results(run.folder, check=False), with_gaps=True)
    return standings.estimates(run.tournament.playing)
