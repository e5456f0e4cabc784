"""The adapter for a bot with a function or method `choose_action(observation, ..., action_mask)`.

The observation is the planes that PettingZoo's Connect Four gives.
"""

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


def call_with(function: Any, *first: Any, **offered: Any) -> Any:
    """Call `function` with the arguments `first`, and with those keywords of `offered` that it accepts.

    Any other parameter that has no default is passed None.
    """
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
            call_with(classes[-1], env=env, player_name=env.agents[turn.seat - 1]) if classes else bot
        )
    mask = np.array([move in state.legal_moves() for move in state.game.actions], np.int8)
    return call_with(agents[turn.seat].choose_action, state.to_array(), action_mask=mask, reward=0.0)
