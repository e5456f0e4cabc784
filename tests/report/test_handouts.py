"""What a marking leaves in its folder and says of work that went wrong."""

import html
import json
import re
from pathlib import Path

import pytest

from arena.analysis.own_output import as_its_author_sees, without_seeds
from arena.competitions.marking.marks import Bar
from arena.errors import ArenaError
from arena.model import Evidence
from arena.model.problem import Problem
from arena.runner import resuming
from arena.settings.options import Settings
from arena.store.handed_out import withdraw
from entering import write
from marked import rows_of
from support import arena

LEFT = "from arena.sdk import serve\nserve(lambda state: state.legal_moves()[0])\n"
RIGHT = LEFT.replace("[0]", "[-1]")
TERMS = ["--games", 4, "--depth", 1, "--seed", 1, "--no-sandbox", "--out", "marks"]
ECHO = """import sys
for line in sys.stdin:
    print(line.strip(), file=sys.stderr, flush=True)
    if line.strip() == "ugi":
        print("option name Seed type spin default 0 min 0 max 2147483647\\nugiok", flush=True)
    elif line.startswith("isready"):
        print("readyok", flush=True)
    elif line.startswith("position"):
        moves = line.partition("moves")[2].split()
    elif line.startswith("go"):
        assert len(moves) < 6
        print("bestmove", min("abcdefg", key=moves.count), flush=True)
"""


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def mark(*arguments, against="random=0", status=0):
    return arena("mark", *arguments, "--against", against, *TERMS, "--no-report", status=status)


def rows():
    return {row["name"]: row for row in rows_of("marks/marks.csv")}


def page(name):
    return html.unescape(Path(f"marks/feedback/{name}.html").read_text())


def results():
    paths = (path for path in Path("marks").rglob("*") if path.suffix in (".csv", ".html", ".txt", ".svg"))
    return {path.relative_to("marks").as_posix() for path in paths}


def test_earlier_marks_go_before_play_and_the_users_files_stay(monkeypatch):
    write("class/doe_101_5001_bot.py", LEFT)
    write("roster.csv", "name,id\nDoe,101\n")
    arena("mark", "class", "--roster", "roster.csv", "--against", "random=0", *TERMS)
    write("marks/feedback/last week.html", page("Doe (101)"))
    write("marks/notes.txt", "mine")
    before = results()
    assert {"marks.csv", "gradebook.csv", "files.csv", "copies.txt", "report.html"} < before
    mark("class", "--game", "connect4:8x7", status=2)
    assert results() == before

    def stop(*_):
        raise ArenaError("stopped")

    monkeypatch.setattr(resuming, "play", stop)
    with pytest.raises(ArenaError, match="stopped"):
        resuming.resume(Path("marks"), Settings())
    assert results() == before
    with pytest.raises(ArenaError, match="stopped"):
        resuming.resume(Path("marks"), Settings(games=8))
    assert results() == {"feedback/last week.html", "notes.txt"}


def test_pages_from_before_the_list_was_kept_are_withdrawn():
    write("marks/feedback/Ann.html", "<title>Feedback for Ann</title>")
    write("marks/feedback/index.html", "mine")
    withdraw(Path("marks"))
    assert results() == {"feedback/index.html"}


def test_a_file_that_the_starter_replaced_is_named():
    write("starter/board.py", "WIDTH = 7\n")
    write("starter/bot.py", f"# TODO\n{LEFT}")
    write("class/ann/board.py", "WIDTH = 7\nMINE = 1\n")
    write("class/ann/bot.py", f"import os\nfrom board import MINE\n{RIGHT}")
    write("class/bob/bot.py", f"open('/Users/bob/Desktop/w.npy')\n{RIGHT}")
    for _ in range(2):
        mark("class", "--with", "starter")
        assert rows()["ann"]["reason"].endswith("The course's files took the place of ann/board.py.")
        assert "The course's file took its place: <code>ann/board.py" in page("ann")
        assert "Replaced by a later one" not in page("ann")
        assert all("Put the course's files, unchanged" in page(name) for name in ("ann", "bob"))
    assert ["by a full path" in page(name) for name in ("ann", "bob")] == [False, True]


def test_an_echoed_seed_is_hidden():
    write("echo.py", ECHO)
    mark("echo.py")
    assert set(re.findall(r"Seed value (.)", page("echo"))) == {"…"}
    assert without_seeds("['Seed', 'value', '12'] seed(42)") == "['Seed', 'value', '…'] seed(42)"
    echo = Problem("crash", "exited.", evidence=Evidence(stderr="setoption name Seed value 5"))
    assert as_its_author_sees(echo)[1] == "setoption name Seed value …"


def test_a_bar_that_is_not_final_has_no_result():
    bar = Bar("boss", 0, needed=50, worth=1, is_final=False, points=3, others=[1, 2, 3, 4])
    assert (bar.passed, bar.score, bar.close) == (False, "", False)


def test_an_unfinished_row_says_why():
    write("ann.py", LEFT)
    write("boss.py", RIGHT.replace("[-1]", "[-1 if len(state.moves) < 5 else 99]"))
    mark("ann.py", against="random=0,boss.py=0", status=1)
    row = rows()["ann"]
    assert (row["status"], row["passed"], row["boss"]) == ("unfinished", "1", "")
    assert row["reason"] == "Games against boss are still to be played; arena.log says why."


def test_unmatched_work_has_a_reason_and_is_not_counted_as_a_person():
    write("class/doe_101_5001_bot.py", LEFT)
    write("class/roe_102_5002_bot.py", LEFT)
    write("extra.py", RIGHT)
    write("roster.csv", "name,id\nDoe,101\n")
    assert "1 of 1 passed every bar." in mark("class", "X=extra.py", "--roster", "roster.csv").stdout
    assert rows()["X"]["reason"] == "It is matched to nobody on the roster."
    assert "roster" in rows()["roe"]["reason"]


def test_a_published_marking_has_no_games_of_retired_entrants():
    write("class/ann.py", LEFT)
    write("class/bob.py", RIGHT)
    mark("class", against="random=0,greedy=0")
    Path("class/bob.py").unlink()
    write("class/ann.py", LEFT.replace("[0]", "[:2][-1]"))
    mark("class")
    arena("report", "marks", "--public", "--out", "site")
    assert {row["name"]: row["games"] for row in rows_of("site/standings.csv")} == {
        "Bot A": "4",
        "random": "4",
    }
    data = json.loads(
        re.search(r'application/json"[^>]*>(.*?)</script>', Path("site/report.html").read_text())[1]
    )
    assert (sorted(data["names"]), len(data["games"])) == (["Bot A", "random"], 4)
