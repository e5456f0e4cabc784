"""Lists of packages as repositories have them, shared libraries, and tars that end in a zip."""

import os
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import pytest

from arena.bots import find_bots
from arena.errors import InputError
from arena.settings.entry import Entry
from arena.settings.options import Settings
from entering import FIRST_FIT_C, KAGGLE_AGENT, admitted, forfeits, found, games_of, write
from support import program


@pytest.fixture
def index(monkeypatch):
    """Offers only the package `own`, at version 2."""
    Path("wheels").mkdir()
    with zipfile.ZipFile("wheels/own-2-py3-none-any.whl", "w") as wheel:
        wheel.writestr("own.py", "")
        wheel.writestr("own-2.dist-info/METADATA", "Metadata-Version: 2.1\nName: own\nVersion: 2\n")
        wheel.writestr(
            "own-2.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
        )
        wheel.writestr("own-2.dist-info/RECORD", "")
    monkeypatch.setenv("UV_FIND_LINKS", os.path.abspath("wheels"))
    monkeypatch.setenv("UV_OFFLINE", "1")


def declared(files):
    for name, text in ({"main.py": KAGGLE_AGENT} | files).items():
        write(f"bot/{name}", text)
    [bot] = find_bots(Settings(engines=(Entry(program="bot", name="bot"),), install=True)).bots
    return list(bot.recipe.requirements)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (
            {"requirements.txt": "-r lists/base.txt\na", "lists/base.txt": "b\n-r ../requirements.txt"},
            ["a", "b"],
        ),
        ({"requirements.txt": "-c pins.txt\na", "pins.txt": "a==1\nb==2"}, ["a", "a==1"]),
        (
            {"requirements.txt": "-e .\na==1", "pyproject.toml": "[project]\ndependencies = ['A', 'b>1']"},
            ["a==1", "b>1"],
        ),
        (
            {"pyproject.toml": "[tool.poetry.dependencies]\npython = '^3'\na = '^0.2.1'\nb = '*'"},
            ["a>=0.2.1,<0.3", "b"],
        ),
        ({"requirements.txt": "random\ntkinter\na @ file:///croot/a_17/work"}, ["a"]),
        ({"requirements.txt": "--extra-index-url https://example.org\ntorch==1.4+cpu\nPyQt5"}, []),
        (
            {"requirements.txt": "torch\ntensorflow", "main.py": "import tensorflow\n" + KAGGLE_AGENT},
            ["tensorflow"],
        ),
    ],
)
def test_what_a_project_declares(files, expected):
    assert declared(files) == expected


@pytest.mark.parametrize("how", ["class", "starter"])
def test_a_list_beside_lone_files_brings_the_lists_that_it_includes(how):
    program("bwrap")
    files = {
        "requirements.txt": "-r base.txt\na",
        "base.txt": "b",
        "ann.py": KAGGLE_AGENT,
        "bob.py": KAGGLE_AGENT,
    }
    for name, text in files.items():
        write(f"class/{name}", text)
    write("starter/rules.py")
    write("roster.csv", "name\nann\nbob\n")
    options = {"roster": "roster.csv", "sandbox": True} if how == "class" else {"with_": "starter"}
    bots = found(["class"], install=True, **options).bots
    assert [bot.recipe.requirements for bot in bots] == [("a", "b"), ("a", "b")]


def test_an_included_list_that_is_missing_is_named():
    with pytest.raises(InputError, match=r"includes 'base\.txt', which is not there"):
        declared({"requirements.txt": "-r base.txt"})


@pytest.mark.usefixtures("index")
def test_an_included_list_may_lie_outside_the_folder_only_without_a_sandbox():
    program("bwrap")
    write("base.txt", "own")
    write("bot/main.py", "import own\n" + KAGGLE_AGENT)
    write("bot/requirements.txt", "-r ../base.txt")
    assert admitted("b=bot", install=True).engines
    with pytest.raises(InputError, match=r"only packages from the index .* '-r \.\.\./base\.txt'"):
        admitted("b=bot", install=True, sandbox=True)
    write("base.txt", "")
    with pytest.raises(InputError, match="No module named 'own'"):
        admitted("b=bot", install=True)


def test_a_package_in_a_folder_of_the_project_is_told_what_to_do():
    declared({"requirements.txt": "./native"})
    with pytest.raises(InputError, match=r"declares '\./native', .* :python=PATH"):
        admitted("b=bot", install=True)


@pytest.mark.usefixtures("index")
@pytest.mark.parametrize("sandbox", [False, True])
def test_a_frozen_list_stops_only_a_bot_that_imports_what_cannot_be_had(sandbox, capfd):
    program("bwrap")
    lines = "own==1\r\nwindows-only==3\r\n-e .\r\n" + (
        "-e git+https://example.org/a#egg=mine" if sandbox else ""
    )
    write("bot/main.py", "import own\n" + KAGGLE_AGENT)
    Path("bot/requirements.txt").write_bytes(lines.encode("utf-16"))
    assert admitted("b=bot", install=True, sandbox=sandbox).engines
    said = " ".join(capfd.readouterr().err.split())
    assert "Other versions were installed for own==1" in said
    assert "windows-only==3 cannot be installed" in said
    write("bot/main.py", "import windows_only\n" + KAGGLE_AGENT)
    with pytest.raises(InputError, match=r"\A[^\n]*windows-only==3 is declared, but cannot be installed"):
        admitted("b=bot", install=True, sandbox=sandbox)


def test_a_cmake_project_finds_its_shared_library_which_is_part_of_its_version():
    for needed in ("cmake", "gcc", "bwrap"):
        program(needed)
    write(
        "engine/CMakeLists.txt",
        "project(b C)\nadd_subdirectory(lib)\nadd_executable(bot bot.c)\ntarget_link_libraries(bot part)\n",
    )
    write(
        "engine/lib/CMakeLists.txt",
        "add_library(part SHARED part.c)\nset_target_properties(part PROPERTIES VERSION 1.2 SOVERSION 1)\n",
    )
    write("engine/bot.c", "int part(void);\nint (*used)(void) = part;\n" + FIRST_FIT_C)
    versions = set()
    for number in (1, 2):
        write("engine/lib/part.c", f"int part(void) {{ return {number}; }}\n")
        engines = admitted("engine", "random", sandbox=True).engines
        versions.add(engines[0].version)
    assert forfeits(games_of(engines, sandbox=True)) == []
    assert len(versions) == 2


@pytest.mark.parametrize("form", [tarfile.GNU_FORMAT, tarfile.PAX_FORMAT])
@pytest.mark.parametrize("mode", ["w", "w:gz"])
def test_a_tar_that_ends_in_a_zip_is_a_tar(form, mode):
    write("main.py", "import numpy\nnumpy.load('w.npz')\n" + KAGGLE_AGENT)
    np.savez("w.npz", w=np.zeros(7))
    with tarfile.open("bot.tar", mode, format=form, **({"compresslevel": 0} if ":" in mode else {})) as tar:
        tar.add("main.py")
        tar.add("w.npz")
    assert admitted("bot.tar").engines
