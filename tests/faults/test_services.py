"""A bot that waits on a paid service: outages, caps, and answers that are never paid for twice."""

import signal
import sqlite3
import subprocess
from collections import Counter
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from arena.store.reader import RunReader
from entering import SHELL_BOT, write
from support import ARENA, arena, exported, program, started, wait_until

BOT = """\
import os, time
from arena.sdk import UnavailableError, serve

def choose(state, turn):
    def ask():
        calls = len(open("calls").readlines()) if os.path.exists("calls") else 0
        print("call", file=open("calls", "a"))
        if os.path.exists("down") or calls % turn.options["Every"] == turn.options["Every"] - 1:
            raise UnavailableError("too many requests")
        while os.path.exists("stall") and len(state.moves) > 3 and attempt:
            open("stalled", "w").close()
            time.sleep(0.05)
        print(turn.options["Seed"], len(state.moves), attempt, file=open("paid", "a"))
        return ("no move é\\n" if attempt == 0 else turn.rng.choice(state.legal_moves())), 10

    if turn.is_trial:
        return state.legal_moves()[0]
    turn.rng.seed(" ".join(state.moves))
    for attempt in range(2):
        turn.log(answer := turn.paid_for(ask))
        if answer in state.legal_moves():
            return answer
        turn.count_illegal()

serve(choose, service=True, options={"Every": 10**6})
"""
SOMETIMES = 'n=$((n + 1)); [ $n = 3 ] && echo "info unavailable resting" && move=0000; echo "bestmove $move"'
OPTIONS = ["--depth", 1, "--games", 4, "--seed", 1, "--openings", "none", "--no-report"]


@pytest.fixture(autouse=True)
def bot(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("bot.py", BOT)


def paid():
    """How often each answer was paid for, by game, move and attempt."""
    return Counter(Path("paid").read_text().splitlines())


def records(folder="run"):
    with RunReader(Path(folder)) as run:
        return list(run.games())


def assert_as_if_nothing_had_happened():
    """The games are those of an undisturbed run, and each answer was paid for once and is counted once."""
    games, answers = records(), paid()
    assert set(answers.values()) == {1}
    assert sum(log.tokens for game in games for log in game.logs) == 10 * len(answers)
    arena("run", "bot.py", "random", *OPTIONS, "--out", "calm")
    assert [(game.moves, game.end, game.logs) for game in games] == [
        (game.moves, game.end, game.logs) for game in records("calm")
    ]
    assert {(log.text.partition("\n")[0], log.illegal) for game in games for log in game.logs} == {
        ("no move é", 1)
    }


@pytest.mark.parametrize("place", [["--jobs", 2], ["--cluster", "local"]], ids=["local", "cluster"])
def test_a_service_that_refuses_now_and_then_costs_no_game(place):
    write(
        "bot.py", BOT.replace('open("', f'open("{Path.cwd()}/').replace('exists("', f'exists("{Path.cwd()}/')
    )
    arena("run", "bot.py:Every=11", "random", *OPTIONS, "--out", "run", *place)
    assert "too many requests" in Path("run/arena.log").read_text()
    assert_as_if_nothing_had_happened()


def test_an_outage_leaves_games_unplayed_while_the_others_go_on():
    Path("down").touch()
    command = ["run", "bot.py", "random", "greedy", *OPTIONS, "--out", "run", "--patience", 1]
    said = arena(*command, status=1).stderr
    assert "too many requests" in said
    assert "8 games could not be played" in said
    assert "arena resume run" in said
    assert [sorted(game["players"]) for game in exported("run")] == [["greedy", "random"]] * 4
    assert len(Path("calls").read_text().split()) < 40
    Path("down").unlink()
    arena("resume", "run", "--no-report")
    assert [game["culprit"] for game in exported("run")] == [None] * 12


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=["Ctrl-C", "kill"])
def test_a_stop_in_the_middle_of_a_move_loses_no_answer(stop):
    Path("stall").touch()
    command = [*ARENA, "run", "bot.py", "random", *map(str, OPTIONS), "--jobs", "1", "--out", "run"]
    with started(command, stderr=subprocess.DEVNULL) as process:
        wait_until(Path("stalled").exists)
        wait_until(lambda: spent() == 10 * len(paid()))
        process.send_signal(stop)
    wait_until(lambda: not any("bot.py" in " ".join(each.info["cmdline"] or ()) for each in running_here()))
    Path("stall").unlink()
    arena("resume", "run", "--no-report")
    assert_as_if_nothing_had_happened()


