"""Each person's uploads and versions stay within a quota of disk."""

import io
import json
import random
import shutil
import sqlite3
import tarfile
from contextlib import closing
from hashlib import sha256
from pathlib import Path

import pytest

from arena.bots.base.problems import UnfitError
from arena.bots.find.unpacking import NoRoomError, limited_to, unpack_bot
from arena.store.inbox import Inbox, OverQuotaError
from contest_site import LEFT, RANDOM, checked, contest, games_of, invite, upload, verdict, zipped
from support import program, wait_until

MB = 1 << 20


def tarred(size):
    with tarfile.open(fileobj=(content := io.BytesIO()), mode="w:gz") as archive:
        member = tarfile.TarInfo("zeros")
        member.size = size
        archive.addfile(member, io.BytesIO(bytes(size)))
    return content.getvalue()


def notebook(cells):
    return json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in cells]}).encode()


TOO_LARGE = {
    "zeros.zip": lambda: zipped({"zeros": bytes(2 * MB)}),
    "zeros.tgz": lambda: tarred(2 * MB),
    "tiny.zip": lambda: zipped({str(number): "" for number in range(300)}),
    "deep.zip": lambda: zipped({f"{letter}/" * 90 + "file": "" for letter in "abc"}),
    "cells.ipynb": lambda: notebook(f"%%writefile {number}.py\n" for number in range(300)),
}


@pytest.mark.parametrize("name", TOO_LARGE)
def test_unpacking_stops_at_the_room_that_it_has(name, cache):
    Path(name).write_bytes(TOO_LARGE[name]())
    with limited_to(MB), pytest.raises(NoRoomError):
        unpack_bot(name)
    assert list(cache.glob("*/*")) == []


def test_folders_nested_too_deep_are_named_as_the_fault(cache):
    Path("deep.zip").write_bytes(zipped({"a/" * 1500 + "bot.py": LEFT}))
    with pytest.raises(UnfitError, match="nested more than 100 deep"):
        unpack_bot("deep.zip")


def test_archives_share_their_room(cache):
    Path("one.zip").write_bytes(zipped({"zeros": bytes(700_000)}))
    Path("two.tgz").write_bytes(tarred(700_000))
    with limited_to(MB):
        unpack_bot("one.zip")
        with pytest.raises(NoRoomError):
            unpack_bot("two.tgz")


def test_waiting_uploads_count(tmp_path):
    inbox = Inbox(tmp_path)
    inbox.allow(1, None)
    for person in ("Ann", "Bob"):
        inbox.add(person, "bot.py", bytes(600_000), 9)
    with pytest.raises(OverQuotaError, match="wait until your other uploads have been checked"):
        inbox.add("Ann", "bot.py", bytes(600_000), 9)


def test_a_refused_upload_leaves_nothing(cache):
    program("make")
    uploads = {
        "zeros": zipped({"bot.py": LEFT, "zeros": bytes(50 * MB)}),
        "nested": zipped({"bot.ipynb": notebook(f"%%writefile {number}.py\n" for number in range(3000))}),
        "product": zipped(
            {"Makefile": "all:\n\thead -c 9M /dev/zero >a; sleep 9999\n", "a.c": "", "bot.py": LEFT}
        ),
        "litter": zipped({"Makefile": "all:\n\ttouch $$(seq 3000); sleep 9999\n", "a.c": "", "bot.py": LEFT}),
        "broken": zipped({"bot.py": "def (", "noise": random.Random(1).randbytes(MB)}),
    }
    tokens = dict(zip(uploads, invite(*uploads), strict=True))
    with contest("--quota", 8) as client:
        client.get("/api/standings")
        before = set(cache.glob("*/*"))
        numbers = {
            name: upload(client, tokens[name], uploads[name], "bot.zip").json()["id"] for name in uploads
        }
        results = {name: verdict(client, tokens[name], numbers[name]) for name in uploads}
        wait_until(lambda: not list(cache.glob("checks/*")))
    assert {each["status"] for each in results.values()} == {"refused"}
    over = {name for name, each in results.items() if "ask the host to raise --quota" in each["reason"]}
    assert over == uploads.keys() - {"broken"}
    assert set(cache.glob("*/*")) == before
    assert not Path("club/snapshots").exists()
    assert Path("club/contest.db").stat().st_size < 200_000


