"""Turning results into ranked tables, with notes on what the games cannot show."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from numbers import Real

import numpy as np

from arena.analysis.caveats import Caveats
from arena.analysis.scale import misfits, rungs_in, with_own_ratings
from arena.errors import InputError, unknown
from arena.model import FORFEITS, Engine, Unranked, roles
from arena.model.kinds import Comparison, Tuning
from arena.stats.games import DRAWN, LOST, WON, Flags, Floats, Games, Ints, outcomes, pairings, shares, totals
from arena.stats.intervals import WIDEST_MARGIN
from arena.stats.model import NoFitError
from arena.stats.pairing import NO_ESTIMATES, Estimates
from arena.stats.ratings import PoolFit, SplitPoolError, find_pools, fit_pool
from arena.store.results import Results
from arena.store.schema import ENDINGS
from arena.text import listed, quoted

LARGEST_ANCHOR = 1e6


@dataclass(frozen=True, kw_only=True)
class Player:
    """One engine's row in the standings. Its counts are of all the games played, replays included."""

    rank: int
    name: str
    elo: float
    low: float | None
    high: float | None
    rough: bool
    """Whether the rating is only rough: the games are so one-sided that only the prior keeps it finite."""
    stronger_than_next: float | None
    """The likelihood that this engine is stronger than the next in the table, or None if unknown."""
    games: int
    points: float
    wins: int
    """How many games the engine won, counting those that another engine forfeited."""
    draws: int
    losses: int
    forfeit_kinds: dict[str, int]
    limit: str
    version: str

    @property
    def interval(self) -> tuple[float, float] | None:
        """The ends of the rating's 95% interval, or None if there is none or it is too wide
        to tell anything.
        """
        if self.low is None or self.high is None or self.high - self.elo > WIDEST_MARGIN:
            return None
        return self.low, self.high

    @property
    def forfeits(self) -> int:
        return sum(self.forfeit_kinds.values())

    @property
    def score(self) -> float:
        """The average points that the engine took in a game, from 0 to 1."""
        return self.points / self.games


@dataclass(frozen=True, kw_only=True)
class Pool:
    """The standings of one pool: a set of engines that games link, so that their ratings can be compared."""

    players: tuple[Player, ...]
    """The engines' rows, strongest first."""
    games: int
    seat_advantage: tuple[float, ...]
    """For each seat, its advantage in Elo over the last seat."""
    seat_margins: tuple[float | None, ...]
    """For each seat, half the width of the 95% interval of its advantage, or None if there is no interval."""
    seat_scores: tuple[float, ...]
    """For each seat, the average points taken from it in a game."""
    head_to_head: Floats
    """At [i, j], the score of `players[i]` against `players[j]`, or NaN if no game compares the two."""
    anchors: dict[str, float]
    """The ratings that were held fixed in the fit, by the engine's name."""
    gap_margins: Floats | None = None
    """At [i, j], half the width of the 95% interval of the Elo gap between two players.

    It needs `with_gaps`.
    """

    def estimates(self, entrants: Iterable[Engine]) -> Estimates:
        """Return the ratings and gap margins of those `entrants` that are in this pool, strongest first.

        The standings must have been computed `with_gaps`.
        """
        assert self.gap_margins is not None
        ids = {engine.name: engine.id for engine in entrants}
        places = [place for place, player in enumerate(self.players) if player.name in ids]
        return Estimates(
            {ids[self.players[place].name]: self.players[place].elo for place in places},
            self.gap_margins[np.ix_(places, places)].tolist(),
        )

    def is_unsure(self, player: Player) -> bool:
        """Whether a rating has no interval to draw and is no anchor's, so that it must not look exact."""
        return player.interval is None and player.name not in self.anchors


@dataclass(frozen=True, kw_only=True)
class Standings:
    """The ranked tables of some results: one for each pool, largest first, with notes for the reader."""

    game: str
    openings: str
    """Where the games' openings came from, such as `random:4`.

    It is empty if unknown, or if sources differ.
    """
    pools: tuple[Pool, ...]
    unranked: tuple[Unranked, ...]
    notes: tuple[str, ...]

    @property
    def limits(self) -> set[str]:
        return {player.limit for pool in self.pools for player in pool.players}

    def estimates(self, entrants: Iterable[Engine]) -> Estimates:
        """Return the ratings and gap margins of those `entrants` that are in the largest pool.

        The other pools are left out, since their ratings cannot be compared with it.
        """
        return self.pools[0].estimates(entrants) if self.pools else NO_ESTIMATES