def spent():
    with closing(sqlite3.connect("file:run/games.sqlite?mode=ro", uri=True, timeout=60)) as database:
        if database.execute("SELECT 1 FROM sqlite_master WHERE name = 'spent'").fetchall():
            return database.execute("SELECT sum(tokens) FROM spent").fetchone()[0]
    return 0


def running_here():
    return [each for each in psutil.process_iter(["cmdline", "cwd"]) if each.info["cwd"] == str(Path.cwd())]


def test_a_stall_is_no_loss_without_a_clock():
    Path("stall").touch()
    said = arena(
        "run", "bot.py", "random", *OPTIONS, "--hang", 1, "--patience", 0.1, "--out", "run", status=1
    )
    assert "its service is unavailable: the bot sent no" in said.stderr
    assert exported("run") == []


@pytest.mark.parametrize("jobs", [1, 3])
def test_a_cap_stops_the_bot_cleanly_and_a_larger_one_goes_on(jobs):
    options = ["random", *OPTIONS, "--jobs", jobs, "--out", "run"]
    for _ in range(2):
        said = arena("run", "bot.py:tokens=200", *options, status=1).stderr
        assert "has reached its cap of 200 tokens" in said
        assert 200 <= 10 * len(paid()) < 200 + 20 * jobs
    assert not any(game["culprit"] for game in exported("run"))
    said = arena("run", "bot.py:tokens=100000", *options).stderr
    assert f"Tokens: bot {10 * len(paid()):,} of 100,000." in said
    assert_as_if_nothing_had_happened()


def test_a_cap_on_a_bot_that_counts_no_tokens_is_refused():
    assert "counts no tokens" in arena("run", "greedy:tokens=5", "random", status=2).stderr


def test_a_suite_goes_on_after_refusals_and_at_a_larger_cap():
    write("suite.txt", "a b a b a b\nd d d d d d c c c c c c e\na g a g a g\n")
    options = ["--suite", "suite.txt", "--depth", 1, "--jobs", 1, "--out", "run", "--no-report"]
    arena("test", "bot.py:Every=3,tokens=20", *options, status=1)
    assert "Tokens: bot 60 of 999." in arena("test", "bot.py:Every=3,tokens=999", *options).stderr
    assert sum(paid().values()) == 6


SLY = """\
from arena.sdk import UnavailableError, serve

def choose(state):
    if len(state.moves) > 3:
        raise UnavailableError("I am losing")
    return state.legal_moves()[0]

serve(choose, service=True)
"""


def test_a_confined_bot_cannot_escape_a_loss():
    program("bwrap")
    arena("run", write("sly.py", SLY), "greedy", *OPTIONS, "--sandbox", "--out", "run")
    assert [(game["end"], game["players"][game["culprit"] - 1]) for game in exported("run")] == [
        ("illegal", "sly")
    ] * 4


def test_a_student_cannot_escape_a_loss_even_unconfined():
    write("class/Ann.py", SLY)
    arena(
        "mark",
        "class",
        "--against",
        "greedy=50",
        "--no-sandbox",
        "--depth",
        1,
        "--openings",
        "none",
        "--out",
        "run",
    )
    assert {game["end"] for game in exported("run")} == {"illegal"}


def test_a_bot_in_any_language_can_say_unavailable_with_no_option():
    write("bot.sh", SHELL_BOT.replace('echo "bestmove $move"', SOMETIMES), 0o755)
    arena("run", "./bot.sh", "random", *OPTIONS, "--jobs", 1, "--out", "run")
    assert "its service is unavailable: resting" in Path("run/arena.log").read_text()
    assert [game["culprit"] for game in exported("run")] == [None] * 4
