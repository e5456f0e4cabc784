"""The rated games, counted by seat, by opponent and by ending."""

from dataclasses import dataclass, replace

import numpy as np

from arena.analysis.standings import Player, Standings
from arena.stats.games import Flags, Floats, Ints, outcomes, pairings, totals
from arena.store.results import Results
from arena.store.schema import ENDINGS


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
