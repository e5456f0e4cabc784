"""A standing contest: people's bots come and go, and it plays until their order is settled."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import structs

from arena.bots.ladder import ladder_anchors
from arena.competitions.base import Competition
from arena.competitions.open_run import OpenRun
from arena.competitions.schedule import rounds_for
from arena.model import Block, Engine, Job, Tournament
from arena.stats.pairing import Estimate, Pairing, next_pairings, pairing
from arena.store.inbox import Inbox

_SECONDS_BETWEEN_LOOKS = 0.25
_GROWTH = 0.02
"""A batch adds about this share to the games, so that a long contest needs few fits."""
_MOST_ROUNDS_A_BLOCK = 5


class Contest(Competition):
    """The engines with no person are the host's fixed opponents. No game is ever owed."""

    schedule = "contest"
    title = "Contest"
    usual_games = 200
    two_seats_only = "Use `arena run`, and `arena resume` for late entries."
    stops_early = grows = True
    repeatable = False

    def begun(self) -> Tournament:
        return self.joined_by(())

    def lengthened(self, games: int) -> Tournament:
        return structs.replace(self.run, games=games)

    def joined_by(self, newcomers: Sequence[Engine]) -> Tournament:
        engines = (*self.run.engines, *newcomers)
        anchors = ladder_anchors(self.run.conditions.game, engines)
        return structs.replace(self.run, engines=engines, anchors=dict(list(anchors.items())[:1]))

    def start(self, run: OpenRun) -> int:
        self._inbox, self._next_look = Inbox(run.folder), 0.0
        self._playing: dict[int, Engine] | None = None
        self._next_id = max(run.writer.stored_ids(), default=0) + 1
        self._pairs = Counter[Pairing]()
        for game in run.writer.outcomes():
            self._pairs[pairing(*game.players)] += game.players[0] < game.players[1]
        return 0

    def blocks(self, run: OpenRun) -> Iterator[Block | None]:
        estimates: dict[int, Estimate] = {}
        rated = 0
        while True:
            is_new = self._admit(run)
            # A newcomer need not wait for a long fit.
            if rated != run.stored and not (is_new and estimates):
                estimates, rated = _estimates(run), run.stored
            retired, most = set(self.run.retired), rounds_for(self.run.games, 2)
            active = [index for index in range(len(self.run.engines)) if index not in retired]
            chosen = next_pairings(active, estimates, self._pairs, most)
            self.status = "Playing." if chosen else "All is settled."
            if chosen:
                yield from self._batch(run, chosen, most if set(active) <= estimates.keys() else 1)
            elif not run.stays_open:
                return
            while not (chosen or self._has_news()):
                time.sleep(_SECONDS_BETWEEN_LOOKS / 2)
                yield None
            yield None
            while run.in_play and not self._has_news():
                yield None

    def unplayed(self, run: OpenRun) -> int:
        return 0

    def contestants(self) -> list[Engine]:
        return [engine for engine in super().contestants() if engine.person]

    def terms(self) -> Iterator[tuple[str, str]]:
        yield "Games", f"until the order is clear, and at most {self.run.games:,} for each pairing"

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
        # Each pairing starts at another opening, so that even a few games a pairing use many.
        self._pairs[table] += 1
        number = self._pairs[table] + sum(table) % 64
        first, opening = self._next_id, run.openings.of_round(number)
        self._next_id += 2
        return [Job(first, number, table, opening), Job(first + 1, number, table[::-1], opening)]

    def _has_news(self) -> bool:
        if time.monotonic() > self._next_look:
            self._next_look = time.monotonic() + _SECONDS_BETWEEN_LOOKS
            self._wanted = self._inbox.playing()
        return self._playing is None or self._wanted != list(self._playing)

    def _admit(self, run: OpenRun) -> bool:
        """Brings the engines into line with the inbox. A version that returns is the same engine."""
        if not self._has_news():
            return False
        known = self._playing or {}
        self._playing = {each: known.get(each) or self._inbox.engine(each) for each in self._wanted}
        current = {(each.person, each.version): each for each in self._playing.values()}
        engines = [*run.tournament.engines]
        entered = {(each.person, each.version) for each in engines}
        engines += [engine for key, engine in current.items() if key not in entered]
        fixed, versions = {each.name for each in engines if not each.person}, Counter[str]()
        retired = {index for index in run.tournament.retired if not engines[index].person}
        for index, engine in enumerate(engines):
            if person := engine.person:
                versions[person] += 1
                if (person, engine.version) not in current:
                    retired.add(index)
                name = f"{person}@{versions[person]}" if index in retired or person in fixed else person
                engines[index] = structs.replace(engine, name=name)
        run.update(engines=tuple(engines), retired=tuple(sorted(retired)))
        self.run = run.tournament
        return True


def _estimates(run: OpenRun) -> dict[int, Estimate]:
    if run.spectator and (estimates := run.spectator.estimates()) is not None:
        return estimates
    from arena.analysis.standings import compute_standings
    from arena.store.results import load_results

    results = load_results(run.folder, check=False)
    return compute_standings(results).estimates(results.names)
