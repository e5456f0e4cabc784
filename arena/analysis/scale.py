"""Ratings on the ladder's fixed scale."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from arena.bots.ladder import RATINGS, ladder_anchors, require_ladder
from arena.errors import InputError
from arena.games import load_game
from arena.model import Tournament
from arena.stats.games import Games, find_replays, pairings, shares
from arena.stats.intervals import WIDEST_MARGIN
from arena.stats.ratings import fit_pool
from arena.store.results import Results
from arena.text import printable

_LEAST_MISFIT = 100
"""Elo. No bot fits one number exactly, so enough games would show a smaller misfit for every one."""
_SURE = 3
"""Standard errors."""


class Rating(NamedTuple):
    elo: float
    low: float | None
    high: float | None
    games: int

    def __str__(self) -> str:
        if self.low is None or self.high is None:
            return f"roughly {self.elo:.0f} Elo"
        return f"{self.elo:.0f} Elo (95% interval {self.low:.0f} to {self.high:.0f})"


def rungs_in(results: Results) -> dict[str, float]:
    """The anchors that `--anchor ladder` stands for."""
    require_ladder(results.game)
    anchors: dict[str, float] = {}
    for source in results.sources:
        names = [results.names[index] for index in source.engines]
        if run := source.tournament:
            found = ladder_anchors(results.game, run.engines)
            pairs = zip(names, run.engines, strict=True)
            anchors |= {name: found[engine.name] for name, engine in pairs if engine.name in found}
        else:
            anchors |= {name: elo for name, elo in RATINGS[results.game].items() if name in names}
    if not anchors:
        raise InputError(
            "--anchor ladder: no rung has played here. Add some: arena resume DIR greedy mcts-300"
        )
    return anchors


def rating_of(games: Games, engine: int, anchors: Mapping[int, float]) -> Rating | None:
    """From its games against the anchors alone, so that nothing played later moves it."""
    own = games.where(
        (games.players == engine).any(axis=1) & np.isin(games.players, [engine, *anchors]).all(axis=1)
    )
    if not len(own):
        return None
    members = np.unique(own.players)
    fixed = {place: anchors[index] for place, index in enumerate(members.tolist()) if index != engine}
    fit = fit_pool(replace(own, players=np.searchsorted(members, own.players)), len(members), anchors=fixed)
    elo, margin = (float(values[np.searchsorted(members, engine)]) for values in (fit.elo, fit.margin))
    if not margin <= WIDEST_MARGIN:
        return Rating(elo, None, None, len(own))
    return Rating(elo, elo - margin, elo + margin, len(own))


def misfits(
    games: Games, ratings: Mapping[int, float], rungs: Mapping[int, float], names: Sequence[str]
) -> Iterator[str]:
    """A warning for each of `ratings` whose score against some rung is far from what that number predicts."""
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
    """Empty if it was played as the ladder was measured."""
    game = run.conditions.game
    if run.openings == ("drawn:8" if game == "connect4" else f"random:{load_game(game).opening_plies}"):
        return ""
    return "The ladder was measured on the default openings, so with these the number may be off."
