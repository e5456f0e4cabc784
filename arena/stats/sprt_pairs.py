"""Feeding games to the sequential test: in pairs, in schedule order, and each opening once."""

import math
from collections.abc import Hashable
from typing import NamedTuple

from arena.model import Sprt
from arena.stats.sprt import bounds, log_likelihood_ratio, samples_to_go

STRONGER = "stronger"
NOT_STRONGER = "not stronger"
REPLAYS_TO_GIVE_UP = 8
"""Pairs with no opening that are all the same, in moves and results."""


class _Game(NamedTuple):
    score: float
    opening: Hashable
    moves: Hashable


class PairedTest:
    """Takes games in any order. Short games finish first, so a pair waits for all the rounds before it."""

    def __init__(self, test: Sprt) -> None:
        self.test = test
        self.counts = [0] * 5
        self.rounds: list[int] = []
        """Those that have counted."""
        self.path: list[float] = []
        """The log-likelihood ratio after each of them."""
        self.verdict = ""
        """That of the first crossing."""
        self._next_round = 1
        self._waiting: dict[int, dict[int, _Game]] = {}
        self._openings: set[Hashable] = set()
        self._unopened_pairs: set[Hashable] = set()

    @property
    def llr(self) -> float:
        return self.path[-1] if self.path else 0.0

    @property
    def only_replays(self) -> bool:
        return len(self._unopened_pairs) == 1 and len(self.path) > 1

    @property
    def over(self) -> bool:
        return bool(self.verdict) or (self.only_replays and len(self.path) >= REPLAYS_TO_GIVE_UP)

    @property
    def more_games(self) -> int | None:
        """About how many a verdict needs. None if there is one, or if there is nothing to go by."""
        if not self.path or self.verdict or self.only_replays:
            return None
        games = max(2 * samples_to_go(self.counts, self.test), 1)
        step = 10 ** max(math.floor(math.log10(games)) - 1, 1)
        return int(math.ceil(games / step) * step)

    def add(self, round_number: int, seat: int, score: float, opening: Hashable, moves: Hashable) -> None:
        """A game in which the tested engine had `seat`, from 0, and `score`. No opening is None."""
        self._waiting.setdefault(round_number, {})[seat] = _Game(score, opening, moves)
        while not self.over and len(self._waiting.get(self._next_round, ())) == 2:
            pair = self._waiting.pop(self._next_round)
            self._count(pair[0], pair[1])
            self._next_round += 1

    def _count(self, first: _Game, second: _Game) -> None:
        if first.opening in self._openings:
            return
        if first.opening is not None:
            self._openings.add(first.opening)
        elif len(self._unopened_pairs) < 2:
            self._unopened_pairs.add((first, second))
        self.counts[round(2 * (first.score + second.score))] += 1
        self.rounds.append(self._next_round)
        self.path.append(log_likelihood_ratio(self.counts, self.test))
        lower, upper = bounds(self.test)
        if not (lower <= self.llr <= upper or self.only_replays):
            self.verdict = STRONGER if self.llr > upper else NOT_STRONGER
