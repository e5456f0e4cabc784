"""Games as columns, and which of them are independent evidence."""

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
    """One row a game, in schedule order. All have the same number of seats."""

    players: Ints
    """A column a seat, holding engines' indexes."""
    scores: Floats
    """A column a seat; a row adds up to 1."""
    culprit: Ints
    """The seat, from 1, that forfeited; 0 for none."""
    round: Ints
    """Or UNKNOWN."""
    opening: Ints
    """Equal for equal openings, or NO_OPENING."""
    moves: Ints
    """A hash of the moves, or UNKNOWN."""

    def __len__(self) -> int:
        return len(self.players)

    @property
    def seats(self) -> int:
        return int(self.players.shape[1])

    @property
    def varied(self) -> bool:
        """Whether they start from more than one opening."""
        openings = self.opening[self.opening != NO_OPENING]
        return bool((openings != openings[:1]).any())

    def where(self, chosen: Flags) -> Self:
        if chosen.all():
            return self
        return type(self)(*(getattr(self, field.name)[chosen] for field in fields(self)))


def classify(*columns: Ints | Flags) -> tuple[Ints, Ints]:
    """Numbers the distinct rows from 0. Returns each row's number, and each number's first row."""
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
    """The sum of `values` at each index. The two have the same shape."""
    return np.bincount(index.ravel(), values.ravel(), length).astype(np.float64, copy=False)


def find_replays(games: Games) -> tuple[Flags, Flags]:
    """Which games count, and which belong to a series of identical ones, of which only the first does."""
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
    """Each game's cluster, from 0: its opening, or else its round at its table, or else itself."""
    by_opening = (games.opening != NO_OPENING) & games.varied
    by_round = ~by_opening & (games.round != UNKNOWN)
    label = np.where(by_opening, games.opening, np.where(by_round, games.round, np.arange(len(games))))
    table = np.sort(games.players, axis=1) * by_round[:, None]
    return classify(by_opening, by_round, label, *table.T)[0]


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
