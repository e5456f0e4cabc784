"""A fault that the check cannot reach stops the run as the game's fault, and no bot can fake one."""

from pathlib import Path

import pytest

import arena as api
from arena.games.watch import TRAIL
from arena.rules.speed import notes_on_speed
from arena.sdk import load_game
from contest_site import contest, invite, upload
from entering import SHELL_BOT, write
from own_games import NIM, QUICK, line_of, saved
from support import arena, exported, program

TAKE = "self.left -= int(move)"
RARE = 'self.moves == ["1"] * 15'
"""The games of the check never come here, and those of two bots that take one stick always do."""
FIRST = "from arena.sdk import serve\nserve(lambda state: state.legal_moves()[0])\n"
LOOKS_AHEAD = """\
from arena.sdk import serve

def choose(state):
    if len(state.moves) > 1:
        ahead = state.game.start()
        while not ahead.scores:
            ahead.play(ahead.legal_moves()[0])
    return state.legal_moves()[-1]

serve(choose)
"""
FAULTS = {
    "an error": (f"if {RARE}: {{}}[move]", "KeyError"),
    "a loop": (f"while {RARE}: pass", "still running here after 5 s"),
    "a sleep": (f"if {RARE}: __import__('time').sleep(1000)", "still running here after 5 s"),
}
OPTIONS = [
    "--game",
    "game.py",
    "--games",
    2,
    "--jobs",
    1,
    "--openings",
    "none",
    "--out",
    "run",
    "--no-report",
]


def stopped(*arguments):
    said = arena("run", *arguments, *OPTIONS, status=1).stderr
    assert "no bot has forfeited" in said
    assert "arena resume" not in said
    assert exported("run") == []
    return said


@pytest.mark.parametrize("kind", ["an error", "a sleep"])
def test_a_fault_under_the_referee_stops_the_run(kind):
    code, words = FAULTS[kind]
    saved(NIM, TAKE, f"{code}\n        {TAKE}")
    said = stopped(write("a.sh", SHELL_BOT, 0o755), "b=./a.sh", "--nodes", 1)
    assert line_of(RARE) in said
    assert words in said


@pytest.mark.parametrize("kind", ["an error", "a loop"])
def test_a_fault_in_a_confined_bots_search_stops_the_run(kind):
    program("bwrap")
    code, words = FAULTS[kind]
    saved(NIM, TAKE, f"{code}\n        {TAKE}")
    limit = ["--nodes", 1, "--hang", 2 if kind == "a loop" else 90]
    said = stopped(write("a.py", LOOKS_AHEAD), "random", "--sandbox", *limit)
    assert line_of(RARE) in said
    assert words in said


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ((TAKE, f"{TAKE}\n        if {RARE}: self.scores = (1, 1)"), "`scores` is (1, 1)"),
        (("[: self.left]", f"[: 0 if {RARE} else self.left]"), "has no legal move"),
        (("if move not in", f"if {RARE} or move not in"), "which `legal_moves` lists"),
    ],
    ids=["scores", "stalemate", "refusal"],
)
def test_a_broken_contract_costs_no_bot_a_game(changes, words):
    saved(NIM, *changes)
    assert words in stopped(write("a.py", FIRST), "b=a.py", "--nodes", 1)


def test_a_move_that_only_play_allows_is_still_illegal():
    saved(NIM, "if move not in", "if move != '21' and move not in")
    write("cheat.py", FIRST.replace("state.legal_moves()[0]", "'21' if state.moves[2:] else '1'"))
    arena("run", "cheat.py", "random", *OPTIONS, "--nodes", 1)
    assert [game["end"] for game in exported("run")] == ["illegal", "illegal"]


@pytest.mark.parametrize(
    "escape",
    [
        "setattr(state, 'left', None) or state.play('1') or state.play('x')",
        f"exit('{TRAIL} 1 1 9 x\\\\ngame.py, line 9: KeyError')",
    ],
    ids=["by breaking its own state", "by saying so"],
)
def test_a_bot_cannot_blame_sound_rules(escape):
    write("sly.py", FIRST.replace("state.legal_moves()[0]", f"({escape}) if state.moves[2:] else '1'"))
    arena("run", "sly.py", "random", "--game", saved(NIM), *QUICK, "--out", "run", "--openings", "none")
    assert [game["end"] for game in exported("run")] == ["crash", "crash"]


def test_a_fault_that_only_the_report_meets_has_no_traceback():
    saved(f"{NIM}\n    def status(self):\n        return str(1 / (not {RARE}))\n")
    write("a.py", FIRST)
    said = arena("run", "a.py", "b=a.py", *OPTIONS[:-1], "--nodes", 1, status=1).stderr
    assert line_of(RARE) in said
    assert len(exported("run")) == 2
    assert not Path("run/report.html").exists()


def test_rare_chance_is_found_when_it_has_cost_a_bot_its_move():
    saved(NIM, TAKE, f"{TAKE}\n        if {RARE}: self.left += __import__('random').randrange(5)")
    write("a.py", FIRST.replace("state.legal_moves()[0]", "'x' if state.moves[16:] else '1'"))
    said = stopped("a.py", "b=a.py", "--nodes", 1)
    assert "no game of chance" in said
    assert "b met it while choosing move 18" in said


def test_a_fault_that_the_check_of_an_upload_meets_stops_the_contest():
    saved(NIM, TAKE, f"{FAULTS['an error'][0]}\n        {TAKE}")
    with contest("--game", "game.py", "--nodes", 1) as client:
        upload(client, invite("ann")[0], LOOKS_AHEAD.encode())
        assert client.process.wait(90) == 1
    assert line_of(RARE) in Path("log").read_text()


def test_slow_rules_get_a_note_and_cost_greedy_no_game():
    busy = "end = time.thread_time() + 0.002\n        while time.thread_time() < end: pass"
    game = load_game(saved(f"import time\n{NIM}", TAKE, f"{TAKE}\n        {busy}") + ":sticks=4")
    assert "take over 1 ms a move" in notes_on_speed(game)[0]
    assert notes_on_speed(load_game(saved(NIM))) == []
    arena("run", "greedy", "random", *OPTIONS, "--movetime", 1, "--margin", 0)
    assert set(api.load("run").standings.limit) == {"depth=1"}
