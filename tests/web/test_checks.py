"""No upload holds up a contest: the limit binds all, and a check has a deadline and keeps nobody waiting."""

import os
import signal
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
import pytest

from arena.errors import ArenaError
from arena.model import Conditions, Limit, Tournament
from arena.store.inbox import Inbox
from arena.store.reader import RunReader
from arena.web import checker
from contest_site import LEFT, RANDOM, checked, contest, games_of, invite, upload, verdict, zipped
from support import arena, program, started, wait_until

FUNCTION = """import time
def pick_best_move(board, piece):
    time.sleep({})
    return next(c for c in range(7) if board[5][c] == 0)
"""
KAGGLE = """import time
def agent(observation, configuration):
    time.sleep({})
    return next(c for c in range(configuration.columns) if observation.board[c] == 0)
"""


def project(recipe):
    program("make")
    return zipped({"Makefile": f"all:\n\t{recipe}\n", "unused.c": "", "bot.py": LEFT})


def settled(uploads, limit=None, check_seconds=None, **conditions):
    """What `check_waiting` makes of each upload, which is a person, a file's name and its content."""
    program("bwrap")
    inbox = Inbox(Path.cwd())
    inbox.allow(None, check_seconds)
    for person, name, content in uploads:
        inbox.add(person, name, content.encode() if isinstance(content, str) else content, 99)
    numbers = [each.id for each in inbox.waiting()]
    run = Tournament(conditions=Conditions(sandbox=True, **conditions), engines=(), games=2, limit=limit)
    checker.check_waiting(Path.cwd(), run)
    found = {each.id: each for person, _, _ in uploads for each in inbox.of_person(person)}
    return [found[number] for number in numbers]


def below(client, word):
    """The site's descendants that have `word` in their command."""
    found = []
    for process in psutil.Process(client.process.pid).children(recursive=True):
        with suppress(psutil.Error):
            found += [process] if word in process.cmdline() else []
    return found


