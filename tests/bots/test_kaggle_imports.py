"""Agents that import from Kaggle's package, or pygame, play where those are missing."""

import random
from importlib.util import find_spec

import pytest

from arena.errors import InputError
from arena.sdk.kaggle_stand_in import Struct, negamax_agent, play
from entering import admitted, games_of, write

pytestmark = pytest.mark.skipif(bool(find_spec("kaggle_environments")), reason="the real package is here")
RULES = "kaggle_environments.envs.connectx"


@pytest.mark.parametrize(
    ("start", "move"),
    [
        (f"from {RULES}.connectx import negamax_agent, random_agent", "negamax_agent(obs, config)"),
        (f"from {RULES} import connectx", "connectx.agents['negamax'](obs, config)"),
        ("from kaggle_environments import *", "Agent('negamax', make('connectx')).act(obs)[0]"),
        (
            "from kaggle_environments.agent import Agent",
            "Agent(lambda o: 0, __import__('kaggle_environments').make()).act(obs)[0]",
        ),
        (
            "from kaggle_environments.helpers import Configuration",
            "Configuration(config).episode_steps - 1000",
        ),
        ("import pygame.font\nfrom pygame.locals import *\npygame.init()", "0"),
    ],
)
def test_an_agent_plays_with_what_it_imports(start, move):
    bot = write("bot.py", f"{start}\ndef agent(obs, config):\n    return {move} if obs.step else 0\n")
    [game] = games_of(admitted(bot, "random").engines, tuple("agagab"), games=1)
    assert (game.moves[6:], game.end) == (["a"], "win")


def test_an_agent_that_simulates_games_is_stopped_and_does_not_play_blind():
    code = "from kaggle_environments import make\nenv = make('connectx')\nenv.run([])\n"
    with pytest.raises(InputError, match="needs the real kaggle-environments"):
        admitted(write("bot.py", code + "def agent(obs, config):\n    env.step([0, 0])\n    return 0"))


def test_negamax_plays_the_game_that_kaggles_own_does_from_the_same_seed():
    config, board, moves = Struct(columns=7, rows=6, inarow=4), [0] * 42, ""
    random.seed(1)
    for ply in range(8):
        column = negamax_agent(Struct(board=board, mark=ply % 2 + 1), config)
        play(board, column, ply % 2 + 1, config)
        moves += str(column)
    assert moves == "65465566"
