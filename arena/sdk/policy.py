"""An engine that plays whichever legal move an ONNX policy network rates highest.

Usage: `python -m arena.sdk.policy FILE [--rank GAME]`. With `--rank` it is no engine, and answers each line
of JSON with one, as `Ranker.answer` says.
"""

from __future__ import annotations

import json
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from math import prod
from typing import Any

import numpy as np
import onnxruntime

from arena.errors import InputError
from arena.games import replay
from arena.games.arrays import array_like, first_array
from arena.games.openspiel import OpenSpielGame
from arena.sdk import Choice, Game, State, load_game, serve
from arena.sdk.layouts import AUTO, AXES, KEYS, ROWS, WHOLE_ARRAY, Board, Input, Layout, terms_of

_MOST_DIMENSIONS = 8
_LARGEST_BATCH = 65_536


class Positions:
    """This holds positions of one game as arrays, from which any layout can be made."""

    def __init__(self, states: Sequence[State]) -> None:
        self._states = states
        first = first_array(states[0].game)
        self._seats = np.array([array_like(first, state) for state in states])
        self._words: dict[str, Any] = {}
        legal = [set(state.legal_moves()) for state in states]
        self.legal = np.array([[move in moves for move in states[0].game.actions] for moves in legal])

    def laid_out(self, layout: Layout) -> Any:
        """Return the positions as one array, with an axis that counts them before the layout's."""
        if type(self._states[0]).to_array is not State.to_array:
            layout = self._of_own_array(layout)
        if layout.planes == WHOLE_ARRAY:
            array = self._seats
        else:
            planes = map(terms_of, layout.planes.split("+"))
            array = np.stack(
                [sum(factor * self._plane(word) for factor, word in each) for each in planes], -1
            )
        order = [("rows", "columns", "planes").index(axis) + 1 for axis in layout.axes.split("+")]
        return (array if layout.rows == "top" else array[:, ::-1]).transpose(0, *order)

    def _of_own_array(self, layout: Layout) -> Layout:
        """Return what a layout means in a game that defines `to_array`, whose planes have no names."""
        game, named = self._states[0].game, Board(*self._seats.shape[1:]).named_layouts()
        if layout.planes == named["channels"].planes:
            return layout._replace(planes=WHOLE_ARRAY)
        if layout == named["openspiel"] and isinstance(game, OpenSpielGame) and self._seats.shape[3] == 3:
            return named["channels"]
        raise InputError(
            f"{game.spec} has planes of its own. Add :planes=channels if the model takes them as its first "
            "axis, or :planes=pettingzoo if as its last."
        )

    @cached_property
    def _cells(self) -> Any:
        boards, width = [state.rows() for state in self._states], self._seats.shape[2]
        return np.array([[row + [0] * (width - len(row)) for row in rows] for rows in boards])

    def _plane(self, word: str) -> Any:
        if word not in self._words:
            self._words[word] = np.broadcast_to(self._marked(word), self._cells.shape).astype(np.int32)
        return self._words[word]

    def _marked(self, word: str) -> Any:
        cells = self._cells
        if word in ("mine", "theirs"):
            return self._seats[..., ("mine", "theirs").index(word)]
        if word in ("empty", "first", "second"):
            return cells == ("empty", "first", "second").index(word)
        if word == "playable":
            return (cells == 0) & np.concatenate([cells[:, 1:] > 0, np.ones_like(cells[:, :1], bool)], 1)
        if word == "turn":
            return np.array([state.to_move == 1 for state in self._states])[:, None, None]
        if word == "last":
            marks = np.zeros_like(cells)
            for mark, state in zip(marks, self._states, strict=True):
                for row, column in state.last_cells():
                    mark[row, column] = 1
            return marks
        return word == "ones"


