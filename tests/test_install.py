import os
import subprocess
import sys
import sysconfig
import zipfile

from support import ROOT, program


def test_the_wheel_plays_from_a_folder_whose_modules_shadow_ours(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv"], check=True)
    [packages] = (tmp_path / "venv").glob("lib/*/site-packages")
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(packages)
    # A plain path lends the dependencies, but not the link to this checkout that lies among them.
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    work = tmp_path / "work"
    (work / "engines").mkdir(parents=True)
    for name in ("engines/__init__.py", "random.py"):
        (work / name).write_text("raise SystemExit('the wrong module was imported')\n")
    subprocess.run([tmp_path / "venv/bin/python", "-P", "-m", "arena", "new", "bot.py"], cwd=work, check=True)
    subprocess.run([program("cc"), "-o", work / "first_fit", ROOT / "tests/programs/first_fit.c"], check=True)
    arguments = ["run", "greedy", "./first_fit", "bot.py", "--games", "4", "--depth", "1", "--out", "run"]
    done = subprocess.run(
        [tmp_path / "venv/bin/python", "-P", "-m", "arena", *arguments],
        cwd=work,
        env={key: value for key, value in os.environ.items() if key != "PYTHONPATH"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert all(name in done.stdout for name in ("greedy", "first_fit", "bot"))
    assert "forfeits" not in (work / "run/arena.log").read_text()
