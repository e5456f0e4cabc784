"""What a pool's games cannot show, in plain words."""

from collections.abc import Iterator, Sequence

import numpy as np

from arena.stats.cycles import clear_wins, find_cycles
from arena.stats.games import Flags
from arena.stats.intervals import AMPLE_CLUSTERS, FEWEST_CLUSTERS, sweep_bound
from arena.stats.ratings import PoolFit
from arena.text import counted, listed


class Caveats:
    """The notes on one pool. `names` go by engine, and `played` counts replays too.

    Advice names the arena's options only if the games are `our_own`, and not another tool's.
    """

    def __init__(self, fit: PoolFit, names: Sequence[str], played: int, *, our_own: bool) -> None:
        self._fit, self._names, self._played = fit, names, played
        self._any_openings = "--openings auto" if our_own else "openings"

    def __iter__(self) -> Iterator[str]:
        yield from self._replays()
        if seat := self._fit.winning_seat:
            yield (
                f"Seat {seat} won every game, whoever sat there, so the games do not show that any engine is "
                "better, and there are no intervals. More even openings would tell them apart."
            )
            return
        yield from self._sweeps()
        yield from self._few_clusters()
        yield from self._cycles()

    def _who(self, engines: Flags) -> str:
        return listed([self._names[engine] for engine in self._fit.order if engines[engine]])

    def _who_or_all(self, engines: Flags) -> str:
        return "these engines" if engines.all() and len(engines) > 3 else self._who(engines)

    def _replays(self) -> Iterator[str]:
        fit = self._fit
        distinct = len(fit.counted)
        if fit.only_replays.any():
            yield (
                f"The games of {self._who(fit.only_replays)} repeat move for move, so they have no "
                f"intervals: {self._played:,} games count as {counted(distinct, 'distinct game')}. "
                f"Vary them with {self._any_openings}."
            )
        elif distinct < self._played:
            yield (
                "A game that is only ever repeated move for move counts once, so the ratings rest on "
                f"{counted(distinct, 'distinct game')} of {self._played:,}. More openings "
                "would vary them."
            )

    def _sweeps(self) -> Iterator[str]:
        fit = self._fit
        groups = fit.group[fit.counted.players]
        across = groups[:, 0] != groups[:, 1]
        players, cluster = fit.counted.players[across, :2], fit.cluster[across]
        for group in dict.fromkeys(fit.group[fit.order][~fit.main[fit.order]]):
            members = fit.group == group
            beaten = fit.scored_against[members].any(axis=0) & ~members
            stronger = fit.scored_against[:, members].any(axis=1) & ~members
            own = members[players[:, 0]] | members[players[:, 1]]
            claims = [
                self._sweep(
                    members, rivals, len(np.unique(cluster[own][rivals[players[own]].any(axis=1)])), won
                )
                for rivals, won in ((beaten, True), (stronger, False))
                if rivals.any()
            ]
            rough = "Its rating is" if members.sum() == 1 else "Their ratings are"
            yield f"{self._who(members)} {', and '.join(claims)}. {rough} rough."

    def _sweep(self, members: Flags, rivals: Flags, clusters: int, won: bool) -> str:
        if self._fit.counted.seats > 2:
            return f"never {'conceded a point to' if won else 'scored against'} {self._who(rivals)}"
        claim = f"{'won' if won else 'lost'} every game against {self._who(rivals)}"
        if (bound := sweep_bound(clusters)) is None:
            return claim
        side, subject = "above" if won else "below", "it" if members.sum() == 1 else "they"
        return f"{claim} (more than {bound:.0f} Elo {side} the opponents {subject} met)"

    def _few_clusters(self) -> Iterator[str]:
        clusters = self._fit.effective_clusters
        if (missing := clusters < FEWEST_CLUSTERS).any():
            yield (
                f"There is no interval for {self._who_or_all(missing)}: the evidence comes down to one "
                "opening or round. Play more games, on more openings."
            )
        if (wide := (clusters >= FEWEST_CLUSTERS) & (clusters < AMPLE_CLUSTERS - 1e-6)).any():
            yield (
                f"The evidence on {self._who_or_all(wide)} comes down to fewer than {AMPLE_CLUSTERS} "
                "openings or rounds. More openings would narrow the intervals."
            )

    def _cycles(self) -> Iterator[str]:
        fit = self._fit
        if fit.counted.seats > 2 or len(self._names) < 3:
            return
        count, ring = find_cycles(clear_wins(fit.counted, fit.cluster, len(self._names)))
        if count:
            first, second, third = (listed([self._names[engine]]) for engine in ring)
            others = f" There are {count:,} such rings." if count > 1 else ""
            yield (
                f"Warning: {first} beats {second}, {second} beats {third}, and {third} beats {first}. One "
                f"rating each cannot show that, so read the head-to-head scores too.{others}"
            )
