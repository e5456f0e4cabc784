"""Games as the terms of the likelihood."""

from dataclasses import dataclass

import numpy as np

from arena.stats.games import Flags, Floats, Games, Ints, totals


@dataclass(frozen=True)
class Contests:
    """One row a game. A forfeit among more than two has a row for each other seat against the culprit."""

    game: Ints
    """The row of the game that it comes from."""
    players: Ints
    active: Flags
    """The seats that take part."""
    points: Floats
    """By seat. A row adds up to the contest's weight."""

    def head_to_head(self, engines: int) -> Floats:
        """At [i, j], the points that i scored in contests with j."""
        points = np.zeros(engines * engines)
        for seat, rival in np.argwhere(~np.eye(self.players.shape[1], dtype=bool)):
            pair = self.players[:, seat] * engines + self.players[:, rival]
            points += totals(pair, self.points[:, seat] * self.active[:, rival], len(points))
        table = points.reshape(engines, engines)
        np.fill_diagonal(table, 0)
        return table


def contests_of(games: Games) -> Contests:
    seats = games.seats
    split = (games.culprit > 0) & (seats > 2)
    whole = np.flatnonzero(~split)
    forfeit, winner = np.nonzero(split[:, None] & (np.arange(1, seats + 1) != games.culprit[:, None]))
    seat_flags = np.eye(seats, dtype=bool)
    duels = seat_flags[winner] | seat_flags[games.culprit[forfeit] - 1]
    game = np.concatenate([whole, forfeit])
    return Contests(
        game=game,
        players=games.players[game],
        active=np.concatenate([np.ones((len(whole), seats), bool), duels]),
        points=np.concatenate([games.scores[whole], seat_flags[winner] / (seats - 1)]),
    )
