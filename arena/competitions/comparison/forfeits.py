"""This module counts a comparison's forfeited games, and says whether they fail the new engine."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from arena.stats.games import Games, Ints
from arena.store.schema import ENDINGS
from arena.text import counted


@dataclass(frozen=True, kw_only=True)
class Forfeits:
    """These are the forfeits in a comparison, in which engine 0 is the new one and engine 1 the old."""

    games: int
    by_engine: tuple[Counter[str], Counter[str]]
    """How many games each engine forfeited, by the way that they ended."""
    sound_games: int
    """How many games are in pairs in which the old engine forfeited neither."""
    sound_points: float
    """How many points the new engine scored in the `sound_games`."""

    def show_a_fault(self, *, timed: bool) -> bool:
        """Whether the new engine is at fault. A busy machine can make it late, but cannot make it hang."""
        return any(end != "time" or not timed for end in self.by_engine[0])

    def tally(self, engine: int) -> str:
        """Count an engine's forfeits in words, such as `4 of 72 games (3 crash, 1 time)`."""
        ends = self.by_engine[engine]
        kinds = ", ".join(f"{count:,} {end}" for end, count in sorted(ends.items()))
        return f"{ends.total():,} of {counted(self.games, 'game')} ({kinds})"

    def gift(self, new: str, old: str) -> str:
        """Return a sentence on what the new engine owes to the old one's forfeits."""
        given = f"{old} forfeited {self.tally(1)}, and each counts as a win for {new}"
        if not self.sound_games:
            return f"{given}; every pair of games has one, so the result rests on them."
        share = self.sound_points / self.sound_games
        return (
            f"{given}; without those pairs, {new} scored {share:.0%} in {counted(self.sound_games, 'game')}."
        )


def count_forfeits(games: Games, ends: Ints) -> Forfeits:
    """Count the forfeits in the games of two engines. `ends` has each game's index into `ENDINGS`."""
    by_engine, spoilt_rounds = (Counter[str](), Counter[str]()), []
    for index in np.flatnonzero(games.culprit):
        engine = int(games.players[index, games.culprit[index] - 1])
        by_engine[engine][ENDINGS[ends[index]]] += 1
        if engine == 1:
            spoilt_rounds.append(games.round[index])
    sound = games.where(~np.isin(games.round, spoilt_rounds))
    return Forfeits(
        games=len(games),
        by_engine=by_engine,
        sound_games=len(sound),
        sound_points=float(sound.scores[sound.players == 0].sum()),
    )
