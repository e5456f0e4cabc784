"""One name, one player: what changes a bot's play changes its version, and nothing else does."""

import json
import shutil
from pathlib import Path

import pytest

import arena as package
import arena_engines
from arena.runner.resuming import resume
from entering import admitted, load_settings, write
from support import ROOT, arena, exported

QUICK = ("--nodes", 1, "--seed", 1, "--games", 2, "--jobs", 1, "--no-report")
BOT = """\
import sys
from arena.sdk import serve
def choose(state, turn):
    {}
    return state.legal_moves()[0]
serve(choose, options={{"File": "none"}})
"""


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def version(entry):
    return admitted(entry).engines[0].version


@pytest.mark.parametrize(
    ("entry", "line", "weights"),
    [
        ("bots/net.py:File=a.txt", "pass", "bots/a.txt"),
        ("bots/net.py:File=ckpt", "pass", "bots/ckpt/1.dat"),
        ("bots/net.py --weights=bots/a.txt", "pass", "bots/a.txt"),
        ("bots/net.py bots/a.txt", "pass", "bots/a.txt"),
        ("net=bots", "pass", "bots/deep/table.dat"),
        ("bots/net.py", "open('a.txt').close()", "bots/a.txt"),
        ("bots/net.py", "open('/'.join(['models', 'a.npz'])).close()", "bots/models/a.npz"),
    ],
)
def test_other_weights_are_another_version(entry, line, weights):
    write("bots/net.py", BOT.format(line))
    write(weights, "good")
    good = version(entry)
    write(weights, "evil")
    assert version(entry) != good
    write(weights, "good")
    write("bots/README.md", "No part of it.")
    assert version(entry) == good


def test_a_file_that_has_gone_is_said_to_be_missing():
    write("remote.py", BOT.format("pass"))
    arena("run", "remote.py", "greedy", *QUICK, "--out", "run")
    Path("remote.py").rename("elsewhere.py")
    said = arena("resume", "run", "--games", 4, status=2).stderr
    assert f"The file {Path('remote.py').absolute()} of remote is missing. Put it back there" in said
    assert "NEWNAME" not in said
    Path("elsewhere.py").rename("remote.py")
    arena("resume", "run", "--games", 4, "--no-report")


def test_a_gate_does_not_give_the_old_verdict_for_swapped_weights():
    write("net.py", BOT.format("pass"))
    write("new.txt", "good"), write("best.txt", "poor")
    gate = ("compare", "new=net.py:File=new.txt", "old=net.py:File=best.txt", *QUICK, "--out", "gate")
    arena(*gate, status=4)
    arena(*gate, status=4)
    write("new.txt", "poor"), write("best.txt", "good")
    assert "differs in its engines" in arena(*gate, status=2).stderr
    assert "files of new have changed" in arena("resume", "gate", status=2).stderr


@pytest.mark.parametrize(
    ("entry", "line"),
    [
        ("net=bots", "print(id(state), file=open('seen.txt', 'w'))"),
        ("net=bots", "print(id(state), file=open('seen.txt', 'a'))"),
        ("net=bots/net.py:File=seen.txt", "print(id(state), file=open(turn.options['File'], 'a'))"),
        ("net=bots", "len(state.moves) > 5 and print(id(state), file=open('seen.txt', 'w'))"),
    ],
)
def test_a_bot_that_writes_a_file_stays_one_version_and_resumes(entry, line):
    write("bots/net.py", BOT.format(line))
    command = ("run", entry, "greedy", *QUICK, "--openings", "none", "--out")
    arena(*command, "first")
    arena(*command, "second")
    arena(*command, "second")
    assert Path("bots/seen.txt").read_text()
    for folder in ("first", "second"):
        arena("resume", folder, "--games", 4, "--no-report")
    assert exported("first")[0]["versions"] == exported("second")[2]["versions"]


def test_a_limit_that_an_engine_ignores_is_no_part_of_its_version():
    for folder, limit in [("a", "--nodes"), ("b", "--depth")]:
        arena("run", "random", "alphabeta", limit, 1, "--games", 2, "--no-report", "--out", folder)
    names = sorted(package.load("a", "b").standings["name"])
    assert [name.partition("@")[1] for name in names] == ["@", "@", ""]
    assert exported("a")[0]["versions"][0] == exported("b")[0]["versions"][0]


def test_a_bundled_engine_of_format_1_is_the_one_of_today():
    shutil.copytree(ROOT / "tests/formats/1/graded", "old")
    arena("run", "random", "greedy", "--nodes", 7, "--games", 2, "--no-report", "--out", "new")
    names = {
        player["name"]
        for player in json.loads(arena("rate", "old", "new", "--json").stdout)["pools"][0]["players"]
    }
    assert names & {"random", "greedy"} == {"random", "greedy"}


def test_a_bundled_engine_whose_play_has_changed_gets_a_successor(monkeypatch):
    arena("run", "random", "greedy", "mcts", *QUICK, "--out", "run")
    monkeypatch.setitem(arena_engines.PLAY_VERSIONS, "greedy", 2)
    resume(Path("run"), load_settings(None, {"games": 4, "jobs": 1}))
    standings = package.load("run").standings.set_index("name")
    assert standings["games"].to_dict() == {"random": 10, "mcts": 10, "greedy": 4, "greedy-v2": 8}
    assert standings["version"]["greedy"] != standings["version"]["greedy-v2"]
