"""A run stored in a released format opens, whole, for ever.

Each folder here holds a database as it was stored, and what the arena then made of it. Never make them again:
a new format gets a migration, and folders of its own.
"""

import csv
import json
import shutil
from pathlib import Path

import pytest

from arena import load
from arena.store.inbox import Inbox
from arena.store.reader import RunReader
from arena.store.schema import FORMAT
from arena.store.writer import RunWriter
from support import arena, exported, program

HERE = Path(__file__).parent
RUNS = sorted(str(path.parent.relative_to(HERE)) for path in HERE.glob("*/*/games.sqlite"))


def copied(name, folder):
    shutil.copy(HERE / name / "games.sqlite", folder)
    if (others := HERE / name / "others.zip").exists():
        shutil.unpack_archive(others, folder)
    return [json.loads(line) for line in (HERE / name / "games.jsonl").read_text().splitlines()]


def with_only_the_fields_of(then, now):
    return [{key: new[key] for key in old} for old, new in zip(then, now, strict=True)]


@pytest.mark.parametrize("name", RUNS)
def test_every_game_and_rating_is_as_it_was(name, tmp_path):
    games = copied(name, tmp_path)
    lines = arena("export", tmp_path).stdout.splitlines()
    assert with_only_the_fields_of(games, map(json.loads, lines)) == games
    run = load(tmp_path)
    assert len(run.moves) == sum(len(game["moves"]) for game in games)
    pools = json.loads((HERE / name / "ratings.json").read_text())["pools"]
    ratings = {player["name"]: player["elo"] for pool in pools for player in pool["players"]}
    assert dict(zip(run.standings["name"], run.standings["elo"], strict=True)) == pytest.approx(
        ratings, abs=0.1
    )


def test_grades_evidence_and_a_late_entry_are_shown_and_reported(tmp_path):
    games = copied("1/graded", tmp_path)
    forfeit = next(game for game in games if game["culprit"])
    assert "< bestmove d" in arena("show", tmp_path, forfeit["id"]).stdout
    assert all(len(game["grades"]) == len(game["moves"]) for game in games)
    arena("report", tmp_path)
    assert "latecomer" in (tmp_path / "report.html").read_text()
    assert (tmp_path / "charts/accuracy.png").exists()


def test_talk_is_shown_and_the_run_goes_on(tmp_path):
    games = copied("1/talk", tmp_path)
    talkative = next(game for game in games if game["talk"])
    assert talkative["talk"][0]["text"] in arena("show", tmp_path, talkative["id"]).stdout
    arena("resume", tmp_path, "--games", 12, "--no-report")
    longer = exported(tmp_path)
    assert len(longer) == 12
    assert with_only_the_fields_of(games, longer[:6]) == games


@pytest.mark.parametrize("name", [name for name in RUNS if (HERE / name / "answer.json").exists()])
def test_a_run_keeps_its_answer_before_and_after_its_first_write(name, tmp_path):
    copied(name, tmp_path)
    answer = json.loads((HERE / name / "answer.json").read_text())
    assert load(tmp_path).answer == answer
    with RunWriter.open(tmp_path) as writer:
        writer.update(writer.tournament)
    with RunReader(tmp_path) as reader:
        assert reader.format == FORMAT
    assert load(tmp_path).answer == answer


def test_an_adaptive_sweep_goes_on_as_one(tmp_path):
    games = copied("3/sweep", tmp_path)
    assert "doubling of nodes" in arena("resume", tmp_path, "--games", 8).stdout
    assert with_only_the_fields_of(games, exported(tmp_path)[:12]) == games
    assert 'schedule = "adaptive"' in (tmp_path / "tournament.toml").read_text()


def test_a_contest_of_format_3_keeps_its_people_and_uploads(tmp_path):
    program("bwrap")
    games = copied("3/contest", tmp_path)
    arena("resume", tmp_path, "--no-report")
    assert with_only_the_fields_of(games, exported(tmp_path)) == games
    inbox = Inbox(tmp_path)
    assert inbox.owner("59bb70149844b758d422c7347e125de0d0289e34") == "Ann"
    assert len(inbox.of_person("Ann")) == 2


@pytest.mark.parametrize("name", ["2/knockout", "3/knockout"])
def test_a_knockout_keeps_its_winner(name, tmp_path):
    copied(name, tmp_path)
    assert "greedy wins the knockout" in arena("resume", tmp_path, "--no-report").stdout


def test_a_track_keeps_its_checkpoint(tmp_path):
    copied("2/track", tmp_path)
    [checkpoint] = load(tmp_path).answer
    assert (checkpoint["step"], round(checkpoint["elo"]), checkpoint["games"]) == (1000, 804, 12)


@pytest.mark.parametrize("name", ["2/marks", "3/marks"])
def test_marks_are_as_they_were(name, tmp_path):
    program("bwrap")
    games = copied(name, tmp_path)
    before = (tmp_path / "marks.csv").read_text()
    (tmp_path / "marks.csv").unlink()
    arena("resume", tmp_path, "--no-report")
    old, new = (
        list(csv.reader(text.splitlines())) for text in (before, (tmp_path / "marks.csv").read_text())
    )
    assert [row[: len(old[0])] for row in new] == old
    assert with_only_the_fields_of(games, exported(tmp_path)) == games


@pytest.mark.parametrize(
    ("name", "games", "status", "answer"),
    [
        ("sweep", 6, 0, "Each ply of depth is worth"),
        ("gauntlet", 2, 0, "alphabeta stands between"),
        ("comparison", 10, 4, "Undecided after 10 games: greedy won every game"),
    ],
)
def test_a_run_keeps_its_question(name, games, status, answer, tmp_path):
    copied(f"2/{name}", tmp_path)
    assert answer in arena("resume", tmp_path, "--games", games, status=status).stdout


def test_a_contest_goes_on_with_its_people_under_one_limit(tmp_path):
    program("bwrap")
    games = copied("2/contest", tmp_path)
    arena("resume", tmp_path, "--no-report")
    limits = dict(load(tmp_path).standings[["name", "limit"]].values.tolist())
    # Bob's function had no clock, so it is entered again with the contest's.
    assert limits == {
        **dict.fromkeys(["greedy", "Ann@1", "Ann", "Bob"], "movetime=100"),
        "mcts-3": "nodes=3",
        "Bob@1": "none",
    }
    assert [game["moves"] for game in exported(tmp_path)[: len(games)]] == [game["moves"] for game in games]
    assert Inbox(tmp_path).owner("8b83411b37a8ebf65321c184820e4a73133889bd") == "Ann"


def test_a_key_that_a_run_had_stored_is_not_shown_and_goes_with_its_next_write(tmp_path):
    database = Path(shutil.copy(HERE / "2/keyed.sqlite", tmp_path / "games.sqlite"))
    assert b"swordfish-one" in database.read_bytes()
    arena("report", tmp_path)
    shown = arena("show", tmp_path, 1).stdout + arena("export", tmp_path).stdout
    assert "setoption name Key value ${env:KEYED_KEY}" in shown
    assert "swordfish" not in shown + (tmp_path / "report.html").read_text()
    arena("grade", tmp_path, "--no-report")
    assert b"swordfish" not in database.read_bytes()
    assert len(exported(tmp_path)) == 2
