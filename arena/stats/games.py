"""Games held as columns of arrays, and the functions that find which of them are independent evidence."""

from dataclasses import dataclass, fields
from itertools import permutations
from typing import Self

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

NO_OPENING = -1
UNKNOWN = 0
WON, DRAWN, LOST = range(3)


@dataclass(frozen=True)
class Games:
    """The results of many games, as arrays with one row for each game, in schedule order.

    All the games have the same number of seats.
    """

    players: Ints
    """The index of the engine in each seat, with a row for each game and a column for each seat."""
    scores: Floats
    """The score of each seat, with a row for each game. A row adds up to 1."""
    culprit: Ints
    """For each game, the seat that forfeited it, counting from 1, or 0 if none did."""
    round: Ints
    """For each game, the number of its round, or `UNKNOWN`."""
    opening: Ints
    """For each game, a number that is equal for equal openings, or `NO_OPENING`."""
    moves: Ints
    """For each game, a hash of its moves, or `UNKNOWN`."""

    def __len__(self) -> int:
        return len(self.players)

    @property
    def seats(self) -> int:
        return int(self.players.shape[1])

    @property
    def varied(self) -> bool:
        """Whether the games start from more than one opening."""
        openings = self.opening[self.opening != NO_OPENING]
        return bool((openings != openings[:1]).any())

    def where(self, chosen: Flags) -> Self:
        """Return the games for which `chosen` is true."""
        if chosen.all():
            return self
        return type(self)(*(getattr(self, field.name)[chosen] for field in fields(self)))


def classify(*columns: Ints | Flags) -> tuple[Ints, Ints]:
    """Number the distinct rows that the columns form, from 0.

    Returns the number of each row, and for each number the index of the first row that has it.
    """
    key = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        values = column.astype(np.int64, copy=False)
        low = int(values.min(initial=0))
        span = int(values.max(initial=0)) - low + 1
        if (int(key.max(initial=0)) + 1) * span >= 2**63:
            key = np.unique(key, return_inverse=True)[1]
            values, low, span = np.unique(values, return_inverse=True)[1], 0, len(values)
        key = key * span + (values - low)
    if (keys := int(key.max(initial=0)) + 1) <= 4 * len(key):
        # A table of all possible keys is several times as fast as sorting.
        first = np.full(keys, len(key))
        np.minimum.at(first, key, np.arange(len(key)))
        used = first < len(key)
        return (np.cumsum(used) - 1)[key], first[used]
    _, first, number = np.unique(key, return_index=True, return_inverse=True)
    return number, first


def totals(index: Ints, values: Floats | Flags, length: int) -> Floats:
    """Return an array of `length` sums, in which item i adds up the `values` whose `index` is i."""
    return np.bincount(index.ravel(), values.ravel(), length).astype(np.float64, copy=False)


def find_replays(games: Games) -> tuple[Flags, Flags]:
    """Find the replays: games of one seating and opening that all have the same moves and result.

    Returns two flags for each game. The first says whether it counts, as only the first of such a series
    does. The second says whether it belongs to such a series.
    """
    unknown = games.moves == UNKNOWN
    series, first = classify(games.opening, unknown, *games.players.T)
    original = first[series]
    unlike = games.moves != games.moves[original]
    # The same moves can end differently: by a forfeit, or in a file that gives only the first few.
    for column in (games.culprit, *games.scores.T):
        unlike |= column != column[original]
    differs = totals(series, unlike, len(first)) > 0
    replayed = (~differs & (np.bincount(series) > 1))[series] & ~unknown
    counts = ~replayed
    counts[first] = True
    return counts, replayed


def find_clusters(games: Games) -> Ints:
    """Return the number, from 0, of each game's cluster: a set of games whose results may be related.

    If the games have several openings, a cluster is the games of one opening. Otherwise it is one round
    between the same engines or, if the round is unknown, a single game.
    """
    by_opening = (games.opening != NO_OPENING) & games.varied
    by_round = ~by_opening & (games.round != UNKNOWN)
    label = np.where(by_opening, games.opening, np.where(by_round, games.round, np.arange(len(games))))
    table = np.sort(games.players, axis=1) * by_round[:, None]
    return classify(by_opening, by_round, label, *table.T)[0]


def outcomes(games: Games) -> Ints:
    """Return `WON`, `DRAWN` or `LOST` for each game (a row) and seat (a column).

    A forfeit is a win for every other seat, although they share the point.
    """
    won = (games.scores == 1) | (games.culprit > 0)[:, None]
    return np.select([games.scores == 0, won], [LOST, WON], DRAWN)


def pairings(games: Games, engines: int) -> Ints:
    """Return at [i, j] three counts: the games in which engine i finished ahead of j, level, and behind.

    A game that both lost, or that a third engine forfeited, is not counted between them.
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
    """Turn counts of wins, draws and losses, as `pairings` gives them, into scores from 0 to 1.

    A draw counts as a half. The score is NaN where there are no games.
    """
    games = counts.sum(axis=-1)
    return np.asarray((counts[..., WON] + counts[..., DRAWN] / 2) / np.where(games > 0, games, np.nan))
