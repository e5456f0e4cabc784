"""Bots that are a function or a class."""

import json

import pytest

from arena.errors import InputError
from entering import admitted, forfeits, games_of, reasons, write
from support import arena, exported, program

GAME_LOOP = """
import pygame, tkinter
from numpy.gone import stray
name = input("Your name? ")
screen = pygame.display.set_mode((7, 6))
while True:
    try:
        pygame.event.get()
    except:
        pass
"""
# Each plays the first open column, and fails if the board is not as its course gives it.
SHAPES = {
    "minimax": """
import numpy as np
AI_PIECE, PLAYER_PIECE = 2, 1
def minimax(board, depth, alpha, beta, maximizingPlayer):
    print("thinking")
    assert (board[0] != 0).sum() >= (board[5] != 0).sum() and (board == 2).sum() <= (board == 1).sum()
    return np.flatnonzero(board[5] == 0)[0], 0
""",
    "ai_player": """
import numpy as np
class AIPlayer:
    def __init__(self, number):
        self.number = np.int(number)
    def get_alpha_beta_move(self, board):
        assert np.count_nonzero(board) % 2 == self.number - 1 and board[5].any() >= board[0].any()
        return list(board[0]).index(0)
""",
    "computer_player": """
class ComputerPlayer:
    def __init__(self, id, difficulty_level):
        pass
    def pick_move(self, rack):
        assert type(rack) is tuple and len(rack) == 7 and all(column[0] or not column[5] for column in rack)
        return [column[5] for column in rack].index(0)
""",
    "pettingzoo": """
class Agent:
    def __init__(self, env, player_name=None):
        self.space = env.action_space(env.agents[0])
    def choose_action(self, observation, reward=0.0, terminated=False, action_mask=None):
        assert observation.shape == (6, 7, 2) and observation[..., 0].sum() <= observation[..., 1].sum()
        return action_mask.argmax()
""",
}
COURSE_BOARD = """
class Board:
    def __init__(self, heights=(0,) * 7):
        self.heights = heights
    def next_state(self, turn, column):
        return Board(tuple(height + (at == column) for at, height in enumerate(self.heights)))
"""
STUDENT_AGENT = """
from connectfour.agents.agent import Agent
class StudentAgent(Agent):
    def get_move(self, board):
        return 0, [height < 6 for height in board.heights].index(True)
"""
ODD_SHAPE = "def my_go(heights):\n    return [height < 6 for height in heights].index(True)\n"
OWN_ADAPTER = """
FILE = "brain.py"
def choose(bot, state, turn):
    return bot.my_go([state.moves.count(column) for column in "abcdefg"])
"""


def play(*entries, **options):
    engines = admitted(*entries, "random", **options).engines
    assert forfeits(games_of(engines, ("d", "c"), sandbox=options.get("sandbox", False))) == []
    return engines[0]


@pytest.mark.parametrize("shape", SHAPES)
def test_a_known_shape_plays_with_no_flag_past_its_game_loop(shape):
    engine = play(write("bot.py", SHAPES[shape] + GAME_LOOP))
    assert (engine.protocol, engine.recipe.adapter, engine.limit.timed) == ("adapter", shape, False)


def starter():
    write("starter/connectfour/board.py", COURSE_BOARD)
    write("starter/connectfour/agents/agent.py", "class Agent:\n    def __init__(self, name): pass")
    write(
        "starter/connectfour/agents/agent_student.py", STUDENT_AGENT.replace("return 0,", "return 0, 1 / 0,")
    )
    return "starter"


@pytest.mark.parametrize("sandbox", [False, True])
def test_starter_code_lies_over_each_bot_but_not_over_its_own_work(sandbox):
    program("bwrap")
    write("class/ada/agent_student.py", STUDENT_AGENT)
    write("class/ada/connectfour/board.py", "raise SystemExit('tampered')")
    write("class/bob.py", STUDENT_AGENT)
    entrants = admitted("class", with_=starter(), sandbox=sandbox)
    assert ([engine.name for engine in entrants.engines], reasons(entrants)) == (["ada", "bob"], {})
    assert forfeits(games_of(entrants.engines, sandbox=sandbox)) == []


def test_a_course_repository_is_one_bot():
    write(f"{starter()}/connectfour/agents/agent_student.py", STUDENT_AGENT)
    write("starter/setup.py")
    assert play("starter").name == "starter"


def test_a_starter_may_hold_the_main_of_a_compiled_bot():
    program("gcc")
    from entering import FIRST_FIT_C

    write("starter/main.c", f"int choice(void);\nint (*needed)(void) = choice;\n{FIRST_FIT_C}")
    assert play(write("ada.c", "int choice(void) { return 3; }"), with_="starter").name == "ada"


def test_another_shape_is_told_how_and_then_plays_in_the_sandbox_and_on_a_cluster():
    program("bwrap")
    with pytest.raises(InputError, match=r"defines my_go\(heights\).*arena adapt class/ada.py"):
        admitted(write("class/ada.py", ODD_SHAPE))
    write("class/bob/brain.py", ODD_SHAPE)
    write("class/bob/main.py", "input()")
    options = ("--adapter", write("own.py", OWN_ADAPTER), "--sandbox", "--cluster", "local", "--no-report")
    arena("run", "class", *options, "--games", 2, "--out", "run")
    write("class/cy.py", ODD_SHAPE)
    arena("resume", "run", "class", "--no-report")
    assert [game["culprit"] for game in exported("run")] == [None] * 6


def test_a_copied_adapter_plays_and_is_part_of_the_version():
    arena("new", "--adapter", "mine.py")
    first = play(bot := write("bot.py", SHAPES["ai_player"]), adapter="mine.py")
    with open("mine.py", "a") as file:
        file.write("CHANGED = True\n")
    assert play(f"{bot}:adapter=mine.py").version != first.version


@pytest.mark.parametrize(("code", "cause"), [("def", "not valid Python"), ("x = 1", "must define choose")])
def test_a_bad_adapter_is_refused(code, cause):
    with pytest.raises(InputError, match=cause):
        admitted(write("bot.py", ODD_SHAPE), adapter=write("own.py", code))


def test_check_shows_the_board_as_the_bot_is_given_it():
    output = arena("check", write("bot.py", SHAPES["minimax"])).stdout
    assert "board[0]  1 1 0 0 0 0 0\n           board[1]  2 0 0 0 0 0 0" in output


def test_a_notebook_plays_what_it_writes_or_else_what_it_defines():
    def notebook(name, *cells):
        return write(name, json.dumps({"cells": [{"cell_type": "code", "source": [cell]} for cell in cells]}))

    agent = "def act(obs, config):\n    return obs.board.index(EMPTY)\n"
    trying = "!pip install x\nimport absent\nenv = make('connectx')\nenv.run([act, 'random'])"
    written = notebook(
        "a.ipynb", trying, "%%writefile submission.py\nEMPTY = 0", f"%%writefile -a submission.py\n{agent}"
    )
    defined = notebook("b.ipynb", "EMPTY = 0", agent, trying, "def plot(wins):\n    1 / 0")
    assert [play(each).name for each in (written, defined)] == ["a", "b"]


def test_the_bundled_adapters_keep_the_text_that_stored_versions_hold():
    from hashlib import sha256

    from arena.protocols.adapted import bundled_adapters

    text = "".join(adapter.code for adapter in bundled_adapters().values())
    assert sha256(text.encode()).hexdigest()[:16] == "6e3b970c7f108e02"
