"""The bracket of a knockout follows from the results of its games."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from arena.analysis.answer import BYE
from arena.competitions.schedule import Table, rounds_for
from arena.model import Tournament

MOST_TIE_BREAKS = 5
"""A level match gets at most this many more pairs of games, and then the higher seed goes through."""


class Tie(NamedTuple):
    """A tie is one match of the bracket, which may be still to come."""

    sides: tuple[int | None, int | None]
    """The ids of the two entrants. A side is None for a bye, or until an earlier match has decided it."""
    winner: int | None = None
    remark: str = ""

    @property
    def table(self) -> Table | None:
        """The ids of both sides, or None unless both are known."""
        one, other = self.sides
        return None if one is None or other is None else (one, other)


class Bracket:
    """A bracket counts a knockout's results, in any order, and says who meets whom."""

    def __init__(self, run: Tournament) -> None:
        self.pairs_a_match = rounds_for(run.games, 2)
        self.games = Counter[Table]()
        """How many games have been counted, by an entrant and its opponent in either order."""
        self.points = defaultdict[Table, float](float)
        """What an entrant has scored against an opponent, by the ids of the two."""
        self._entrants = len(run.engines)

    def count(self, players: Sequence[int], scores: Sequence[float]) -> None:
        for table, score in zip((tuple(players), tuple(players[::-1])), scores, strict=True):
            self.games[table] += 1
            self.points[table] += score

    def rounds(self) -> list[list[Tie]]:
        """List each round's ties, the final last.

        The top seeds get the byes, and meet as late as they can.
        """
        seeds = [0]
        while len(seeds) < self._entrants:
            seeds = [each for seed in seeds for each in (seed, 2 * len(seeds) - 1 - seed)]
        first_round = [
            self._tie(one, other) if other < self._entrants else Tie((one, None), one, BYE)
            for one, other in zip(seeds[::2], seeds[1::2], strict=True)
        ]
        rounds = [first_round]
        while len(last := rounds[-1]) > 1:
            rounds.append([self._tie(a.winner, b.winner) for a, b in zip(last[::2], last[1::2], strict=True)])
        return rounds

    def _tie(self, one: int | None, other: int | None) -> Tie:
        if one is None or other is None:
            return Tie((one, other))
        extra_games = self.games[one, other] - 2 * self.pairs_a_match
        lead = self.points[one, other] - self.points[other, one]
        if extra_games < 0 or extra_games % 2 or not (lead or extra_games >= 2 * MOST_TIE_BREAKS):
            return Tie((one, other))
        if not lead:
            return Tie((one, other), min(one, other), "level, so the higher seed")
        return Tie((one, other), one if lead > 0 else other, "after a tie-break" if extra_games else "")
