"""Stand-ins for the parts of `kaggle_environments` that agents import, for a Python that
lacks that package.
"""

from __future__ import annotations

import random
import sys
import time
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from arena.sdk.loading import Inert

_NEGAMAX_DEPTH = 4


class Struct(dict[str, Any]):
    """A dictionary whose items are also attributes, as agents write both `obs.board` and `obs["board"]`."""

    def __init__(self, /, *items: Any, **fields: Any) -> None:
        super().__init__(*items, **fields)
        self.__dict__ = self

    def __reduce__(self) -> tuple[type[Struct], tuple[dict[str, Any]]]:
        return Struct, (dict(self),)


def structify(value: Any) -> Any:
    if isinstance(value, dict):
        return Struct({key: structify(each) for key, each in value.items()})
    return [*map(structify, value)] if isinstance(value, list) else value


def play(board: list[int], column: int, mark: int, config: Any) -> None:
    board[column + config.columns * _lowest_free_row(board, column, config)] = mark


def is_win(board: list[int], column: int, mark: int, config: Any, has_played: bool = True) -> bool:
    """Return whether the disc that `mark` has just dropped in the column makes a line.

    If `has_played` is false, return whether a disc dropped there now would make one.
    """
    if has_played:
        row = min(row for row in range(config.rows) if board[row * config.columns + column] == mark)
    else:
        row = _lowest_free_row(board, column, config)

    def run(down: int, right: int) -> int:
        y, x, length = row + down, column + right, 0
        while 0 <= y < config.rows and 0 <= x < config.columns and board[y * config.columns + x] == mark:
            y, x, length = y + down, x + right, length + 1
        return length

    return any(run(y, x) + run(-y, -x) + 1 >= config.inarow for y, x in ((1, 0), (0, 1), (1, 1), (1, -1)))


def random_agent(observation: Any, config: Any) -> int:
    return random.choice([column for column in range(config.columns) if not observation.board[column]])


def _lowest_free_row(board: list[int], column: int, config: Any) -> int:
    return max(row for row in range(config.rows) if not board[row * config.columns + column])


def negamax_agent(observation: Any, config: Any) -> int:
    """Choose a column as Kaggle's built-in opponent `negamax` does, by a search of five plies."""
    column = _search(list(observation.board), observation.mark, _NEGAMAX_DEPTH, config)[1]
    return random_agent(observation, config) if column is None else column


def _search(board: list[int], mark: int, depth: int, config: Any) -> tuple[float, int | None]:
    """Return the value of a position for `mark`, who is to move, and the column that attains it."""
    if not (empty := board.count(0)):
        return 0, None
    free = [column for column in range(config.columns) if not board[column]]
    win = (empty + 1) / 2
    for column in free:
        if is_win(board, column, mark, config, has_played=False):
            return win, column
    best: tuple[float, int | None] = (-len(board), None)
    for column in free:
        if depth > 0:
            play(after := list(board), column, mark, config)
            value = -_search(after, 3 - mark, depth - 1, config)[0]
        else:
            value = win + _neighbours(board, column, mark, config)
        if value > best[0] or (value == best[0] and random.choice([True, False])):
            best = value, column
    return best


def _neighbours(board: list[int], column: int, mark: int, config: Any) -> int:
    """Count the discs of `mark` that a disc dropped in the column would touch.

    Kaggle overlooks a disc below it in the bottom row, and so does this.
    """
    row = _lowest_free_row(board, column, config)
    cells = [(row, x) for x in (column - 1, column + 1) if 0 <= x < config.columns]
    cells += [(y, column) for y in (row - 1, row + 1) if 0 <= y < config.rows - 1]
    return sum(board[y * config.columns + x] == mark for y, x in cells)


_AGENTS = {"random": random_agent, "negamax": negamax_agent}


