"""What can go wrong with the machine. The `bench` fixture also checks that no process is left."""

import os
import resource
import signal
import subprocess
import sys
import time

import psutil
import pytest

from arena.model import Conditions, Engine, Limit
from arena.process.child import Child
from arena.process.load import LoadMeter
from arena.process.machine import SharedCore, usable_threads
from arena.protocols.readiness import Activity
from arena.referee.lineup import MOST_LIVE_ENGINES
from arena.referee.player import Player
from support import ROOT, exported, started, wait_until

ENDLESS = ("--games", 10_000_000)
SEEDED = ["run", "a=random", "b=random", "greedy", "--depth", 1, "--seed", 5, "--no-report", "--jobs", 2]


def limited(kind, soft, hard=None):
    return lambda: resource.setrlimit(kind, (soft, hard or resource.getrlimit(kind)[1]))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_stops_the_run_in_the_middle_of_a_long_move(bench, number):
    process = bench.start_until_thinking("hang", "--movetime", 600_000)
    os.killpg(process.pid, number)
    stderr = process.communicate(timeout=30)[1]
    assert process.returncode == 130
    assert f"arena resume {bench.out}" in stderr
    assert "Traceback" not in stderr
    assert bench.games() == []
    assert not list(bench.out.glob("games.sqlite-*"))


def test_ctrl_c_stops_the_wait_for_a_silent_engine(bench):
    process = bench.start("run", 'ugi:"sleep 600"', "random", "--startup", 600)
    wait_until(lambda: any(each.name() == "sleep" for each in bench.processes()))
    process.send_signal(signal.SIGINT)
    assert process.wait(30) == 130


def test_nothing_outlives_an_arena_that_is_killed_in_a_long_move(bench):
    engines = [bench.engine("hang"), bench.engine("stubborn", "stubborn")]
    process = bench.start("run", *engines, "--movetime", 600_000, "--openings", "none")
    wait_until((bench.folder / "thinking").exists)
    process.kill()
    wait_until(lambda: not bench.processes())


def test_a_run_killed_again_and_again_ends_as_an_unbroken_one(bench):
    arguments = [*SEEDED, "--games", 400]
    bench.arena(*arguments, "--out", "unbroken")
    for _ in range(3):
        before = bench.stored()
        process = bench.start(*arguments, "--out", "run")
        wait_until(lambda: bench.stored() > before or process.poll() is not None)  # noqa: B023
        committed = bench.stored()
        process.kill()
        process.wait()
        assert bench.stored() >= committed
    bench.arena("resume", "run", "--no-report")
    broken, unbroken = (
        [(g["id"], g["players"], g["moves"]) for g in exported(bench.folder / name)]
        for name in ("run", "unbroken")
    )
    assert broken == unbroken


@pytest.mark.parametrize("victim", ["worker", "guard", "outer guard"])
def test_a_killed_helper_process_voids_its_game_which_is_played_again(bench, victim):
    process = bench.start_until_thinking("hang_once")
    (guard,) = (each.parent() for each in bench.processes("faulty.py") if each.cmdline()[-1] == "hang_once")
    chosen = {"worker": bench.worker(), "guard": guard, "outer guard": guard.parent()}[victim]
    assert chosen in bench.processes()
    chosen.kill()
    assert process.wait() == 0
    assert [game["end"] for game in bench.games()] == ["win", "win"]
    assert "game 1 is void" in bench.log()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets a process inherit orphans")
@pytest.mark.parametrize("outer", [False, True])
def test_a_killed_guard_leaves_nothing_not_even_in_another_session(bench, outer):
    child = Child(["sh", "-c", "setsid sleep 60 & exec sleep 61"], environment=bench.environment)
    wait_until(lambda: bench.processes("sleep 60") and bench.processes("sleep 61"))
    guard = psutil.Process(child.guard_pid)
    assert guard in psutil.Process().children(recursive=True)
    (guard.parent() if outer else guard).kill()
    wait_until(lambda: not bench.processes("sleep 6"), 30)
    assert child.end().cause == "interrupted"


