"""A knockout, seeded in the order of entry."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from arena.analysis.answer import BYE
from arena.competitions.base import Competition
from arena.competitions.open_run import OpenRun
from arena.competitions.schedule import Table, rounds_for
from arena.errors import InputError
from arena.model import Engine, Record, Stage, Tournament
from arena.settings.options import Settings
from arena.text import printable

if TYPE_CHECKING:
    from arena.analysis.answer import Answer
    from arena.analysis.standings import Standings
    from arena.store.results import Results

MOST_TIE_BREAKS = 5
"""Pairs of games. After these the higher seed goes through."""
_TITLES = {1: "Final", 2: "Semi-finals", 4: "Quarter-finals"}


class _Tie(NamedTuple):
    sides: tuple[int | None, int | None]
    winner: int | None = None
    remark: str = ""


class Knockout(Competition):
    schedule = "knockout"
    title = "Knockout"
    usual_games = 6
    two_seats_only = "Use --schedule roundrobin."
    shows_standings = False
    has_bracket = takes_a_class = True

    def __init__(self, run: Tournament) -> None:
        super().__init__(run)
        self._games, self._points = Counter[Table](), defaultdict[Table, float](float)
        """Both by a player and their opponent."""

    @classmethod
    def prepared(cls, settings: Settings) -> Settings:
        if settings.sweep:
            raise InputError("a sweep rates every value, so it cannot be a knockout.")
        return settings

    def begun(self) -> Tournament:
        return self.run

    def lengthened(self, games: int) -> Tournament:
        if games != self.run.games:
            raise InputError("a knockout cannot be lengthened, since its matches decide who plays next.")
        return self.run

    def joined_by(self, newcomers: Sequence[Engine]) -> Tournament:
        raise InputError("a knockout takes no late entry. Start another for it.")

    def needs(self, engine: int) -> bool:
        return True

    def start(self, run: OpenRun) -> int:
        self.add(run.records())
        return max(2 * self._rounds * (len(self.run.engines) - 1) - run.stored, self.unplayed(run))

    def add(self, records: Iterable[Record]) -> None:
        for record in records:
            self._count(record.job.players, record.scores)

    def next_stage(self, run: OpenRun) -> Stage | None:
        for ties in self._bracket():
            if tables := [(min(pair), max(pair)) for tie in ties if (pair := _open_pair(tie))]:
                done, rounds = self.games().rounds, 1 if self._games[tables[0]] else self._rounds
                engines = len(self.run.engines)
                return Stage(
                    first_round=done + 1, last_round=done + rounds, engines=engines, tables=tuple(tables)
                )
        return None

    def answer(self, results: "Results", standings: "Standings") -> "Answer | None":
        from arena.analysis.answer import Answer, Match

        replayed, names = Knockout(self.run), results.names
        for players, scores in zip(
            results.games.players.tolist(), results.games.scores.tolist(), strict=True
        ):
            replayed._count(players, scores)
        rounds, bracket = replayed._bracket(), []
        for ties in rounds:
            matches = []
            for (one, other), winner, remark in ties:
                known = one is not None and other is not None and replayed._games[one, other]
                points = (replayed._points[one, other], replayed._points[other, one]) if known else None  # type: ignore[index]
                first, second = ("" if side is None else names[side] for side in (one, other))
                matches.append(
                    Match((first, second), points, None if winner is None else int(winner != one), remark)
                )
            bracket.append((_TITLES.get(len(ties), f"Round of {2 * len(ties)}"), matches))
        if (champion := rounds[-1][0].winner) is None:
            return Answer("The knockout is under way.", bracket=bracket)
        support = "Short matches crown a winner, and say little of who is strongest."
        return Answer(f"{printable(names[champion], 80)} wins the knockout.", support, bracket=bracket)

    def terms(self) -> Iterator[tuple[str, str]]:
        yield "Games", f"{2 * self._rounds:,} a match"
        yield "Tie-break", f"up to {MOST_TIE_BREAKS} more pairs of games, then the higher seed"

    @property
    def planned(self) -> int:
        return 0

    @property
    def _rounds(self) -> int:
        return rounds_for(self.run.games, 2)

    def _count(self, players: Sequence[int], scores: Sequence[float]) -> None:
        for table, score in zip((tuple(players), tuple(players[::-1])), scores, strict=True):
            self._games[table] += 1
            self._points[table] += score

    def _bracket(self) -> list[list[_Tie]]:
        """The top seeds get the byes, and meet as late as they can."""
        count, seeds = len(self.run.engines), [0]
        while len(seeds) < count:
            seeds = [each for seed in seeds for each in (seed, 2 * len(seeds) - 1 - seed)]
        pairs = zip(seeds[::2], seeds[1::2], strict=True)
        rounds = [
            [self._tie(one, other) if other < count else _Tie((one, None), one, BYE) for one, other in pairs]
        ]
        while len(last := rounds[-1]) > 1:
            rounds.append([self._tie(a.winner, b.winner) for a, b in zip(last[::2], last[1::2], strict=True)])
        return rounds

    def _tie(self, one: int | None, other: int | None) -> _Tie:
        if one is None or other is None:
            return _Tie((one, other))
        extra, lead = (
            self._games[one, other] - 2 * self._rounds,
            self._points[one, other] - self._points[other, one],
        )
        if extra < 0 or extra % 2 or not (lead or extra >= 2 * MOST_TIE_BREAKS):
            return _Tie((one, other))
        if not lead:
            return _Tie((one, other), min(one, other), "level, so the higher seed")
        return _Tie((one, other), one if lead > 0 else other, "after a tie-break" * (extra > 0))


def _open_pair(tie: _Tie) -> list[int]:
    known = [side for side in tie.sides if side is not None]
    return known if len(known) == 2 and tie.winner is None else []
