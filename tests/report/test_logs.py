"""Showing each move's log and each model's figures: in the terminal, the page, exports and DataFrames."""

import csv
import json
import re
import tracemalloc
from pathlib import Path

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from arena import load
from arena.model import MoveLog
from arena.model.grade import Grade
from arena.model.kinds import Contest
from arena.report import page as pages
from arena.store.writer import RunWriter
from legal_games import played, random_games, stored_games
from support import arena, exported

HOSTILE = "</script><img src=x onerror=alert(1)>\x1b[2J"
BOT = """
import sys
from arena.sdk import serve

def choose(state, turn):
    turn.paid_for(lambda: ("nonsense", 7))
    turn.count_illegal()
    move = turn.paid_for(lambda: (state.legal_moves()[0], 10))
    turn.log("I think\\nso " + move)
    print("debugging", file=sys.stderr, flush=True)
    return "z" if len(state.moves) == 3 else move

serve(choose, service=True)
"""


@pytest.fixture
def bot(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "svc.py").write_text(BOT)
    return "svc.py:depth=1"


@pytest.fixture
def folder(tmp_path):
    """`model` throws away one of three wins in game 1, forfeits game 2, and loses game 3 to `third`."""
    paid = [MoveLog(ply, 1, f"reason {ply}\n" * ply**3, tokens=100, answers=1) for ply in (1, 3, 5, 7)]
    failed = MoveLog(2, 2, HOSTILE, "on stderr", tokens=200, answers=3, illegal=3)
    games = [
        played("connect4", 1, [0, 1], moves="abababa", logs=tuple(paid)),
        played("connect4", 2, [1, 0], moves="d", scores=(1, 0), end="illegal", culprit=2, logs=(failed,)),
        played("connect4", 3, [2, 0], moves="cdcdcdc", logs=(MoveLog(2, 2, tokens=900, answers=1),)),
    ]
    return stored_games(tmp_path / "run", "connect4", ["model", "plain", "third"], games)


def row_of(name, output):
    """The cells that follow a name in the table of models."""
    line, *_ = re.findall(rf"^{name}  .*", output[output.index("\nModel  ") :], re.MULTILINE)
    return re.split(r"\s\s+", line)[1:]


def data_of(path):
    return json.loads(re.search(r'<script id="data"[^>]*>(.*?)</script>', path.read_text(), re.DOTALL)[1])


def test_ask_shows_the_log_even_of_a_failure(bot):
    shown = arena("ask", bot, *"ababab").stdout
    assert "| I think\n     | so a\n     stderr | debugging\n     17 tokens in 2 answers, 1 illegal" in shown
    failed = arena("ask", bot, *"ddd", status=1)
    assert "| I think" in failed.stdout
    assert "17 tokens" in failed.stdout
    assert "'z'" in failed.stderr


def test_a_track_and_a_suite_give_a_models_figures(bot, tmp_path):
    shown = arena("track", "curve", bot, "--games", 2, "--no-report").stdout
    elo, thrown, illegal, _, _ = row_of("svc", shown)
    assert f"{re.search(r'-?[0-9]+', elo)[0]} Elo" in shown.splitlines()[-1]
    assert (thrown, illegal[:5]) == ("not graded", "50.0%")
    (tmp_path / "suite.txt").write_text("a b a b a b\nd d d\n")
    command = ("test", bot, "random", "--suite", "suite.txt", "--out", "tested", "--no-report")
    model, other = json.loads(arena(*command, "--json").stdout)
    assert (model["tokens"], model["answers"], model["illegal"]) == (34, 4, 2)
    assert "tokens" not in other
    assert re.search(r"34 +50.0% \(2 of 4\)", arena(*command).stdout)


def test_a_comparison_rates_a_model_against_the_old_engine_as_its_report_does(bot):
    command = ["compare", bot, "random", "--games", 4, "--seed", 1, "--allow-forfeits", "--out", "run"]
    shown = arena(*command, status=4).stdout
    rows = csv.DictReader(Path("run/standings.csv").read_text("utf-8-sig").splitlines())
    ratings = {row["name"]: float(row["elo"]) for row in rows}
    assert ratings["random"] == 0 != ratings["svc"]
    assert int(re.search("-?[0-9]+", row_of("svc", shown)[0])[0]) == round(ratings["svc"])


def test_show(folder, tmp_path):
    brief = arena("show", folder, 2).stdout
    assert "on stderr" not in brief
    assert "2 --logs" in brief
    shown = arena("show", folder, 2, "--logs").stdout
    assert "(forfeit)\n     | </script><img src=x onerror=alert(1)>\\x1b[2J\n     stderr | on stderr" in shown
    assert "200 tokens in 3 answers, 3 illegal" in shown
    plain = stored_games(tmp_path / "plain", "connect4", "ab", random_games("connect4", 2))
    assert "play the run with --logs" in arena("show", plain, 1, "--logs").stdout
    assert "log" not in arena("show", plain, 1).stdout.replace(str(plain), "")


