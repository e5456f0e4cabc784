"""Counting the rated games by seat, by opponent and by ending, and choosing those most worth replaying."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from arena.analysis.standings import Player, Standings
from arena.stats.games import Flags, Floats, Ints, classify, outcomes, pairings, totals
from arena.store.results import Results
from arena.store.schema import ENDINGS

UPSET_ELO = 100
"""A win on the board is an upset if the loser is rated this many Elo above the winner."""


@dataclass(frozen=True, kw_only=True)
class Breakdown:
    """Counts of the rated games, by engine, seat, opponent and ending.

    An engine's *place* is its index in `players`, which lists pool after pool, strongest first.
    """

    players: tuple[Player, ...]
    places: Ints
    """For each engine of the results, its place in `players`, or -1 if it is not rated."""
    rated: Flags
    """For each game, whether it counts, which it does unless one of its engines was left out."""
    winner: Ints
    """For each game, the seat that won it, counting from 1, or 0 if the point was shared."""
    by_seat: Ints
    """At [place, seat from 0], three counts: the games that the engine won, drew and lost from that seat."""
    seat_points: Floats
    by_opponent: Ints
    """At [place, opponent's place], three counts: the games in which the engine finished
    ahead, level and behind.
    """
    seat_wins: tuple[int, ...]
    """For each seat, how many games it won on the board rather than by a forfeit."""
    endings: dict[str, int]

    @property
    def games(self) -> int:
        return int(self.rated.sum())


def break_down(results: Results, standings: Standings) -> Breakdown:
    """Count the games that the standings rate, by engine, seat, opponent and ending."""
    players = tuple(player for pool in standings.pools for player in pool.players)
    place_of = {player.name: place for place, player in enumerate(players)}
    places = np.array([place_of.get(name, -1) for name in results.names], np.int64)
    rated = np.asarray((places[results.games.players] >= 0).all(axis=1))
    count, seats = len(players), results.games.seats
    winner = (results.games.scores == 1) @ np.arange(1, seats + 1)

    games, ends = results.games.where(rated), results.ends[rated]
    games = replace(games, players=places[games.players])
    in_seat = games.players * seats + np.arange(seats)
    on_the_board = winner[rated][ends == ENDINGS.index("win")]
    return Breakdown(
        players=players,
        places=places,
        rated=rated,
        winner=winner,
        by_seat=np.bincount((in_seat * 3 + outcomes(games)).ravel(), minlength=count * seats * 3).reshape(
            -1, seats, 3
        ),
        seat_points=totals(in_seat, games.scores, count * seats).reshape(-1, seats),
        by_opponent=pairings(games, count),
        seat_wins=tuple(np.bincount(on_the_board, minlength=seats + 1)[1:].tolist()),
        endings=dict(zip(ENDINGS, np.bincount(ends, minlength=len(ENDINGS)).tolist(), strict=True)),
    )


class Selection(NamedTuple):
    """The games chosen for a report to replay. Each game is given as its index in the results."""

    games: list[int]
    """The chosen games, with the most telling first."""
    upset: Flags
    """For each game of the results, whether its winner was rated at least `UPSET_ELO` below an opponent."""
    forfeits: dict[int, list[int]]
    """For an engine's place in the standings, a few games that it forfeited, of as many kinds as possible."""
    showpiece: int | None
    """The game to show first: a win on the board by the strongest engine that has one, over
    its strongest rival.
    """


def select_games(results: Results, breakdown: Breakdown, *, most: int, forfeits_each: int) -> Selection:
    """Choose at most `most` games to replay: the showpiece, forfeits, upsets, and then some of every pairing.

    Forfeits and upsets each get up to a quarter of the room. The pairings take turns, closest rivals first.
    Up to `forfeits_each` forfeits are cited for each engine.
    """
    games, rated = results.games, breakdown.rated
    seated, every = breakdown.places[games.players], np.arange(len(games))
    elo = np.array([player.elo for player in breakdown.players])[seated]
    won = rated & (breakdown.winner > 0) & (games.culprit == 0)
    surprise = np.where(won, elo.max(axis=1) - elo[every, breakdown.winner - 1], 0)
    upset = surprise >= UPSET_ELO
    table = classify(*np.sort(seated, axis=1).T)[0]
    culprit = seated[every, games.culprit - 1]

    forfeits = np.flatnonzero(rated & (games.culprit > 0))
    forfeits = _in_turn(forfeits, classify(culprit, results.ends)[0], every)
    forfeits = _in_turn(forfeits, culprit, None)
    upsets = _in_turn(np.flatnonzero(upset), table, -surprise)
    shuffled = np.random.default_rng(0).permutation(np.flatnonzero(rated))
    spread = _in_turn(shuffled, table, np.ptp(seated, axis=1))

    cited: dict[int, list[int]] = {}
    for game in forfeits[_turns(culprit[forfeits]) < forfeits_each][: most // 4].tolist():
        cited.setdefault(int(culprit[game]), []).append(game)
    wins = np.flatnonzero(won)
    by_merit = np.lexsort((seated[wins].sum(axis=1), seated[wins, breakdown.winner[wins] - 1]))
    showpiece = wins[by_merit[:1]].tolist()
    order = np.concatenate([forfeits[: most // 4], upsets[: most // 4], spread[:most]]).tolist()
    chosen = list(dict.fromkeys([*showpiece, *order]))[:most]
    return Selection(chosen, upset, cited, showpiece[0] if showpiece else None)


def _in_turn(games: Ints, group: Ints, key: Ints | Floats | None) -> Ints:
    """Reorder `games` so that the groups take turns: the first game of each, then the second, and so on.

    The games are first sorted by `key`, if there is one. `group` and `key` are indexed by game.
    """
    if key is not None:
        games = games[np.argsort(key[games], kind="stable")]
    return games[np.argsort(_turns(group[games]), kind="stable")]


def _turns(groups: Ints) -> Ints:
    """Return, for each item, how many earlier items are in the same group."""
    order = np.argsort(groups, kind="stable")
    turns = np.empty_like(order)
    turns[order] = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return turns
