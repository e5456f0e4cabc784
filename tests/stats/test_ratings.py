import csv
import itertools
import json
import re
from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import stdtrit

from arena.stats import intervals
from arena.stats.cycles import clear_wins
from arena.stats.games import NO_OPENING, Games, classify, find_clusters, find_replays
from arena.stats.model import ELO
from arena.stats.ratings import fit_pool
from support import reference_data


def games_of(players, scores, **columns):
    blank = np.zeros(len(players), np.int64)
    defaults = {"culprit": blank, "round": blank, "opening": blank + NO_OPENING, "moves": blank}
    columns = defaults | {name: np.array(values) for name, values in columns.items()}
    return Games(players=np.array(players), scores=np.array(scores, float), **columns)


def simulated(seed, engines, seats, count, openings, forfeits=0.0, bias=0.0):
    """Games, and the true strengths. `bias` is how far an opening favours one engine or another."""
    chance = np.random.default_rng(seed)
    strength = chance.normal(0, 0.4, engines)
    players = chance.random((count, engines)).argsort(axis=1)[:, :seats]
    opening = chance.integers(0, openings, count)
    logits = strength[players] + chance.normal(0, bias, (openings, engines))[opening[:, None], players]
    scores = np.eye(seats)[(logits + chance.gumbel(size=logits.shape)).argmax(axis=1)]
    culprit = np.where(chance.random(count) < forfeits, chance.integers(1, seats + 1, count), 0)
    scores[culprit > 0] = (1 - np.eye(seats)[culprit[culprit > 0] - 1]) / (seats - 1)
    return games_of(players, scores, opening=opening, culprit=culprit), strength


@pytest.mark.parametrize("name", ["tcec_s19_league1", "tcec_s22_league1", "simulated_unbalanced"])
def test_without_the_prior_ratings_match_ordo(name):
    expected = json.loads(reference_data(f"ratings/{name}.json").read_text())
    text = reference_data(f"ratings/{expected['results_file']}").read_text()
    rows = re.findall(r'\[White "(.*)"]\n\[Black "(.*)"]\n\[Result "(.*)"]', text)
    rows = rows or list(csv.reader(text.splitlines()))[1:]
    assert len(rows) == expected["games"]
    names = [player["name"] for player in expected["players"]]
    points = {"1-0": (1, 0), "0-1": (0, 1), "1/2-1/2": (0.5, 0.5)}
    games = games_of([[names.index(name) for name in row[:2]] for row in rows], [points[r[2]] for r in rows])

    fit = fit_pool(games, len(names), prior=False)

    assert fit.elo == pytest.approx([player["rating_elo400"] for player in expected["players"]], abs=0.2)
    assert fit.seat_advantage == pytest.approx([expected["white_advantage_elo400"], 0], abs=0.2)
    assert np.isnan(fit.margin).all()


def one_game_at_a_time(games, engines, anchor):
    """The method of docs/ratings.md with plain loops. Returns ratings, margins and the gaps' margins."""
    seats = games.seats
    size = engines + seats - 1
    unit = np.eye(size + 1, size)
    terms, rivals = [], defaultdict(set)
    rows = zip(games.players, games.scores, games.culprit, games.opening, strict=True)
    for players, scores, culprit, opening in rows:
        if culprit and seats > 2:
            pairs = [[other, players[culprit - 1]] for other in np.delete(players, culprit - 1)]
            terms += [(opening, 1 / (seats - 1), unit[pair], np.array([1, 0])) for pair in pairs]
        else:
            pairs = itertools.combinations(players, 2)
            terms.append((opening, 1, unit[players] + unit[engines:], scores))
        for one, other in pairs:
            rivals[one].add(other)
            rivals[other].add(one)
    priors = [(1, unit[seat]) for seat in range(engines, size)] + [
        ((1 / len(rivals[i]) + 1 / len(rivals[j])) / 2, unit[i] - unit[j])
        for i in rivals
        for j in rivals[i]
        if i < j
    ]
    terms += [("prior", weight, np.array([gap, 0 * gap]), np.array([0.5, 0.5])) for weight, gap in priors]
    mean = unit[:engines].mean(axis=0)
    shift = np.outer(mean, mean) * engines
    values = np.zeros(size)
    for _ in range(12):
        gradient, information = defaultdict(float), defaultdict(float)
        for cluster, weight, design, scores in terms:
            q = np.exp(design @ values) / np.exp(design @ values).sum()
            gradient[cluster] += weight * design.T @ (scores - q)
            information[cluster] += weight * design.T @ (np.diag(q) - np.outer(q, q)) @ design
        inverse = np.linalg.inv(sum(information.values()) + shift) - shift
        values += inverse @ sum(gradient.values())
    contrasts = unit[:engines] - (mean if anchor is None else unit[anchor])

    def clusters(contrast):
        v = inverse @ contrast
        h = np.array([v @ information[opening] @ v for opening in set(games.opening)])
        return h.sum() ** 2 / (h**2).sum()

    def margin(contrast, g):
        v = inverse @ contrast
        variance = g / (g - 1) * sum((v @ gradient[opening]) ** 2 for opening in set(games.opening))
        variance += sum(weight * (v @ gap) ** 2 for weight, gap in priors)
        return stdtrit(max(g - 1, 1), 0.975) * variance**0.5 * ELO

    margins = [margin(each, clusters(each)) if each.any() else np.nan for each in contrasts]
    own = [clusters(each - mean) for each in unit[:engines]]
    gaps = [[margin(unit[i] - unit[j], min(own[i], own[j])) for j in range(engines)] for i in range(engines)]
    return contrasts @ values * ELO, np.array(margins), np.array(gaps)


