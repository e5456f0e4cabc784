"""The sentences that end a comparison and a sweep."""

import re
from dataclasses import replace

import pytest

from arena.analysis.standings import compute_standings
from arena.competitions.comparison.verdict import compute_verdict
from arena.competitions.sweep.curve import compute_curve
from arena.model import Sprt, Sweep
from arena.model.kinds import Comparison
from arena.store.results import load_results
from stored_runs import by_strength, record, round_robin, stored


def compared(folder, pairs, **test):
    """`pairs` are the new engine's scores, moving first and then second."""
    records = []
    for number, (first, second) in enumerate(pairs, 1):
        records += [
            record(2 * number - 1, (0, 1), (first, 1 - first), round=number),
            record(2 * number, (1, 0), (1 - second, second), round=number),
        ]
    return compute_verdict(
        load_results(stored(folder, ["new", "old"], records, kind=Comparison(test=Sprt(**test)))),
        Sprt(**test),
    )


WON, LOST, SPLIT = (1, 1), (0, 0), (1, 0)
EVEN = [WON, LOST, SPLIT, (0, 1)]


@pytest.mark.parametrize(
    ("pairs", "test", "verdict", "sentence"),
    [
        ([WON] * 99, {}, "stronger", "new is stronger than old: after 72 games, it won every game (a gap of"),
        ([LOST] * 99, {}, "not stronger", "new is weaker than old: after 66 games, it lost every game"),
        ([LOST, LOST, LOST, SPLIT, WON] * 40, {}, "not stronger", "new is weaker than old: after"),
        (EVEN * 200, {}, "not stronger", "new is not stronger than old by the 30 Elo tested for: after"),
        ([SPLIT] * 99, {}, "not stronger", "seat 1 won every game, whoever sat there."),
        (EVEN * 200, {"elo0": -30, "elo1": 0}, "stronger", "stronger than old, or less than 30 Elo weaker"),
        ([LOST] * 99, {"elo0": -30, "elo1": 0}, "not stronger", "new is weaker than old: after"),
        ([WON] * 99, {"elo0": 10, "model": "normalized", "elo1": 60}, "stronger", "than 10 normalized Elo"),
        (EVEN * 2, {}, "undecided", "Undecided after 16 games: new is at +0 Elo (95% interval -"),
        ([(1, 0.5)], {}, "undecided", "with too few openings for an interval; at this rate"),
        ([], {}, "undecided", "Undecided: the first pair of games has not been played."),
    ],
)
def test_a_comparison_claims_only_what_it_tested(pairs, test, verdict, sentence, tmp_path):
    comparison = compared(tmp_path, pairs, **test)
    assert comparison.verdict == verdict
    assert sentence in comparison.sentence
    assert not re.search(r"\b(nan|inf|None)\b", " ".join([*comparison.details, comparison.sentence]))
    assert (comparison.more_games is not None) == (verdict == "undecided" and bool(pairs))


def test_a_verdict_that_seems_at_odds_with_its_interval_is_explained(tmp_path):
    comparison = compared(tmp_path, [LOST] + [WON] * 20, elo1=250)
    assert re.match(r"new is stronger than old: .*interval -", comparison.sentence)
    assert "still reaches below 0" in comparison.details[-1]


def test_games_after_the_verdict_change_nothing(tmp_path):
    pairs = [WON, WON, SPLIT, (0, 0.5)] * 60
    comparison = compared(tmp_path / "all", pairs + [LOST] * 500)
    assert comparison.path[-2] < comparison.upper < comparison.path[-1]
    assert comparison.left_out == 2 * (len(pairs) + 500 - len(comparison.path))
    assert replace(comparison, left_out=0) == compared(tmp_path / "enough", pairs[: len(comparison.path)])