def test_what_a_test_starts_ends_when_the_test_is_killed(bench):
    if sys.platform != "linux":
        pytest.skip("only Linux can tie a process to its parent")
    code = "import support, time; support.started(['sleep', '60']); time.sleep(60)"
    test = started([sys.executable, "-c", code], cwd=ROOT / "tests", env=bench.environment)
    wait_until(lambda: bench.processes("sleep 60"))
    test.kill()
    test.wait()
    wait_until(lambda: not bench.processes(), 30)


def test_a_waiting_bot_is_seen_to_be_idle_where_the_system_gives_no_states(monkeypatch):
    monkeypatch.setattr("arena.process.load._HAS_SCHEDSTAT", False)
    monkeypatch.setattr(psutil.Process, "status", lambda _: psutil.STATUS_RUNNING)
    child = Child(["cat"])
    try:
        activity = Activity(LoadMeter(child.guard_pid))
        wait_until(lambda: activity.idle_seconds() > 0.1, 30)
    finally:
        child.end()


def test_after_three_voids_a_game_stays_unplayed_and_can_be_resumed(bench):
    process = bench.start(*bench.arguments("hang_once"))
    for hangs_again in (True, True, False):
        wait_until((bench.folder / "thinking").exists)
        if hangs_again:
            (bench.folder / "thinking").unlink()
        bench.worker().kill()
    assert "1 game could not be played" in process.communicate()[1]
    assert process.returncode == 1
    bench.arena("resume", bench.out, "--no-report")
    assert [game["id"] for game in bench.games()] == [1, 2]


@pytest.mark.parametrize("limit", [("--movetime", 1500), ("--tc", "30+0")])
def test_a_suspended_arena_voids_the_game(bench, limit):
    process = bench.start_until_thinking("think", *limit)
    os.killpg(process.pid, signal.SIGSTOP)
    time.sleep(2)
    os.killpg(process.pid, signal.SIGCONT)
    assert process.wait() == 0
    assert [game["end"] for game in bench.games()] == ["win", "win"]
    assert "game 1 is void" in bench.log()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux says how long a process waited for a core")
def test_an_engine_starved_by_other_programs_never_loses_on_time(bench):
    hogs = [started(["sh", "-c", "while :; do :; done"], start_new_session=True) for _ in range(4)]
    try:
        for hog in hogs:
            os.sched_setaffinity(hog.pid, [min(os.sched_getaffinity(0))])
        bench.start(*bench.arguments("starved", "--movetime", 100, "--margin", 80)).communicate()
    finally:
        for hog in hogs:
            hog.kill()
            hog.wait()
    assert "time" not in [game["end"] for game in bench.games()]
    assert "the machine held up faulty's move" in bench.log()


def test_more_jobs_than_cores_with_a_clock_gets_a_warning(bench):
    jobs = ("--jobs", os.cpu_count() + 1)
    assert "Lower --jobs" in bench.run("sound", "--movetime", 5000, *jobs).stderr
    assert "Lower --jobs" not in bench.run("sound", *jobs, "--out", "untimed").stderr


def test_a_full_disk_is_a_clear_error_and_the_run_resumes(bench):
    full = limited(resource.RLIMIT_FSIZE, 120_000)
    assert "games.sqlite" in bench.run("sound", "--games", 1500, status=1, preexec_fn=full).stderr
    bench.arena("resume", bench.out, "--no-report")
    assert [game["id"] for game in bench.games()] == list(range(1, 1501))


def test_a_folder_that_cannot_be_made_is_a_clear_error(bench):
    assert "cannot write to" in bench.run("sound", "--out", bench.bot / "run", status=1).stderr


def test_a_second_run_on_one_folder_is_refused_and_reading_is_fine(bench):
    process = bench.start(*bench.arguments("exact", "--movetime", 50, "--margin", 5000, *ENDLESS))
    wait_until(bench.stored)
    assert "another run is using" in bench.arena("resume", bench.out, status=1).stderr
    assert bench.games()
    process.terminate()


