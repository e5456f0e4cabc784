import json
import math
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.model import Sprt
from arena.stats.sprt import (
    REPLAYS_TO_GIVE_UP,
    PairedTest,
    bounds,
    estimate,
    log_likelihood_ratio,
    samples_to_go,
)
from support import reference_data

COUNTS = st.lists(st.sampled_from([0, 0, 1, 2, 7, 100, 10**6]), min_size=5, max_size=5)


def test_values_match_fishtest():
    cases = json.loads(reference_data("sprt_reference.json").read_text())["cases"]
    assert len(cases) == 42
    for case in cases:
        test = Sprt(elo0=case["elo0"], elo1=case["elo1"], model=case["model"])
        found = (log_likelihood_ratio(case["counts"], test), *estimate(case["counts"]))
        expected = tuple(case[key] for key in ("llr", "elo", "elo_error95", "los", "nelo"))
        assert found == pytest.approx(expected, abs=1e-6, rel=0), case


def test_a_sample_with_two_outcomes_gives_the_binomial_ratio():
    win = 1 / (1 + 10 ** (-30 / 400))
    exact = 600 * math.log(2 * win) + 400 * math.log(2 * (1 - win))
    assert log_likelihood_ratio([400, 0, 600], Sprt(elo1=30)) == pytest.approx(exact, abs=1e-3)


def test_bounds_follow_alpha_and_beta():
    assert bounds(Sprt(alpha=0.05, beta=0.1)) == pytest.approx((math.log(0.1 / 0.95), math.log(18)))


@settings(max_examples=200, derandomize=True, deadline=None)
@given(COUNTS, st.integers(-200, 199), st.integers(1, 400), st.sampled_from(["logistic", "normalized"]))
def test_the_ratio_is_finite_and_the_same_from_the_other_side(counts, elo0, width, model):
    elo1 = min(elo0 + width, 200)
    test = Sprt(elo0=elo0, elo1=elo1, model=model)
    ratio = log_likelihood_ratio(counts, test)
    mirrored = log_likelihood_ratio(counts[::-1], Sprt(elo0=-elo1, elo1=-elo0, model=model))
    assert ratio == pytest.approx(-mirrored, rel=1e-5, abs=1e-5)
    assert 0 <= samples_to_go(counts, test) < math.inf


def games_of(pairs, opening=lambda number: number, moves=lambda number: number):
    return [
        (number, seat, score, opening(number), moves(number))
        for number, pair in enumerate(pairs, 1)
        for seat, score in enumerate(pair)
    ]


def fed(games, **test):
    paired = PairedTest(Sprt(**test))
    for game in games:
        paired.add(*game)
    return paired


def test_the_order_of_arrival_does_not_matter_and_the_first_crossing_stands():
    games = games_of([(1, 1)] * 60 + [(0, 0)] * 200)
    in_order = fed(games)
    assert in_order.verdict == "stronger"
    assert in_order.path[-2] < math.log(19) < in_order.path[-1]
    for arrival in (games[::-1], random.Random(1).sample(games, len(games))):
        assert (fed(arrival).verdict, fed(arrival).path) == ("stronger", in_order.path)


def test_a_missing_game_holds_back_all_later_pairs():
    games = games_of([(1, 1)] * 60)
    assert fed(games[:5] + games[6:]).rounds == [1, 2]


def test_an_opening_counts_once():
    paired = fed(games_of([(1, 0.5)] * 100, opening=lambda number: number % 3))
    assert (paired.counts, paired.verdict) == ([0, 0, 0, 3, 0], "")


def test_replays_never_give_a_verdict_but_varied_games_with_no_opening_do():
    wins = [(1, 1)] * 100
    replayed = fed(games_of(wins, opening=lambda _: None, moves=lambda _: "same"), elo1=600)
    assert (replayed.over, replayed.verdict, len(replayed.path)) == (True, "", REPLAYS_TO_GIVE_UP)
    assert fed(games_of(wins, opening=lambda _: None)).verdict == "stronger"


@pytest.mark.parametrize("model", ["logistic", "normalized"])
def test_the_estimate_of_games_to_go_is_near_the_real_wait(model):
    so_far, rng, test = [3, 4, 14, 5, 6], random.Random(2), Sprt(elo1=50, model=model)
    lower, upper = bounds(test)
    waits = []
    for _ in range(60):
        counts = list(so_far)
        while lower < log_likelihood_ratio(counts, test) < upper:
            counts[rng.choices(range(5), so_far)[0]] += 1
        waits.append(sum(counts) - sum(so_far))
    assert samples_to_go(so_far, test) == pytest.approx(sum(waits) / len(waits), rel=0.3)
