import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from msgspec.structs import replace

from arena.errors import ArenaError, InputError
from arena.model import Evaluation, Evidence, Talk
from arena.store.reader import RunReader
from arena.store.results import load_results
from arena.store.writer import RunWriter
from stored_runs import alter, record, stored, tournament
from support import ROOT

GAMES = [record(1, (0, 1), (1, 0)), record(2, (1, 0), (0.5, 0.5))]
PRELUDE = f"""
import os, resource, signal, sys
from pathlib import Path
sys.path.append({str(ROOT / "tests")!r})
from arena.errors import ArenaError
from arena.store.reader import RunReader
from stored_runs import *
folder = Path(sys.argv[1])
"""


def python(code, folder):
    return subprocess.run([sys.executable, "-c", PRELUDE + code, folder], capture_output=True, text=True)


def in_wal_mode(folder):
    return (folder / "games.sqlite").read_bytes()[18] == 2


def test_everything_stored_reads_back(tmp_path):
    folder = tmp_path / "odd ?#% name"
    rich = replace(
        record(3, (0, 1), (0, 1), end="crash", culprit=1, detail="exit 1", host="node"),
        evals=[None, Evaluation(depth=3, nodes=2**64 - 1)],
        talk=(Talk(2, 1, "héllo\x00"),),
        evidence=Evidence(("> go",), "trace"),
    )
    longer = tournament("ab", games=40)
    with RunWriter.create(folder, tournament("ab")) as writer:
        writer.add_openings([("d", "c"), ()])
        writer.add([rich, *GAMES])
        writer.update(longer)
        next(unfinished_query := writer.stored_ids())
    del unfinished_query
    assert os.listdir(folder) == ["games.sqlite"]
    assert not in_wal_mode(folder)
    with RunWriter.open(folder) as writer:
        writer.add_openings([("a",)])
        writer.add([replace(rich, detail="played again")])
        assert (writer.tournament, writer.openings()) == (longer, [("d", "c"), (), ("a",)])
        assert list(writer.stored_ids()) == [1, 2, 3]
        assert list(writer.outcomes())[2] == (3, 1, (0, 1), (0, 1), "crash", 1)
    with RunReader(folder) as run:
        assert list(run.games()) == [*GAMES, rich]
        assert run.game(3) == rich
        with pytest.raises(InputError, match="from 1 to 3"):
            run.game(2**70)


def test_undecodable_text_does_not_cost_the_game(tmp_path):
    with RunReader(stored(tmp_path, "ab", [replace(GAMES[0], detail="bad \udcff")])) as run:
        assert run.game(1).detail == "bad ?"


def test_a_live_run_takes_readers_but_no_second_writer(tmp_path):
    with RunWriter.create(tmp_path, tournament("ab")) as writer:
        writer.add(GAMES[:1])
        with pytest.raises(ArenaError, match="another run is using"):
            RunWriter.open(tmp_path)
        reader = RunReader(tmp_path)
        writer.add(GAMES[1:])
    with reader:
        assert list(reader.games()) == GAMES[:1]
    assert load_results(tmp_path).ids.tolist() == [1, 2]
    with pytest.raises(InputError, match="already holds a run"):
        RunWriter.create(tmp_path, tournament("ab"))


def test_a_forked_worker_does_not_keep_the_lock(tmp_path):
    code = """
ready, done = os.pipe(), os.pipe()
with RunWriter.create(folder, tournament("ab")):
    if not os.fork():
        os.close(done[1]); os.write(ready[1], b"."); os.read(done[0], 1); os._exit(0)
    os.read(ready[0], 1)
RunWriter.open(folder).close()
"""
    done = python(code, tmp_path)
    assert done.returncode == 0, done.stderr


@pytest.fixture
def public_folder():
    with tempfile.TemporaryDirectory() as name:
        os.chmod(name, 0o755)
        yield Path(name)


@pytest.mark.parametrize("copied", ["games.sqlite*", "games.sqlite*[!m]"])
def test_a_killed_run_opens_even_from_a_read_only_copy(tmp_path, public_folder, copied):
    code = """
writer = RunWriter.create(folder, tournament("ab"))
writer.add([record(7, (0, 1), (1, 0))])
os.kill(os.getpid(), signal.SIGKILL)
"""
    assert python(code, tmp_path).returncode == -9
    for path in [tmp_path / "games.sqlite", *tmp_path.glob(copied)]:
        shutil.copy(path, public_folder)
    for path in [*public_folder.iterdir(), public_folder]:
        path.chmod(0o555)
    code = """
if os.getuid() == 0:
    folder.absolute().as_uri()  # It imports on first use, and the new user may be unable to read Python.
    os.setuid(65534)
print(*RunReader(folder).stored_ids())
try:
    RunWriter.open(folder).add([record(8, (0, 1), (1, 0))])
except ArenaError as error:
    print(error)
"""
    done = python(code, public_folder)
    assert done.stdout.startswith("7\ncannot "), done.stderr
    with RunWriter.open(tmp_path) as writer:
        assert list(writer.stored_ids()) == [7]


def test_a_full_disk_is_named_and_keeps_what_was_committed(tmp_path):
    code = """
resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))
try:
    with RunWriter.create(folder, tournament("ab")) as writer:
        for number in range(1000):
            writer.add([record(number + 1, (0, 1), (1, 0), detail="x" * 5000)])
except ArenaError as error:
    print(number, error)
"""
    committed, message = python(code, tmp_path).stdout.split(" ", 1)
    assert "the disk is full" in message
    with RunWriter.open(tmp_path) as writer:
        assert len(list(writer.stored_ids())) == int(committed) > 0


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        ("PRAGMA user_version = 5", "has format 5"),
        ("PRAGMA application_id = 0", "not the database of a run"),
        ("UPDATE run SET tournament = '{}'", "settings are invalid"),
        ("DELETE FROM run", "settings are invalid"),
        ("ALTER TABLE games RENAME TO old; CREATE VIEW games AS SELECT * FROM old", "altered"),
        *[
            (f"UPDATE games SET {change} WHERE id = 2", "game 2 is invalid")
            for change in (
                "players = '[0,9]'",
                "players = '[0,1,1]', scores = '[1,0,0]'",
                "scores = '[1,1]'",
                "round = 'x'",
                "ending = 'nap'",
                "culprit = 1",
                "opening = 'a' || char(10) || 'b'",
                "round = 1.5",
            )
        ],
        (lambda content: content[:6000], "is damaged"),
        (lambda content: b"text" * 2000, "is damaged"),
        (lambda content: b"", "not the database of a run"),
    ],
)
def test_a_bad_database_is_explained_and_left_alone(tmp_path, harm, message):
    path = stored(tmp_path, "ab", GAMES) / "games.sqlite"
    if callable(harm):
        path.write_bytes(harm(path.read_bytes()))
    else:
        alter(tmp_path, harm)
    before = path.read_bytes()
    for read in [load_results] if "game 2" in message else [load_results, RunWriter.open]:
        with pytest.raises(InputError, match=message):
            read(tmp_path)
    assert path.read_bytes() == before
