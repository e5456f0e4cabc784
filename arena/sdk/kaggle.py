"""Running a Kaggle ConnectX agent, by calling it as Kaggle does. The arena sends these commands:

    load SEED COLUMNS ROWS INAROW [FUNCTION]    answered by `loaded`, or `loaded no agent: REASON`
    act MARK TIMEOUT_MS RESERVE_MS CELLS        answered by `action RESULT`
    recall MARK TIMEOUT_MS RESERVE_MS CELLS     answered by `recalled`
    quit

`recall` shows the agent its first turn when an opening has skipped it. The agent's move is thrown away.
"""

from __future__ import annotations

import operator
import random
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from typing import Any

from arena.sdk.channel import Pipes
from arena.sdk.kaggle_stand_in import Environment, Struct, call_agent, install, stand_in_for_pygame
from arena.sdk.loading import Submission, restore_old_names
from arena.text import printable

_KEEPS_STATE = re.compile(rb"""\b(global|nonlocal) \w|\.step\b|["']step["']|sum\([^()\n]*board""")
"""Matches the source of an agent that keeps state or counts turns, and so may set itself up on its first."""


class _NoAgentError(Exception):
    pass


def host(path: str) -> None:
    """Answer the arena's commands with the Kaggle agent in the file `path`, until told to quit."""
    channel = Pipes()
    with open(path, "rb") as file:
        source = file.read()
    restore_old_names(source)
    if not find_spec("kaggle_environments"):
        install()
    stand_in_for_pygame()
    submission = Submission(path, tolerant=False)
    while (words := channel.receive()) and words[0] != "quit":
        if words[0] == "load":
            seed, columns, rows, inarow = map(int, words[1:5])
            size = {"columns": columns, "rows": rows, "inarow": inarow}
            try:
                agent = _load(submission, seed, " ".join(words[5:]))
            except _NoAgentError as error:
                channel.send(f"loaded no agent: {printable(str(error))}")
                return
            channel.send("loaded")
        elif words[0] == "recall":
            if _KEEPS_STATE.search(source):
                with suppress(Exception):
                    _act(agent, path, size, *words[1:])
                _seed(seed)
            channel.send("recalled")
        elif words[0] == "act":
            channel.send(f"action {_action_text(_act(agent, path, size, *words[1:]))}")


def _load(submission: Submission, seed: int, function: str) -> Callable[..., object]:
    """Run the agent's file afresh, and return the callable named `function`, or else the last that it
    defines.

    The file runs in an empty namespace, so that its `__main__` guard does not fire. Raises `_NoAgentError` if
    there is no such callable.
    """
    namespace: dict[str, Any] = {}
    _seed(seed)
    Environment.is_agent_moving = False
    submission.forget()
    submission.run(submission.path, namespace)
    _seed(seed)
    callables: dict[str, Callable[..., object]] = {
        name: value for name, value in namespace.items() if callable(value)
    }
    if not callables:
        raise _NoAgentError("defines no function, so it is no Kaggle agent.")
    if function and function not in callables:
        raise _NoAgentError(f"has no function {function!r}. It has: {', '.join(list(callables)[-20:])}.")
    return callables[function or list(callables)[-1]]


def _seed(seed: int) -> None:
    random.seed(seed)
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(seed)


def _act(agent: Callable[..., object], path: str, size: dict[str, int], *request: str) -> object:
    mark, timeout, reserve, cells = request
    observation = Struct(
        remainingOverageTime=_seconds(reserve),
        step=len(cells) - cells.count("0"),
        board=[int(cell) for cell in cells],
        mark=int(mark),
    )
    configuration = Struct(
        size,
        episodeSteps=1000,
        actTimeout=_seconds(timeout),
        runTimeout=1200,
        agentTimeout=60,
        timeout=_seconds(timeout),
        __raw_path__=path,
    )
    Environment.is_agent_moving = True
    return call_agent(agent, observation, configuration)


def _seconds(milliseconds: str) -> float:
    whole, rest = divmod(int(milliseconds), 1000)
    return int(milliseconds) / 1000 if rest else whole


def _action_text(result: Any) -> str:
    """Return an agent's result as the text of an `action` line, which is normally a column's number.

    None counts as column 0. Anything else that is not a whole number is described, for the referee to refuse.
    """
    if result is None:
        return "0"
    if type(result).__name__ not in ("bool", "bool_"):
        with suppress(TypeError, ValueError):
            return str(operator.index(result))
    return f"{printable(repr(result), 60)} (a {type(result).__name__}, not an int)"
