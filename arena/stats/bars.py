"""Deciding whether a bot's score against an opponent is clearly above or below a bar, the score to reach."""

import math
from collections import Counter, defaultdict
from typing import NamedTuple

RISK = 0.01
"""The greatest chance of a wrong verdict each time that a score is judged.

It rests on Chernoff's bound, which holds for any scores from 0 to 1.
"""
FIRST_LOOK = 12
"""How many rounds of two games are played before a score is first judged. Each later look doubles them."""


def round_after_last_look(round_number: int) -> int:
    """Return the round that follows the last look before `round_number`, or 1 if there was none.

    A look is a point at which the score is judged: after rounds 12, 24, 48 and so on.
    """
    done = 0
    while (look := 2 * done or FIRST_LOOK) < round_number:
        done = look
    return done + 1


def is_clear(points: float, games: int, bar: float) -> bool:
    """Return whether `points` from `games` games are so far above or below `bar` that chance is ruled out."""
    if not games:
        return False
    score = points / games
    pairs = [(seen, wanted) for seen, wanted in ((score, bar), (1 - score, 1 - bar)) if seen > 0]
    if bar == 0 or any(wanted == 0 for _, wanted in pairs):
        return True
    return games * sum(seen * math.log(seen / wanted) for seen, wanted in pairs) >= -math.log(RISK)


class Look(NamedTuple):
    """A point at which a score is judged against its bar, which is after `rounds` rounds of two games."""

    rounds: int
    is_final: bool
    """Whether the games up to this look have all been played, and no more are wanted."""


class Scores:
    """One bot's games and points against one opponent, counted by round."""

    def __init__(self) -> None:
        self.games = 0
        self._games, self._points = Counter[int](), defaultdict[int, float](float)

    def add(self, round_number: int, points: float) -> None:
        self.games += 1
        self._games[round_number] += 1
        self._points[round_number] += points

    def last_look(self, bar: float, most_rounds: int) -> Look:
        """Return the look that settles the score against `bar`, or else the first look that still lacks
        games.

        The look at `most_rounds` always settles it. Any later rounds, which were played under another bar or
        length, are no part of the result.
        """
        rounds = min(FIRST_LOOK, most_rounds)
        while True:
            games = sum(count for number, count in self._games.items() if number <= rounds)
            points = sum(total for number, total in self._points.items() if number <= rounds)
            if games < 2 * rounds:
                return Look(rounds, is_final=False)
            if rounds == most_rounds or is_clear(points, games, bar):
                return Look(rounds, is_final=True)
            rounds = min(2 * rounds, most_rounds)
