"""A run folder from someone else is only data."""

import io
import json
import os
import random
from contextlib import suppress

import pytest
from msgspec.structs import replace

import arena as api
from arena.analysis.standings import compute_standings
from arena.cli.stored import show_game
from arena.errors import InputError
from arena.model import Evaluation, Talk
from arena.report.contents import gather
from arena.store.export import export_run
from arena.store.results import load_results
from arena.store.writer import RunWriter
from stored_runs import alter, record, stored, tournament
from support import arena

GAMES = [
    record(1, (0, 1), (1, 0), opening=("a",), moves=[*"bababa"], talk=(Talk(2, 2, "hi"),)),
    record(
        2, (1, 0), (0, 1), opening=("a",), moves=["b"], end="time", culprit=1, evals=[None, Evaluation(3)]
    ),
]
FOR_EVER = "(WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n)"


def report_without_drawing(folder):
    results = load_results(folder)
    contents = gather(results, compute_standings(results))
    return contents.finding, contents.unfinished


def read_in_every_way(folder):
    """Returns how many of the ways did not refuse it."""
    ways = [
        *(lambda kind=kind: export_run(folder, kind, io.StringIO()) for kind in ("jsonl", "csv", "pgn")),
        *(lambda number=number: show_game(folder, number, every_board=False) for number in (1, 2)),
        lambda: [(run := api.load(folder)).standings, run.games, run.moves],
        lambda: report_without_drawing(folder),
    ]
    before, worked = (folder / "games.sqlite").read_bytes(), 0
    for way in ways:
        with suppress(InputError):
            way()
            worked += 1
    assert (folder / "games.sqlite").read_bytes() == before
    return worked


def test_the_commands_run_nothing_and_write_through_no_link(tmp_path):
    folder, ours = tmp_path / "theirs", tmp_path / "ours"
    ours.write_text("precious")
    trap = f"open({str(ours)!r}, 'w')"
    settings = tournament(["a\x1b]0;title\x07", "b"], notes=("\x1b[2J",))
    engines = tuple(replace(each, command=("{python}", "-c", trap)) for each in settings.engines)
    with RunWriter.create(folder, replace(settings, engines=engines)) as writer:
        writer.add(GAMES)
    alter(folder, f"CREATE VIEW slow AS SELECT {FOR_EVER}")
    alter(folder, f"CREATE TRIGGER slower AFTER INSERT ON games BEGIN SELECT {FOR_EVER}; END")
    for module in ("numpy", "click", "sitecustomize", "arena"):
        (folder / f"{module}.py").write_text(trap)
    for name in ("standings.csv", "report.html", "arena.log", "tournament.toml", "charts/ratings.svg"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).symlink_to(ours)
    before = (folder / "games.sqlite").read_bytes()

    for command in (["rate", "."], ["report", "."], ["export", "."], ["show", ".", 1]):
        done = arena(*command, cwd=folder, timeout=300)
        assert "title" in done.stdout
        assert "\x1b" not in done.stdout + done.stderr

    assert (ours.read_text(), (folder / "games.sqlite").read_bytes()) == ("precious", before)
    with pytest.raises(InputError, match="triggers"):
        RunWriter.open(folder)


@pytest.mark.parametrize(
    "harm",
    [
        f"ALTER TABLE games RENAME TO old; CREATE VIEW games AS SELECT * FROM old WHERE {FOR_EVER}",
        # The true table stays listed, behind a view of the same name.
        "PRAGMA writable_schema = ON; INSERT INTO sqlite_master (rowid, type, name, tbl_name, rootpage, sql)"
        f" VALUES (0, 'view', 'run', 'run', 0, 'CREATE VIEW run AS SELECT {FOR_EVER} AS tournament')",
        "ALTER TABLE games ADD COLUMN big AS (zeroblob(1000000000))",
        "UPDATE run SET tournament = zeroblob(70000000)",
        "PRAGMA user_version = 99",
    ],
)
def test_an_altered_layout_is_refused(tmp_path, harm):
    assert read_in_every_way(stored(tmp_path, "ab", GAMES)) == 7
    alter(tmp_path, harm)
    assert read_in_every_way(tmp_path) == 0