def test_every_kept_version_counts_until_the_host_gives_more(cache):
    [ann] = invite("Ann")
    first, second = (zipped({"bot.py": bot, "weights.bin": bytes(MB)}) for bot in (LEFT, RANDOM))
    with contest("--quota", 4) as client:
        assert checked(client, ann, first, "bot.zip")["status"] == "playing"
        assert (
            "Your versions take 2.0 MB of your disk quota of 4 MB"
            in checked(client, ann, second, "bot.zip")["reason"]
        )
        answer = upload(client, ann, b"#" * 3 * MB)
        assert (answer.status_code, "Send a smaller bot" in answer.json()["error"]) == (413, True)
        assert "2.0 MB of your disk quota of 4 MB" in client.get(f"/submit/{ann}", follow_redirects=True).text
    with contest("--quota", 7) as client:
        assert checked(client, ann, second, "bot.zip")["status"] == "playing"
        assert "same as an earlier" in checked(client, ann, first, "bot.zip")["reason"]
    assert round(Inbox(Path("club")).disk_use("Ann").kept / MB) == 4


def test_a_compiled_bot_plays_from_what_its_check_built(cache):
    program("gcc")
    [ann] = invite("Ann")
    source = (Path(__file__).parent.parent / "programs" / "first_fit.c").read_bytes()
    with contest() as client:
        assert checked(client, ann, source, "bot.c")["status"] == "playing"
        wait_until(lambda: games_of(client, "Ann"))
    inbox = Inbox(Path("club"))
    assert Path(inbox.engine(1).command[0]).parent.parent == cache / "bots"
    assert {entry.partition("/")[0] for entry in inbox.kept_entries("Ann")} == {"bots", "snapshots"}


FIRST_TABLES = """
CREATE TABLE people (name TEXT PRIMARY KEY, token_hash TEXT UNIQUE);
CREATE TABLE submissions (
    id INTEGER PRIMARY KEY, person TEXT NOT NULL, file TEXT NOT NULL, received REAL NOT NULL,
    status TEXT NOT NULL, reason TEXT NOT NULL DEFAULT '', engine TEXT, content BLOB);
CREATE INDEX by_status ON submissions (status, id);
CREATE INDEX by_person ON submissions (person, id);
"""


def test_an_inbox_from_before_quotas_opens_whole():
    [ann] = invite("Ann")
    with contest() as client:
        assert (
            checked(client, ann, zipped({"bot.py": LEFT, "zeros": bytes(MB)}), "bot.zip")["status"]
            == "playing"
        )
    shutil.move("club/contest.db", "new.db")
    with closing(sqlite3.connect("club/contest.db")) as old, old:
        old.executescript(f"{FIRST_TABLES} ATTACH 'new.db' AS new;")
        old.execute("INSERT INTO people VALUES ('Ann', ?)", [sha256(b"0a1b").hexdigest()])
        old.execute("INSERT INTO submissions SELECT * FROM new.submissions")
        old.execute(
            "INSERT INTO submissions VALUES (2, 'Ann', 'a.py', 0, 'refused', 'No.', ?, NULL)", [b"null"]
        )
        old.execute("INSERT INTO submissions VALUES (3, 'Ann', 'b.py', 0, 'checking', '', NULL, ?)", [RANDOM])
    with contest() as client:
        statuses = [verdict(client, "0a1b", number)["status"] for number in (3, 2, 1)]
        assert statuses == ["playing", "refused", "replaced"]
        assert "Your versions take 2.0 MB" in client.get("/submit/0a1b", follow_redirects=True).text
