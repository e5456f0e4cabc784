"""The rated games counted by seat, by opponent and by ending, and those most worth replaying."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from arena.analysis.standings import Player, Standings
from arena.stats.games import Flags, Floats, Ints, classify, outcomes, pairings, totals
from arena.store.results import Results
from arena.store.schema import ENDINGS

UPSET_ELO = 100
"""A win on the board is an upset if an opponent is rated at least this much higher."""


@dataclass(frozen=True, kw_only=True)
class Breakdown:
    """An engine's *place* is its index in `players`: pool after pool, strongest first."""

    players: tuple[Player, ...]
    places: Ints
    """By engine of the results, its place; -1 if it is not rated."""
    rated: Flags
    """By game, whether it counts: none of its engines was left out."""
    winner: Ints
    """By game, the seat that won it, from 1; 0 if the point was shared."""
    by_seat: Ints
    """At [place, seat], the games won, drawn and lost."""
    seat_points: Floats
    by_opponent: Ints
    """At [place, opponent's place], the games in which it finished ahead, drew and finished behind."""
    seat_wins: tuple[int, ...]
    """The games that each seat won on the board."""
    endings: dict[str, int]

    @property
    def games(self) -> int:
        return int(self.rated.sum())


def break_down(results: Results, standings: Standings) -> Breakdown:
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
    """Games are indexes into the results."""

    games: list[int]
    """The most telling first."""
    upset: Flags
    """By game."""
    forfeits: dict[int, list[int]]
    """By place, some of the games that the engine forfeited, of as many kinds as there are."""
    showpiece: int | None
    """A win on the board by the strongest engine that has one, over the strongest that it beat."""


def select_games(results: Results, breakdown: Breakdown, *, most: int, forfeits_each: int) -> Selection:
    """Forfeits, then upsets, then games from every table in turn, the closest rivals first.

    Where not all fit, forfeits and upsets each get a quarter before the tables have their turn.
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
    """The first game of each group, then the second of each, and so on: by `key`, or else as given."""
    if key is not None:
        games = games[np.argsort(key[games], kind="stable")]
    return games[np.argsort(_turns(group[games]), kind="stable")]


def _turns(groups: Ints) -> Ints:
    """For each item, how many of its group came before it."""
    order = np.argsort(groups, kind="stable")
    turns = np.empty_like(order)
    turns[order] = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return turns
