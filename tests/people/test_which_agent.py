"""Which function of a notebook or of several scripts plays, and when that is in doubt."""

import runpy
from pathlib import Path

import pytest

from handing_in import lay_out, notebook, taken_in
from support import arena, program

AGENT = "def my_agent(obs, config):\n    return 3\n"
RANDOM = "def agent_random(obs, config):\n    return 0\n"
ORDERED = "def my_agent(obs, config):\n    return ORDER[0]\n"
GUARD = "if __name__ == '__main__':\n    evaluate('connectx', [my_agent, agent_random])\n"
EXPORT = "import inspect\nopen('submission.py', 'w').write(inspect.getsource({}))"
WRITE = "%%writefile submission.py\n"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def handed_in(files, **options):
    lay_out({f"Ann_1_assignsubmission_file/{name}": text for name, text in files.items()})
    return taken_in(**options)


@pytest.mark.parametrize(
    "cells",
    [
        [RANDOM, "files = !ls\n" + AGENT],
        [RANDOM, AGENT + "my_agent?\n??my_agent"],
        [RANDOM, AGENT + "if True:\n    %time my_agent\n"],
        [RANDOM, "!pip install \\\n  numpy\n!echo don't\n" + AGENT],
        [RANDOM, "%%time\n" + AGENT],
        ["ORDER = %time [3]", ORDERED],
        ["!ls\ndef my_agent(obs, config):\n    return (10\n        % 7)"],
        [AGENT, "pip install numpy", "print(1"],
        [AGENT.replace("3", "1"), RANDOM, AGENT],
        [RANDOM, "def best(obs, config):\n    return agent_random(obs, config) + 3"],
        [RANDOM, AGENT.replace("my_agent", "best"), EXPORT.format("best")],
        [RANDOM, AGENT.replace("my_agent", "best"), "agent = best"],
        ["ORDER = []\ndef setup():\n    ORDER.extend([3])\nsetup()", ORDERED],
        ["def setup():\n    global ORDER\n    ORDER = [3]\nsetup()", ORDERED],
        ["ORDER = []\nORDER.append(3)", ORDERED],
        [AGENT, "env = make('connectx')\nobs = env.reset()\nconfig = obs.config\nmy_agent(obs, config)"],
        [AGENT.replace("3", "1"), WRITE + AGENT, RANDOM],
        [AGENT, WRITE + RANDOM, EXPORT.format("my_agent")],
        ["try:\n    from tables import ORDER\nexcept ImportError:\n    ORDER = [3]", ORDERED],
    ],
)
def test_an_ordinary_notebook_plays_its_agent_with_no_doubt(cells):
    found = handed_in({"hw.ipynb": notebook(*cells)})
    assert found.works["Ann"].doubt == ""
    *_, agent = filter(callable, runpy.run_path(found.bots["Ann"].files[0]).values())
    assert agent(None, None) == 3


@pytest.mark.parametrize(
    ("cells", "doubt"),
    [
        ([RANDOM, AGENT.replace("):", ")")], "hw.ipynb has a syntax error in cell 2,"),
        (["ORDER = [0]", "ORDER = [3", ORDERED], "a syntax error in cell 2,"),
        ([AGENT, RANDOM], "plays its function agent_random, but my_agent could be"),
        ([AGENT, "def show(obs, config):\n    print(my_agent(obs, config))"], "function show, but my_agent"),
        (
            [RANDOM, AGENT, EXPORT.format("agent_random")],
            "agent_random, which cell 3 writes out, but my_agent",
        ),
        ([RANDOM, "my_agent = lambda obs, config: 3"], "but the my_agent of cell 2"),
        (
            [RANDOM, "ORDER = [0]", ORDERED, "def go():\n    ORDER[0] = agent_random(env, 0)\ngo()"],
            "without code in cell 4",
        ),
        (["try:\n    ORDER = [int(input())]\nexcept EOFError:\n    pass", ORDERED], "code in cell 1"),
        ([WRITE + RANDOM, AGENT], "up to cell 1 (agent_random), but my_agent"),
        (
            [AGENT, WRITE + RANDOM, "print(inspect.getsource(my_agent))"],
            "up to cell 2 (agent_random), but my_agent",
        ),
        (
            ["ORDER = [0]", ORDERED, "def train():\n    ORDER[0] = env.run()\ntrain()"],
            "without code in cell 3",
        ),
    ],
)
def test_a_notebook_that_may_play_the_wrong_code_is_in_doubt(cells, doubt):
    assert doubt in handed_in({"hw.ipynb": notebook(*cells)}).works["Ann"].doubt


def test_a_broken_notebook_is_not_passed_over_for_its_helper():
    found = handed_in({"hw.ipynb": notebook(AGENT.replace("):", ")")), "tools.py": "N = 1"})
    assert "a syntax error in cell 1," in found.works["Ann"].doubt


def test_a_notebook_that_fails_is_in_doubt_if_code_was_left_out():
    found = handed_in({"hw.ipynb": notebook(AGENT, "prepare()")}, all_fail=True)
    assert "code in cell 2 was left out" in found.works["Ann"].doubt


def test_a_notebook_that_fails_with_all_its_code_is_not_in_doubt():
    work = handed_in({"hw.ipynb": notebook(AGENT)}, all_fail=True).works["Ann"]
    assert work.doubt == ""
    assert [line.reason for line in work.files] == ["the main file, with its function my_agent"]


@pytest.mark.parametrize("script", ["main.py", "evaluate.py"])
@pytest.mark.parametrize("start", ["from agent import my_agent\n", "from agent import *\n"])
def test_a_script_that_evaluates_the_agent_is_in_doubt(script, start):
    found = handed_in({"agent.py": AGENT, script: start + RANDOM + GUARD})
    assert f"It plays {script}, but agent.py could be the bot." in found.works["Ann"].doubt


@pytest.mark.parametrize(
    "main",
    [
        "from parts import agent_random as pick\ndef best(obs, config):\n    return pick(obs, config)\n",
        "import parts\nPICK = parts.agent_random\ndef best(obs, config):\n    return PICK(obs, config)\n",
        "from parts import N\ndef best(obs, config):\n    return N\n",
        "from parts import agent_random\n" + AGENT + GUARD,
    ],
)
def test_a_main_file_that_is_the_bot_plays_with_no_doubt(main):
    assert handed_in({"main.py": main, "parts.py": "N = 3\n" + RANDOM}).played == {"Ann": main}


def test_notebooks_with_broken_cells_are_not_called_copies_for_their_baseline():
    program("bwrap")
    baseline = "def agent_first(obs, config):\n    return obs.board.index(0)\n"
    lay_out({f"{name}/hw.ipynb": notebook(baseline, f"def {name}(obs") for name in ("ann", "bo")})
    arena("mark", "download", "--against", "random=50", "--games", 2, "--no-report", "--out", "marks")
    assert Path("marks/copies.txt").read_text().splitlines() == [
        "No two bots have the same files or moves.",
        "These are in doubt, and were not compared: ann; bo.",
    ]
