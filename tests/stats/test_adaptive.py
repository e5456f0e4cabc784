import itertools

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from arena.stats.adaptive import next_step
from arena.stats.games import NO_OPENING, Games


def games_of(results, replayed=False):
    """`results` are (first, second, the first's score)."""
    players = np.array([result[:2] for result in results])
    score = np.array([result[2] for result in results], dtype=float)
    ones = np.ones(len(results), np.int64)
    moves = ones if replayed else ones.cumsum()
    return Games(players, np.column_stack([score, 1 - score]), ones * 0, ones, ones * NO_OPENING, moves)


def round_robin(levels):
    """The higher level wins, and equals draw."""
    return [
        (one, other, (1 + np.sign(levels[one] - levels[other])) / 2)
        for one, other in itertools.permutations(range(len(levels)), 2)
    ]


def test_games_go_to_the_engines_whose_order_is_in_doubt():
    step = next_step(games_of(round_robin([0, 1, 0, 1]) * 5), range(4), pairs_left=100)
    assert step.tables == ((0, 2), (1, 3))


def test_a_gap_that_is_already_well_measured_gets_no_more_games():
    games = games_of(round_robin([0, 0, 0]) + [(0, 1, 0.5), (1, 0, 0.5)] * 100)
    assert 2 in next_step(games, range(3), pairs_left=1).tables[0]


def test_the_first_results_of_a_small_field_decide_only_a_small_step():
    assert next_step(games_of(round_robin([0, 1, 2])), range(3), pairs_left=100).rounds == 1


def test_a_pairing_that_only_replays_gives_way():
    results = round_robin([0, 0, 1])
    assert next_step(games_of(results, replayed=True), range(3), 1).tables == ((0, 1),)
    results += [(0, 1, 0.5), (1, 0, 0.5)] * 4
    assert next_step(games_of(results, replayed=True), range(3), 1).tables != ((0, 1),)


@given(st.lists(st.integers(0, 3), min_size=3, max_size=9), st.integers(1, 40), st.booleans())
def test_a_step_keeps_to_the_budget_and_to_active_engines(levels, pairs_left, retire_first):
    active = range(retire_first, len(levels))
    step = next_step(games_of(round_robin(levels)), active, pairs_left)
    assert 1 <= len(step.tables) * step.rounds <= pairs_left
    assert len(set(step.tables)) == len(step.tables)
    assert set(step.tables) <= set(itertools.combinations(active, 2))