def compute_standings(
    results: Results,
    *,
    anchors: Mapping[str, float] | None = None,
    ladder: bool = False,
    exclude: Collection[str] = (),
    prior: bool = True,
    with_gaps: bool = False,
    for_report: bool = False,
) -> Standings:
    """Rate the engines of `results`, and return their ranked tables with notes on what the games cannot show.

    `anchors` fixes ratings by name, and `ladder` also holds the rungs at their published ratings. `exclude`
    leaves out those engines and every game that they played. Without the `prior`, no virtual draws are added
    and there are no intervals. `with_gaps` adds `gap_margins` to each pool, and compares only the entrants
    that still play: a retired one has neither gaps nor `stronger_than_next`.

    Standings `for_report` stand below a verdict, and so agree with it. The engine that a comparison or a
    tuning tests against is 0, unless there are anchors, and a tuning's trial games are left out.

    Raises `InputError` for an unknown name or an unusable anchor, or if the ratings have no finite values.
    """
    names, anchors = results.names, anchors or {}
    for name in [*exclude, *anchors]:
        if name not in names:
            raise InputError(unknown("engine", str(name), names))
    baseline, trials = _baseline_and_trials(results, exclude) if for_report else ({}, [])
    excluded = np.array([name in exclude or name in trials for name in names], dtype=bool)
    kept = np.asarray(~excluded[results.games.players].any(axis=1))
    # Sorting by name settles ties in the same way, in whatever order the sources give the engines.
    memberships = sorted(
        (
            np.array(sorted(pool, key=names.__getitem__))
            for pool in find_pools(results.games.where(kept), len(names))
        ),
        key=lambda members: (-len(members), names[members[0]]),
    )
    rated = {names[engine] for members in memberships for engine in members}
    run = results.tournament
    own_anchors = {names[entrant]: elo for entrant, elo in run.anchors.items()} if run else {}
    standing = rungs_in(results) if ladder else {} if anchors else own_anchors
    rungs = {name: elo for name, elo in standing.items() if name in rated}
    anchors = rungs | dict(anchors) or baseline
    for name, elo in anchors.items():
        if name not in rated:
            raise InputError(f"--anchor: {quoted(name)} is excluded or has no games.")
        if not (isinstance(elo, Real) and abs(elo) <= LARGEST_ANCHOR):
            raise InputError(f"--anchor: {quoted(name)} needs a number within {LARGEST_ANCHOR:,.0f} of 0.")
    if len(kept) and not rated:
        raise InputError("--exclude leaves no games to rate.")
    if len(memberships) > 1 and not prior:
        apart = listed([names[engine] for members in memberships[1:] for engine in members])
        raise InputError(
            f"--no-prior needs one group of engines, and no game links {apart} to the rest. "
            "Drop --no-prior, or use --exclude."
        )

    pools, caveats = [], []
    for number, members in enumerate(memberships, 1):
        chosen = kept & np.isin(results.games.players[:, 0], members)
        pool, on_pool = _rate_pool(results, chosen, members, anchors, prior, with_gaps)
        pools.append(pool)
        caveats += [f"Pool {number}: {note}" if len(memberships) > 1 else note for note in on_pool]

    index = {name: number for number, name in enumerate(names)}
    ratings = {
        index[each.name]: each.elo for pool in pools for each in pool.players if each.name not in anchors
    }
    fixed = {index[name]: elo for name, elo in rungs.items()}
    notes = list(misfits(results.games.where(kept), ratings, fixed, names)) if rungs else []
    if len(pools) > 1:
        but = ", except through their anchors" if sum(bool(pool.anchors) for pool in pools) > 1 else ""
        notes.append(f"No game links the {len(pools)} pools, so their ratings cannot be compared{but}.")
    accounted_for = {*rated, *exclude, *own_anchors, *trials}
    if not pools:
        notes.append("There are no games to rate yet.")
    elif idle := [name for name in names if name not in accounted_for]:
        notes.append(f"Not rated, for want of games: {listed(idle)}.")
    if exclude:
        notes.append(f"Left out, with every game that they played: {listed(list(dict.fromkeys(exclude)))}.")
    if not prior:
        notes.append("These ratings were fitted with no prior, so they have no intervals.")
    runs = [source.tournament for source in results.sources if source.tournament]
    books = {source.tournament.openings if source.tournament else "" for source in results.sources}
    return Standings(
        game=results.game,
        openings=books.pop() if len(books) == 1 else "",
        pools=tuple(pools),
        unranked=tuple(dict.fromkeys(bot for run in runs for bot in run.unranked)),
        notes=tuple(
            dict.fromkeys([*results.notes, *notes, *caveats, *(note for run in runs for note in run.notes)])
        ),
    )


