"""What `--sandbox` keeps from a bot. Each door is also shown to be open without it."""

import json
import os
import socket
import sys

import pytest

from arena.store.reader import RunReader
from support import ROOT, program

FIRST_FIT = "from arena.sdk import serve\nserve(lambda state: state.legal_moves()[0])\n"
SHORT = ("--games", 2, "--depth", 1, "--jobs", 1, "--openings", "none", "--no-report")
OWN = {"read itself", "read our package", "write scratch"}


@pytest.fixture
def contest(bench):
    """Writes the prying bot at a path, among a rival, some data and the run folder."""
    program("bwrap")
    bench.environment["ARENA_TEST_SECRET"] = "1"
    bots = bench.folder / "bots"
    bots.mkdir()
    (bots / "rival.py").write_text(FIRST_FIT)
    (bench.folder / "scratch").mkdir()

    def enter(path, out):
        bot = bots / path
        bot.parent.mkdir(exist_ok=True)
        (bot.parent / "data.txt").write_text("data")
        read = {
            "itself": bot,
            "beside": bot.parent / "data.txt",
            "rival": bots / "rival.py",
            "run": out / "games.sqlite",
            "checkout": ROOT / "pyproject.toml",
            "our package": ROOT / "arena/__init__.py",
        }
        write = {"beside": bot.parent, "run": out, "elsewhere": bench.folder / "scratch"}
        doors = {"read": read, "write": write, "port": server.getsockname()[1], "pid": os.getpid()}
        source = (ROOT / "tests/programs/prying.py").read_text()
        bot.write_text(source.replace("DOORS = {}", f"DOORS = {json.dumps(doors, default=str)}"))
        return bots

    with socket.create_server(("127.0.0.1", 0)) as server:
        yield enter


def open_doors(run):
    """For each game, what the prying bot could do."""
    with RunReader(run) as reader:
        return [set(json.loads(record.evidence.stderr.rpartition("OPEN")[2])) for record in reader.games()]


def test_without_the_sandbox_every_door_is_open(bench, contest):
    bench.environment["TMPDIR"] = str(bench.folder / "scratch")
    bench.arena("run", contest("prying.py", bench.out), *SHORT, "--out", bench.out)
    assert [len(doors) for doors in open_doors(bench.out)] == [14, 14]


def test_a_single_file_sees_only_itself_and_resume_keeps_it_so(bench, contest):
    bench.arena("run", contest("prying.py", bench.out), *SHORT, "--sandbox", "--out", bench.out)
    bench.arena("resume", bench.out, "--games", 4, "--no-report")
    # Where the test's folder lies under /tmp, the bot's own is a place in its private scratch folder.
    assert [doors - {"write beside"} for doors in open_doors(bench.out)] == [OWN] * 4
    assert not list(bench.folder.rglob("left-by-bot"))


def test_a_subfolder_sees_itself_but_not_a_run_folder_inside_it(bench, contest):
    out = bench.folder / "bots/team/run"
    bench.arena("run", contest("team/main.py", out), *SHORT, "--sandbox", "--out", out)
    assert open_doors(out) == [OWN | {"read beside"}] * 2
    assert not list(bench.folder.rglob("left-by-bot"))


@pytest.mark.parametrize(
    ("mode", "options", "end"),
    [("crash_leaving_children", (), "crash"), ("child_hog", ("--memory", 100), "memory")],
)
def test_faults_are_judged_alike_inside_it(bench, mode, options, end):
    program("bwrap")
    bench.run(mode, "--sandbox", *options)
    assert [game["end"] for game in bench.games()] == [end] * 2


def test_a_signal_is_named_inside_it(bench):
    program("bwrap")
    bench.run("segfault", "--sandbox")
    assert [game["detail"] for game in bench.games()] == ["was killed by SIGSEGV"] * 2


@pytest.mark.parametrize(
    ("script", "cause"), [(None, "Install bubblewrap"), ("echo no namespaces >&2; exit 1", "no namespaces")]
)
def test_without_a_working_bubblewrap_nothing_is_run(bench, script, cause):
    if sys.platform != "linux" and script:
        pytest.skip("bubblewrap is only looked for on Linux")
    (bench.folder / "bot.py").write_text("open('ran', 'w')\n" + FIRST_FIT)
    bench.environment["PATH"] = str(bench.folder)
    if script:
        (bench.folder / "bwrap").write_text(f"#!/bin/sh\n{script}\n")
        (bench.folder / "bwrap").chmod(0o755)
    for command in (("run", "bot.py", "random"), ("check", "bot.py")):
        assert cause in bench.arena(*command, "--sandbox", status=1).stderr
    assert not (bench.folder / "ran").exists()
