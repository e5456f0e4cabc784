"""A class, from its download to the gradebook."""

import re
import shutil
from pathlib import Path
from random import Random

import pytest

from arena.competitions.marking.plan import _bars
from arena.errors import InputError
from arena.stats.bars import is_clear
from entering import write
from marked import GOOD, rows_of
from support import arena, exported

LEFT = "from arena.sdk import serve\nserve(lambda state: state.legal_moves()[0])\n"
CRASHING = LEFT.replace("[0])", "[0] if len(state.moves) < 10 else secret_of_ann)")
MARK = [
    "mark",
    "class.zip",
    "--roster",
    "roster.csv",
    "--against",
    "random=75,greedy=50",
    "--out",
    "marks",
    "--margin",
    60_000,
]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def hand_in(files):
    for name, text in files.items():
        write(f"download/{name}", text)
    shutil.make_archive("class", "zip", "download")


def marks():
    return {row["name"]: row for row in rows_of("marks/marks.csv")}


def readable(path):
    return re.sub(r"base64,[^\"]*", "", Path(path).read_text(errors="replace"))


def test_a_class_is_marked_and_marked_again():
    names = ["Jane Doe", "Rick Roe", "Ed Poe", "Ann Lee", "=Zoë", "Left One", "Left Two"]
    write("roster.csv", "name,id\n" + "".join(f"{name},{9001 + at}\n" for at, name in enumerate(names)))
    hand_in(
        {
            "doejane_9001_5001_bot.py": "def (",
            "doejane_9001_5005_bot-1.py": GOOD,
            "roerick_LATE_9002_5002_bot.py": GOOD,
            "poeed_9003_5003_bot.py": "def secret_of_ed(",
            "leeann_9004_5004_bot.py": CRASHING,
            "oneleft_9006_5006_bot.py": LEFT,
            "twoleft_9007_5007_bot.py": LEFT.replace("[0]", "[::-1][-1]"),
        }
    )
    arena(*MARK, "--games", 96, "--seed", 0)
    rows = marks()
    assert {name: row["status"] for name, row in rows.items()} == {
        **dict.fromkeys(["Jane Doe", "Rick Roe", "Ann Lee", "Left One", "Left Two"], "marked"),
        "Ed Poe": "did not start",
        "'=Zoë": "missing",
    }
    jane, rick = rows["Jane Doe"], rows["Rick Roe"]
    assert (jane["id"], jane["passed"], jane["close"]) == ("9001", "1", "")
    assert (jane["random"], jane["greedy"]) == (rick["random"], rick["greedy"])
    copies = Path("marks/copies.txt").read_text()
    assert "identical files: Jane Doe; Rick Roe." in copies
    assert re.search(r"same move in all \d+ positions that they shared: Ann Lee; Left One; Left Two", copies)
    pages = {path.stem.partition(" (")[0]: readable(path) for path in Path("marks/feedback").iterdir()}
    assert len(pages) == len(names)
    assert "secret_of_ed" in pages["Ed Poe"]
    assert "secret_of_ann" in pages["Ann Lee"]
    assert "Better: " in pages["Jane Doe"]
    assert not re.search("Rick|Ann L|Ed P|secret_of|9002", pages["Jane Doe"])

    before = exported("marks")
    hand_in({"poeed_9003_6003_bot-1.py": GOOD, "roerick_LATE_9002_6002_bot-1.py": "def ("})
    arena(*MARK, "--games", 96, "--no-report")
    assert all("Ed Poe" in game["players"] for game in exported("marks")[len(before) :])
    rows = marks()
    assert (rows["Rick Roe"]["status"], rows["Ed Poe"]["random"]) == ("did not start", jane["random"])

    shutil.rmtree("download")
    Path("class.zip").unlink()
    arena("resume", "marks", "--games", 100, "--no-report")
    arena("report", "marks", "--public", "--out", "site")
    published = "".join(readable(path) for path in Path("site").rglob("*.*") if path.suffix != ".png")
    assert "Bot A" in published
    assert "Jane Doe" not in published
    assert not re.search(rf"secret_of|\b900[1-7],|bot\.py|{Path.cwd()}|snapshots", published)

    write("mine.py", GOOD)
    arena(
        "mark",
        "mine.py",
        "--against",
        "random=75,greedy=50",
        "--games",
        96,
        "--seed",
        0,
        "--out",
        "own",
        "--no-report",
    )
    assert f"mine,marked,1,{jane['random']},{jane['greedy']}," in Path("own/marks.csv").read_text()


def test_an_opponent_may_have_options():
    assert list(_bars("a=mcts:nodes=9,X=1=50, greedy=7.5%")) == [("a=mcts:nodes=9,X=1", 50), ("greedy", 7.5)]
    for bad in ("greedy", "greedy=101", ""):
        with pytest.raises(InputError, match="--against"):
            list(_bars(bad))


def test_a_clear_pass_is_seldom_luck():
    rng, lucky = Random(1), 0
    for _ in range(1000):
        wins = [rng.random() < 0.5 for _ in range(400)]
        lucky += any(
            2 * sum(wins[:n]) > n and is_clear(sum(wins[:n]), n, 0.5) for n in (24, 48, 96, 192, 384)
        )
    assert lucky <= 20
    assert is_clear(48, 48, 0.9)
    assert not is_clear(24, 24, 0.9)


def test_aliases_stay_and_their_key_is_not_published():
    write("bots/ann.py", LEFT)
    arena("run", "bots", "greedy", "--games", 2, "--no-report", "--out", "league")
    assert "Bot A is ann" in arena("report", "league", "--anonymise", "--out", "site").stderr
    write("bots/bob.py", GOOD)
    arena("resume", "league", "bots", "--games", 10, "--no-report")
    done = arena("report", "league", "--anonymise", "--out", "site")
    assert "greedy" in done.stdout
    assert Path("league-aliases.csv").read_text("utf-8-sig").split() == [
        "alias,name",
        "Bot",
        "A,ann",
        "Bot",
        "B,bob",
    ]
