"""What counts as won, drawn and lost, in every table and chart."""

from itertools import permutations

import numpy as np

from arena.stats.games import Floats, Games, Ints

WON, DRAWN, LOST = range(3)


def outcomes(games: Games) -> Ints:
    """By game and seat. A forfeit is a win for every other seat, though they share the point."""
    won = (games.scores == 1) | (games.culprit > 0)[:, None]
    return np.select([games.scores == 0, won], [LOST, WON], DRAWN)


def pairings(games: Games, engines: int) -> Ints:
    """At [i, j], the games in which i finished ahead of j, drew with it, and finished behind it.

    A game that both lost, or that a third engine forfeited, says nothing between them.
    """
    counts = np.zeros(engines * engines * 3, np.int64)
    by_seat = outcomes(games)
    for seat, rival in permutations(range(games.seats), 2):
        own, other = by_seat[:, seat], by_seat[:, rival]
        pair = games.players[:, seat] * engines + games.players[:, rival]
        cells = pair * 3 + DRAWN + np.sign(own - other)
        counts += np.bincount(cells[(own != other) | (own == DRAWN)], minlength=len(counts))
    table = counts.reshape(engines, engines, 3)
    table[range(engines), range(engines)] = 0
    return table


def shares(counts: Ints) -> Floats:
    """The scores of `pairings`, with a draw as half; NaN where there are no games."""
    games = counts.sum(axis=-1)
    return np.asarray((counts[..., WON] + counts[..., DRAWN] / 2) / np.where(games > 0, games, np.nan))
