"""An engine that plays whichever legal move an ONNX policy network rates highest.

Usage: `python -m arena.sdk.policy FILE`.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from math import prod
from typing import Any

import numpy as np
import onnxruntime

from arena.sdk import Choice, Game, State, Turn, serve


def _signed(state: State) -> Any:
    planes = state.to_array()
    return planes[..., 0] - planes[..., 1]


def _openspiel(state: State) -> Any:
    cells = np.array(state.rows())[::-1]
    return np.stack([cells == 1, cells == 2, cells == 0])


PLANES: dict[str, Callable[[State], Any]] = {
    "pettingzoo": lambda state: state.to_array(),
    "channels": lambda state: np.moveaxis(state.to_array(), -1, 0),
    "openspiel": _openspiel,
    "alphazero": _signed,
}


class _Policy:
    def __init__(self, path: str) -> None:
        settings = onnxruntime.SessionOptions()
        settings.intra_op_num_threads = settings.inter_op_num_threads = 1
        try:
            self._session = onnxruntime.InferenceSession(path, settings, ["CPUExecutionProvider"])
        except Exception as error:
            sys.exit(f"Error: it is no ONNX model that can be run. Export it again. {error}")
        self._board, *self._others = self._session.get_inputs()
        self._shape = [size if isinstance(size, int) else 1 for size in self._board.shape]
        self.planes = "auto"

    def new_game(self, game: Game) -> None:
        """Choose how to encode the board, from the option `planes` or else from the shape of the model's
        input.

        The model is also run once, so that its slow first call is off the clock. If no encoding fits, or
        several do, the process exits with advice.
        """
        shapes = {name: encode(game.start()).shape for name, encode in PLANES.items()}
        wanted = tuple(size for size in self._shape if size > 1)
        fitting = [name for name, shape in shapes.items() if wanted in (shape, (prod(shape),))]
        if self.planes != "auto" and prod(shapes[self.planes]) == prod(wanted):
            fitting = [self.planes]
        elif self.planes != "auto" or not fitting:
            known = ", ".join(f"{name} {shape}" for name, shape in shapes.items())
            sys.exit(f"Error: export it with an input of one of these shapes, and not {wanted}: {known}")
        if len(fitting) > 1:
            sys.exit(
                "Error: its input could be read in two ways. Add "
                f"{' or '.join(f':planes={each}' for each in fitting)}"
            )
        self._encode = PLANES[fitting[0]]
        self._values(game.start())

    def choose(self, state: State, turn: Turn) -> str:
        values = self._values(state)
        return max(state.legal_moves(), key=values.__getitem__)

    def _values(self, state: State) -> dict[str, float]:
        actions, legal = state.game.actions, state.legal_moves()
        feeds = {self._board.name: _typed(self._encode(state).reshape(self._shape), self._board)}
        for mask in self._others:
            feeds[mask.name] = _typed(
                np.array([move in legal for move in actions], ndmin=len(mask.shape)), mask
            )
        for output in self._session.run(None, feeds):
            if np.size(output) == len(actions):
                return dict(zip(actions, np.ravel(output).tolist(), strict=True))
        sys.exit(f"Error: export it with an output that has a value for each of the {len(actions)} moves")


def _typed(array: Any, port: Any) -> Any:
    kind = port.type.removeprefix("tensor(").removesuffix(")")
    return array.astype("float32" if kind == "float" else kind)


if __name__ == "__main__":
    policy = _Policy(sys.argv[1])
    serve(
        policy.choose,
        options={"planes": Choice("auto", *PLANES)},
        load=lambda options: setattr(policy, "planes", options["planes"]),
        new_game=policy.new_game,
    )
