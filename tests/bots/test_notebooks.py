"""What a notebook's bot is made of: all that it depends on, and by preference what the notebook writes."""

import json
import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from arena.bots import UnfitError, reading_of, unpack_bot
from arena.sdk import kaggle_stand_in
from entering import KAGGLE_AGENT, admitted, games_of, write
from handing_in import lay_out, notebook
from support import program

AGENT = "def my_agent(obs, config):\n    return {}\n"
FIRST = AGENT.format("W[0]")
NET = "class Net:\n    w = [0]\n    def adopt(self, w):\n        self.keep(w)\n        return self\n"
NET += "    def keep(self, w):\n        self.w = w\n"
SAVE = """import inspect, os
def save(function, file):
    with open(file, "a" if os.path.exists(file) else "w") as f:
        f.write(inspect.getsource(function))
"""


@pytest.fixture(autouse=True)
def _with_stand_ins():
    before = set(sys.modules)
    kaggle_stand_in.install()
    yield
    for name in set(sys.modules) - before:
        if name.startswith("kaggle_environments"):
            del sys.modules[name]


def opened(*cells):
    folder = unpack_bot(write("bot.ipynb", notebook(*cells)))
    return Path(folder), reading_of(folder)


def answer_of(path):
    *_, agent = filter(callable, runpy.run_path(str(path)).values())
    return agent(None, None)


@pytest.mark.parametrize(
    "cells",
    [
        [NET, "net = Net()\nsame = net.adopt([3])", AGENT.format("net.w[0]")],
        [NET, "net = Net()\nbots = {'best': net}", AGENT.format("bots['best'].w[0]"), "net.keep([3])"],
        ["W = [0]\ndef fill(table):\n    table[0] = 3\n    return 1\ndone = fill(W)", FIRST],
        ["T = [[0]]\nfor row in T:\n    row[0] += 3", AGENT.format("T[0][0]")],
        ["T = [[0]]\nrow = T[0]\nrow.insert(0, 3)", AGENT.format("T[0][0]")],
        ["W = [1, 3]\ndel W[0]", FIRST],
        ["import heapq\nW = [5, 3]\nheapq.heapify(W)", FIRST],
        ["import numpy as np\nW = np.zeros(1)\nnp.copyto(W, 3)", FIRST],
        ["W = [0]\nif W:\n    W = [3]", FIRST],
        ["W = [0]\nwhile W[0] < 3:\n    W[0] += 1", FIRST],
        ["import json\nwith open('w.json') as f:\n    W = json.load(f)", FIRST],
        ["%%writefile w.json\n[3]", "import json\nW = json.load(open('w.json'))", FIRST],
        [
            "try:\n    import absent\n    W = [0]\nexcept ImportError:\n    !pip install absent\n    W = [3]",
            FIRST,
        ],
        ["def inner():\n    global W\n    W = [3]\ndef outer():\n    inner()\nouter()", FIRST],
        ["def evaluate(n):\n    return n + 1\nW = [evaluate(2)]", FIRST],
        ["class Rules:\n    n = 3\nenv = Rules()", AGENT.format("env.n")],
        ["def fitness(n):\n    W[0] = n\nW = [0]\nfitness(3)", FIRST],
        ["exec('W = [3]')", FIRST],
        ["W = [3]", AGENT.format("W.append(0) or W[0]"), "def go():\n    my_agent(env, 0)\ngo()"],
        ["if __name__ == '__main__':\n    W = [3]", FIRST],
        ["W = [0]", FIRST, "def later():\n    return N\nN = 3\nW = [later()]\nN = 0"],
        [
            "from kaggle_environments import make\nenv = make('connectx')",
            "W = [env.configuration.columns // 2]",
            FIRST,
        ],
        ["%%capture\n%%time\n  W = [3]", "%%timeit\nW = [0]", "%%bash\nW=0\nfor a in b; do :; done", FIRST],
        [
            "W = [3]\nimport absent\nclass Plot(absent.Base): pass\ndata = absent.load()",
            "def f(): data",
            FIRST,
        ],
        ["W = [0]\nfor i in range(4):\n    W[0] = i", FIRST, "for i in range(9):\n    1 / 0"],
        ["W = [3]", FIRST, "import matplotlib.pyplot as plt\nplt.plot(W, 1 / 0)\nprint(W, 1 / 0)"],
    ],
)
def test_what_the_agent_depends_on_is_kept_and_nothing_else_stops_it(cells):
    write("w.json", "[3]")
    folder, reading = opened(*cells)
    assert (answer_of(folder / "main.py"), reading.doubts) == (3, [])


@pytest.mark.parametrize(
    ("cells", "name"),
    [
        (['%%writefile "submission.py"\n' + AGENT.format(3)], "submission.py"),
        (["# For Colab\n%%writefile /content/submission.py\n" + AGENT.format(3)], "submission.py"),
        (["%%file ./a.py\nW = [3]", "%%writefile /kaggle/working/a.py --append\n" + FIRST], "a.py"),
        (["%%writefile 'my bot.py'\n" + AGENT.format('len("""\n>>> """) - 2')], "my bot.py"),
        (["%%writefile requirements.txt\nnumpy", AGENT.format(3)], "main.py"),
        (
            [SAVE, AGENT.format(3), "def other(obs, config):\n    return 0", "save(my_agent, 'a.py')"],
            "main.py",
        ),
        ([SAVE, "W = [3]", FIRST, "save(my_agent, 'submission.py')", "W = [0]"], "main.py"),
        (
            [SAVE, "%%writefile submission.py\nW = [3]", "W = [0]", FIRST, "save(my_agent, 'submission.py')"],
            "submission.py",
        ),
        (
            [
                "N = 3\ntext = f'W = [{N}]\\n'\ntext += " + repr(FIRST),
                "open('submission.py', 'w').write(text)",
            ],
            "submission.py",
        ),
        (
            [
                FIRST,
                "with open('a.py', 'w') as f:\n    print('W = [3]', file=f)\n"
                "    for g in [my_agent]:\n        f.write(getsource(g))",
            ],
            "a.py",
        ),
    ],
)
def test_the_file_that_a_notebook_writes_out_wins(cells, name):
    folder, reading = opened(*cells)
    assert [path.name for path in folder.glob("*.py")] == [name]
    assert (answer_of(folder / name), reading.doubts) == (3, [])


