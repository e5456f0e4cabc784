"""What a report says, whatever draws it."""

import json
import re
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.analysis.anonymity import alias
from arena.analysis.breakdown import select_games
from arena.analysis.history import rating_history
from arena.analysis.standings import compute_standings
from arena.analysis.survey import MoveTimes
from arena.model import Stage, Sweep
from arena.model.grade import Grade
from arena.model.kinds import Comparison
from arena.report.charts import draw_charts
from arena.report.contents import gather
from arena.report.page import render_page
from arena.store.results import load_results
from arena.store.writer import RunWriter
from legal_games import played, random_games, stored_games
from stored_runs import by_strength, record, round_robin, stored, tournament


def contents_of(folder):
    results = load_results(folder)
    return gather(results, compute_standings(results, for_report=True))


@pytest.mark.parametrize(
    ("outcome", "headline"),
    [
        (by_strength([0, 400, 0]), "b is the strongest of 3 engines."),
        (by_strength([300, 305, -300]), "(a and b|b and a) are too close to call."),
        (by_strength([0, 0, 9000]), "c won all 160 of its games."),
        (lambda players, round: (0.5, 0.5), "a, b and c are level."),
        (lambda players, round: (1, 0), "The games do not tell the engines apart."),
    ],
)
def test_the_finding_claims_no_more_than_the_games_show(outcome, headline, tmp_path):
    run = stored(tmp_path, "abc", round_robin(3, 40, outcome))
    assert re.fullmatch(headline, contents_of(run).finding.headline)


@pytest.mark.parametrize(
    ("rounds", "headline", "support"),
    [(2, "Undecided after 4 games.", "v2: x won every game"), (60, "v2: x is stronger than v1.", "After ")],
)
def test_a_comparison_opens_with_its_verdict(rounds, headline, support, tmp_path):
    games = round_robin(2, rounds, by_strength([9000, 0]))
    finding = contents_of(stored(tmp_path, ["v2: x", "v1"], games, kind=Comparison())).finding
    assert finding.headline == headline
    assert finding.support.startswith(support)


def test_a_run_that_is_still_going_says_so(tmp_path):
    stages = (Stage(first_round=1, last_round=5, engines=2),)
    with RunWriter.create(tmp_path, tournament("ab", games=10, stages=stages)) as writer:
        writer.add(random_games("connect4", 2, rounds=2))
        assert "not finished: 4 of 10 games" in render_page(contents_of(tmp_path), [])


def test_counts_by_seat_and_opponent_with_three_seats(tmp_path):
    games = round_robin(4, 2, by_strength([0, 100, 200, 300]), seats=3)
    games.append(record(99, (0, 1, 2), (0, 0.5, 0.5), end="time", culprit=1))
    breakdown = contents_of(stored(tmp_path, "abcd", games)).breakdown
    by_seat, by_opponent = Counter(), Counter()
    for game in games:
        places = breakdown.places[list(game.job.players)].tolist()
        for seat, (place, score) in enumerate(zip(places, game.scores, strict=True)):
            by_seat[place, seat, 0 if score else 2] += 1
            for other, theirs in zip(places, game.scores, strict=True):
                if score != theirs:
                    by_opponent[place, other, 0 if score else 2] += 1
    assert {at: count for at, count in np.ndenumerate(breakdown.by_seat) if count} == by_seat
    assert {at: count for at, count in np.ndenumerate(breakdown.by_opponent) if count} == by_opponent


def test_time_goes_to_whoever_moved_in_a_turn_of_two_moves(tmp_path):
    moves, times = ["double:a", "a", "b", "a", "b", "a"], [1, 1, 50, 1, 50, 1]
    game = played("powerup", 1, (0, 1), moves=moves, times_ms=times)
    winner, loser = contents_of(stored_games(tmp_path, "powerup", "ab", [game])).survey.times
    assert (winner.moves, winner.total, loser.moves, loser.total) == (4, 4, 2, 100)


