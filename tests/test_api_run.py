import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import arena
from arena.settings.options import SETTINGS, Settings
from support import ROOT

QUICK = {"depth": 1, "openings": "random:2", "jobs": 1, "no_report": True}


def test_a_script_needs_no_main_guard(tmp_path):
    (tmp_path / "study.py").write_text(
        "import arena\n"
        "print('once')\n"
        "run = arena.run(['random', 'greedy'], games=4, depth=1, jobs=2, no_report=True)\n"
        "print(len(run.games), sorted(run.standings.name), run.path.parent.name)\n"
    )
    done = subprocess.run([sys.executable, "study.py"], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout == "once\n4 ['greedy', 'random'] results\n", done.stderr
    assert "4 games of connect4 to play" in done.stderr


def test_it_works_as_in_a_notebook_with_a_running_loop_no_file_and_no_real_streams(tmp_path):
    cell = (
        "import arena, asyncio, io, sys\n"
        "sys.stdout = sys.stderr = io.StringIO()\n"
        f"async def cell(): return arena.run(['random', 'greedy'], games=2, **{QUICK})\n"
        "games = asyncio.run(cell()).games\n"
        "print(len(games), 'Played 2 games' in sys.stderr.getvalue(), file=sys.__stdout__)"
    )
    done = subprocess.run([sys.executable, "-"], input=cell, cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("2 True\n", "")


def test_threads_can_each_play_a_run(tmp_path):
    main = sys.modules["__main__"]

    def play(name):
        return arena.run([f"{name}=random", "greedy"], games=4, out=tmp_path / name, quiet=True, **QUICK)

    with ThreadPoolExecutor() as threads:
        runs = list(threads.map(play, ["one", "two"]))
    assert [set(run.games["first"]) for run in runs] == [{"one", "greedy"}, {"two", "greedy"}]
    assert sys.modules["__main__"] is main
    for name, other in (("one", "two"), ("two", "one")):
        log = (tmp_path / name / "arena.log").read_text()
        assert (f"started {name}" in log, f"started {other}" in log) == (True, False)


def test_calling_again_lengthens_the_run(tmp_path, capsys):
    bot = ROOT / "tests/programs/skilled.py"
    engines = [bot, {"name": "keen", "program": bot, "options": {"Skill": np.int64(90)}}]
    short = arena.run(iter(engines), games=np.int64(2), out=tmp_path, quiet=True, **QUICK).games
    assert capsys.readouterr() == ("", "")
    longer = arena.run(engines, games=6, out=tmp_path, **QUICK).games
    assert "4 games of connect4 to play" in capsys.readouterr().err
    assert (len(longer), set(longer["first"])) == (6, {"skilled", "keen"})
    assert longer[:2].equals(short)


@pytest.mark.parametrize(
    ("engines", "options", "message"),
    [
        (["random", "greedy"], {"gmes": 2}, "Did you mean 'games'"),
        (["random", "greedy"], {"games": 2.5}, "games must be a whole number"),
        (["random", "greedy"], {"games": True}, "games must be a whole number"),
        (["random", "greedy"], {"config": "absent.toml"}, "absent.toml"),
        ("gredy", {}, "Did you mean 'greedy'"),
        (["random", print], {}, "an engine must be"),
    ],
)
def test_bad_arguments_raise_before_anything_is_made(engines, options, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(arena.InputError, match=message):
        arena.run(engines, **options)
    assert not list(tmp_path.iterdir())


def test_every_option_has_a_type():
    assert set(SETTINGS) == set(Settings.__struct_fields__) - {"engines", "chosen_kind"}
