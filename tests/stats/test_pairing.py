from collections import Counter

from arena.stats.pairing import next_pairings, rank_ranges

SETTLED = Counter({(0, 1): 30, (1, 2): 30, (0, 2): 30})


def test_new_versions_play_first_then_those_in_doubt_and_then_nobody():
    estimates = {0: (0, 30), 1: (20, 30), 2: (400, 30)}
    assert next_pairings([0, 1, 2, 3], estimates, SETTLED, 100) == [(0, 3), (1, 3), (2, 3)]
    assert next_pairings([0, 1, 2], estimates, SETTLED, 100) == [(0, 1)]
    assert next_pairings([0, 1, 2], estimates, SETTLED, 30) == []
    assert rank_ranges(list(estimates.values())) == [(2, 3), (2, 3), (1, 1)]
