"""Ratings on the fixed scale of the ladder, a series of bundled engines (rungs) with published ratings."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from arena.bots import RATINGS, ladder_anchors, require_ladder
from arena.errors import InputError
from arena.games import load_game
from arena.model import Engine, Tournament
from arena.model.roles import Challenger, Checkpoint, Rung
from arena.stats.games import Games, find_replays, pairings, shares
from arena.stats.intervals import WIDEST_MARGIN
from arena.stats.ratings import PoolFit, fit_pool
from arena.store.results import Results
from arena.text import printable

Z_95 = 1.96
_LEAST_MISFIT = 100
"""The least difference in Elo that counts as a misfit between a rating and the score against one rung.

No bot fits one number exactly, so enough games would show a smaller misfit for every one.
"""
_SURE = 3
"""A score is a misfit if it differs from the prediction by this many standard errors."""


class Rating(NamedTuple):
    """One engine's Elo rating, the ends of its 95% interval if it has one, and the games that it rests on."""

    elo: float
    low: float | None
    high: float | None
    games: int

    def __str__(self) -> str:
        if self.low is None or self.high is None:
            return f"roughly {self.elo:.0f} Elo"
        return f"{self.elo:.0f} Elo (95% interval {self.low:.0f} to {self.high:.0f})"


def rungs_in(results: Results) -> dict[str, float]:
    """Return the published rating of each rung in the results, by name. This is what `--anchor ladder` means.

    Raises `InputError` if the game has no ladder, or if no rung is among the engines.
    """
    require_ladder(results.game)
    anchors: dict[str, float] = {}
    for source in results.sources:
        names = [results.names[index] for index in source.engines]
        if run := source.tournament:
            anchors |= {
                names[entrant]: elo for entrant, elo in ladder_anchors(results.game, run.engines).items()
            }
        else:
            anchors |= {name: elo for name, elo in RATINGS[results.game].items() if name in names}
    if not anchors:
        raise InputError(
            "--anchor ladder: no rung has played here. Add some: arena resume DIR greedy mcts-300"
        )
    return anchors


def rating_of(games: Games, engine: int, anchors: Mapping[int, float]) -> Rating | None:
    """Rate one engine from its games against the `anchors` alone, so that no other engine's games move it.

    Returns None if it has no such games.
    """
    measured = rating_and_clusters(games, engine, anchors)
    return measured[0] if measured else None


def rating_and_clusters(
    games: Games, engine: int, anchors: Mapping[int, float]
) -> tuple[Rating, float] | None:
    """Return what `rating_of` does, with the effective number of clusters of games behind its interval."""
    own = games.where(
        (games.players == engine).any(axis=1) & np.isin(games.players, [engine, *anchors]).all(axis=1)
    )
    if not len(own):
        return None
    members = np.unique(own.players)
    fixed = {place: anchors[index] for place, index in enumerate(members.tolist()) if index != engine}
    fit = fit_pool(replace(own, players=np.searchsorted(members, own.players)), len(members), anchors=fixed)
    place = np.searchsorted(members, engine)
    elo, margin, clusters = (float(each[place]) for each in (fit.elo, fit.margin, fit.effective_clusters))
    if not margin <= WIDEST_MARGIN:
        return Rating(elo, None, None, len(own)), clusters
    return Rating(elo, elo - margin, elo + margin, len(own)), clusters


def with_own_ratings(
    fit: PoolFit, games: Games, entrants: Sequence[Engine], anchors: Mapping[str, float]
) -> PoolFit:
    """Return `fit` with each checkpoint and challenger rated from its own games against the rungs alone.

    A joint fit would let every later entrant move those ratings. `entrants` are the pool's, in the order of
    the fit. The fit is returned unchanged unless the `anchors` are exactly the run's own rungs.
    """
    rungs = {place: each.role.elo for place, each in enumerate(entrants) if isinstance(each.role, Rung)}
    if not rungs or anchors != {entrants[place].name: elo for place, elo in rungs.items()}:
        return fit
    ratings = {
        place: rating
        for place, engine in enumerate(entrants)
        if isinstance(engine.role, Checkpoint | Challenger) and (rating := rating_of(games, place, rungs))
    }
    if not ratings:
        return fit
    elo, margin = fit.elo.copy(), fit.margin.copy()
    for place, rating in ratings.items():
        elo[place], margin[place] = rating.elo, np.nan if rating.high is None else rating.high - rating.elo
    order = np.argsort(-elo.round(5), kind="stable")
    likelihood = np.full(len(elo), np.nan)
    for one, other in pairwise(order):
        # These ratings come from separate games, so their errors are independent.
        if (error := math.hypot(margin[one], margin[other]) / Z_95) > 0:
            likelihood[one] = NormalDist().cdf((elo[one] - elo[other]) / error)
        elif error == 0:
            likelihood[one] = 1
    return replace(fit, elo=elo, margin=margin, order=order, stronger_than_next=likelihood)


def misfits(
    games: Games, ratings: Mapping[int, float], rungs: Mapping[int, float], names: Sequence[str]
) -> Iterator[str]:
    """Yield a warning for each engine of `ratings` whose score against some rung is far
    from the prediction.
    """
    if games.seats != 2 or len(rungs) < 2:
        return
    counts = pairings(games.where(find_replays(games)[0]), len(names))
    for engine, elo in ratings.items():
        for rung, rung_elo in rungs.items():
            if not (played := int(counts[engine, rung].sum())):
                continue
            score = float(shares(counts[engine, rung]))
            least, expected, most = (
                1 / (1 + 10 ** ((rung_elo - elo - shift) / 400))
                for shift in (-_LEAST_MISFIT, 0, _LEAST_MISFIT)
            )
            noise = _SURE * math.sqrt(expected * (1 - expected) / played) + 1.5 / played
            if abs(score - expected) > noise and not least <= score <= most:
                yield printable(
                    f"Warning: one number does not describe {names[engine]} well. It scored {score:.0%} "
                    f"against {names[rung]}, where its rating predicts {expected:.0%}."
                )
                break


def scale_caveat(run: Tournament) -> str:
    """Return a warning if the run's openings are not those that the ladder was measured on,
    or else nothing.
    """
    game = run.conditions.game
    if run.openings == ("drawn:8" if game == "connect4" else f"random:{load_game(game).opening_plies}"):
        return ""
    return "The ladder was measured on the default openings, so with these the number may be off."
