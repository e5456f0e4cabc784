"""Repositories, revisions, archives, declared packages and models."""

import io
import os
import subprocess
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import pytest

from arena.bots import UnfitError, find_bots
from arena.bots.build.packages import install_packages
from arena.errors import InputError
from arena.files import KEPT_DAYS, _prune, cache_folder
from arena.settings.entry import Entry
from arena.settings.options import Settings
from entering import FIRST_FIT_C, KAGGLE_AGENT, admitted, forfeits, found, games_of, reasons, write
from support import ROOT, arena, exported, program

NEEDS_A_FLAG = f"#ifndef OWN_BUILD\n#error not built by its own build\n#endif\n{FIRST_FIT_C}"
BUILDS = {
    "make": {"Makefile": "bot: src/bot.c\n\t$(CC) -DOWN_BUILD -o $@ src/bot.c\n", "src/bot.c": NEEDS_A_FLAG},
    "cmake": {
        "CMakeLists.txt": "project(b C)\nadd_compile_definitions(OWN_BUILD)\nadd_executable(bot bot.c)\n",
        "bot.c": NEEDS_A_FLAG,
    },
    "cargo": {
        "Cargo.toml": '[package]\nname = "bot"\nversion = "0.1.0"\nedition = "2021"\n',
        "src/main.rs": (ROOT / "engines/starters/main.rs").read_text(),
    },
}


def listing(folder):
    return {
        path: path.read_bytes()
        for path in Path(folder).rglob("*")
        if path.is_file() and ".git" not in path.parts
    }


@pytest.mark.parametrize(
    ("tool", "sandbox"), [("make", False), ("make", True), ("cmake", True), ("cargo", True)]
)
def test_a_project_is_one_bot_built_its_own_way_away_from_its_files(tool, sandbox):
    for needed in (tool, "gcc", "bwrap"):
        program(needed)
    for name, text in BUILDS[tool].items():
        write(f"engine/{name}", text)
    before = listing("engine")
    entrants = admitted("engine", "random", sandbox=sandbox)
    assert entrants.engines[0].name == "engine"
    assert f"engine was built with `{tool}" in entrants.notes[0]
    assert forfeits(games_of(entrants.engines, sandbox=sandbox)) == []
    assert listing("engine") == before


def test_a_build_is_cached_and_confined():
    program("gcc")
    write("engine/bot.c", NEEDS_A_FLAG)
    build = f"echo >> {os.path.abspath('mark')}; cc -DOWN_BUILD bot.c"
    program("bwrap")
    admitted("engine", build=build, sandbox=True)
    assert not os.path.exists("mark")
    for _ in range(2):
        admitted("engine", build=build)
    assert Path("mark").read_text() == "\n"
    with pytest.raises(InputError, match=r"its build, `cc bot.c`, fails \(error: #error not built"):
        admitted("engine", build="cc bot.c")


def test_files_that_use_each_other_are_one_bot_and_a_repository_of_bots_is_several():
    write("pair/bot.py", "import helper\n" + KAGGLE_AGENT)
    write("pair/helper.py")
    for name in ("class/ada.py", "class/bob.py", "inbox/cy.py"):
        write(name, KAGGLE_AGENT)
    write("class/Makefile")
    assert [bot.name for bot in found(["pair", "class", "inbox"]).bots] == ["pair", "ada", "bob", "cy"]


def test_it_says_which_of_two_bots_in_a_folder_was_chosen():
    write("ada/main.py", KAGGLE_AGENT)
    write("ada/bot.py", KAGGLE_AGENT)
    assert found(["a=ada"]).notes[0].startswith("a plays main.py, and not bot.py.")


def test_two_revisions_play_and_the_working_tree_is_left_alone():
    def commit(text):
        write("repo/main.py", text)
        for words in (["init", "-q", "-b", "main"], ["add", "."], ["commit", "-qm", "."]):
            subprocess.run(
                [program("git"), "-c", "user.name=a", "-c", "user.email=a@b", *words], cwd="repo", check=True
            )

    commit(KAGGLE_AGENT)
    commit("def agent(obs, config):\n    return max(c for c in range(7) if not obs.board[c])\n")
    write("repo/main.py", "half written")
    before, out = listing("repo"), os.path.abspath("run")
    arena("compare", ".@HEAD", ".@main~1", "--games", 2, "--no-report", "--out", out, cwd="repo", status=4)
    [game, _] = exported(out)
    assert (game["players"], game["moves"][8:10]) == (["repo@HEAD", "repo@main~1"], ["g", "a"])
    assert listing("repo") == before
    assert "no revision 'nope'" in arena("check", "repo@nope", status=2).stderr


