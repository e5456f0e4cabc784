"""The notes that say, in plain words, what a pool's games cannot show."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from arena.stats.cycles import clear_wins, find_cycles
from arena.stats.games import Flags, Ints
from arena.stats.intervals import AMPLE_CLUSTERS, FEWEST_CLUSTERS, sweep_bound
from arena.stats.ratings import PoolFit
from arena.text import counted, listed

_MOST_CLAIMS = 4


class Caveats:
    """The notes on what one pool's ratings cannot show. Iterating over it yields each note as text.

    `names` has each engine's name, and `played` is the number of games, replays included. Advice names the
    arena's options only if the games are `our_own`, and not another tool's.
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
        yield from self._one_sided() if self._fit.counted.seats == 2 else self._scoreless()
        yield from self._few_clusters()
        yield from self._cycles()

    def _names_of(self, engines: Flags) -> str:
        return listed([self._names[engine] for engine in self._fit.order if engines[engine]])

    def _names_or_all(self, engines: Flags) -> str:
        return "these engines" if engines.all() and len(engines) > 3 else self._names_of(engines)

    def _replays(self) -> Iterator[str]:
        fit = self._fit
        distinct = len(fit.counted)
        if fit.only_replays.any():
            yield (
                f"The games of {self._names_of(fit.only_replays)} repeat move for move, so they have no "
                f"intervals: {self._played:,} games count as {counted(distinct, 'distinct game')}. "
                f"Vary them with {self._any_openings}."
            )
        elif distinct < self._played:
            yield (
                "A game that is only ever repeated move for move counts once, so the ratings rest on "
                f"{counted(distinct, 'distinct game')} of {self._played:,}. More openings "
                "would vary them."
            )

    def _one_sided(self) -> Iterator[str]:
        """Yield a note for each set of engines whose ratings are rough because they won or lost every game.

        This is for games of two seats.
        """
        fit = self._fit
        for members in self._similar_groups(~fit.main):
            beaten, stronger = self._rivals(members)
            both = bool(beaten.any() and stronger.any())
            claims = [
                f"{verb} every game against {self._names_of(rivals)}"
                + self._gap_phrase(members, rivals, side, both)
                for rivals, verb, side in ((beaten, "won", "above"), (stronger, "lost", "below"))
                if rivals.any()
            ]
            rough = "Its rating is" if members.sum() == 1 else "Their ratings are"
            yield f"{self._names_of(members)} {', and '.join(claims)}. {rough} rough."

    def _scoreless(self) -> Iterator[str]:
        """Yield one note that says which engines never scored against which, for games of
        more than two seats.
        """
        fit = self._fit
        if fit.main.all():
            return
        by_rivals: dict[str, Flags] = {}
        for members in self._similar_groups(np.ones_like(fit.main)):
            if (stronger := self._rivals(members)[1]).any():
                rivals = self._names_of(stronger)
                by_rivals[rivals] = by_rivals.get(rivals, members) | members
        claims = [
            f"{self._names_of(members)} never scored against {rivals}"
            for rivals, members in by_rivals.items()
        ]
        if len(claims) > _MOST_CLAIMS:
            claims[_MOST_CLAIMS:] = ["and so on"]
        rough = "rating of {} is" if (~fit.main).sum() == 1 else "ratings of {} are"
        yield f"{'; '.join(claims)}. So the {rough.format(self._names_of(~fit.main))} rough."

    def _similar_groups(self, engines: Flags) -> list[Flags]:
        """Return the groups that `engines` belong to, strongest first, each as a mask over all the engines.

        Groups that scored against the same rivals, and conceded to the same, are joined into one.
        """
        fit = self._fit
        joined: dict[bytes, Flags] = {}
        for group in dict.fromkeys(fit.group[fit.order][engines[fit.order]]):
            members = fit.group == group
            key = np.concatenate(self._rivals(members)).tobytes()
            joined[key] = joined.get(key, members) | members
        return list(joined.values())

    def _rivals(self, members: Flags) -> tuple[Flags, Flags]:
        """Return two masks of other engines: those that `members` scored against, and those
        that scored against them.
        """
        scored = self._fit.scored_against
        return scored[members].any(axis=0) & ~members, scored[:, members].any(axis=1) & ~members

    def _gap_phrase(self, members: Flags, rivals: Flags, side: str, both_sides: bool) -> str:
        """Return a phrase such as ` (more than 200 Elo above X)` for a clean sweep between members and
        rivals.

        It gives the least gap that every group of `members` has shown, and is empty if the games are too few.
        """
        fit = self._fit
        players, cluster = self._across_groups
        met = members[players].any(axis=1) & rivals[players].any(axis=1)
        groups, clusters = fit.group[players[met]], cluster[met]
        fewest = min(
            len(np.unique(clusters[(groups == group).any(axis=1)])) for group in np.unique(fit.group[members])
        )
        if (bound := sweep_bound(fewest)) is None:
            return ""
        whom = f"the opponents {'it' if members.sum() == 1 else 'they'} met"
        if both_sides:
            whom = self._names_of(rivals) if rivals.sum() == 1 else "those"
        return f" (more than {bound:.0f} Elo {side} {whom})"

    @cached_property
    def _across_groups(self) -> tuple[Ints, Ints]:
        """The players and the clusters of those games whose two engines are in different groups."""
        fit = self._fit
        groups = fit.group[fit.counted.players]
        across = groups[:, 0] != groups[:, 1]
        return fit.counted.players[across], fit.cluster[across]

    def _few_clusters(self) -> Iterator[str]:
        clusters, parts = self._fit.effective_clusters, []
        if (missing := clusters < FEWEST_CLUSTERS).any():
            parts.append(
                f"There is no interval for {self._names_or_all(missing)}: the evidence comes down to one "
                "opening or round."
            )
        if (wide := (clusters >= FEWEST_CLUSTERS) & (clusters < AMPLE_CLUSTERS - 1e-6)).any():
            parts.append(
                f"The evidence on {self._names_or_all(wide)} comes down to fewer than {AMPLE_CLUSTERS} "
                "openings or rounds."
            )
        if missing.any():
            yield f"{' '.join(parts)} Play more games, on more openings."
        elif parts:
            yield f"{parts[0]} More openings would narrow the intervals."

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
