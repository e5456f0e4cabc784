"""Formats 1 to 3, and their exports, held two facts about a loss on time only in its `detail`."""

import json
import sqlite3
from contextlib import closing

import pytest

from arena.model import Job, Record
from arena.store.reader import RunReader
from arena.store.records import all_games
from arena.store.sources import load_sources
from arena.store.writer import RunWriter
from stored_runs import stored
from support import arena

UNPLAYED = "against this opponent, so it was given up on and this game was not played"
LOSSES = [
    ("time", "answered after 1,250 ms, with 200 ms allowed", 1250, ""),
    ("time", "sent no `bestmove` within 60 s", 60_000, ""),
    ("time", "stopped reading its input", None, ""),
    ("time", f"hung in 3 games {UNPLAYED}", None, "hung in 3 games"),
    ("time", f"had run out of time {UNPLAYED}", None, "run out of time"),
    ("crash", "answered after 5 ms", None, ""),
]


def loss(number, end, detail, **values):
    return Record(Job(number, number, (0, 1), ()), [], [], (0, 1), end, culprit=1, detail=detail, **values)


def values_in(folder):
    with RunReader(folder) as run:
        return [(game.end, game.detail, game.late_ms, game.given_up) for game in run.games()]


def times_in(path):
    return [game.record.late_ms for game in all_games(load_sources([path]))]


@pytest.fixture
def old_run(tmp_path):
    folder = stored(
        tmp_path / "run", "ab", [loss(number, *each[:2]) for number, each in enumerate(LOSSES, 1)]
    )
    with closing(sqlite3.connect(folder / "games.sqlite")) as connection:
        connection.execute("PRAGMA user_version = 3")
    return folder


def test_an_old_run_has_the_values_before_and_after_its_first_write(old_run):
    assert values_in(old_run) == LOSSES
    with RunWriter.open(old_run) as writer:
        writer.add([])
    assert values_in(old_run) == LOSSES


@pytest.mark.parametrize("layout", ["jsonl", "csv", "pgn"])
def test_an_old_export_has_the_times(old_run, tmp_path, layout):
    text = arena("export", old_run, "--format", layout).stdout
    if layout == "jsonl":
        games = map(json.loads, text.splitlines())
        text = "\n".join(json.dumps({key: game[key] for key in game.keys() - {"late_ms"}}) for game in games)
    (path := tmp_path / f"games.{layout}").write_text(text)
    assert times_in(path) == [each[2] for each in LOSSES]


def test_a_new_run_and_its_export_do_not_depend_on_the_wording(tmp_path):
    games = [loss(1, "time", "was slow", late_ms=70), loss(2, "time", "was left out", given_up="hung")]
    folder = stored(tmp_path / "run", "ab", games)
    assert values_in(folder) == [("time", "was slow", 70, ""), ("time", "was left out", None, "hung")]
    (path := tmp_path / "games.jsonl").write_text(arena("export", folder).stdout)
    assert times_in(path) == [70, None]
