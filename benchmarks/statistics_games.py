"""Simulated games between engines whose true ratings are known, on the arena's own schedules."""

from dataclasses import dataclass, fields, replace
from functools import lru_cache

import numpy as np
from scipy.special import softmax

from arena.competitions.schedule import Schedule
from arena.model import Conditions, Stage, Tournament
from arena.stats.games import NO_OPENING, UNKNOWN, Floats, Games, Ints, classify
from arena.stats.model import ELO
from arena.stats.ratings import fit_pool

DRAWS = 0.1
"""The share of games that two equally strong engines draw, in a game with two seats."""
_OPENINGS_FOR_THE_TRUTH = 3000


@lru_cache(maxsize=64)
def seated(stage: Stage, seats: int) -> tuple[Ints, Ints]:
    """Return the engines by seat, and the round, of each game of a stage."""
    tournament = Tournament(conditions=Conditions(), engines=(), games=0, stages=(stage,))
    jobs = [job for block in Schedule(tournament, seats).blocks() for job in block]
    return np.array([job.players for job in jobs]), np.array([job.round for job in jobs])


def joined(earlier: Games, later: Games) -> Games:
    return Games(
        *(np.concatenate([getattr(part, f.name) for part in (earlier, later)]) for f in fields(Games))
    )


def draw_chance(expected: Floats) -> Floats:
    return 4 * DRAWS * expected * (1 - expected)


@dataclass(frozen=True)
class World:
    """A simulated field of engines with true ratings, and their openings. Strengths are in Elo."""

    ratings: Floats
    seat_advantage: tuple[float, ...] = (40, 0)
    imbalance: float = 0
    """The standard deviation of the advantage that an opening gives the first seat, in Elo."""
    affinity: float = 0
    """The standard deviation of how much an opening helps or hinders a particular engine, in Elo."""
    openings: int | None = None
    """How many openings there are; they repeat in order. None gives a new one each round, and 0 none."""
    deterministic: bool = False

    def round_robin(self, rounds: int) -> Stage:
        return Stage(first_round=1, last_round=rounds, engines=len(self.ratings))

    def play(self, stage: Stage, rng: np.random.Generator) -> Games:
        games = self._expectations(stage, rng)
        luck = rng.random(len(games))
        if self.deterministic:
            series, first = classify(games.opening, *games.players.T)
            luck, games = luck[first][series], replace(games, moves=series + 1)
        if games.seats > 2:
            winner = (games.scores.cumsum(axis=1)[:, :-1] < luck[:, None]).sum(axis=1)
            return replace(games, scores=np.eye(games.seats)[winner])
        expected = games.scores[:, 0]
        half_draws = draw_chance(expected) / 2
        score = (luck < expected - half_draws) / 2 + (luck < expected + half_draws) / 2
        return replace(games, scores=np.column_stack([score, 1 - score]))

    def truth(self, rng: np.random.Generator) -> Floats:
        """Return the ratings that endless games on endless openings would give.

        Their gaps are smaller than those of `ratings` if the openings are uneven.
        """
        if not (self.imbalance or self.affinity):
            return self.ratings
        games = replace(self, openings=None)._expectations(self.round_robin(_OPENINGS_FOR_THE_TRUTH), rng)
        return fit_pool(games, len(self.ratings), prior=False).elo

    def _expectations(self, stage: Stage, rng: np.random.Generator) -> Games:
        players, rounds = seated(stage, len(self.seat_advantage))
        opening = (rounds - 1) % self.openings if self.openings else rounds - 1
        count = opening.max() + 1
        elo = self.ratings[players] + self.seat_advantage
        elo += rng.normal(0, self.affinity, (count, len(self.ratings)))[opening[:, None], players]
        elo[:, 0] += rng.normal(0, self.imbalance, count)[opening]
        return Games(
            players=players,
            scores=softmax(elo / ELO, axis=1),
            culprit=np.zeros_like(rounds),
            round=rounds,
            opening=np.full_like(rounds, NO_OPENING) if self.openings == 0 else opening,
            moves=np.full_like(rounds, UNKNOWN),
        )
