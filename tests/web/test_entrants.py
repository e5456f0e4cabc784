"""Who is in a contest and in its final: each person's last working upload, and the host's opponents."""

import os
import shutil
import time
from pathlib import Path

from arena import load
from arena.model import Job, Record
from arena.store.inbox import Inbox
from arena.store.reader import RunReader
from arena.store.writer import RunWriter
from contest_site import LEFT, RANDOM, RIGHT, checked, contest, games_of, invite, site, standings, zipped
from entering import write
from support import arena, exported, games_stored, program, wait_until

BY_A_FILE = """\
import json
from arena.sdk import serve
PLACE = json.load(open("log_probs.json"))
serve(lambda state: state.legal_moves()[PLACE])
"""


def first_moves(folder, name):
    return {game["moves"][0] for game in exported(folder) if game["players"][0] == name}


def test_every_byte_of_an_upload_is_part_of_its_version():
    def sent(place, notes=""):
        files = {"main.py": BY_A_FILE, "log_probs.json": place, "README.md": notes}
        return checked(client, ann, zipped(files), "bot.zip")["reason"]

    [ann] = invite("Ann")
    with contest("--openings", "none") as client:
        for number, upload in enumerate([("0", ""), ("-1", ""), ("-1", "Now with notes.")], 1):
            assert sent(*upload) == ""
            wait_until(lambda: games_stored("club") == 8 * number)  # noqa: B023 (called at once)
        assert "same as an earlier" in sent("0")
        wait_until(lambda: "Ann@3" in exported("club")[-1]["players"])
    assert [first_moves("club", name) for name in ("Ann", "Ann@2", "Ann@3")] == [{"a"}, {"g"}, {"g"}]
    assert len({*load("club").standings["version"]}) == 4


def test_a_final_has_each_persons_last_working_upload_and_nobody_withdrawn():
    cheat, ann, bob = invite("Cheat", "Ann", "Bob")
    with contest("--nodes", 1, "--openings", "none") as client:
        for token, bot in ((cheat, RANDOM), (ann, LEFT), (bob, LEFT)):
            checked(client, token, bot)
        wait_until(lambda: games_of(client, "Bob") == 24)
    # These arrived just before the site was stopped.
    inbox = Inbox(Path("club"))
    inbox.add("Bob", "bot.py", RIGHT, 30), inbox.add("Ann", "bot.py", b"def (", 30)
    arena("invite", "club", "Cheat", "--withdraw")
    command = ["final", "club", "--jobs", 1, "--no-report", "--out", "final"]
    done = arena(*command)
    assert "The last upload of Ann failed its check" in done.stderr
    games = exported("final")
    assert {name for game in games for name in game["players"]} == {"Ann", "Bob"}
    assert (first_moves("final", "Ann"), first_moves("final", "Bob")) == ({"a"}, {"g"})
    assert arena(*command).stdout == done.stdout
    assert exported("final") == games
    # The contest plays on, and the runner-up overtakes the top seed.
    with RunReader(Path("final")) as final, RunWriter.open(Path("club")) as club:
        ids = {engine.name: engine.id for engine in club.tournament.engines}
        top, second = (ids[engine.name] for engine in final.tournament.engines)
        club.add(
            Record(
                Job(10_000 + number, 1000 + number, (second, top), ()), list("ababaca"), [], (1.0, 0.0), "win"
            )
            for number in range(200)
        )
    arena(*command)
    assert exported("final") == games
    inbox.add("Bob", "bot.py", RANDOM, 30)
    assert "differs in its engines" in arena(*command, status=2).stderr


def test_the_opponents_are_those_that_the_command_names():
    def served(*opponents):
        return site("serve", "club", *opponents, "--port", 0, "--games", 2, "--jobs", 1, "--openings", "none")

    program("bwrap")
    write("house.py", LEFT.decode())
    with served("greedy", "mcts-3", "house.py") as client:
        wait_until(lambda: games_stored("club") == 6)
    write("house.py", RIGHT.decode())
    with served("greedy", "house.py") as client:
        wait_until(lambda: set(standings(client)) == {"greedy", "house"} and games_stored("club") == 8)
    assert (first_moves("club", "house@1"), first_moves("club", "house")) == ({"a"}, {"g"})


def test_a_bot_plays_on_when_the_cache_is_old_and_another_run_prunes_it(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    ann, bob = invite("Ann", "Bob")
    with contest("--nodes", 1) as client:
        checked(client, ann, LEFT)
        wait_until(lambda: games_of(client, "Ann") == 8)
        [snapshot] = Path("cache/connect4-arena/snapshots").iterdir()
        (unused := snapshot.with_name("unused")).mkdir()
        for path in (snapshot, unused):
            os.utime(path, (time.time() - 31 * 24 * 3600,) * 2)
        arena("check", write("other.py", RANDOM.decode()), "--sandbox", "--nodes", 1)
        assert (snapshot.exists(), unused.exists()) == (True, False)
        checked(client, bob, RIGHT)
        wait_until(lambda: games_of(client, "Ann") == 16)


def test_hidden_files_are_part_of_an_upload_and_a_lost_cache_is_restored(cache):
    ann, bob = invite("Ann", "Bob")
    bot = BY_A_FILE.replace("log_probs.json", ".data/place")
    with contest("--openings", "none", "--nodes", 1) as client:
        assert (
            checked(client, ann, zipped({"main.py": bot, ".data/place": "-1"}), "bot.zip")["status"]
            == "playing"
        )
        wait_until(lambda: games_of(client, "Ann") == 8)
        shutil.rmtree(cache)
        checked(client, bob, LEFT)
        wait_until(lambda: games_of(client, "Ann") == 16)
    assert first_moves("club", "Ann") == {"g"}


def test_an_earlier_upload_comes_back_when_the_quota_is_full():
    [ann] = invite("Ann")
    first, second = (zipped({"main.py": bot, "table": bytes(700_000)}) for bot in (LEFT, RIGHT))
    with contest("--nodes", 1, "--quota", 3) as client:
        assert [checked(client, ann, each, "bot.zip")["status"] for each in (first, second, first)] == [
            "playing"
        ] * 3


def test_a_final_waits_for_a_running_site_to_rate_a_new_version():
    ann, bob = invite("Ann", "Bob")
    with contest("--nodes", 1, "--pace", 10) as client:
        checked(client, ann, LEFT), checked(client, bob, RANDOM)
        arena("final", "club", "--no-report", "--out", "final")
        assert games_stored("club") == 24
