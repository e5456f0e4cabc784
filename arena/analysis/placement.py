"""Where a gauntlet against the ladder puts its first engine."""

import math
from itertools import accumulate
from typing import NamedTuple

from arena.analysis.standings import Standings
from arena.model import Tournament
from arena.plan.rungs import RATED_GAME, RUNGS, rung_of
from arena.text import printable

_Z_95 = 1.96


class Placement(NamedTuple):
    headline: str
    support: str


class _Match(NamedTuple):
    """The first engine's games against one rung."""

    rung: str
    name: str
    """What the rung is called in this run."""
    share: float
    games: int

    @property
    def could_be_even(self) -> bool:
        return abs(self.share - 0.5) < _Z_95 * 0.5 / math.sqrt(self.games)


def placement(run: Tournament | None, standings: Standings) -> Placement | None:
    """None unless the run is a gauntlet in which the first engine has met two rungs or more."""
    if run is None or run.schedule != "gauntlet" or run.sweep or len(matches := _matches(run, standings)) < 2:
        return None
    rated = run.conditions.game == RATED_GAME
    order = list(RUNGS)
    # The ladder's order holds for one game. In any other, only these scores tell the rungs apart.
    matches.sort(key=lambda match: (0 if rated else -match.share, order.index(match.rung)))
    # The cut that the scores contradict least, so that one upset far away does not move it.
    support = [0.0, *accumulate(match.share - 0.5 for match in matches)]
    cut = max(range(len(support)), key=lambda index: (round(support[index], 9), index))
    neighbours = matches[max(cut - 1, 0) : cut + 1]

    labels = [f"{match.name} ({RUNGS[match.rung].elo} Elo)" if rated else match.name for match in neighbours]
    if len(neighbours) == 2:
        place = f"between {labels[0]} and {labels[1]}"
    elif cut == 0:
        place = f"below {labels[0]}, the lowest rung that it met"
    else:
        place = f"{'above' if neighbours[0].share > 0.5 else 'level with'} {labels[0]}, the highest rung that it met"
    scores = " and ".join(f"{match.share:.0%} against {match.name}" for match in neighbours)
    evidence = f"It scored {scores}."
    if close := [match.name for match in neighbours if match.could_be_even]:
        evidence += f" These games are too few to tell it from {' or '.join(close)}."
    return Placement(f"{printable(run.engines[0].name, 80)} stands {place}.", evidence)


def _matches(run: Tournament, standings: Standings) -> list[_Match]:
    rungs = {engine.name: rung for engine in run.engines[1:] if (rung := rung_of(engine))}
    for pool in standings.pools:
        for player, shares in zip(pool.players, pool.head_to_head, strict=True):
            if player.name == run.engines[0].name:
                return [
                    _Match(rungs[rival.name], printable(rival.name, 80), float(share), rival.games)
                    for rival, share in zip(pool.players, shares, strict=True)
                    if rival.name in rungs and not math.isnan(share)
                ]
    return []
