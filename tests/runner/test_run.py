import csv
import sqlite3
import subprocess
import sys
from collections import Counter

import pytest

from support import arena, exported

SEEDED = ["random", "mcts:nodes=30", "alphabeta:depth=2", "--depth", 1, "--seed", 7, "--no-report"]


def played(folder):
    return [(g["id"], g["round"], g["players"], g["moves"]) for g in exported(folder)]


@pytest.fixture(scope="module")
def seeded_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("seeded") / "run"
    arena("run", *SEEDED, "--games", 6, "--jobs", 1, "--out", folder)
    return folder


def test_a_run_ends_in_a_table_and_a_whole_folder(tmp_path):
    done = arena("run", "random", "greedy", "--depth", 1, "--games", 19, cwd=tmp_path)
    assert "20 games of connect4 to play" in done.stderr
    assert done.stdout.index("greedy") < done.stdout.index("random ")
    [folder] = (tmp_path / "results").iterdir()
    names = {path.name for path in folder.iterdir()}
    assert {"games.sqlite", "tournament.toml", "standings.csv", "charts", "arena.log"} <= names
    assert not {"games.sqlite-wal", "games.sqlite-shm"} & names
    with open(folder / "standings.csv", encoding="utf-8-sig") as file:
        assert len(list(csv.DictReader(file))) == 2
    assert "ERROR" not in (folder / "arena.log").read_text()


def test_every_pairing_plays_each_opening_from_both_sides(seeded_run):
    games = exported(seeded_run)
    assert [game["id"] for game in games] == list(range(1, 19))
    openings = {(game["round"], tuple(game["opening"])) for game in games}
    assert len(openings) == len({opening for _, opening in openings}) == 3
    assert set(Counter((game["round"], *game["players"]) for game in games).values()) == {1}
    for game in games:
        plies = len(game["opening"])
        assert game["moves"][:plies] == game["opening"]
        assert [time is None for time in game["times_ms"]] == [n < plies for n in range(len(game["moves"]))]


def test_search_figures_are_stored(seeded_run):
    evals = [each for game in exported(seeded_run) for each in game["evals"] or () if each]
    assert any(
        each.get("depth") == 2 and each.get("nodes") and each.get("score") is not None for each in evals
    )


def test_a_seed_gives_the_same_games_at_any_number_of_jobs(seeded_run, tmp_path):
    arena("run", *SEEDED, "--games", 6, "--jobs", 3, "--out", tmp_path)
    assert played(tmp_path) == played(seeded_run)


def test_the_stored_settings_repeat_the_run(seeded_run, tmp_path):
    arena("run", "-c", seeded_run / "tournament.toml", "--no-report", "--out", tmp_path)
    assert played(tmp_path) == played(seeded_run)


def test_lengthening_and_resuming_give_the_games_of_an_unbroken_run(seeded_run, tmp_path):
    arena("run", *SEEDED, "--games", 2, "--out", tmp_path)
    with sqlite3.connect(tmp_path / "games.sqlite") as database:
        database.execute("DELETE FROM games WHERE id IN (2, 5)")
    database.close()
    assert "14 games" in arena("resume", tmp_path, "--games", 6, "--no-report").stderr
    assert played(tmp_path) == played(seeded_run)
    assert "already has 6" in arena("resume", tmp_path, "--games", 2, status=2).stderr


def test_a_late_entry_plays_only_its_own_games(tmp_path):
    arena("run", "a=random", "b=random", "--games", 4, "--no-report", "--out", tmp_path)
    before = played(tmp_path)
    arena("resume", tmp_path, "greedy", "--no-report")
    after = played(tmp_path)
    assert after[:4] == before
    assert [(n, "greedy" in players) for n, _, players, _ in after[4:]] == [(n, True) for n in range(5, 13)]


def test_too_few_openings_repeat_with_a_note(tmp_path):
    (tmp_path / "two.txt").write_text("d d\nc\n")
    options = ["--openings", "two.txt", "--games", 6, "--no-report", "--out", "run"]
    assert "repeat in order" in arena("run", "random", "greedy", *options, cwd=tmp_path).stderr
    (tmp_path / "two.txt").unlink()
    arena("resume", tmp_path / "run", "--games", 8, "--no-report")
    assert [game["opening"] for game in exported(tmp_path / "run")[::2]] == [["d", "d"], ["c"]] * 2


@pytest.mark.parametrize("limit", [("--tc", "0.3+0.01"), ("--movetime", 5), ("--nodes", 50)])
def test_each_kind_of_limit_is_kept(limit, tmp_path):
    options = ["--games", 2, "--margin", 5000, "--no-report", "--out", tmp_path]
    arena("run", "alphabeta", "mcts", *limit, *options)
    assert {game["end"] for game in exported(tmp_path)} <= {"win", "draw"}


@pytest.mark.parametrize("method", ["spawn", "fork"])
def test_workers_log_under_either_start_method_and_never_import_main(method, tmp_path):
    script = tmp_path / "unguarded.py"
    script.write_text(
        f"import multiprocessing; multiprocessing.set_start_method({method!r}); print('ran')\n"
        "from arena.cli import main\n"
        "main(['run', 'random', 'greedy', '--jobs', '2', '--no-report', '--out', 'run'])\n"
    )
    done = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout == "ran\n"
    log = (tmp_path / "run" / "arena.log").read_text()
    assert "worker-1: started greedy" in log
    assert "worker-2: started greedy" in log


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["random", "greedy", "--game", "conect4"], "connect4"),
        (["random", "gredy"], "Did you mean 'greedy'"),
        (["random", "mcts:dept=3"], "Did you mean 'depth'"),
        (["random", "greedy:Seed=many"], "whole number"),
        (["a=random", "a=greedy"], "'a'"),
    ],
)
def test_bad_input_is_refused_before_anything_is_made(arguments, expected, tmp_path):
    assert expected in arena("run", *arguments, status=2, cwd=tmp_path).stderr
    assert not list(tmp_path.iterdir())


def test_help_groups_the_commands_by_job_and_cuts_no_summary_short():
    text = arena("--help").stdout
    assert "\nTrain a network:\n  track " in text
    assert "..." not in text.partition("\n")[2]


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "arena", "--help"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "click" in loaded
    assert not loaded & {"pandas", "matplotlib", "scipy", "numba", "numpy", "dask"}
