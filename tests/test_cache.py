"""Nothing in use is pruned from the cache, and everything else is in the end."""

import errno
import fcntl
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager, suppress

import msgspec
import pytest

from arena.bots.readying import ready_here
from arena.errors import ArenaError
from arena.files import KEPT_DAYS, cache_entry, cache_folder, drafted
from arena.model import Conditions, Engine
from arena.store.reader import RunReader
from support import ARENA, program, started, wait_until

BOT = "from arena.sdk import serve\nserve(lambda state: state.legal_moves()[0])\n"
PRUNE = """
from arena.files import cache_entry, cache_folder
for part in cache_folder("").iterdir():
    if part.is_dir():
        cache_entry(part.name, "new")
"""


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    return cache_folder("")


def entries():
    return sorted(cache_folder("").glob("*/*"))


def age():
    for path in entries():
        os.utime(path, (0, path.stat().st_mtime - (KEPT_DAYS + 1) * 24 * 3600))


def left_after_pruning():
    age()
    subprocess.run([sys.executable, "-c", PRUNE], check=True)
    return entries()


@contextmanager
def user(code):
    """A process that has run `code`, and lives until it is killed on the way out."""
    script = f"from arena.files import *\n{code}\nprint('ready', flush=True)\ninput()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with started([sys.executable, "-c", script], **pipes) as process:
        try:
            assert process.stdout.readline() == "ready\n"
            yield process
        finally:
            process.kill()


def test_more_entries_than_descriptors_are_kept_until_their_user_is_killed(home):
    code = """
import resource
resource.setrlimit(resource.RLIMIT_NOFILE, (20, 20))
for number in range(2500):
    cache_entry("bots", str(number)).touch()
(cache_folder("bots") / "unused").touch()
(cache_folder("") / "in-use.lock").read_bytes()
"""
    with user(code):
        assert {path.name for path in left_after_pruning()} == set(map(str, range(2500)))
    assert left_after_pruning() == []


def test_a_process_spares_its_own_entries_and_drafts(home):
    (home / "bots").mkdir()
    for name in ("mine", "unused", ".abandoned.0123"):
        (home / "bots" / name).mkdir()
    mine = cache_entry("bots", "mine")
    with drafted(mine) as draft:
        draft.mkdir()
        age()
        cache_entry("bots", "new")
        assert entries() == left_after_pruning() == [draft, mine]


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere workers are not forked")
def test_a_forked_child_keeps_what_it_inherits_and_what_it_takes():
    code = """
cache_entry("bots", "inherited").touch()
if os.fork():
    os._exit(0)
cache_entry("bots", "own").touch()
"""
    with user(code) as parent:
        parent.wait()
        assert [path.name for path in left_after_pruning()] == ["inherited", "own"]


def test_entries_are_held_again_after_the_cache_is_deleted(home):
    first = cache_entry("files", "first")
    shutil.rmtree(home)
    (second := cache_entry("files", "second")).touch()
    first.touch()
    assert left_after_pruning() == [first, second]


def test_without_locks_the_cache_works_and_nothing_is_pruned(home, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    (old := cache_folder("bots") / "old").touch()
    age()
    monkeypatch.setattr(fcntl, "fcntl", refuse)
    monkeypatch.setattr(fcntl, "lockf", refuse)
    (new := cache_entry("bots", "new")).touch()
    assert entries() == [new, old]


def test_an_environment_starts_its_opponent_after_a_month(tmp_path):
    (tmp_path / "bot.py").write_text(BOT)
    shutil.make_archive("bot", "zip", tmp_path, "bot.py")
    code = """
import arena
env = arena.env(opponent="bot.zip", seat=2)
print("ready", flush=True)
input()
env.reset()
print(env.state.moves)
"""
    with user(code) as process:
        before = entries()
        assert {path.parent.name for path in before} == {"unpacked", "snapshots", "copies"}
        assert left_after_pruning() == before
        assert process.communicate("\n\n")[0] == "['a']\nready\n"


@pytest.mark.parametrize(
    ("options", "parts"),
    [(["--sandbox"], {"snapshots"}), (["--cluster", "local"], {"snapshots", "copies"})],
    ids=["sandbox", "cluster"],
)
def test_a_long_run_keeps_its_bots_files(tmp_path, options, parts):
    if "--sandbox" in options:
        program("bwrap")
    (tmp_path / "bot.py").write_text(BOT)
    command = [
        *ARENA,
        "run",
        "bot.py",
        "random",
        "--games",
        "1000000",
        "--jobs",
        "1",
        "--out",
        "run",
        *options,
    ]

    def has_played():
        assert run.poll() is None
        with suppress(ArenaError), RunReader(tmp_path / "run", check=False) as reader:
            return any(reader.stored_ids())

    with started([*command, "--quiet", "--no-report"]) as run:
        try:
            wait_until(has_played)
            assert {path.parent.name for path in left_after_pruning()} == parts
        finally:
            run.terminate()


def test_engines_that_another_process_checked_are_held_by_the_one_that_plays(tmp_path):
    program("gcc")
    (tmp_path / "bot").mkdir()
    shutil.copy(os.path.join(os.path.dirname(__file__), "programs/first_fit.c"), "bot")
    shutil.make_archive("bot", "zip", tmp_path, "bot")
    check = """
import msgspec
from arena.bots.readying import ready
from arena.settings.options import merge_settings, read_given
engines = ready(merge_settings({}, read_given({"engines": ["bot.zip"]}))).engines
open("engines", "wb").write(msgspec.json.encode(engines))
"""
    subprocess.run([sys.executable, "-c", check], check=True)
    [engine] = msgspec.json.decode((tmp_path / "engines").read_bytes(), type=list[Engine])
    ready_here(engine, Conditions())
    assert [path.parent.name for path in left_after_pruning()] == ["bots", "copies", "snapshots"]
