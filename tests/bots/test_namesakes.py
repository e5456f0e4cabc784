"""What the user names is taken, whatever else has that name."""

import os

import pytest

from arena.bots.find.finding import find_bots
from entering import load_settings
from support import arena

BOT = "from arena.sdk import serve\nserve(lambda state: state.legal_moves()[0])\n"


@pytest.fixture(autouse=True)
def program_on_path(tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/week3").write_text("#!/bin/sh\nexit 1\n")
    (tmp_path / "bin/week3").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.chdir(tmp_path)


def folder_of(path, *names):
    path.mkdir()
    for name in names:
        (path / name).write_text(f"# {name}\n{BOT}")


def programs(*engines):
    return [bot.program for bot in find_bots(load_settings(None, {"engines": list(engines)})).bots]


def test_a_folder_hides_a_program_on_path_but_no_command_or_bundled_engine(tmp_path):
    assert programs("week3") == [f"{tmp_path}/bin/week3"]
    folder_of(tmp_path / "week3", "ann.py", "bo.py")
    folder_of(tmp_path / "random", "main.py")
    assert programs("week3") == [f"{tmp_path}/week3/ann.py", f"{tmp_path}/week3/bo.py"]
    assert programs("week3 --fast", "random") == [f"{tmp_path}/bin/week3 --fast", "random"]


def marked(source, tmp_path):
    arena("mark", source, "--against", "random=50", "--games", 2, "--jobs", 1, "--no-report", "--out", "out")
    return [line.split(",")[0] for line in (tmp_path / "out/marks.csv").read_text().splitlines()[1:]]


@pytest.mark.parametrize("name", ["week3", "random", "mcts-300"])
def test_a_folder_named_as_a_program_engine_or_rung_is_marked(tmp_path, name):
    folder_of(tmp_path / name, "ann.py", "bo.py")
    assert marked(name, tmp_path) == ["ann", "bo"]
