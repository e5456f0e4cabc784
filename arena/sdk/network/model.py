"""This module runs an ONNX model on positions, whatever its batch, and tells its outputs apart."""

from __future__ import annotations

import os
from contextlib import suppress
from functools import lru_cache
from math import prod
from typing import Any, NamedTuple

import numpy as np
import onnxruntime

from arena.errors import InputError
from arena.games import Game
from arena.games.arrays import first_array
from arena.sdk.layouts import Board, Input, Layout
from arena.sdk.network.faults import fault_in_policy
from arena.sdk.network.positions import Positions

_MOST_DIMENSIONS = 8
_LARGEST_BATCH = 65_536


class Outputs(NamedTuple):
    """This holds a model's answers as it gave them, with a row for each position."""

    policy: Any
    values: dict[str, Any]
    """Each output that has the shape of a value, by name: one number, three, or one for each seat."""


class Network:
    """A network is an ONNX model that rates the actions of a game. Its methods raise `InputError`."""

    def __init__(self, path: str | bytes) -> None:
        settings = onnxruntime.SessionOptions()
        settings.intra_op_num_threads = settings.inter_op_num_threads = 1
        settings.log_severity_level = 4  # Every error is also raised, and is reported from there.
        try:
            self._session = onnxruntime.InferenceSession(path, settings, ["CPUExecutionProvider"])
        except Exception as error:
            raise InputError(f"it is no ONNX model that can be run. Export it again. {error}") from None
        self.size = len(path) if isinstance(path, bytes) else _bytes_of(path)
        """About how many bytes the model's weights take."""
        ports = self._session.get_inputs()
        if not (ports and 0 < len(ports[0].shape) <= _MOST_DIMENSIONS):
            raise InputError("export it with the board as its first input.")
        self._board, *self._masks = ports
        self._names = [port.name for port in self._session.get_outputs()]
        self._is_batched = self._takes_many = False
        self._fixed_batch = 0
        self.names_action = False
        """Whether the model has been seen to answer with one action, and not with a value for each."""

    def input_for(self, game: Game) -> Input:
        """Prepare to rate positions of this game, and return the input that one position must fit."""
        shape = [size if isinstance(size, int) and size > 0 else None for size in self._board.shape]
        first = shape[0]
        if first is None:
            self._is_batched = len(shape) > 1 and shape != [None, None]
        else:
            self._is_batched = len(shape) > 1 and (
                first == 1 or len(shape) > 3 or self._answers_for_each(first, len(game.actions))
            )
        self._fixed_batch = (first or 0) if self._is_batched else 1
        if self._fixed_batch > _LARGEST_BATCH:
            raise InputError(f"export it with a batch of at most {_LARGEST_BATCH:,} positions.")
        self._takes_many = not self._fixed_batch
        self._value_sizes = (1, 3, game.seats)
        self._shapes: dict[Layout, list[int]] = {}
        self._input = Input(tuple(shape[self._is_batched :]), Board(*first_array(game).shape))
        return self._input

    def _answers_for_each(self, count: int, actions: int) -> bool:
        """Return whether an output holds the answers to `count` positions, which shows a fixed batch."""
        return any(
            port.shape[:1] == [count]
            and prod(size if isinstance(size, int) else 0 for size in port.shape[1:])
            in ((actions, 1) if "int" in port.type and count != actions else (actions,))
            for port in self._session.get_outputs()
        )

    @property
    def most_at_once(self) -> int | None:
        """How many positions one call of the model takes, or None if it has taken any number so far."""
        return None if self._takes_many else self._fixed_batch or 1

    def ratings(self, positions: Positions, layout: Layout) -> tuple[Any, str]:
        """Return the policy's number for each action in each position, and any fault in those numbers.

        An illegal action has minus infinity.
        """
        policy, lowest = self.outputs(positions, layout).policy.astype(float), np.finfo(float).min
        ratings = np.where(positions.legal, np.fmax(policy, lowest), -np.inf)
        return ratings, fault_in_policy(policy, positions.legal)

    def outputs(self, positions: Positions, layout: Layout) -> Outputs:
        """Run the model on the positions, in as many calls as it needs."""
        if layout not in self._shapes:
            self._shapes[layout] = self._input.shape_for(layout) or [size or 1 for size in self._input.shape]
        boards, legal = positions.laid_out(layout).reshape(-1, *self._shapes[layout]), positions.legal
        step = self._fixed_batch or 1
        if len(boards) <= step:
            return self._run(boards, legal)
        if self._takes_many:
            # Some models declare a batch of any size, and yet work only on one position.
            with suppress(InputError):
                return self._run(boards, legal)
        parts = [
            self._run(boards[at : at + step], legal[at : at + step]) for at in range(0, len(boards), step)
        ]
        self._takes_many = False
        return Outputs(
            np.concatenate([part.policy for part in parts]),
            {name: np.concatenate([part.values[name] for part in parts]) for name in parts[0].values},
        )

    def _run(self, boards: Any, legal: Any) -> Outputs:
        wanted, actions = legal.shape
        count = self._fixed_batch or wanted
        if count > wanted:
            boards, legal = (np.resize(each, (count, *each.shape[1:])) for each in (boards, legal))
        try:
            feeds = {self._board.name: _typed(boards if self._is_batched else boards[0], self._board)}
            for mask in self._masks:
                leading = [count, *[1] * len(mask.shape)][: max(len(mask.shape) - 1, 0)]
                feeds[mask.name] = _typed(legal.reshape(*leading, actions), mask)
            named = zip(self._names, self._session.run(self._names, feeds), strict=True)
        except Exception as error:
            raise InputError(f"it cannot be run on a board and a mask of legal moves. {error}") from None
        outputs = {name: each for name, each in named if isinstance(each, np.ndarray)}
        for name, output in outputs.items():
            if output.size == count * actions and output.dtype.kind in "biuf":
                values = {
                    other: each.reshape(count, -1)[:wanted]
                    for other, each in outputs.items()
                    if other != name and each.dtype.kind == "f" and each.size / count in self._value_sizes
                }
                return Outputs(output.reshape(count, actions)[:wanted], values)
        for output in outputs.values():
            if output.size == count and output.dtype.kind in "iu":
                if output.min() < 0 or output.max() >= actions:
                    raise InputError(f"it names an action that is not from 0 to {actions - 1}.")
                self.names_action = True
                return Outputs(-abs(np.arange(actions) - output.reshape(count, 1)[:wanted].astype(int)), {})
        raise InputError(
            f"export it with an output that has a value for each of the {actions} moves, or that is "
            "the index of one as an integer."
        )


def _bytes_of(path: str) -> int:
    """Return the size of a model's file, with that of the file in which PyTorch puts its weights."""
    return sum(os.path.getsize(each) for each in (path, f"{path}.data") if os.path.isfile(each)) or 1


def _typed(array: Any, port: Any) -> Any:
    return array.astype(_dtype_of(port.type), order="C")


@lru_cache
def _dtype_of(tensor: str) -> Any:
    kind = tensor.removeprefix("tensor(").removesuffix(")")
    return np.dtype("float32" if kind == "float" else kind)
