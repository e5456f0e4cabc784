"""A run stored in a released format opens, whole, for ever.

Each folder here holds a database as it was stored, and what the arena then made of it. Never make them again:
a new format gets a migration, and folders of its own.
"""

import json
import shutil
from pathlib import Path

import pytest

from arena import load
from support import arena, exported

HERE = Path(__file__).parent
RUNS = sorted(str(path.parent.relative_to(HERE)) for path in HERE.glob("*/*/games.sqlite"))


def copied(name, folder):
    shutil.copy(HERE / name / "games.sqlite", folder)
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
    [pool] = json.loads((HERE / name / "ratings.json").read_text())["pools"]
    ratings = {player["name"]: player["elo"] for player in pool["players"]}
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


def test_a_knockout_keeps_its_winner(tmp_path):
    copied("2/knockout", tmp_path)
    assert "greedy wins the knockout" in arena("resume", tmp_path, "--no-report").stdout


def test_a_track_keeps_its_checkpoint(tmp_path):
    copied("2/track", tmp_path)
    [checkpoint] = load(tmp_path).answer
    assert (checkpoint["step"], round(checkpoint["elo"]), checkpoint["games"]) == (1000, 804, 12)