def packed(name, files, link=None):
    Path(name).parent.mkdir(exist_ok=True)
    if name.endswith(".zip"):
        with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive:
            for member, text in files.items():
                archive.writestr(member, text)
        return name
    with tarfile.open(name, "w:gz") as archive:
        for member, text in files.items():
            info = tarfile.TarInfo(member)
            info.size, info.type, info.linkname = (
                len(text),
                tarfile.SYMTYPE if link else tarfile.REGTYPE,
                link or "",
            )
            archive.addfile(info, io.BytesIO(text.encode()))
    return name


def test_archives_play_and_bad_ones_leave_the_rest(monkeypatch):
    monkeypatch.setattr("arena.bots.find.unpacking.MOST_MB", 1)
    monkeypatch.setattr("arena.bots.find.unpacking.MOST_FILES", 5)
    whole = {"top/main.py": "open('w.txt')\n" + KAGGLE_AGENT, "top/w.txt": "", "__MACOSX/._main.py": ""}
    packed("class/ada.zip", whole)
    packed("class/bob.tar.gz", whole)
    packed("class/climber.zip", {"../../out.py": KAGGLE_AGENT})
    packed("class/linker.tar.gz", {"main.py": ""}, link="/etc/passwd")
    packed("class/large.zip", {"main.py": " " * 2_000_000})
    packed("class/many.tar.gz", {f"{number}.py": "" for number in range(6)})
    write("class/torn.zip", "PK")
    entrants = admitted("class")
    assert [engine.name for engine in entrants.engines] == ["ada", "bob"]
    causes = {
        "climber": "leads out",
        "large": "1 MB",
        "linker": "a link",
        "many": "5 files",
        "torn": "damaged",
    }
    assert reasons(entrants).keys() == causes.keys()
    assert all(cause in reasons(entrants)[name] for name, cause in causes.items())
    assert forfeits(games_of(entrants.engines)) == []


@pytest.mark.parametrize("sandbox", [False, True])
def test_declared_packages_are_installed_only_when_asked(sandbox, monkeypatch):
    program("bwrap")
    facts = {"METADATA": "Metadata-Version: 2.1\nName: own\nVersion: 1\n", "RECORD": ""}
    facts["WHEEL"] = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    packed(
        "wheels/own.zip", {"own.py": "", **{f"own-1.dist-info/{name}": text for name, text in facts.items()}}
    )
    os.rename("wheels/own.zip", "wheels/own-1-py3-none-any.whl")
    monkeypatch.setenv("UV_FIND_LINKS", os.path.abspath("wheels"))
    monkeypatch.setenv("UV_OFFLINE", "1")
    write("class/listed/main.py", "import own\n" + KAGGLE_AGENT)
    write("class/listed/requirements.txt", "\ufeffown==1  # ours\r\n")
    write("class/inline.py", '# /// script\n# dependencies = ["own"]\n# ///\nimport own\n' + KAGGLE_AGENT)
    without = reasons(admitted("class", sandbox=sandbox))
    assert ["Add --install" in reason.partition("\n")[0] for reason in without.values()] == [True, True]
    assert "sandbox" not in str(without).replace(os.getcwd(), "").replace(str(cache_folder("")), "")
    assert forfeits(games_of(admitted("class", sandbox=sandbox, install=True).engines, sandbox=sandbox)) == []


def test_a_confined_bot_cannot_have_its_own_code_installed():
    program("bwrap")
    write("bot/main.py", KAGGLE_AGENT)
    write("bot/requirements.txt", "./evil")
    with pytest.raises(InputError, match="only packages from the index"):
        admitted("b=bot", sandbox=True, install=True)


def model(name, shape, weights):
    """A linear policy."""
    from onnx import TensorProto, helper, numpy_helper, save

    nodes = [
        helper.make_node("Flatten", ["in"], ["flat"]),
        helper.make_node("MatMul", ["flat", "w"], ["out"]),
    ]
    ports = [
        [helper.make_tensor_value_info(port, TensorProto.FLOAT, size)]
        for port, size in [("in", ["n", *shape]), ("out", ["n", 7])]
    ]
    graph = helper.make_graph(
        nodes, "g", *ports, [numpy_helper.from_array(weights.reshape(-1, 7).astype("f"), "w")]
    )
    save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8), name)
    return name