@given(st.lists(st.floats(0.01, 1e6), min_size=1, max_size=60))
def test_the_median_time_is_right_to_a_percent(times):
    tally = MoveTimes(2)
    tally.add([1] * (len(times) + 1), [None, *times])
    idle, used = tally.by_engine()
    assert idle is None
    assert used.median == pytest.approx(np.quantile(times, 0.5, method="inverted_cdf"), rel=0.01)
    assert used.longest == max(times)


def test_each_step_of_the_history_is_the_rating_of_the_games_so_far(tmp_path):
    games = round_robin(3, 10, by_strength([0, 100, 200]))
    whole = contents_of(stored(tmp_path / "whole", "abc", games))
    [pool] = whole.standings.pools
    history = rating_history(whole.results, pool)
    [half] = contents_of(stored(tmp_path / "half", "abc", games[:30])).standings.pools
    expected = {player.name: player.elo for player in half.players}
    at_half = history.elo[history.games.tolist().index(30)]
    assert at_half == pytest.approx([expected[player.name] for player in pool.players], abs=0.01)


def test_a_selection_puts_forfeits_and_upsets_first_and_covers_every_pairing(tmp_path):
    games = round_robin(4, 50, by_strength([600, 400, 200, 0]))
    games += [record(1000 + number, (3, 0), (0, 1), end="time", culprit=1) for number in range(50)]
    games.append(record(2000, (3, 0), (0, 1), end="crash", culprit=1))
    contents = contents_of(stored(tmp_path, "abcd", games))
    selection = select_games(contents.results, contents.breakdown, most=40, forfeits_each=2)
    chosen = [games[index] for index in selection.games]
    assert len(chosen) == 40
    assert [game.end for game in chosen[1:11]] == ["time", "crash", *["time"] * 8]
    assert all(game.job.players[game.scores.index(1)] == max(game.job.players) for game in chosen[11:21])
    assert len({frozenset(game.job.players) for game in chosen[21:]}) == 6
    assert [games[index].end for index in selection.forfeits[3]] == ["time", "crash"]


def test_replays_keep_to_their_budget_and_the_page_says_so(tmp_path, monkeypatch):
    run = stored_games(tmp_path, "connect4", "ab", random_games("connect4", 2, rounds=30))
    largest = len(render_page(contents_of(run), []).encode()) - 10_000
    monkeypatch.setattr("arena.report.page.LARGEST_PAGE", largest)
    page = render_page(contents_of(run), [])
    data = re.search(r'<script id="data"[^>]*>(.*?)</script>', page)[1]
    kept = len(json.loads(data)["games"])
    assert largest - 3_000 < len(page.encode()) <= largest
    assert f"The statistics cover all 60 games. To keep this file small, {kept} of them are here" in page


@pytest.mark.parametrize(
    ("settings", "chart"),
    [({"kind": Comparison()}, "llr"), ({"kind": Sweep(name="a", key="depth", values=("1", "2"))}, "sweep")],
)
def test_a_question_and_grades_get_their_charts(settings, chart, tmp_path):
    games = random_games("connect4", 2, rounds=4)
    stored_games(tmp_path, "connect4", "ab", games, **settings)
    with RunWriter.open(tmp_path) as writer:
        writer.add_grades([(1, [Grade(0, 0, critical=True)] * len(games[0].moves))])
    names = [picture.name for picture in draw_charts(contents_of(tmp_path))]
    assert names == [
        chart,
        "ratings",
        "head-to-head",
        "progress",
        "seats",
        "times",
        "accuracy",
        "lengths",
        "endings",
    ]


def test_aliases_never_run_out():
    assert [alias(number) for number in (0, 25, 26, 701, 702)] == [
        "Bot A",
        "Bot Z",
        "Bot AA",
        "Bot ZZ",
        "Bot AAA",
    ]
