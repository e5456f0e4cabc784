"""This module says where on the ladder a gauntlet against its rungs puts the challenger."""

import math
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from arena.analysis.answer import Answer
from arena.analysis.scale import Z_95, rating_of, scale_caveat
from arena.analysis.standings import Standings
from arena.bots import RATINGS, RUNGS, ladder_anchors, rung_of
from arena.model import Engine, Tournament
from arena.model.roles import Challenger
from arena.store.results import Results
from arena.text import printable


class _Match(NamedTuple):
    """A match sums up the challenger's games against one rung."""

    rung: str
    name: str
    """What the rung is called in this run."""
    elo: float
    """The rung's rating in this run."""
    share: float
    games: int

    @property
    def could_be_even(self) -> bool:
        return abs(self.share - 0.5) < Z_95 * 0.5 / math.sqrt(self.games)


def place_on_ladder(run: Tournament, results: Results, standings: Standings) -> Answer | None:
    """Say between which rungs the challenger stands, or return None unless it has met two or more."""
    challenger = next((engine for engine in run.engines if isinstance(engine.role, Challenger)), None)
    if challenger is None or len(matches := _matches(run, challenger, standings)) < 2:
        return None
    rated, order = RATINGS.get(run.conditions.game, {}), list(RUNGS)
    # Unless all have published ratings in this game, only this run tells the rungs apart.
    elo = rated if all(match.rung in rated for match in matches) else {}
    matches.sort(key=lambda match: (elo.get(match.rung, round(match.elo)), order.index(match.rung)))
    # The cut that the scores contradict least, so that one upset far away does not move it.
    totals = [0.0, *accumulate(match.share - 0.5 for match in matches)]
    cut = max(range(len(totals)), key=lambda index: (round(totals[index], 9), index))
    neighbours = matches[max(cut - 1, 0) : cut + 1]
    headline = f"{printable(challenger.name, 80)} stands {_place(neighbours)}."
    support = list(_evidence(neighbours))
    rungs = ladder_anchors(run.conditions.game, (each for each in run.engines if each.id != challenger.id))
    if rating := rating_of(results.games, challenger.id, rungs):
        support += filter(None, [scale_caveat(run), f"On the ladder's scale it is {rating}."])
    return Answer(headline, " ".join(support))


def _place(neighbours: list[_Match]) -> str:
    first, last = neighbours[0], neighbours[-1]
    if len(neighbours) == 2:
        return f"between {first.name} and {last.name}"
    if first.share < 0.5:
        return f"below {first.name}, the lowest rung that it met"
    return f"{'above' if last.share > 0.5 else 'level with'} {last.name}, the highest rung that it met"


def _evidence(neighbours: list[_Match]) -> Iterator[str]:
    scores = " and ".join(f"{match.share:.0%} against {match.name}" for match in neighbours)
    yield f"It scored {scores}."
    if close := [match.name for match in neighbours if match.could_be_even]:
        yield f"These games do not tell it from {' or '.join(close)} for sure."


def _matches(run: Tournament, challenger: Engine, standings: Standings) -> list[_Match]:
    rungs = {each.name: rung for each in run.engines if each.id != challenger.id and (rung := rung_of(each))}
    for pool in standings.pools:
        for player, shares in zip(pool.players, pool.head_to_head, strict=True):
            if player.name == challenger.name:
                return [
                    _Match(rungs[rival.name], printable(rival.name, 80), rival.elo, float(share), rival.games)
                    for rival, share in zip(pool.players, shares, strict=True)
                    if rival.name in rungs and not math.isnan(share)
                ]
    return []