def test_the_table_of_models(folder, tmp_path):
    grades = [Grade(1, 1), Grade(-1, -1), Grade(1, 0), Grade(0, -1), None, Grade(-1, -1), Grade(1, 1)]
    with RunWriter.open(folder) as writer:
        writer.add_grades([(1, grades)])
    # These games have no tokens, and must not thin out the mean.
    (other := tmp_path / "other.csv").write_text("first,second,result\nmodel,plain,1-0\n")
    out = tmp_path / "out"
    shown = arena("report", folder, other, "--exclude", "third", "--public", "--out", out).stdout
    elo, *figures = row_of("model", shown)
    assert figures == ["33.3% (1 of 3)", "42.9% (3 of 7)", "1", "300"]
    assert re.search(rf"\d +model +{elo.split()[0]} ", shown)
    page = (out / "report.html").read_text()
    assert "<b>33.3%</b> <small>1 of 3</small>" in page
    assert not re.search("reason 1|on stderr|onerror", page)
    assert all((out / "charts" / f"tokens.{kind}").exists() for kind in ("png", "svg"))


def test_three_seats_claim_only_what_was_proven(tmp_path):
    spec = "roundfour:players=3"
    games = [
        replace(game, logs=(MoveLog(seat := game.job.players.index(2) + 1, seat, tokens=50, answers=1),))
        for game in random_games(spec, 3)
    ]
    shown = arena("grade", stored_games(tmp_path / "run", spec, "abc", games), "--budget", 0.001).stdout
    assert row_of("c", shown)[2:] == ["0.0% (0 of 6)", "0", "50"]
    assert "Wins thrown away" not in shown
    assert "a slower win may have remained" in " ".join(shown.split())


@pytest.mark.parametrize("width", [375, 1366])
def test_the_viewer_shows_logs_as_text_and_keeps_the_board_still(folder, page_of, visit, width):
    page = visit(path := page_of(folder), "#game=1&move=0")
    page.set_viewport_size({"width": width, "height": 900})
    places = set()
    for ply in range(1, 8):
        page.keyboard.press("ArrowRight")
        expect(page.locator("#log")).to_contain_text(f"100 tokensreason {ply}" if ply % 2 else "has no log")
        board, viewer = (page.locator(each).bounding_box() for each in ("#board", "#viewer"))
        places.add(tuple(map(round, (board["y"] - viewer["y"], board["width"], viewer["height"]))))
    assert len(places) == 1
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    log = visit(path, "#game=2").locator("#log")
    expect(log).to_contain_text("Move 2, forfeited200 tokens in 3 answers3 illegal answers</script><img")


@pytest.mark.parametrize("largest", [4_900_000, 400_000])
def test_long_logs_give_way_to_games_and_are_not_held(tmp_path, page_of, visit, monkeypatch, largest):
    monkeypatch.setattr(pages, "LARGEST_PAGE", largest)
    monkeypatch.setattr(pages, "LEAST_ROOM", 100_000)
    text = f"start {'<é thought ' * 4000} end"
    games = [
        replace(game, logs=tuple(MoveLog(ply, 2 - ply % 2, text) for ply in range(1, 8)))
        for game in random_games("connect4", 2, 50)
    ]
    run = stored_games(tmp_path / "run", "connect4", "ab", games)
    pages.templates()
    tracemalloc.start()
    path = page_of(run)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 0.9 * largest < path.stat().st_size <= largest
    replays = data_of(path)["games"]
    assert len(replays) == 100
    last = visit(path, f"#game={replays[-1]['number']}&move=1").locator("#log")
    expect(last).to_contain_text(f"arena show {run} {replays[-1]['number']} --logs")
    if largest < 1_000_000:
        assert peak < 15e6  # The logs have over 30 MB.
        expect(last).to_contain_text("left out")
    else:
        expect(last).to_contain_text(re.compile(r"Shortened.*start <é.*\[…\].*thought +end", re.DOTALL))


def test_a_contests_report_has_no_logs(tmp_path, page_of):
    games = [replace(game, logs=(MoveLog(1, 1, "my plan"),)) for game in random_games("connect4", 2)]
    page = page_of(stored_games(tmp_path / "run", "connect4", "ab", games, kind=Contest())).read_text()
    assert not re.search('my plan|id="log"|id="models"', page)


def test_an_export_keeps_the_logs(folder, tmp_path):
    failed = {"text": HOSTILE, "stderr": "on stderr", "tokens": 200, "answers": 3, "illegal": 3}
    assert exported(folder)[1]["logs"] == [{"ply": 2, "seat": 2} | failed]
    (file := tmp_path / "games.jsonl").write_text(arena("export", folder).stdout)
    moves = load(file).moves
    assert moves.equals(load(folder).moves)
    assert (moves["tokens"].sum(), moves["log"][0], moves["log"].count()) == (1300, "reason 1\n", 4)
    file.write_text(file.read_text().replace('"seat":2', '"seat":3'))
    assert "belongs to no move" in arena("rate", file, status=2).stderr
