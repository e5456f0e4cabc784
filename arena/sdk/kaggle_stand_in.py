"""Stand-ins for the parts of `kaggle_environments` that agents import, for a Python that
lacks that package.
"""

from __future__ import annotations

import random
import sys
from types import ModuleType
from typing import Any

from arena.sdk.loading import Inert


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


def install() -> None:
    """Register the stand-in modules, so that `import kaggle_environments` succeeds.

    Their `make` and `evaluate` do nothing, since agents use those only to try themselves out.
    """
    contents: dict[str, dict[str, Any]] = {
        "": {"make": Inert, "evaluate": lambda *_, **__: [[0, 0]], "agent": Inert, "version": "0"},
        ".utils": {"Struct": Struct, "structify": structify},
        ".envs": {},
        ".envs.connectx": {},
        ".envs.connectx.connectx": {"EMPTY": 0, "play": play, "is_win": is_win, "random_agent": random_agent},
    }
    for suffix, names in contents.items():
        name = f"kaggle_environments{suffix}"
        module = sys.modules[name] = ModuleType(name)
        vars(module).update(names, __path__=[])
        if suffix:
            parent, _, child = name.rpartition(".")
            setattr(sys.modules[parent], child, module)