class Network:
    """A network is an ONNX model that rates the actions of a game. Its methods raise `InputError`."""

    def __init__(self, path: str) -> None:
        settings = onnxruntime.SessionOptions()
        settings.intra_op_num_threads = settings.inter_op_num_threads = 1
        settings.log_severity_level = 4  # Every error is also raised, and is reported from there.
        try:
            self._session = onnxruntime.InferenceSession(path, settings, ["CPUExecutionProvider"])
        except Exception as error:
            raise InputError(f"it is no ONNX model that can be run. Export it again. {error}") from None
        ports = self._session.get_inputs()
        if not (ports and 0 < len(ports[0].shape) <= _MOST_DIMENSIONS):
            raise InputError("export it with the board as its first input.")
        self._board, *self._masks = ports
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

    def values(self, positions: Positions, layout: Layout) -> Any:
        """Return the network's value for each action in each position, or minus infinity if it is illegal."""
        shape = self._input.shape_for(layout) or [size or 1 for size in self._input.shape]
        boards, legal = positions.laid_out(layout).reshape(-1, *shape), positions.legal
        values = None
        if self._takes_many and len(boards) > 1:
            # Some models declare a batch of any size, and yet work only on one position.
            with suppress(InputError):
                values = self._run(boards, legal)
        if values is None:
            step = self._fixed_batch or 1
            values = np.concatenate(
                [
                    self._run(boards[at : at + step], legal[at : at + step])
                    for at in range(0, len(boards), step)
                ]
            )
        lowest = np.finfo(float).min
        return np.where(legal, np.nan_to_num(values.astype(float), nan=lowest, neginf=lowest), -np.inf)

    def _run(self, boards: Any, legal: Any) -> Any:
        wanted, actions = legal.shape
        count = self._fixed_batch or wanted
        if count > wanted:
            boards, legal = (np.resize(each, (count, *each.shape[1:])) for each in (boards, legal))
        try:
            feeds = {self._board.name: _typed(boards if self._is_batched else boards[0], self._board)}
            for mask in self._masks:
                leading = [count, *[1] * len(mask.shape)][: max(len(mask.shape) - 1, 0)]
                feeds[mask.name] = _typed(legal.reshape(*leading, actions), mask)
            outputs = [each for each in self._session.run(None, feeds) if isinstance(each, np.ndarray)]
        except Exception as error:
            raise InputError(f"it cannot be run on a board and a mask of legal moves. {error}") from None
        for output in outputs:
            if output.size == count * actions and output.dtype.kind in "biuf":
                return output.reshape(count, actions)[:wanted]
        for output in outputs:
            if output.size == count and output.dtype.kind in "iu":
                if output.min() < 0 or output.max() >= actions:
                    raise InputError(f"it names an action that is not from 0 to {actions - 1}.")
                self.names_action = True
                return -abs(np.arange(actions) - output.reshape(count, 1)[:wanted].astype(int))
        raise InputError(
            f"export it with an output that has a value for each of the {actions} moves, or that is "
            "the index of one as an integer."
        )


def _typed(array: Any, port: Any) -> Any:
    kind = port.type.removeprefix("tensor(").removesuffix(")")
    return array.astype("float32" if kind == "float" else kind)


class _Policy:
    def __init__(self, path: str) -> None:
        self._network = Network(path)

    def load(self, options: Mapping[str, Any]) -> None:
        self._spelling = [options[key].lower() for key in KEYS]

    def new_game(self, game: Game) -> None:
        """Settle the layout, and run the model once so that its slow first call is off the clock."""
        self._layout = self._network.input_for(game).layout(*self._spelling)
        self.choose(game.start())

    def choose(self, state: State) -> str:
        [values] = self._network.values(Positions([state]), self._layout).tolist()
        return max(state.legal_moves(), key=dict(zip(state.game.actions, values, strict=True)).__getitem__)


class Ranker:
    """A ranker lets the arena try many layouts on a network, which then runs only where its engine would."""

    def __init__(self, model: str, game: Game) -> None:
        self._model, self._game = model, game
        self._positions: dict[str, Positions] = {}

    def answer(self, request: Mapping[str, Any]) -> dict[str, Any]:
        """Answer a request, or return the `refusal` that says why the model cannot.

        The first request is empty, and gets the `shape` of the input. Each later one has a `layout`, and
        `positions` with a line of moves for each. It gets `ranks`, which count for each action of each
        position the actions that the network values less.
        """
        try:
            if not request:
                self._network = Network(self._model)
                return {"shape": self._network.input_for(self._game).shape}
            if (text := request["positions"]) not in self._positions:
                self._positions[text] = Positions(
                    [replay(self._game, line.split()) for line in text.split("\n")]
                )
            values = self._network.values(self._positions[text], Layout(*request["layout"]))
        except InputError as error:
            return {"refusal": str(error)[:600]}
        ranks = (values[:, :, None] > values[:, None, :]).sum(2)
        return {"ranks": ranks.tolist(), "names_action": self._network.names_action}


def main(model: str, *arguments: str) -> None:
    if arguments[:1] == ("--rank",):
        ranker = Ranker(model, load_game(arguments[1]))
        for line in sys.stdin:
            print(json.dumps(ranker.answer(json.loads(line))), flush=True)
        return
    try:
        policy = _Policy(model)
        serve(
            policy.choose,
            options={"planes": AUTO, "rows": Choice(AUTO, *ROWS), "axes": Choice(AUTO, *AXES)},
            load=policy.load,
            new_game=policy.new_game,
        )
    except InputError as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main(*sys.argv[1:])
