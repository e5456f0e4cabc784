"""Damage is noticed by whatever reads a run, or else it changed nothing that the run holds."""

import io
import random
import shutil
import sqlite3
from contextlib import closing

import pytest

from arena.errors import InputError
from arena.model.grade import Grade
from arena.store import writer
from arena.store.export import export_run
from arena.store.reader import RunReader
from arena.store.results import load_results
from arena.store.writer import RunWriter
from stored_runs import by_strength, record, round_robin, stored, tournament
from support import ROOT, arena

GAMES = round_robin(3, 100, by_strength([0, 100, 200]))


def everything(folder):
    export_run(folder, "jsonl", text := io.StringIO())
    with RunReader(folder) as run:
        return text.getvalue(), run.tournament, run.openings()


def test_zeroed_and_flipped_blocks_all_through_a_file(tmp_path):
    with RunWriter.open(stored(tmp_path, "abc", GAMES)) as run:
        run.add_openings((f"o{number}",) for number in range(100))
        run.add_grades((game.job.id, [None, Grade(1, 0)]) for game in GAMES[::3])
    path, chance = tmp_path / "games.sqlite", random.Random(1)
    sound, whole, noticed = path.read_bytes(), everything(tmp_path), 0
    for _ in range(150):
        content, size = bytearray(sound), chance.choice([1, 16, 512, 4096])
        start = chance.randrange(100, len(sound) - size)
        block = content[start : start + size]
        content[start : start + size] = chance.choice([bytes(size), bytes(byte ^ 4 for byte in block)])
        path.write_bytes(content)
        try:
            load_results(tmp_path)
        except InputError:
            noticed += 1
            for read in (everything, RunWriter.open):
                with pytest.raises(InputError):
                    read(tmp_path)
            assert path.read_bytes() == content
        else:
            assert everything(tmp_path) == whole
    assert noticed > 50


@pytest.mark.parametrize("released", [False, True])
def test_every_command_refuses_it_and_writes_nothing(tmp_path, released):
    if released:
        shutil.copy(ROOT / "tests/formats/1/graded/games.sqlite", tmp_path)
    else:
        stored(tmp_path, "abc", GAMES)
    content = bytearray((tmp_path / "games.sqlite").read_bytes())
    middle = content.index(b"win", len(content) // 2) // 4096 * 4096
    content[middle : middle + 4096] = bytes(4096)
    (tmp_path / "games.sqlite").write_bytes(content)
    for command, *more in (["rate"], ["report"], ["export"], ["resume"], ["grade"], ["show", 1]):
        assert "is damaged" in arena(command, tmp_path, *more, status=2).stderr
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [content]


def test_format_1_is_migrated_by_its_first_write_and_never_by_reading(tmp_path):
    shutil.copy(ROOT / "tests/formats/1/graded/games.sqlite", tmp_path)
    released, whole = (tmp_path / "games.sqlite").read_bytes(), everything(tmp_path)
    ratings = arena("rate", tmp_path, "--json").stdout
    assert (tmp_path / "games.sqlite").read_bytes() == released
    with RunWriter.open(tmp_path) as run:
        run.update(run.tournament)
    with closing(sqlite3.connect(tmp_path / "games.sqlite")) as connection:
        assert connection.execute("PRAGMA user_version").fetchall() == [(4,)]
    assert (everything(tmp_path), arena("rate", tmp_path, "--json").stdout) == (whole, ratings)


def test_a_network_file_system_gets_a_rollback_journal_and_takes_readers(tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "_on_network", lambda _: True)
    with RunWriter.create(tmp_path, tournament("ab")) as run:
        run.add([record(1, (0, 1), (1, 0))])
        assert not list(tmp_path.glob("*-wal"))
        with RunReader(tmp_path) as reader:
            run.add([record(2, (1, 0), (1, 0))])
            assert list(reader.stored_ids()) == [1]
    assert load_results(tmp_path).ids.tolist() == [1, 2]
