import os
import shlex
import shutil
import stat
import tomllib

import pytest

from arena.solver.compiling import COMPILERS, NOTE
from support import ROOT, arena, exported


def listing(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


def test_a_read_only_install_with_no_home_compiles_once_before_play(tmp_path):
    install, scratch = tmp_path / "install", tmp_path / "scratch"
    for package in (ROOT / "arena", ROOT / "engines/arena_engines"):
        shutil.copytree(package, install / package.name, ignore=shutil.ignore_patterns("*.nb[ic]"))
    scratch.mkdir()
    folders = [path for path in install.rglob("*") if path.is_dir()]
    for folder in folders:
        folder.chmod(stat.S_IRUSR | stat.S_IXUSR)
    # Root may write there all the same, so the test also looks for changes.
    before = listing(install)
    environment = os.environ | {
        "PYTHONPATH": str(install),
        "PYTHONDONTWRITEBYTECODE": "1",
        "XDG_CACHE_HOME": os.devnull,
        "TMPDIR": str(scratch),
    }

    def play(game, out):
        options = ["--game", game, "--games", 2, "--nodes", 20, "--jobs", 1, "--no-report", "--out", out]
        return arena("run", "mcts", "random", *options, cwd=tmp_path, env=environment).stderr

    try:
        assert NOTE not in play("popout:9x7", "plain")
        assert not list(scratch.rglob("*.o"))
        first = play("five", "first")
        assert first.index(NOTE) < first.index("2 games")
        assert NOTE not in play("connect4:9x7,swap=true", "second")
        assert len(list(scratch.rglob("*.o"))) == 1
        assert listing(install) == before
    finally:
        for folder in folders:
            folder.chmod(stat.S_IRWXU)
    assert [game["culprit"] for game in exported(tmp_path / "first")] == [None, None]


@pytest.mark.parametrize(
    ("library", "command"),
    [("numba", "run --games 2"), ("llvmlite", "run mcts random --nodes 1"), ("numba", "solve 4453")],
)
def test_a_search_that_cannot_be_loaded_says_what_to_install(tmp_path, library, command):
    (tmp_path / f"{library}.py").write_text("raise AttributeError('this has moved')")
    environment = os.environ | {"PYTHONPATH": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    message = arena(*command.split(), cwd=tmp_path, env=environment, status=1).stderr.splitlines()[-1]
    assert message.startswith("Error: the compiled search cannot be loaded (AttributeError: this has moved)")
    assert message.endswith(shlex.join(["install", "--force-reinstall", *COMPILERS]))


def test_the_versions_that_it_advises_are_the_declared_ones():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert set(COMPILERS) <= set(declared)