def have_ended(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                return False
    return True


@pytest.mark.parametrize(
    ("limit", "kaggle_limit"),
    [(None, Limit(movetime=100)), (Limit(depth=2), Limit(movetime=500))],
    ids=["none", "depth"],
)
def test_the_limit_binds_every_kind_of_bot(limit, kaggle_limit):
    # A check that waited for one such move would end at its deadline, and give another reason.
    sources = [kind.format(seconds) for seconds in (9999, 0) for kind in (FUNCTION, KAGGLE)]
    uploads = [(f"p{number}", "bot.py", source) for number, source in enumerate(sources)]
    results = settled(uploads, limit, check_seconds=60, hang=0.5, startup=999)
    assert [each.status for each in results] == ["refused", "refused", "playing", "playing"]
    assert all("'legal moves from the start': under " in each.reason for each in results[:2])
    assert all(each.reason.endswith("leave time to answer.") for each in results[:2])
    inbox = Inbox(Path.cwd())
    assert [inbox.engine(each).limit for each in inbox.playing()] == [
        limit or Limit(movetime=100),
        kaggle_limit,
    ]


def test_a_bot_with_a_clock_of_its_own_is_entered_with_no_more_than_the_hang():
    [ann] = invite("Ann")
    with contest("--depth", 2) as client:
        assert checked(client, ann, KAGGLE.format(0).encode())["status"] == "playing"
        wait_until(lambda: games_of(client, "Ann"))
    with RunReader(Path("club")) as reader:
        assert reader.tournament.engines[-1].limit == Limit(movetime=3000)


def test_the_key_of_an_upload_is_not_stored_in_the_inbox():
    bot = b"import os\nassert os.environ['API_KEY'].endswith('789')\n" + LEFT
    files = {"bot.py": bot, "arena.toml": 'environment = { API_KEY = "sk-abcdef123456789" }'}
    [ann] = invite("Ann")
    with contest() as client:
        assert checked(client, ann, zipped(files), "bot.zip")["status"] == "playing"
        wait_until(lambda: games_of(client, "Ann"))
    assert "sk-abcdef" not in repr(Inbox(Path("club")).engine(1))


def test_a_persons_last_working_upload_plays():
    uploads = [("Ann", "bot.zip", project("sleep 1")), ("Ann", "bot.py", RANDOM), ("Ann", "bot.py", "def (")]
    results = settled(uploads)
    assert [each.status for each in results] == ["replaced", "playing", "refused"]
    inbox = Inbox(Path.cwd())
    for each in results:
        inbox.remark(each.id, "It no longer starts.")
    assert [each.reason == "It no longer starts." for each in inbox.of_person("Ann")] == [False, True, False]


def test_the_same_sources_are_the_same_version_though_their_builds_differ():
    stamped = project('echo "# $$(date +%N)" >> bot.py')
    _, again = settled([("Ann", "bot.zip", stamped)] * 2)
    assert "same as an earlier" in again.reason
    assert len({engine.version for engine in Inbox(Path.cwd()).engines_of("Ann")}) == 1


def test_the_deadline_covers_building_and_starting(cache):
    before = set(psutil.Process().children(recursive=True))
    uploads = [("Ann", "bot.zip", project("sleep 9999")), ("Bob", "bot.py", "while True: pass")]
    for each in settled(uploads, check_seconds=2, startup=999):
        assert (each.status, "more than the limit of 2 s" in each.reason) == ("refused", True)
    assert set(psutil.Process().children(recursive=True)) == before
    assert list(cache.glob("*/*")) == []


def test_a_busy_machine_does_not_use_up_the_deadline():
    """The build gets a ninth of a core, so by the wall clock the check takes much longer than it may."""
    core = str(min(os.sched_getaffinity(0)))
    spin = "import time\nwhile time.process_time() < 0.9: pass"
    program("make")
    files = {"Makefile": f"all:\n\ttaskset -c {core} {sys.executable} -S spin.txt\n", "unused.c": ""}
    with ExitStack() as stack:
        for _ in range(8):
            command = ["taskset", "-c", core, "sh", "-c", "while :; do :; done"]
            stack.callback(stack.enter_context(started(command, start_new_session=True)).kill)
        [result] = settled([("Ann", "bot.zip", zipped(files | {"spin.txt": spin, "bot.py": LEFT}))], None, 6)
    assert result.status == "playing"


def test_an_upload_that_the_machine_cannot_judge_goes_on_waiting(tmp_path, monkeypatch):
    checker.require_sandbox()
    (tmp_path / "bwrap").symlink_to("/bin/false")
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.setattr(checker, "_MOST_TRIES_UNATTENDED", 2)
    with pytest.raises(ArenaError, match=r"Ann could not be checked, and still waits: .*sandbox"):
        settled([("Ann", "bot.py", LEFT)])
    assert len(Inbox(tmp_path).waiting()) == 1


def test_slow_checks_keep_nobody_waiting_and_outlast_no_stop(cache):
    *slow, ann = invite("Slow", "Slower", "Slowest", "Ann")
    inbox, endless = Inbox(Path("club")), project("sleep 9999")
    with contest("--check-time", 9999) as client:
        for token in (slow[0], slow[0], *slow):
            upload(client, token, endless, "bot.zip")
        assert checked(client, ann, LEFT)["status"] == "playing"
        wait_until(lambda: len([each for each in below(client, "9999") if each.name() == "sleep"]) == 3)
        processes = psutil.Process(client.process.pid).children(recursive=True)
        client.process.kill()
        wait_until(lambda: have_ended(processes))
    assert [each.person for each in inbox.waiting()] == ["Slow", "Slow", "Slow", "Slower", "Slowest"]
    assert list(cache.glob("checks/*")) == []


@pytest.mark.parametrize("victim", ["supervisor", "judge", "site"])
def test_an_interrupted_check_is_done_again(victim, cache):
    [ann] = invite("Ann")
    with contest() as client:
        number = upload(client, ann, project("sleep 1.25"), "bot.zip").json()["id"]
        wait_until(lambda: below(client, "1.25"))
        supervisor, judge = sorted(
            below(client, "arena.web.supervisor"), key=lambda each: len(each.parents())
        )
        if victim == "site":
            client.process.send_signal(signal.SIGINT)
            client.process.wait()
            assert have_ended([supervisor, judge])
            with RunReader(Path("club")) as reader:
                checker.check_waiting(Path("club"), reader.tournament)
        else:
            (judge if victim == "judge" else supervisor).kill()
            verdict(client, ann, number)
            wait_until(lambda: not list(cache.glob("checks/*")))
    assert Inbox(Path("club")).playing() == [number]


def test_the_checker_needs_no_extra():
    code = "import sys; sys.modules.update(starlette=None, uvicorn=None); import arena.web.supervisor"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("options", "memory", "hang"), [(["--memory", 0, "--seed", 0], 0, 60), (["--depth", 2], 1024, 3)]
)
def test_a_contest_has_the_conditions_that_its_help_promises(options, memory, hang):
    with contest(*options) as client:
        client.get("/api/standings")
    with RunReader(Path("club")) as reader:
        assert (reader.tournament.conditions.memory, reader.tournament.conditions.hang) == (memory, hang)


def test_what_a_contest_would_not_follow_is_refused():
    for line in ('schedule = "gauntlet"', "grade = true", "elo0 = 0"):
        Path("club.toml").write_text(line)
        assert "does not take" in arena("serve", "club", "-c", "club.toml", status=2).stderr
    with contest("--quota", 7) as client:
        client.get("/api/standings")
    for options in (["--install"], ["--build", "make"], ["--depth", 2]):
        assert (
            "it differs in its"
            in arena("serve", "club", "--port", 0, "--quota", 9, *options, status=2).stderr
        )
    assert Inbox(Path("club")).allowance().quota_mb == 7


def test_a_refusal_names_no_flag_and_not_the_hosts_command():
    [refused] = settled([("Ann", "bot.py", "import no_such_package\n")])
    assert "No module named 'no_such_package'" in refused.reason
    assert "requirements.txt" in refused.reason
    assert not any(word in refused.reason for word in ("--install", ":python=", "Command:", "Folder:"))
    assert 'File "bot.py", line 1' in refused.reason


def test_a_file_that_never_serves_is_told_so():
    [refused] = settled(
        [("Ann", "bot.py", "from arena.sdk import serve\n\n\ndef choose(state):\n    return 'd'\n")]
    )
    assert "serve(" in refused.reason, refused.reason