def test_out_overwrites_nothing(bench):
    assert "holds other files" in bench.run("sound", "--out", bench.folder, status=2).stderr
    bench.run("sound")
    games = bench.games()
    assert "0 games" in bench.run("sound").stderr
    assert "another run" in bench.run("noisy", status=2).stderr
    assert bench.games() == games


def test_a_low_limit_on_open_files_is_raised_or_named(bench):
    bench.run("sound", preexec_fn=limited(resource.RLIMIT_NOFILE, 32))
    assert [game["end"] for game in bench.games()] == ["win", "win"]
    done = bench.run("sound", "--out", "other", status=1, preexec_fn=limited(resource.RLIMIT_NOFILE, 32, 32))
    assert "ulimit -n" in done.stderr


def test_a_hundred_restarts_with_high_descriptors_leak_nothing():
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 2048), hard))
    script = "read line; echo ugiok; read line; echo readyok; read line; read line; echo readyok"
    engine = Engine(
        name="sh", program="sh", protocol="ugi", command=("sh", "-c", script), limit=Limit(depth=1)
    )
    padding = [os.open(os.devnull, os.O_RDONLY) for _ in range(1030)]
    us = psutil.Process()
    before = us.num_fds(), us.children()
    try:
        for _ in range(100):
            player = Player(engine, Conditions())
            player.start()
            assert player.child.stdout > 1024
            player.new_game(1, [engine.limit] * 2, int)
            player.close()
        assert (us.num_fds(), us.children()) == before
    finally:
        for descriptor in padding:
            os.close(descriptor)


def test_fifty_engines_and_ten_million_games_start_at_once_with_few_alive(bench):
    engines = [bench.engine("sound", f"bot{number}") for number in range(50)]
    process = bench.start("run", *engines, "--games", 8200, "--jobs", 1, "--depth", 1, "--out", "run")
    wait_until(bench.stored)
    alive = []
    while bench.log().count("started") < 2 * MOST_LIVE_ENGINES:
        alive.append(len(bench.guards()))
    assert psutil.Process(process.pid).memory_info().rss < 200 << 20
    process.terminate()
    assert "10,045,000 games" in process.communicate()[1]
    # A guard that is forking its engine shows twice for a moment.
    assert 2 <= max(alive) <= MOST_LIVE_ENGINES + 1


def test_openings_as_people_save_them_are_the_same_and_bad_ones_name_their_line(bench):
    book = bench.folder / "book.txt"
    book.write_bytes(b"\xef\xbb\xbf44\r\n\r\nC, E  # wide\r\n")
    bench.run("sound", "--openings", book, "--games", 4)
    assert [game["opening"] for game in bench.games()[::2]] == [["d", "d"], ["c", "e"]]
    for content, place in [
        (b"d\nz\n", "2"),
        (b"1212121\n", "1"),
        (b"", "book.txt"),
        (b"\0\1\2\xff" * 9, "book.txt"),
    ]:
        book.write_bytes(content)
        message = bench.run("sound", "--openings", book, "--out", "refused", status=2).stderr
        assert place in message.partition(str(bench.folder))[2]
        assert not (bench.folder / "refused").exists()


@pytest.mark.skipif(len(usable_threads()) < 2 or sys.platform != "linux", reason="there is no core to choose")
def test_instant_engines_share_a_core_and_get_every_core_back():
    engine = started(["cat"], stdin=subprocess.PIPE)
    shared, every = SharedCore(), usable_threads()
    try:
        assert not any(shared.is_due(seconds, moves=30) for seconds in [0.001, 0.001, 0.06] * 5)
        assert any(shared.is_due(0.001, moves=30) for _ in range(5))
        shared.hold([engine.pid])
        assert len(usable_threads()) == 1
        assert os.sched_getaffinity(engine.pid) == usable_threads()
        shared.is_due(0.06, moves=30)
        assert os.sched_getaffinity(engine.pid) == usable_threads() == every
    finally:
        shared.release()
        engine.communicate()