@pytest.mark.parametrize(
    ("seats", "openings", "anchor"),
    [(2, 4, 0), (2, 6, None), (2, 500, 1), (3, 8, None), (4, 8, 2), (4, 500, None)],
)
def test_arrays_agree_with_plain_loops(seats, openings, anchor, monkeypatch):
    games, _ = simulated(seats, 5, seats, 90, openings, forfeits=0.2)
    elo, margins, gaps = one_game_at_a_time(games, 5, anchor)
    for cells in (intervals._CELLS_AT_ONCE, 20):  # The second cuts the work into many tiles.
        monkeypatch.setattr(intervals, "_CELLS_AT_ONCE", cells)
        fit = fit_pool(games, 5, anchors={} if anchor is None else {anchor: 0}, with_gaps=True)
        assert fit.elo == pytest.approx(elo, abs=1e-6)
        assert fit.margin == pytest.approx(margins, abs=1e-6, nan_ok=True)
        assert fit.gap_margin == pytest.approx(gaps, abs=1e-6)


def test_leaving_engines_uncompared_changes_no_other_figure():
    games, _ = simulated(1, 6, 2, 300, openings=9)
    whole, part = (fit_pool(games, 6, with_gaps=True, uncompared=each) for each in ([], [1, 4]))
    kept = np.ix_([0, 2, 3, 5], [0, 2, 3, 5])
    assert part.margin == pytest.approx(whole.margin)
    assert part.gap_margin[kept] == pytest.approx(whole.gap_margin[kept])
    assert np.isnan(part.gap_margin[[1, 4]]).all()
    for one, other in itertools.pairwise(whole.order):
        expected = np.nan if {one, other} & {1, 4} else whole.stronger_than_next[one]
        assert part.stronger_than_next[one] == pytest.approx(expected, nan_ok=True)


def test_intervals_cover_the_truth_when_openings_favour_engines():
    covered = []
    for seed in range(60):
        games, strength = simulated(seed, 4, 2, 1200, openings=12, bias=0.5)
        fit = fit_pool(games, 4)
        covered += list(abs(fit.elo - (strength - strength.mean()) * ELO) < fit.margin)
    assert 0.9 < np.mean(covered) < 0.995


def test_pairs_fitted_at_once_agree_with_each_fitted_alone():
    games, _ = simulated(5, 8, 2, 1500, openings=15)
    beats = clear_wins(games, find_clusters(games), 8)
    for pair in itertools.combinations(range(8), 2):
        own = games.where(np.isin(games.players, pair).all(axis=1))
        fit = fit_pool(
            games_of((own.players == pair[1]) * 1, own.scores, opening=own.opening), 2, anchors={1: 0}
        )
        assert (beats[pair], beats[pair[::-1]]) == (fit.elo[0] > fit.margin[0], -fit.elo[0] > fit.margin[0])
    assert 0 < beats.sum() < 28


def test_a_series_counts_once_only_if_all_of_it_is_the_same():
    games = games_of(
        [[0, 1]] * 7 + [[1, 0]],
        [[1, 0]] * 8,
        opening=[0, 0, 1, 1, 1, 2, 2, 0],
        moves=[5, 5, 6, 6, 7, 0, 0, 5],
    )
    assert find_replays(games)[0].tolist() == [True, False, True, True, True, True, True, True]


@pytest.mark.parametrize(
    ("columns", "clusters"),
    [({"opening": [3, 3, 3, 4]}, 2), ({"opening": [3] * 4, "round": [1, 1, 1, 2]}, 3), ({}, 4)],
)
def test_a_cluster_is_an_opening_or_a_round_of_a_pairing_or_a_game(columns, clusters):
    games = games_of([[0, 1], [1, 0], [0, 2], [0, 1]], [[1, 0]] * 4, **columns)
    assert len(set(find_clusters(games))) == clusters


@given(st.lists(st.tuples(*[st.sampled_from([-(2**63), -1, 0, 1, 2**40, 2**63 - 1])] * 3), min_size=1))
def test_rows_share_a_number_only_if_equal(rows):
    number, first = classify(*np.array(rows).T)
    assert first[number].tolist() == [rows.index(row) for row in rows]
