"""`choose_action(observation, ..., action_mask)`, as a function or a method, on PettingZoo's planes."""

from __future__ import annotations

from inspect import Parameter, signature
from types import SimpleNamespace
from typing import Any

import numpy as np

from arena.sdk import State, Turn
from arena.sdk.loading import Inert

SIGNS = r"def choose_action\(\s*(self\s*,\s*)?obs\w*[^)]*action_mask"
GAMES = ["connect4"]
agents: dict[int, Any] = {}


def called(function: Any, *first: Any, **offered: Any) -> Any:
    """With those of `offered` that it takes, and None for anything else that it needs."""
    rest = [
        each
        for each in [*signature(function).parameters.values()][len(first) :]
        if each.kind < Parameter.VAR_POSITIONAL
    ]
    return function(
        *first,
        **{
            each.name: offered.get(each.name)
            for each in rest
            if each.name in offered or each.default is each.empty
        },
    )


def choose(bot: Any, state: State, turn: Turn) -> Any:
    if turn.seat not in agents:
        own = [
            each for each in vars(bot).values() if isinstance(each, type) and each.__module__ == bot.__name__
        ]
        classes = [each for each in own if hasattr(each, "choose_action")]
        env = SimpleNamespace(agents=["player_0", "player_1"], action_space=Inert)
        agents[turn.seat] = (
            called(classes[-1], env=env, player_name=env.agents[turn.seat - 1]) if classes else bot
        )
    mask = np.array([move in state.legal_moves() for move in state.game.actions], np.int8)
    return called(agents[turn.seat].choose_action, state.to_array(), action_mask=mask, reward=0.0)
