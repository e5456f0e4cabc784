"""The fixed scale, and tracking checkpoints on it."""

import json
import shutil
from pathlib import Path

import pytest

import arena as api
from arena.analysis.standings import compute_standings
from arena.bots.ladder import RATINGS
from arena.store.results import load_results
from entering import as_engine, found, write
from stored_runs import record, stored
from support import arena

BOT = "from arena.sdk import serve\nserve(lambda s, t: t.rng.choice({} s.legal_moves()))\n"


def test_a_file_that_is_overwritten_is_tracked_and_no_earlier_rating_moves(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("net.py").write_text(BOT.format(""))
    [first] = json.loads(
        arena("track", "run", "net.py", "--step", 10, "--games", 60, "--json", "--no-report").stdout
    )
    assert (first["step"], first["games"]) == (10, 60)
    assert first["low"] < 0 < first["high"]
    Path("net.py").write_text(BOT.format("s.winning_moves() or"))
    frame = api.track("run", "net.py", step=20, quiet=True)
    assert frame.iloc[0].to_dict() == first
    assert list(frame["games"]) == [60, 60]
    assert Path("run/charts/track.png").exists()
    assert "step 10 is already" in arena("track", "run", "net.py", "--step", 10, status=2).stderr
    assert len(api.load("run").games) == 120
    assert "no rated ladder" in arena("track", "other", "greedy", "--game", "connect4:5x5", status=2).stderr


def tracked(*arguments, **expected):
    done = arena("track", "curve", *arguments, "--games", 8, "--jobs", 1, "--json", "--no-report", **expected)
    return done.stderr if done.returncode else json.loads(done.stdout)


def test_a_checkpoint_is_entered_once_at_its_own_step(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = [write(f"ck/net_{step}.py", f"{BOT.format('')}# {step}") for step in (1000, 2000, 3000)]
    first = tracked(*files[:2])
    rows = tracked(*files)
    assert [(row["name"], row["step"], row["games"]) for row in rows] == [
        (f"net_{step}", step, 8) for step in (1000, 2000, 3000)
    ]
    assert rows[:2] == first
    shutil.move("ck", "moved")
    assert tracked("moved/net_1000.py") == rows
    assert "step 2000 is already" in tracked(write("other/net_2000.py", BOT.format("")), status=2)
    assert (
        "already has 8 games" in arena("track", "curve", "moved/net_1000.py", "--games", 4, status=2).stderr
    )


def test_a_checkpoint_with_no_step_takes_the_next_only_when_it_has_changed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("net.py", BOT.format("open('log_probs.json') and"))
    for weights, steps in [("a", [1]), ("a", [1]), ("b", [1, 2]), ("a", [1, 2])]:
        write("log_probs.json", weights)
        assert [row["step"] for row in tracked("net.py")] == steps


def test_a_given_name_holds_the_step_and_the_highest_step_is_rated(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    done = arena("track", "curve", "c300=greedy", "mcts-3", "c100=random", "--games", 4, "--no-report")
    rows = [line.split()[:2] for line in done.stdout.splitlines()]
    assert rows[1:4] == [["c100", "100"], ["c300", "300"], ["mcts-3@301", "301"]]
    assert "mcts-3@301 is at" in done.stdout
    assert "c100 is at" not in done.stdout


def test_a_checkpoint_has_one_rating_everywhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for step, engine in enumerate(["mcts:nodes=10", "alphabeta:depth=2", "mcts:nodes=60"]):
        curve = api.track("curve", engine, step=step, games=30, jobs=1, quiet=True, no_report=True)
    standings = api.load("curve").standings.set_index("name")
    assert curve["low"].notna().any()
    for column in ("elo", "low", "high"):
        shown = standings[column][curve["name"]].astype(float)
        assert list(shown) == pytest.approx(list(curve[column].astype(float)), abs=0.051, nan_ok=True)
    assert list(standings["elo"]) == sorted(standings["elo"], reverse=True)


def against_rungs(folder, wins):
    engines = tuple(map(as_engine, found(["bot=mcts:nodes=7", *wins]).bots))
    games = [
        record(
            rung * 1000 + n, (0, rung)[::side], (float(n < won), float(n >= won))[::side], round=n // 2 + 1
        )
        for rung, won in enumerate(wins.values(), 1)
        for n in range(100)
        for side in [(-1) ** n]
    ]
    return stored(folder, [], games, engines=engines)


def test_the_ladder_holds_every_rung_and_warns_of_a_misfit(tmp_path):
    folder = against_rungs(tmp_path / "fits", {"mcts-300": 66, "alphabeta-300": 34})
    run = api.load(folder, anchor="ladder")
    elo = dict(zip(run.standings["name"], run.standings["elo"], strict=True))
    low, high = RATINGS["connect4"]["mcts-300"], RATINGS["connect4"]["alphabeta-300"]
    assert elo == {"mcts-300": low, "alphabeta-300": high, "bot": pytest.approx((low + high) / 2, abs=5)}
    assert not any("one number" in note for note in run.notes)
    odd = load_results(against_rungs(tmp_path / "odd", {"mcts-300": 30, "alphabeta-5k": 60}))
    assert "one number does not describe bot" in compute_standings(odd, ladder=True).notes[0]