def with_a_forfeit(folder, end, *, engine=0, round=1, timed=True):
    """The new engine wins 99 pairs, apart from the first game of one round."""
    records = []
    for number in range(1, 100):
        fault = {"end": end, "culprit": engine + 1} if number == round else {}
        scores = (0, 1) if fault and engine == 0 else (1, 0)
        records += [
            record(2 * number - 1, (0, 1), scores, round=number, **fault),
            record(2 * number, (1, 0), (0, 1), round=number),
        ]
    results = load_results(stored(folder, ["new", "old"], records, kind=Comparison()))
    return compute_verdict(results, Sprt(), timed=timed).answer


@pytest.mark.parametrize(
    ("end", "timed", "status"),
    [
        *((end, True, 1) for end in ("crash", "illegal", "memory", "protocol")),
        ("time", True, 0),
        ("time", False, 1),
    ],
)
def test_only_lateness_on_a_clock_does_not_fail_the_new_engine(end, timed, status, tmp_path):
    answer = with_a_forfeit(tmp_path, end, timed=timed)
    assert (answer.exit_status, "failure" in answer.fields) == (status, status == 1)
    assert answer.fields["forfeits"] == {"new": 1}
    assert f"(1 {end})" in answer.warnings[0]


def test_a_crash_past_the_verdict_does_not_count(tmp_path):
    answer = with_a_forfeit(tmp_path, "crash", round=90)
    assert (answer.exit_status, answer.fields["forfeits"], answer.warnings) == (0, {}, ())


def test_what_the_old_engine_gave_away_is_in_the_verdict(tmp_path):
    answer = with_a_forfeit(tmp_path, "crash", engine=1)
    assert (answer.exit_status, answer.fields["forfeits"]) == (0, {"old": 1})
    assert answer.headline == "new is stronger than old, counting forfeits by old."
    assert str(answer).endswith(
        "old forfeited 1 of 72 games (1 crash), and each counts as a win for new; "
        "without those pairs, new scored 100% in 70 games."
    )


def swept(folder, key, values, elos, rounds=150, **rating):
    names = [f"bot{index}" for index in range(len(elos))]
    records = round_robin(len(elos), rounds, by_strength(elos))
    sweep = Sweep(name="bot", key=key, values=tuple(map(str, values)))
    results = load_results(stored(folder, names, records, kind=sweep))
    return compute_curve(results, compute_standings(results, **rating), sweep)


@pytest.mark.parametrize(
    ("key", "values", "unit"),
    [
        ("nodes", (1600, 100, 200), "doubling of nodes"),
        ("option.Playouts", (16, 1, 2), "doubling of option.Playouts"),
        ("depth", (5, 1, 2), "ply of depth"),
    ],
)
def test_a_sweep_finds_the_true_slope(key, values, unit, tmp_path):
    curve = swept(tmp_path, key, values, elos=[240, 0, 60, 500])
    assert [point.number for point in curve.points] == sorted(values)
    assert abs(curve.slope - 60) < curve.slope_margin < 15
    assert curve.sentence.startswith(f"Each {unit} is worth +{curve.slope:.0f} Elo to bot (95% interval +")


def test_rough_and_excluded_values_stay_out_of_the_slope(tmp_path):
    elos = [-5000, 0, 100, 200, 0]
    curve = swept(tmp_path, "nodes", (1, 2, 4, 8, 16), elos, rounds=60, exclude=["bot4"])
    assert abs(curve.slope - 100) < curve.slope_margin
    assert curve.sentence.endswith("from 2 to 8, leaving out rough ratings.")


@pytest.mark.parametrize(
    ("key", "values", "elos", "sentence"),
    [
        ("Style", ("calm", "wild"), [0, 300], "Elo above Style=calm (95% interval +"),
        ("Contempt", (0, 10, 20), [0, 10, -300], "), which may be chance."),
        ("nodes", (1, 1000), [0, 5000], "too one-sided to give the Elo per doubling of nodes"),
    ],
)
def test_a_sweep_with_no_slope_names_the_best_value(key, values, elos, sentence, tmp_path):
    curve = swept(tmp_path, key, values, elos, rounds=20)
    assert curve.slope is None
    assert sentence in curve.sentence
