"""Who plays next in a contest, and the ranks that its ratings allow."""

from collections import Counter

import pytest

from arena.analysis.standings import compute_standings
from arena.stats.pairing import Estimates, next_pairings, rank_ranges
from arena.store.results import load_results
from stored_runs import by_strength, round_robin, stored

SETTLED = Counter({(0, 1): 30, (1, 2): 30, (0, 2): 30})


def test_new_versions_play_first_then_those_in_doubt_and_then_nobody():
    estimates = Estimates({0: 0, 1: 20, 2: 400}, [[42] * 3] * 3)
    assert next_pairings([0, 1, 2, 3], estimates, SETTLED, 100) == [(0, 3), (1, 3), (2, 3)]
    assert next_pairings([0, 1, 2], estimates, SETTLED, 100) == [(0, 1)]
    assert next_pairings([0, 1, 2], estimates, SETTLED, 30) == []
    assert rank_ranges(estimates) == [(2, 3), (2, 3), (1, 1)]


def estimates_of(folder, elos, rounds, seed, **anchors):
    names = [f"bot{number}" for number in range(len(elos))]
    results = load_results(stored(folder, names, round_robin(len(elos), rounds, by_strength(elos, seed))))
    return compute_standings(results, anchors=anchors, with_gaps=True).estimates(results.tournament.engines)


@pytest.mark.parametrize("weakest", [-750, -3000], ids=["seldom scores", "never scores"])
def test_a_far_anchor_leaves_no_doubt_between_the_others(weakest, tmp_path):
    elos = [weakest, 0, 300, 305]
    anchored = estimates_of(tmp_path / "anchored", elos, 50, 1, bot0=0)
    assert rank_ranges(anchored) == [(1, 2), (1, 2), (3, 3), (4, 4)]
    assert rank_ranges(anchored) == rank_ranges(estimates_of(tmp_path / "free", elos, 50, 1))
    pairs = Counter({(one, other): 50 for other in range(4) for one in range(other)})
    assert next_pairings(range(4), anchored, pairs, 100) == [(2, 3)]


def test_the_interval_of_a_gap_holds_the_truth(tmp_path):
    elos, held = [-600, 0, 60, 250], []
    for seed in range(100):
        elo, margins = estimates_of(tmp_path / str(seed), elos, 15, seed, bot0=0)
        row = list(elo).index
        held += [
            abs(elo[one] - elo[other] - elos[one] + elos[other]) <= margins[row(one)][row(other)]
            for one, other in [(1, 2), (2, 3), (1, 3)]
        ]
    assert 0.92 <= sum(held) / len(held) <= 0.985
