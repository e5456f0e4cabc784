"""A contest that is left running: its backups, and the manual's service."""

import re
import shlex
import shutil
import stat
import subprocess
from pathlib import Path

from contest_site import LEFT, RANDOM, checked, contest, games_of, invite, site, upload, verdict, zipped
from support import ARENA, ROOT, arena, exported, program, wait_until


def test_a_backup_of_a_running_contest_goes_on_without_the_original_or_its_cache(cache):
    ann, bo = invite("Ann", "Bo")
    like_a_draft = ".notes.0123456789ab"
    bot = zipped({"bot.py": RANDOM, like_a_draft: "mine", "contest.db": "mine too"})
    with contest("--games", 100_000) as client:
        assert checked(client, ann, bot, "bot.zip")["status"] == "playing"
        wait_until(lambda: games_of(client, "Ann"))
        latest = upload(client, bo, LEFT).json()["id"]
        arena("backup", "club", "backups/monday")
        assert client.process.poll() is None
    copy = Path("backups/monday")
    assert stat.S_IMODE(copy.stat().st_mode) == 0o700
    assert not list(copy.glob("*-wal"))
    assert len([*copy.glob(f"snapshots/**/{like_a_draft}"), *copy.glob("snapshots/**/contest.db")]) == 2
    games, original = exported(copy), exported("club")
    assert games
    assert all(game in original for game in games)
    for gone in ("club", cache):
        subprocess.run(["chmod", "-R", "u+w", gone], check=True)
        shutil.rmtree(gone)
    with site("serve", copy, "--port", 0, "--jobs", 1) as client:
        assert verdict(client, bo, latest)["status"] == "playing"
        wait_until(lambda: games_of(client, "Bo") >= 40 and games_of(client, "Ann") > len(games))
    after = exported(copy)
    assert all(game in after for game in games)
    assert {game["end"] for game in after} <= {"win", "draw"}


def test_a_backup_never_replaces_anything_and_a_failed_one_leaves_nothing():
    invite("Ann")
    arena("backup", "club", "copy")
    assert "exists" in arena("backup", "club", "copy", status=2).stderr
    assert "inside" in arena("backup", "club", "club/copy", status=2).stderr
    assert "no contest" in arena("backup", "nowhere", "other", status=2).stderr
    inbox = Path("club/contest.db")
    inbox.write_bytes(inbox.read_bytes()[:8192].ljust(inbox.stat().st_size, b"\xff"))
    assert "damaged" in arena("backup", "club", "other", status=2).stderr
    assert sorted(each.name for each in Path().iterdir()) == ["club", "copy"]


def test_the_manuals_service_is_valid_and_its_command_survives_a_kill_and_a_stop():
    [unit] = re.findall(r"```ini\n(.*?)```", (ROOT / "docs/contests.md").read_text(), re.DOTALL)
    command, *arguments = shlex.split(re.search("ExecStart=(.*)", unit)[1].replace("8000", "0"))
    Path("arena.service").write_text(unit.replace(command, ARENA[0]))
    verify = [program("systemd-analyze"), "verify", "./arena.service"]
    said = subprocess.run(verify, capture_output=True, text=True, check=True)
    assert "arena.service" not in said.stdout + said.stderr
    program("bwrap")
    [ann] = invite("Ann")
    with site(*arguments) as client:
        assert checked(client, ann, RANDOM)["status"] == "playing"
    with site(*arguments) as client:
        wait_until(lambda: games_of(client, "Ann") >= 40)
        client.process.terminate()
        assert client.process.wait(90) != 2
