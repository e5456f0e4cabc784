"""A repository is one bot, a class is several, and a window or a test is never a bot's main file."""

import os
import shutil

import pytest

from arena.bots.base.purpose import purpose_of
from entering import KAGGLE_AGENT, admitted, found, write

RULES = "def free(cells):\n    return [c for c in range(7) if not cells[c]]\n"
PLAYER = "from rules import free\ndef best_move(cells):\n    return free(cells)[0]\n"
WINDOW = "import pygame\npygame.display.set_mode((7, 6))\n"
CONSOLE = "while True:\n    print(int(input('Column? ')))\n"
CODINGAME = "input()\nwhile True:\n    for _ in range(8):\n        input()\n    print(4)\n"


def folder_of(files, name="repo"):
    for path, text in files.items():
        write(f"{name}/{path}", text)
    return name


@pytest.mark.parametrize(
    ("name", "text", "purpose"),
    [
        ("a.py", WINDOW, "window"),
        ("a.py", CONSOLE, "console game"),
        ("a.py", CODINGAME, ""),
        ("a.py", "import sys\nprint('choose', file=sys.stderr)\n" + CODINGAME, ""),
        ("train.py", CODINGAME, ""),
        ("a.py", "from flask import Flask\napp = Flask('a')", "server"),
        ("a.py", WINDOW + "print('ugiok')", ""),
        ("train_dqn.py", "print(1)", "training script"),
        ("constraints.py", RULES, ""),
        ("test_rules.py", "", "test"),
        ("contest.py", RULES, ""),
        ("a.cpp", 'int main() { int c; std::cout << "Enter a column"; std::cin >> c; }', "console game"),
        ("a.cpp", "int main() { int c; while (std::cin >> c) std::cout << c; }", ""),
        ("A.java", "class A { void main() { new JFrame(); } }", "window"),
        ("a.js", "document.getElementById('a')", "web page"),
    ],
)
def test_what_a_program_is_for(name, text, purpose):
    assert purpose_of(os.path.abspath(write(name, text))) == purpose


@pytest.mark.parametrize(
    "files",
    [
        {"rules.py": RULES, "player.py": PLAYER, "demo.py": "import rules", "selftest.py": "import rules"},
        {"rules.py": RULES, "brain.py": PLAYER, "versus.py": "import rules\n" + CONSOLE},
        {"README.md": "", "backend/ai.py": RULES, "frontend/page.js": "document.body"},
        {"README.md": "", "src/ai.py": RULES},
        {".gitignore": "", "alphazero/net.py": RULES, "mcts/tree.py": RULES},
        {
            "ai.py": RULES,
            "gui.py": WINDOW,
            "train.py": "def load_agent(path): pass",
            "Makefile": "a:\n\tfalse",
        },
        {"ai.py": RULES, "Makefile": "test:\n\tfalse", "fast/table.c": ""},
        {"README.md": "", "FlaskApp/ai.py": RULES, "ReactApp/page.js": "document.body"},
    ],
)
@pytest.mark.parametrize("packed", [False, True])
def test_a_python_repository_is_one_bot_to_be_searched(files, packed):
    folder_of(files)
    [bot] = found([shutil.make_archive("repo", "zip", ".", "repo") if packed else "repo"]).bots
    assert (bot.name, bot.has_main, bot.optional) == ("repo", False, False)
    assert sorted(bot.search_in) == sorted(name for name in files if name.endswith(".py"))


@pytest.mark.parametrize(
    "files",
    [
        {"ann.py": PLAYER, "bob.py": PLAYER, "rules.py": RULES},
        {"ann.py": PLAYER, "bob.py": PLAYER, "rules.py": RULES, "gui.py": WINDOW, "play.py": CONSOLE},
        {"ann.py": RULES, "bob.py": "def other(): pass"},
        {"ann.py": CODINGAME, "bob.py": CODINGAME},
        {"ann.py": KAGGLE_AGENT, "bob.py": "def agent(obs:"},
        {"ann/player.py": RULES, "ann/main.py": WINDOW, "bob/player.py": RULES, "bob/main.py": WINDOW},
        {"bot1.py": PLAYER, "bot2.py": PLAYER, "rules.py": RULES},
    ],
)
def test_a_class_is_several_although_it_is_kept_like_a_repository(files):
    folder_of(files | {"README.md": "", "requirements.txt": "", ".git/HEAD": "", ".gitignore": ""})
    entrants = found(["repo"])
    names = {bot.name for bot in [*entrants.bots, *entrants.unranked]}
    assert names >= {"ann", "bob"} or names == {"bot1", "bot2"}


@pytest.mark.parametrize("bot", [KAGGLE_AGENT, CODINGAME])
@pytest.mark.parametrize("main", [WINDOW, CONSOLE])
def test_a_game_called_main_is_not_taken_for_the_bot_beside_it(bot, main):
    entrants = found([f"me={folder_of({'main.py': main, 'brain.py': bot, 'setup.sh': 'pip install a'})}"])
    assert (os.path.basename(entrants.bots[0].files[0]), entrants.bots[0].has_main) == ("brain.py", True)
    assert entrants.notes == []


def test_starter_code_is_not_searched():
    folder_of({"rules.py": RULES, "game.py": CONSOLE}, "starter")
    [bot] = found([f"me={folder_of({'mine.py': PLAYER})}"], with_="starter").bots
    assert (bot.search_in, bot.has_main) == (("mine.py",), False)


def test_the_opponent_in_a_projects_tests_is_no_second_bot():
    own = "import rules\n" + KAGGLE_AGENT
    folder_of({"README.md": "", "rules.py": RULES, "main.py": own, "test_search.py": own})
    assert [bot.name for bot in found(["repo"]).bots] == ["repo"]


def test_a_repository_that_is_taken_for_several_bots_is_told_how_to_be_one():
    folder_of({"README.md": "", "ann.py": KAGGLE_AGENT, "bob.py": KAGGLE_AGENT})
    assert not any("one project" in note for note in admitted("repo").notes)
    write("repo/cy.py", "def agent(obs, config):\n    return obs.nothing\n")
    entrants = admitted("repo")
    assert entrants.notes[0].endswith("If it is one project, give it a name, as in bot=repo")
    assert entrants.reasons.startswith(f"\n{entrants.notes[0]}\ncy ")


def test_an_adapter_is_not_given_a_python_projects_program_in_c():
    reader = '#include <stdio.h>\nint main() { int c; scanf("%d", &c); }'
    folder_of({"ai.py": RULES + "def best_move(board): pass", "fast.c": reader})
    assert os.path.basename(found(["me=adapter:repo"]).bots[0].files[0]) == "ai.py"
