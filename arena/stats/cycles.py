"""Finding engines that beat one another in a ring, which no list of ratings can show, in
games of two seats.
"""

import numpy as np
from scipy.special import expit

from arena.stats.games import Flags, Floats, Games, Ints, classify, totals
from arena.stats.intervals import AMPLE_CLUSTERS, spread_from
from arena.stats.model import MOST_STEPS, TOLERANCE


def _fit_pairs(played: Floats, points: Floats) -> tuple[Floats, Floats, Floats]:
    """Fit a two-engine rating model to every pair of engines at once.

    Both arguments have a column for each pair. Row 0 is for the games that the pair's first engine began, and
    row 1 for the rest. `points` are that engine's. Returns its lead in strength, its expected scores, and the
    lead's row of the inverse information, which says how far one more point would move the lead.
    """
    side = np.array([[1.0], [-1.0]])
    lead, advantage = np.zeros((2, played.shape[1]))
    for _ in range(MOST_STEPS):
        expected = expit(lead + side * advantage)
        surprise, information = points - played * expected, played * expected * (1 - expected)
        lead_slope = surprise.sum(axis=0) + 0.5 - expit(lead)
        seat_slope = surprise[0] - surprise[1] + 0.5 - expit(advantage)
        of_lead = information.sum(axis=0) + expit(lead) * expit(-lead)
        of_seat = information.sum(axis=0) + expit(advantage) * expit(-advantage)
        of_both = information[0] - information[1]
        inverse = np.array([[of_seat, -of_both], [-of_both, of_lead]]) / (of_lead * of_seat - of_both**2)
        step = inverse[0] * lead_slope + inverse[1] * seat_slope
        largest = np.abs(step).max(axis=0)
        lead, advantage = np.array([lead, advantage]) + step / np.maximum(largest, 1)
        if largest.max() < TOLERANCE:
            break
    return lead, expected, inverse[0]


def clear_wins(games: Games, cluster: Ints, engines: int) -> Flags:
    """Return a matrix that is true at [i, j] if the games between i and j alone show i to be the stronger."""
    low, high = games.players.min(axis=1), games.players.max(axis=1)
    pair, first = classify(low, high)
    pairs = len(first)
    order = (games.players[:, 0] != low).astype(np.int64)
    score = games.scores[np.arange(len(games)), order]
    played = np.bincount(order * pairs + pair, minlength=2 * pairs).reshape(2, pairs).astype(np.float64)
    points = totals(order * pairs + pair, score, 2 * pairs).reshape(2, pairs)
    lead, expected, direction = _fit_pairs(played, points)

    pull = direction[0, pair] + (1 - 2 * order) * direction[1, pair]
    chance = expected[order, pair]
    cell, first_of_cell = classify(pair, cluster)
    owner = pair[first_of_cell]
    gradient = totals(cell, pull * (score - chance), len(owner))
    information = totals(cell, pull**2 * chance * (1 - chance), len(owner))
    margin = spread_from(
        totals(owner, gradient**2, pairs),
        (direction**2).sum(axis=0),
        totals(owner, information, pairs),
        totals(owner, information**2, pairs),
    ).margin

    # A perfect score has no interval, but over enough clusters it has a bound above 0.
    swept = np.isin(points.sum(axis=0) / played.sum(axis=0), (0, 1))
    clear = np.where(swept, np.bincount(owner) >= AMPLE_CLUSTERS, np.abs(lead) > margin)
    clear &= ~np.isin(totals(pair, games.scores[:, 0], pairs) / played.sum(axis=0), (0, 1))
    beats = np.zeros((engines, engines), bool)
    beats[low[first], high[first]] = clear & (lead > 0)
    beats[high[first], low[first]] = clear & (lead < 0)
    np.fill_diagonal(beats, False)
    return beats


def find_cycles(beats: Flags) -> tuple[int, tuple[int, ...]]:
    """Count the rings of three engines in which each beats the next, and return the count and one such ring.

    `beats` is true at [i, j] if i beats j. The ring is empty if there is none.
    """
    arrows = beats.astype(np.float64)
    closing = (arrows @ arrows).T * arrows
    if not closing.any():
        return 0, ()
    first, second = np.argwhere(closing)[0]
    third = np.argmax(beats[second] & beats[:, first])
    return round(closing.sum() / 3), (int(first), int(second), int(third))
