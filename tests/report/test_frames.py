import io
import subprocess
import sys

import pandas as pd
import pytest

import arena
from arena.model import Conditions, Evaluation, Talk
from arena.store.export import export_run
from arena.store.writer import RunWriter
from stored_runs import alter, by_strength, record, round_robin, stored, tournament

GAMES = [
    record(1, (0, 1), (0.5, 0.5), opening=("d",), moves=["c"], evals=[None, Evaluation(depth=2, score=-5)]),
    record(2, (1, 0), (0, 1), opening=(), moves=["a"], end="time", culprit=1, talk=(Talk(1, 1, "hi"),)),
]


def rows(frame):
    return [
        {name: value for name, value in row.items() if not pd.isna(value)} for row in frame.to_dict("records")
    ]


@pytest.fixture
def folder(tmp_path):
    folder = stored(tmp_path / "run", "ab", GAMES)
    alter(folder, "INSERT INTO grades VALUES (1, ?, 0)", '[null, {"before": 1, "after": 0}]')
    return folder


def test_games(folder):
    draw = {"id": 1, "first": "a", "second": "b", "first_score": 0.5, "second_score": 0.5, "end": "draw"}
    loss = {"id": 2, "first": "b", "second": "a", "first_score": 0, "second_score": 1, "end": "time"}
    assert rows(arena.load(str(folder)).games) == [
        draw | {"round": 1, "opening": "d", "moves": "d c", "plies": 2, "detail": ""},
        loss
        | {"round": 1, "winner": "a", "culprit": "b", "opening": "", "moves": "a", "plies": 1, "detail": ""},
    ]


def test_moves(folder):
    searched = {"time_ms": 1.5, "depth": 2, "score": -5, "before": 1, "after": 0}
    assert rows(arena.load(folder).moves) == [
        {"id": 1, "ply": 1, "seat": 1, "engine": "a", "move": "d", "book": True},
        {"id": 1, "ply": 2, "seat": 2, "engine": "b", "move": "c", "book": False} | searched,
        {
            "id": 2,
            "ply": 1,
            "seat": 1,
            "engine": "b",
            "move": "a",
            "book": False,
            "time_ms": 1.5,
            "talk": "hi",
        },
    ]


def test_an_export_gives_the_same_tables(folder, tmp_path):
    export_run(folder, "jsonl", out := io.StringIO())
    (tmp_path / "games.jsonl").write_text(out.getvalue())
    run, copy = arena.load(folder), arena.load(tmp_path / "games.jsonl")
    pd.testing.assert_frame_equal(run.games, copy.games)
    pd.testing.assert_frame_equal(run.moves, copy.moves)
    both = arena.load(folder, tmp_path / "games.jsonl").games
    assert both["source"].tolist() == [str(folder)] * 2 + [str(tmp_path / "games.jsonl")] * 2


@pytest.mark.parametrize("seats", [2, 3])
def test_saved_games_can_be_rated_again(tmp_path, seats):
    forfeit = record(999, range(seats), [0] + [1 / (seats - 1)] * (seats - 1), end="crash", culprit=1)
    draw = record(1000, range(seats), [1 / seats] * seats)
    games = [*round_robin(3, 8, by_strength([0, 100, 200]), seats), forfeit, draw]
    run = arena.load(stored(tmp_path, "abc", games))
    run.games.to_csv(tmp_path / "saved.csv")
    again = arena.load(tmp_path / "saved.csv")
    pd.testing.assert_frame_equal(
        *(each.standings.drop(columns=["limit", "version"]) for each in (run, again))
    )


def test_the_rules_say_who_moved(tmp_path):
    game = record(1, (1, 0), (1, 0), opening=(), moves=["double:a", "b", "c", "d"])
    run = arena.load(stored(tmp_path, "xy", [game], conditions=Conditions(game="powerup")))
    assert run.moves["engine"].tolist() == [*"yyxy"]


def test_a_live_run_stays_as_it_was_loaded(folder, tmp_path):
    with RunWriter.create(tmp_path / "live", tournament("ab")) as writer:
        empty = arena.load(tmp_path / "live")
        writer.add(GAMES[1:])
        early = arena.load(tmp_path / "live")
        writer.add(GAMES[:1])
        assert early.games["id"].tolist() == early.moves["id"].tolist() == [2]
        for table in ("games", "moves", "standings"):
            pd.testing.assert_frame_equal(getattr(empty, table), getattr(arena.load(folder), table)[:0])
    assert empty.notes == ("There are no games to rate yet.",)


def test_a_bad_path_raises_our_error(tmp_path):
    with pytest.raises(arena.InputError, match="not a run folder"):
        arena.load(tmp_path)


def test_importing_the_package_loads_no_library():
    code = "import sys, arena; assert not {'numpy', 'pandas'} & set(sys.modules); assert 'load' in dir(arena)"
    subprocess.run([sys.executable, "-c", code], check=True)