def test_a_written_helper_is_not_taken_for_the_bot():
    cells = ["%%writefile table.py\nW = [5]", "from table import W", FIRST]
    engines = admitted(write("bot.ipynb", notebook(*cells)), "random").engines
    assert games_of(engines, games=1)[0].moves[0] == "f"


@pytest.mark.parametrize(
    ("cells", "doubt"),
    [
        (
            [AGENT.format(0), "open('submission.py', 'w').write(str(weights()))"],
            "submission.py that cell 2 writes",
        ),
        (
            ["W = [0]\nW[0] = 3", "open('submission.py', 'w').write(f'W = {W}')"],
            "submission.py that cell 2 writes",
        ),
        (
            [SAVE, AGENT.format(3), "save(my_agent, 'submission.py')", AGENT.format(0)],
            "the my_agent of cell 4",
        ),
        (["f = open('submission.py', 'w')\nf.write('W = ')\njson.dump(W, f)"], "submission.py that cell 1"),
        (["a = 'a'\n" + "a += a\n" * 99, "open('submission.py', 'w').write(a)"], "submission.py that cell 2"),
        (["%run tables.py", FIRST], "without code in cell 1"),
        (
            ["Q = {}\ndef train():\n    Q[0] = 1\ndef best(board):\n    return Q[0]", "train()"],
            "code in cell 2",
        ),
    ],
)
def test_what_only_running_the_notebook_would_tell_is_in_doubt(cells, doubt):
    assert doubt in " ".join(opened(*cells)[1].doubts)


def test_a_notebook_with_no_kaggle_agent_keeps_every_definition_and_what_it_needs():
    folder, reading = opened(
        "ORDER = []\nfor n in (3, 2):\n    ORDER.append(n)\nboard = [0]",
        "class Bot:\n    def move(self):\n        return ORDER[0]\ndef minimax(depth):\n    return board[0]",
        "while True:\n    board[0] = int(input())",
        "def play_many():\n    raise SystemExit\nresults = play_many()\ndef plot():\n    return results",
        "TABLE = [0]\nTABLE.extend(open('absent'))\ndef lookup():\n    return TABLE[0]",
    )
    names = runpy.run_path(str(folder / "main.py"))
    assert (names["Bot"]().move(), names["minimax"](1), reading.agent) == (3, 0, "")
    assert "TABLE" not in names, "half of a table would play in silence"


def test_a_function_with_an_agents_name_hides_no_class_from_a_search():
    folder, _ = opened("class Bot(dict): pass\ndef make_agent(n): pass\ndef mean(rewards): pass")
    assert (folder / "main.py").read_text().startswith("class Bot(dict):")


def test_a_notebook_of_format_3_is_read():
    cell = {
        "cell_type": "code",
        "input": [AGENT.format(3)],
        "outputs": [],
        "language": "python",
        "metadata": {},
    }
    document = {"nbformat": 3, "nbformat_minor": 0, "metadata": {}, "worksheets": [{"cells": [cell]}]}
    assert answer_of(Path(unpack_bot(write("old.ipynb", json.dumps(document))), "main.py")) == 3


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        *(
            (text, "is damaged")
            for text in ("", "[]", "3", '{"cells": 1}', '{"cells": [{}]}', '{"nbformat": 9}')
        ),
        ('{"cells": [{"cell_type": "code", "source": 1}]}', "is damaged"),
        pytest.param(notebook("x = 1\n" * 5001), "more than 5,000", id="statements"),
        pytest.param(notebook("!ls\n" * 3000), "too many of IPython's lines", id="magics"),
        (notebook("%%writefile ../out.py\n"), "leads out"),
    ],
)
def test_a_bad_notebook_gets_one_message(text, cause):
    with pytest.raises(UnfitError, match=cause):
        unpack_bot(write("bad.ipynb", text))


def test_reading_a_notebook_runs_nothing_and_leaves_the_home_folder_alone(tmp_path):
    (home := tmp_path / "home").mkdir()
    write("bot.ipynb", notebook("!touch ran\nW = [open('ran', 'w')]", "%%bash\ntouch ran", FIRST))
    code = "from arena.bots import unpack_bot; unpack_bot('bot.ipynb')"
    subprocess.run([sys.executable, "-c", code], env=os.environ | {"HOME": str(home)}, check=True)
    assert (os.listdir(), os.listdir(home)) == (["bot.ipynb"], [])


def test_marking_without_the_extra_stops_and_marks_nobody():
    program("bwrap")
    lay_out({"ann/hw.ipynb": notebook(KAGGLE_AGENT), "bo/bot.py": KAGGLE_AGENT})
    code = "import sys; sys.modules['nbformat'] = None; from arena.cli import main; main()"
    words = ["mark", "download", "--against", "random=50", "--out", "marks"]
    done = subprocess.run([sys.executable, "-c", code, *words], capture_output=True, text=True)
    assert done.returncode == 1
    assert (
        'hw.ipynb needs nbformat and IPython. In the arena\'s checkout, run: pip install ".[notebook]"'
        in done.stderr
    )
    assert not list(Path().glob("marks/*.csv"))