class Environment(Inert):
    """This is what `make` returns. It has a configuration and the built-in agents, and plays no games."""

    is_agent_moving = False
    """Whether an agent is choosing a move. Only before that is a game that does nothing harmless."""

    def __init__(self, environment: str = "connectx", configuration: Any = None, *_: Any, **__: Any) -> None:
        usual = {"columns": 7, "rows": 6, "inarow": 4, "episodeSteps": 1000, "actTimeout": 2, "timeout": 2}
        self.configuration = Struct(usual, agentTimeout=60, runTimeout=1200)
        self.configuration.update(configuration or {})
        self.name, self.agents = environment, Struct(_AGENTS)

    def __getattr__(self, name: str) -> Any:
        if self.is_agent_moving and name in ("step", "run", "train", "clone"):
            raise RuntimeError("the agent simulates games, which needs the real kaggle-environments")
        return super().__getattr__(name)


class Agent:
    """This wraps a function, a built-in agent's name, a file or source code, as Kaggle's `Agent` does."""

    def __init__(self, raw: Any, environment: Any) -> None:
        self.raw, self.configuration = raw, environment.configuration
        if isinstance(raw, str):
            raw = _AGENTS.get(raw) or get_last_callable(read_file(raw, raw))
        self.agent = raw if callable(raw) else lambda: raw

    def act(self, observation: Any) -> tuple[Any, dict[str, Any]]:
        """Return the agent's action, and a log of how long it took."""
        start = time.perf_counter()
        action = call_agent(self.agent, structify(observation), structify(self.configuration))
        return action, {"duration": round(time.perf_counter() - start, 6), "stdout": "", "stderr": ""}


def call_agent(agent: Callable[..., object], observation: Any, configuration: Any) -> object:
    """Call an agent with as many of the two arguments as it takes."""
    code = getattr(agent, "__code__", None)
    count = code.co_argcount - hasattr(agent, "__self__") if code else 2
    return agent(*(observation, configuration)[:count])


def read_file(path: str, fallback: str | None = None) -> str:
    try:
        with open(path, encoding="utf-8") as file:
            return file.read()
    except (OSError, ValueError):
        if fallback is None:
            raise
        return fallback


def get_last_callable(raw: str, fallback: Any = None, path: str | None = None) -> Any:
    namespace: dict[str, Any] = {}
    try:
        exec(compile(raw, path or "<string>", "exec", dont_inherit=True), namespace)
        return [*filter(callable, namespace.values())][-1]
    except Exception:
        if fallback is None:
            raise
        return fallback


class _Fields(Struct):
    """This stands for Kaggle's `Observation` and `Configuration`, which spell `actTimeout` `act_timeout`."""

    def __getattr__(self, name: str) -> Any:
        first, *rest = name.split("_")
        if (key := first + "".join(map(str.title, rest))) not in self:
            raise AttributeError(name)
        return self[key]


class _MissingPygame:
    """This import hook gives an inert `pygame` to an agent that shares its file with a window."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if name.partition(".")[0] != "pygame":
            return None
        return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        vars(module).update(__getattr__=Inert().__getattr__, __all__=[])


def stand_in_for_pygame() -> None:
    """Make `import pygame` succeed where it is missing, since Kaggle has it."""
    sys.meta_path.append(_MissingPygame())


def install() -> None:
    """Register the stand-in modules, so that `import kaggle_environments` succeeds.

    Their `make` and `evaluate` play no games, since agents use those only to try themselves out.
    """
    public = {"make": Environment, "evaluate": lambda *_, **__: [[0, 0]], "Agent": Agent}
    files = {"read_file": read_file, "get_last_callable": get_last_callable, "structify": structify}
    rules = {"EMPTY": 0, "play": play, "is_win": is_win, "agents": _AGENTS}
    contents: dict[str, dict[str, Any]] = {
        "": {**public, "version": "0", "__version__": "0"},
        ".core": {**public, "Environment": Environment},
        ".agent": {**files, "Agent": Agent},
        ".utils": {**files, "Struct": Struct},
        ".helpers": {"Observation": _Fields, "Configuration": _Fields},
        ".envs": {},
        ".envs.connectx": {},
        ".envs.connectx.connectx": {**rules, "random_agent": random_agent, "negamax_agent": negamax_agent},
    }
    for suffix, names in contents.items():
        name = f"kaggle_environments{suffix}"
        module = sys.modules[name] = ModuleType(name)
        module.__spec__ = ModuleSpec(name, None, is_package=True)
        vars(module).update(names, __path__=[])
        if suffix:
            parent, _, child = name.rpartition(".")
            setattr(sys.modules[parent], child, module)
