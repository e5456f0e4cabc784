import json
import re
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.analysis.standings import compute_standings
from arena.errors import InputError
from arena.report.formats import summary
from arena.report.terminal import standings_lines
from arena.store.results import load_results
from stored_runs import by_strength, record, round_robin, stored


def rated(records, names="abc", **options):
    with tempfile.TemporaryDirectory() as folder:
        return compute_standings(load_results(stored(Path(folder), names, records)), **options)


def players(standings):
    return {player.name: player for pool in standings.pools for player in pool.players}


def notes(standings):
    return " ".join(standings.notes)


def test_an_ordinary_run_needs_no_notes():
    standings = rated(round_robin(3, 100, by_strength([-150, 150, 0], first_move=80)))
    [pool] = standings.pools
    assert [player.name for player in pool.players] == ["b", "c", "a"]
    assert all(p.low < elo < p.high for p, elo in zip(pool.players, [150, 0, -150], strict=True))
    assert abs(pool.seat_advantage[0] - 80) < pool.seat_margins[0] < 50
    assert pool.players[0].stronger_than_next > 0.99
    assert pool.head_to_head[0, 2] == pytest.approx(0.85, abs=0.06)
    assert standings.notes == ()


def test_an_anchor_moves_the_scale_and_has_no_interval():
    records = round_robin(3, 20, by_strength([0, 100, 200]))
    free, fixed = players(rated(records)), players(rated(records, anchors={"a": 1000}))
    assert (fixed["a"].elo, fixed["a"].low) == (1000, None)
    assert fixed["c"].elo == pytest.approx(1000 + free["c"].elo - free["a"].elo)
    assert fixed["c"].high - fixed["c"].low > free["c"].high - free["c"].low


def test_excluding_an_engine_drops_its_games():
    table = players(rated(round_robin(3, 10, by_strength([0, 0, 0])), exclude=["b"]))
    assert {name: player.games for name, player in table.items()} == {"a": 20, "c": 20}


def test_pools_are_kept_apart_and_idle_engines_named():
    standings = rated([record(1, (0, 1), (0.5, 0.5)), record(2, (3, 4), (0.5, 0.5))], "abcde")
    assert [[player.name for player in pool.players] for pool in standings.pools] == [["a", "b"], ["d", "e"]]
    assert "cannot be compared" in notes(standings)
    assert "for want of games: c." in notes(standings)
    assert "There is no interval for a and b" in notes(standings)


@pytest.mark.parametrize(
    ("elo", "rounds", "line"),
    [
        (9000, 10, "a won every game against c and b (more than 183 Elo above the opponents it met)."),
        (-9000, 10, "a lost every game against c and b (more than 183 Elo below the opponents it met)."),
        (9000, 4, "a won every game against c and b."),
    ],
)
def test_a_perfect_score_is_rough_and_spoils_no_other_interval(elo, rounds, line):
    records = round_robin(3, rounds, by_strength([elo, 0, 150]))
    standings = rated(records)
    a, b, c = (players(standings)[name] for name in "abc")
    assert (a.rough, a.low, a.stronger_than_next) == (True, None, None)
    assert b.elo + c.elo == pytest.approx(0, abs=1e-9)
    assert b.low is not None
    assert line in notes(standings)
    with pytest.raises(InputError, match="give a no finite rating"):
        rated(records, prior=False)


def test_when_one_seat_wins_every_game_no_engine_is_called_better():
    records = round_robin(3, 10, lambda *_: (1, 0))
    standings = rated(records)
    assert {(p.rank, p.low, p.stronger_than_next) for p in players(standings).values()} == {(1, None, None)}
    assert "Seat 1 won every game" in notes(standings)
    with pytest.raises(InputError, match="do not converge"):
        rated(records, prior=False)


def test_replayed_games_give_no_interval():
    records = round_robin(
        3, 10, lambda seated, _: (0.5, 0.5) if seated[0] else (1, 0), opening=(), moves=["d"]
    )
    standings = rated(records)
    assert {(player.games, player.low) for player in players(standings).values()} == {(40, None)}
    assert "60 games count as 6 distinct games. Vary them with --openings" in notes(standings)
    assert players(standings)["a"].elo == pytest.approx(players(rated(records[:6]))["a"].elo)


@pytest.mark.parametrize("upsets", [(), (3, 11)])
def test_a_ring_is_warned_of(upsets):
    def outcome(seated, round):
        return (1, 0) if ((seated[0] + 1) % 3 == seated[1]) != (round in upsets) else (0, 1)

    assert "a beats b, b beats c, and c beats a" in notes(rated(round_robin(3, 20, outcome)))


def test_a_crashing_bot_says_nothing_between_the_others():
    sound = round_robin(3, 30, by_strength([300, 0, -300]), seats=3)
    crashes = [
        record(1000 + n, (n % 3, 3, (n + 1) % 3), (0.5, 0, 0.5), round=n % 30 + 1, end="crash", culprit=2)
        for n in range(600)
    ]
    alone, beside = rated(sound), rated(sound + crashes, "abcd")
    assert players(beside)["a"].elo == pytest.approx(players(alone)["a"].elo, rel=0.1)
    assert beside.pools[0].head_to_head[0, 1] == alone.pools[0].head_to_head[0, 1]
    assert players(beside)["d"].forfeit_kinds == {"crash": 600}


@st.composite
def any_games(draw):
    seats = draw(st.integers(2, 4))
    records = []
    for number in range(1, draw(st.integers(0, 12)) + 1):
        seat, end = draw(st.integers(0, seats - 1)), draw(st.sampled_from(["win", "win", "draw", "time"]))
        shares = [{"win": s == seat, "draw": 1, "time": s != seat}[end] for s in range(seats)]
        fields = {
            "end": end,
            "culprit": seat + 1 if end == "time" else None,
            "round": draw(st.integers(1, 3)),
        }
        seated = draw(st.permutations(range(5)))[:seats]
        records.append(record(number, seated, [share / sum(shares) for share in shares], **fields))
    return records


@given(any_games())
def test_any_games_give_finite_standings_that_add_up(records):
    standings = rated(records, "abcde")
    json.dumps(summary(standings), allow_nan=False)
    assert not re.search(r"\b(nan|inf)\b", "\n".join(standings_lines(standings, 80)))
    assert sum(player.points for player in players(standings).values()) == pytest.approx(len(records))
