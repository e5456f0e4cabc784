"""What a teacher gets from `arena mark` with no option but the bars."""

import os
import shutil
from pathlib import Path

import pytest

from arena.store.reader import RunReader
from entering import write
from marked import GOOD, rows_of
from support import arena, exported, program

ILLEGAL = "def agent(obs, config):\n    return 9 if sum(map(bool, obs.board)) > 5 else obs.board.index(0)\n"
QUICK = ["--games", 24, "--margin", 60_000, "--no-report"]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    program("bwrap")
    monkeypatch.chdir(tmp_path)


def mark(*arguments, against="random=60", out="marks"):
    arena("mark", *arguments, "--against", against, *QUICK, "--out", out)
    return {row["name"]: row for row in rows_of(f"{out}/marks.csv")}


def conditions(folder):
    with RunReader(Path(folder)) as reader:
        return reader.tournament.conditions


def test_a_bot_reads_nothing_of_a_classmates_and_is_held_to_a_limit():
    secret = os.path.abspath(write("class/doejane_1_5001_bot.py", GOOD))
    write("class/roerick_2_5002_bot.py", f"exec(open({secret!r}).read())\n")
    write("class/poeed_3_5003_bot.py", "import time\nhoard = b'x' * (1300 << 20)\ntime.sleep(2)\n" + GOOD)
    rows = mark("class")
    assert [rows[name]["mark"] for name in ("doejane", "roerick", "poeed")] == ["1", "0", "0"]
    assert "more than 1024 MB" in rows["poeed"]["reason"]


@pytest.mark.parametrize(
    "command",
    [["mark", "--against", "random=50", *QUICK], ["run", "random", *QUICK], ["check"]],
    ids=["mark", "run", "check"],
)
def test_without_a_working_sandbox_no_students_code_runs_unasked(command):
    write("bin/bwrap", "#!/bin/sh\nexit 1\n", 0o755)
    environment = os.environ | {"PATH": f"{os.path.abspath('bin')}:{os.environ['PATH']}"}
    write("class/doejane_1_5001_bot.py", f"open({os.path.abspath('ran')!r}, 'w')\n{GOOD}")
    assert "--no-sandbox" in arena(*command, "class", env=environment, status=1).stderr
    assert not Path("ran").exists()
    arena(*command, "class", "--no-sandbox", env=environment)
    assert Path("ran").exists()


def test_the_seed_is_drawn_and_then_kept():
    write("ann.py", GOOD)
    first, seed = mark("ann.py"), conditions("marks").seed
    assert (mark("ann.py"), conditions("marks").seed) == (first, seed)
    mark("ann.py", out="other")
    assert conditions("other").seed != seed


def test_points_weigh_the_bars_and_only_sure_marks_reach_the_gradebook():
    people = ["Jane Doe", "Rick Roe", "Ed Poe", "Al Lee", "Al Lee", "Bo Late"]
    write("roster.csv", "name,id\n" + "".join(f"{name},{at}\n" for at, name in enumerate(people, 900)))
    files = {"Jane Doe": GOOD, "Rick Roe": ILLEGAL, "Ed Poe": "def (", "Al Lee": GOOD, "No Body": GOOD}
    for at, (name, text) in enumerate(files.items()):
        write(f"class/{name}_{at}_assignsubmission_file/bot.py", text)
    given = ("class", "--roster", "roster.csv", "--seed", 1)
    bars = "random=60,greedy=0,alphabeta:depth=4=90"
    rows = mark(*given, "--points", "2.5,1,10", against=bars)
    assert (rows["No Body"]["status"], rows["No Body"]["mark"]) == ("unmatched", "")
    doubtful = [row for row in rows_of("marks/marks.csv") if row["status"] == "in doubt"]
    assert [(row["id"], row["passed"]) for row in doubtful] == [("903", ""), ("904", "")]
    assert "played '9'" in rows["Rick Roe"]["reason"]
    assert [list(row.values())[-1] for row in rows_of("marks/gradebook.csv")] == ["3.5", "1", "0", "", "", ""]
    assert mark(*given, "--points", "4,0,1", against=bars)["Jane Doe"]["mark"] == "4"
    assert "--points" in arena("mark", *given, "--against", bars, "--points", "1,2", status=2).stderr


def test_a_bot_that_crashes_in_every_game_has_its_error_as_the_reason():
    write("cy.py", ILLEGAL.replace("9", "obs.colour"))
    assert "colour" in mark("cy.py")["cy"]["reason"]


