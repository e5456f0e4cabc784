"""`arena check` and `arena new`."""

import re
from pathlib import Path

import pytest

from entering import SHELL_BOT, stand_in, write
from support import arena, exported, program

STEPS = [
    "starts",
    "handshake",
    "legal moves from the start",
    "legal moves from an opening",
    "keeps to the clock",
    "takes a win in one",
    "a second game",
    "quits",
]
PICKY = """
    import sys
    first, needs_fen = int(sys.argv[1]), len(sys.argv) > 2
    moves = []
    for line in sys.stdin:
        word, *rest = line.split()
        if word in ("ugi", "isready"):
            print("ugiok" if word == "ugi" else "readyok")
        elif word == "position" and (not needs_fen or rest[:3] == ["fen", "7/7/7/7/7/7", "1"]):
            moves = [int(move) - first for move in line.partition("moves")[2].split()]
        elif word == "go":
            print("bestmove", first + next(column for column in range(7) if moves.count(column) < 6))
"""


def verdicts(output):
    return {step: verdict for verdict, step in re.findall(r"(?m)^  (\w+) +([a-z ]+)(?::|$)", output)}


def check(*arguments, status=0):
    return arena("check", "--margin", 60_000, *arguments, status=status).stdout


@pytest.mark.parametrize(
    ("language", "tool", "file"),
    [
        ("python", "bwrap", "bot.py"),
        ("cpp", "g++", "bot.cpp"),
        ("js", "node", "bot.js"),
        ("java", "javac", "bot.java"),
        ("rust", "rustc", "bot.rs"),
    ],
)
def test_every_starter_passes_every_step_in_the_sandbox(language, tool, file):
    program(tool)
    program("bwrap")
    arena("new", "bot", "--lang", language)
    assert verdicts(check("--sandbox", file)) == dict.fromkeys(STEPS, "ok")
    arena("new", "--game-file", "hex.py")
    quick = ["--nodes", 1, "--games", 2, "--no-report", "--sandbox"]
    arena("run", file, "random", "--game", "hex.py:size=4", "--out", "run", *quick)
    assert [game["end"] for game in exported("run")] == ["win", "win"]


def test_new_goes_by_the_name_and_overwrites_nothing():
    arena("new", "deep/bot.rs")
    assert "fn main" in Path("deep/bot.rs").read_text()
    arena("new", "deep", "--lang", "java")
    assert Path("deep/Main.java").exists()
    assert "exists already" in arena("new", write("mine.py", "mine"), status=2).stderr
    assert Path("mine.py").read_text() == "mine"
    assert "--lang is js" in arena("new", "bot.py", "--lang", "js", status=2).stderr


def test_weak_play_is_a_remark_and_what_a_platform_lacks_is_skipped():
    found = verdicts(check(stand_in("codingame")))
    assert list(found) == STEPS
    assert found["legal moves from an opening"] == found["quits"] == "skipped"
    assert verdicts(check(write("bot.sh", SHELL_BOT)))["takes a win in one"] == "remark"


@pytest.mark.parametrize(
    ("old", "new", "options", "step", "shown"),
    [
        ("#!/bin/sh", "\r", (), "starts", "CRLF"),
        (
            "isready)",
            "never)",
            ("--startup", 1),
            "handshake",
            "(?s)no `readyok`.*> isready.*To mend: .*Flush",
        ),
        (
            "go)",
            "go) echo oh no >&2; exit 5;",
            (),
            STEPS[2],
            "(?s)status 5.*> go movetime 100.*stderr:\n +oh no",
        ),
        ("go)", "go) sleep 0.06;", ("--movetime", 1, "--margin", 1), STEPS[4], "To mend: Watch the clock"),
        ("quit) exit", "quit) sleep 60", (), "quits", "still running"),
    ],
)
def test_a_failure_names_its_step_with_the_evidence(old, new, options, step, shown):
    output = check(write("bot.sh", SHELL_BOT.replace(old, new)), *options, status=1)
    assert list(verdicts(output).items())[-1] == (step, "failed")
    assert re.search(shown, output)


@pytest.mark.parametrize(
    ("command", "keys"),
    [("bot.py 1", ":notation=digits1"), ("bot.py 0 fen", ":notation=digits0,fen=7/7/7/7/7/7 1")],
)
def test_it_names_the_settings_that_an_engine_needs(command, keys):
    write("bot.py", PICKY)
    assert re.search(f"its program: '?{keys}'?\n", check(command, status=1))
    check(command + keys)


def test_a_wrong_path_is_bad_usage():
    assert "no file" in arena("check", "gone.py", status=2).stderr


MODEL = """
    import functools, time
    from arena.sdk import serve

    @functools.cache
    def weights(path):
        time.sleep(0.8)
        return int(path)

    def choose(state, turn):
        return state.legal_moves()[weights(turn.options["Weights"])]

    serve(choose, options={{"Weights": "0"}}, {more})
"""
TIGHT = ("--movetime", 100, "--margin", 300)


def test_a_slow_first_move_fails_as_it_would_in_a_run():
    output = check(write("lazy.py", MODEL.format(more="")), *TIGHT, status=1)
    assert list(verdicts(output).items())[-1] == ("keeps to the clock", "failed")
    assert "load=" in output


def test_a_bot_that_loads_off_the_clock_passes_and_plays():
    bot = write("eager.py", MODEL.format(more="load=lambda options: weights(options['Weights'])"))
    check(f"{bot}:Weights=-1", *TIGHT)
    arena("run", f"{bot}:Weights=-1", "random", *TIGHT, "--games", 2, "--no-report", "--out", "run")
    assert [game["culprit"] for game in exported("run")] == [None, None]


def test_a_late_move_deep_in_a_game_fails():
    source = """
        import time
        from arena.sdk import serve

        def choose(state):
            time.sleep(0.8 * (len(state.moves) == 12))
            return min(state.legal_moves(), key=state.winning_moves().count)

        serve(choose)
    """
    assert verdicts(check(write("slow.py", source), *TIGHT, status=1))["keeps to the clock"] == "failed"


def test_a_bot_that_sets_itself_up_only_on_the_empty_board_fails():
    source = """
        from arena.sdk import serve

        def choose(state):
            global ready
            ready = not state.moves or ready
            return state.legal_moves()[0]

        serve(choose)
    """
    assert verdicts(check(write("bot.py", source), status=1))["legal moves from an opening"] == "failed"