@pytest.mark.parametrize(
    ("shape", "cell", "sign", "key"),
    [
        ((6, 7, 2), (5, 2, 1), 1, ""),
        ((2, 6, 7), (1, 5, 2), 1, ""),
        ((3, 6, 7), (0, 0, 2), 1, ":planes=openspiel"),
        ((6, 7), (5, 2), -1, ":planes=alphazero"),
        ((84,), (5 * 14 + 2 * 2 + 1,), 1, ":planes=pettingzoo"),
    ],
)
def test_a_model_is_given_its_planes(shape, cell, sign, key):
    """It answers f only if it sees the first player's disc at the bottom of c."""
    weights = np.zeros((*shape, 7))
    weights[(*cell, 5)] = sign
    engines = admitted("random", model("net.onnx", shape, weights) + key).engines
    assert games_of(engines, ("c",), games=1)[0].moves[1] == "f"


def test_an_ambiguous_model_is_told_the_key():
    with pytest.raises(InputError, match=r"\A[^\n]*:planes=pettingzoo or :planes=channels"):
        admitted(model("net.onnx", (84,), np.zeros((84, 7))))


@pytest.mark.parametrize(
    "files",
    [
        {
            "main.py": "def pick(observation, configuration, loud=True):\n    return "
            "observation.board.index(0)"
        },
        {
            "main.py": "def agent(obs, config):\n    return free(obs.board, 7)\ndef free(cells, n):\n    "
            "return cells.index(0)"
        },
        {
            "main.py": "def agent(obs, config):\n    global plan\n    if obs.step < 2:\n        plan = 0\n   "
            " return obs.board.index(plan)"
        },
        {"main.py": "open('/kaggle_simulations/agent/w.txt')\n" + KAGGLE_AGENT, "w.txt": ""},
        {
            "main.py": "import brain\n"
            "def agent(obs, config):\n    assert brain.seen.setdefault(0, obs.mark) "
            "== obs.mark\n    return obs.board.index(0)",
            "brain.py": "seen = {}",
        },
        {
            "main.py": "from kaggle_environments import make\nfrom "
            "kaggle_environments.envs.connectx.connectx import is_win\n"
            "make('connectx').render()\ndef agent(obs, config):\n"
            "    assert is_win([0] * 35 + [1, 1, 0, 1, 0, 0, 0], 2, 1, config, False)\n"
            "    assert not is_win([0] * 35 + [1, 1, 0, 1, 0, 0, 0], 4, 1, config, False)\n    return "
            "obs.board.index(0)"
        },
    ],
)
def test_kaggles_habits(files):
    for name, text in files.items():
        write(f"bot/{name}", text)
    assert forfeits(games_of(admitted("k=bot", "random").engines, tuple("ddcc"))) == []


def test_an_option_may_name_a_file_from_where_it_was_typed():
    bot = "from arena.sdk import serve\nserve(lambda s, t: open(t.options['W']).read(), options={'W': ''})"
    assert len(admitted(f"{write('src/net.py', bot)}:W={write('ckpt/1.txt', 'd')}").engines) == 1


def test_what_has_long_lain_unused_leaves_the_cache():
    old, recent = (cache_folder("snapshots") / name for name in ("old", "recent"))
    for folder in (old, recent):
        folder.mkdir()
    os.utime(old, (0, recent.stat().st_mtime - (KEPT_DAYS + 1) * 24 * 3600))
    _prune.cache_clear()
    found([packed("x/bot.zip", {"main.py": KAGGLE_AGENT})])
    assert (old.exists(), recent.exists()) == (False, True)


@pytest.mark.parametrize(
    "line",
    [
        "helper @ file:///tmp/helper",
        "helper-1.0.tar.gz",
        "./helper",
        "-e .",
        "--index-url other",
        "helper===${HOME}",
        "helper===../x",
        "helper; os_name == 'a'\n--no-binary helper",
        "helper --no-binary helper",
    ],
)
def test_a_confined_bot_may_name_only_a_package_of_the_index(line):
    with pytest.raises(UnfitError, match="only packages from the index"):
        install_packages([line], "", confined=True)


def test_a_package_that_is_stood_in_for_is_not_declared_however_it_is_spelt():
    kept = ("numpy[extra] >=1.0, <3 ; python_version >= '3.9'", "pygame-menu")
    write("bot/main.py", KAGGLE_AGENT)
    write("bot/requirements.txt", "\n".join([*kept, "PyGame==2.5", "pygame_ce", "Kaggle.Environments>1"]))
    [bot] = find_bots(Settings(engines=(Entry(program="bot", name="bot"),), install=True)).bots
    assert bot.recipe.requirements == kept