def test_sections_are_marked_together_or_one_after_the_other():
    write("roster.csv", "name,id\nJane Doe,1\nRick Roe,2\nEd Poe,3\n")
    write("one/doejane_1_5001_bot.py", GOOD)
    write("one/poeed_3_5002_bot.py", "def (")
    write("two/roerick_2_5003_bot.py", ILLEGAL)
    write("two/poeed_LATE_3_5004_bot-1.py", GOOD)
    given = ("--roster", "roster.csv", "--seed", 1)
    together = mark("one", "two", *given, out="together")
    assert [row["mark"] for row in together.values()] == ["1", "1", "0"]
    assert mark("two", "one", *given, out="reversed") == together
    mark("one", *given)
    shutil.rmtree("one")
    assert mark("two", *given) == together
    refusal = arena("mark", "two", *given, "--against", "random=60", "--nodes", 5, "--out", "marks", status=2)
    assert "Name that source too" in refusal.stderr


def test_a_new_namesake_on_the_roster_gets_nothing_of_the_others():
    write("class/leeal_2_5001_bot.py", GOOD)
    write("roster.csv", "name,id\nAl Lee,2\n")
    mark("class", "--roster", "roster.csv")
    write("roster.csv", "name,id\nAl Lee,1\nAl Lee,2\n")
    mark("class", "--roster", "roster.csv")
    rows = [(row["id"], row["status"], row["mark"]) for row in rows_of("marks/marks.csv")]
    assert rows == [("1", "missing", ""), ("2", "marked", "1")]


def test_two_downloads_with_no_times_leave_differing_work_in_doubt():
    for folder, text in (("early", "def ("), ("late", GOOD)):
        write(f"{folder}/Jane Doe_1_assignsubmission_file/bot.py", text)
        write(f"{folder}/Rick Roe_2_assignsubmission_file/bot.py", GOOD)
    for sources in (("early", "late"), ("late", "early")):
        assert [row["status"] for row in mark(*sources).values()] == ["in doubt", "marked"]
    assert [row["mark"] for row in mark("late").values()] == ["1", "1"]
    assert [row["mark"] for row in mark("early").values()] == ["1", "1"]


@pytest.mark.parametrize(
    ("stays", "goes"),
    [("doejane_1_5001_bot.py", "doejane_LATE_1_5009_bot-1.py"), ("ann/one.py", "ann/two.py")],
    ids=["Canvas", "folder"],
)
def test_a_download_that_is_unpacked_and_mended_takes_the_place_of_its_zip(stays, goes):
    write(f"class/{stays}", GOOD)
    write(f"class/{goes}", GOOD.replace("turn.rng", "mistake"))
    write(f"class/{stays.replace('ann', 'bob').replace('doejane_1', 'roerick_2')}", GOOD)
    shutil.make_archive("class", "zip", "class")
    before = mark("class.zip", "--seed", 1)
    Path("class", goes).unlink()
    assert before != mark("class") == mark("class") == mark("class", "--seed", 1, out="fresh")


def test_resume_adds_a_plain_folder_to_the_class():
    write("roster.csv", "name\nJane Doe\nRick Roe\nAl Bo\nEd Poe\n")
    for name in ("class/Jane Doe.py", "class/Rick Roe.py", "late/Al Bo.py", "late/Ed Poe.py"):
        write(name, GOOD)
    mark("class", "--roster", "roster.csv", "--seed", 1)
    for source, marks in (("class", ["1", "1", "", ""]), ("late", ["1"] * 4)):
        arena("resume", "marks", source, "--no-report")
        assert [row["mark"] for row in rows_of("marks/gradebook.csv")] == marks
        assert len(rows_of("marks/marks.csv")) == 4


def test_a_bot_that_remembers_its_games_gets_one_mark_however_they_are_played():
    remembering = "import random\nRNG = random.Random(42)\n" + GOOD.replace("turn.rng", "RNG")
    for name in ("class/ann.py", "class/bob.py", "class/cy.py", "reference.py"):
        write(name, remembering)

    def games(out, *options):
        arena("mark", "class", "--against", "reference.py=50", "--seed", 1, *QUICK, *options, "--out", out)
        by_bot = {name: [] for name in ("ann", "bob", "cy")}
        for game in exported(out):
            [bot] = by_bot.keys() & game["players"]
            by_bot[bot].append((game["round"], game["players"].index(bot), game["moves"]))
        return [sorted(each) for each in by_bot.values()]

    ann, bob, cy = games("alone", "--jobs", 1, "--games", 60)
    assert ann == bob == cy
    assert len(ann) == 60
    games("steps", "--jobs", 2, "--games", 10)
    games("steps", "--jobs", 1, "--games", 30)
    assert games("steps", "--jobs", 3, "--games", 60) == [ann, bob, cy]


def test_a_students_files_named_one_by_one_are_refused():
    files = [write("class/doejane_1_5001_bot.py", GOOD), write("class/doejane_1_5002_helper.py", "X = 1\n")]
    roster = write("roster.csv", "name,id\nJane Doe,1\n")
    refusal = arena("mark", *files, "--roster", roster, "--against", "random=60", status=2).stderr
    assert "Name their folder" in refusal