def _baseline_and_trials(results: Results, exclude: Collection[str]) -> tuple[dict[str, float], list[str]]:
    """Return the anchor that a run's test measures from, and the names of its trial entrants.

    Both are empty unless the results are those of one comparison or tuning, with games of its test to rate.
    """
    run = results.tournament
    if not run or not isinstance(run.kind, Comparison | Tuning):
        return {}, []
    names, players = results.names, results.games.players
    kept = ~np.isin(players, [names.index(name) for name in exclude]).any(axis=1)
    old = [each.id for each in run.engines if each.role == roles.Player() and each.id in players[kept]]
    if len(old) != 1:
        return {}, []
    return {names[old[0]]: 0.0}, [names[each.id] for each in run.engines if each.role == roles.Trial()]


def _rate_pool(
    results: Results, chosen: Flags, members: Ints, anchors: Mapping[str, float], prior: bool, with_gaps: bool
) -> tuple[Pool, list[str]]:
    names = [results.names[engine] for engine in members]
    games = results.games.where(chosen)
    place = np.zeros(len(results.names), np.int64)
    place[members] = np.arange(len(members))
    games = replace(games, players=place[games.players])
    anchors = {name: float(elo) for name, elo in anchors.items() if name in names}
    run = results.tournament
    retired = np.flatnonzero(np.isin(members, run.retired)).tolist() if run and with_gaps else []
    fit = _fit(games, names, anchors, prior, with_gaps, retired)
    if prior and run:
        fit = with_own_ratings(fit, games, [run.engines[engine] for engine in members], anchors)
    pool = Pool(
        players=_players(results, members, games, results.ends[chosen], fit),
        games=len(games),
        seat_advantage=tuple(fit.seat_advantage.tolist()),
        seat_margins=tuple(map(_known, fit.seat_margin)),
        seat_scores=tuple(games.scores.mean(axis=0).tolist()),
        head_to_head=shares(pairings(games, len(names)))[np.ix_(fit.order, fit.order)],
        anchors=anchors,
        gap_margins=None if fit.gap_margin is None else fit.gap_margin[np.ix_(fit.order, fit.order)],
    )
    our_own = any(source.tournament for source in results.sources)
    return pool, list(Caveats(fit, names, len(games), our_own=our_own))


def _fit(
    games: Games,
    names: list[str],
    anchors: Mapping[str, float],
    prior: bool,
    with_gaps: bool = False,
    uncompared: Collection[int] = (),
) -> PoolFit:
    fixed = {names.index(name): elo for name, elo in anchors.items()}
    try:
        return fit_pool(
            games, len(names), anchors=fixed, prior=prior, with_gaps=with_gaps, uncompared=uncompared
        )
    except SplitPoolError:
        outside = [names[engine] for engine in np.flatnonzero(~_fit(games, names, anchors, prior=True).main)]
        raise InputError(
            f"--no-prior would give {listed(outside)} no finite rating, because one side took every point "
            "between them and the rest. Drop --no-prior, or use --exclude."
        ) from None
    except NoFitError:
        advice = "" if prior else " The games do not tell strength from seat advantage. Drop --no-prior."
        if len(anchors) > 1:
            advice += " The anchors may be much further apart than the games allow."
        raise InputError(f"the ratings of {listed(names)} do not converge.{advice}") from None


def _known(value: float) -> float | None:
    return None if math.isnan(value) else float(value)


def _players(results: Results, members: Ints, games: Games, ends: Ints, fit: PoolFit) -> tuple[Player, ...]:
    engines = len(members)
    played = np.bincount(games.players.ravel(), minlength=engines)
    points = totals(games.players, games.scores, engines)
    counts = np.bincount((games.players * 3 + outcomes(games)).ravel(), minlength=engines * 3).reshape(-1, 3)
    forfeited = np.flatnonzero(games.culprit)
    forfeits = np.zeros((engines, len(ENDINGS)), np.int64)
    np.add.at(forfeits, (games.players[forfeited, games.culprit[forfeited] - 1], ends[forfeited]), 1)
    elo = fit.elo
    return tuple(
        Player(
            rank=1 + int((elo > elo[engine] + 1e-4).sum()),
            name=results.names[members[engine]],
            elo=float(elo[engine]),
            low=_known(elo[engine] - fit.margin[engine]),
            high=_known(elo[engine] + fit.margin[engine]),
            rough=not fit.main[engine],
            stronger_than_next=_known(fit.stronger_than_next[engine]),
            games=int(played[engine]),
            points=float(points[engine]),
            wins=int(counts[engine, WON]),
            draws=int(counts[engine, DRAWN]),
            losses=int(counts[engine, LOST]),
            forfeit_kinds={
                kind: count for kind in FORFEITS if (count := int(forfeits[engine, ENDINGS.index(kind)]))
            },
            limit=results.limits[members[engine]],
            version=results.versions[members[engine]],
        )
        for engine in fit.order
    )