@pytest.mark.parametrize("name", ["games.sqlite-wal", "games.sqlite-shm", "games.sqlite-journal"])
def test_sqlite_is_not_led_to_other_files(tmp_path, name):
    folder, ours = stored(tmp_path / "theirs", "ab", GAMES), tmp_path / "ours"
    ours.write_text("precious")
    alter(folder, "PRAGMA journal_mode = WAL")
    for make in (lambda path: path.symlink_to(ours), os.mkfifo):
        make(folder / name)
        with pytest.raises(InputError, match="not a plain file"):
            load_results(folder)
        (folder / name).unlink()
    assert ours.read_text() == "precious"


def test_a_hard_link_beside_the_database_is_not_written_through(tmp_path):
    folder, ours = stored(tmp_path / "theirs", "ab", GAMES), tmp_path / "ours"
    ours.write_text("precious")
    alter(folder, "PRAGMA journal_mode = WAL")
    (folder / "games.sqlite-shm").hardlink_to(ours)
    assert load_results(folder).ids.tolist() == [1, 2]
    assert ours.read_bytes() == b"precious"


ODD_VALUES = [-(2**63), 1e308, b"\xff", "", "\n", "[]", "[1e999,0]", "[" * 5000, f"[null,{'9' * 400}]"]


def test_values_of_any_type_are_read_or_refused(tmp_path):
    sound = (stored(tmp_path, "ab", GAMES) / "games.sqlite").read_bytes()
    columns = [
        "round",
        "players",
        "scores",
        "ending",
        "culprit",
        "opening",
        "moves",
        "times_ms",
        "evals",
        "extras",
    ]
    changes = [f"UPDATE games SET {column} = ? WHERE id = 2" for column in columns]
    outcomes = set()
    for change in [*changes, "INSERT INTO grades VALUES (2, ?, 0)", "UPDATE run SET tournament = ?"]:
        for value in ODD_VALUES:
            (tmp_path / "games.sqlite").write_bytes(sound)
            alter(tmp_path, change, value)
            outcomes.add(read_in_every_way(tmp_path))
    assert {0, 7} < outcomes


def test_odd_settings_are_read_or_refused(tmp_path):
    sound = (stored(tmp_path, "ab", GAMES) / "games.sqlite").read_bytes()
    outcomes = set()
    for place, values in {
        "conditions.game": ["", "connect4:width=99999999", "roundfour:players=4", "os.system", "../x"],
        "engines": [[]],
        "engines[0].name": ["", "b", "\x00", "x" * 100_000],
        "engines[0].limit": [{"bank": 10**400}, {"depth": -1}],
        "games": [-1, 10**400],
        "schedule": ["", "adaptive"],
        "stages": [
            [{"first_round": 1, "last_round": 1, "engines": 2} | odd]
            for odd in (
                {"engines": 10**12},
                {"engines": -1},
                {"last_round": 10**400},
                {"first_round": -(10**12)},
                {"newcomers_from": 10**12},
                {"tables": [[7], []]},
            )
        ],
        "retired": [[9]],
        "sprt": [
            {},
            {"alpha": 0},
            {"beta": 1},
            {"elo1": 1e308},
            {"elo0": 30},
            {"model": ""},
            {"verdict": "?"},
        ],
        "sweep": [
            {"name": "a", "key": key, "values": values}
            for key in ("nodes", "tc", "x")
            for values in ([], ["1"], ["1", "1"], ["0", "-1"], ["nan", "1e999"], ["1", "2", "3"])
        ],
        "created": ['"]\n'],
    }.items():
        for value in values:
            (tmp_path / "games.sqlite").write_bytes(sound)
            change = f"UPDATE run SET tournament = json_set(tournament, '$.{place}', json(?))"
            if place.startswith("engines[0]"):
                change = (
                    f"UPDATE engines SET engine = json_set(engine, '${place[10:]}', json(?)) WHERE id = 0"
                )
            elif place == "engines":
                change = "DELETE FROM engines WHERE ? = '[]'"
            alter(tmp_path, change, json.dumps(value))
            outcomes.add(read_in_every_way(tmp_path))
    assert {0, 7} < outcomes


def test_flipped_bytes_are_read_or_refused(tmp_path):
    sound = (stored(tmp_path, "ab", GAMES) / "games.sqlite").read_bytes()
    chance, used = random.Random(1), [place for place, byte in enumerate(sound) if byte]
    outcomes = set()
    for _ in range(100):
        content = bytearray(sound)
        content[chance.choice(used)] = chance.randrange(256)
        (tmp_path / "games.sqlite").write_bytes(content)
        outcomes.add(read_in_every_way(tmp_path))
    assert {0, 7} <= outcomes
