"""This module answers the questions with which the arena settles how to read a network."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from arena.errors import InputError
from arena.games import Game, replay
from arena.sdk.layouts import Layout
from arena.sdk.network.model import Network
from arena.sdk.network.positions import Positions
from arena.sdk.network.proof import examine


class Ranker:
    """A ranker lets the arena try many layouts on a network, which then runs only where its engine would."""

    def __init__(self, model: str, game: Game) -> None:
        self._model, self._game = model, game
        self._positions: dict[str, Positions] = {}

    def answer(self, request: Mapping[str, Any]) -> dict[str, Any]:
        """Answer a request, or return the `refusal` that says why the model cannot.

        The first request is empty, and gets the `shape` of the input. Each later one has a `layout`, and
        `positions` with a line of moves for each. It gets `ranks`, which count for each action of each
        position the actions that the network values less, and any `fault` in its numbers. One that has
        `given` options in place of `positions` gets the `findings` about the model's outputs.
        """
        try:
            if not request:
                self._network = Network(self._model)
                return {"shape": self._network.input_for(self._game).shape}
            layout = Layout(*request["layout"])
            if "given" in request:
                return {"findings": examine(self._network, layout, self._game, request["given"])}
            if (text := request["positions"]) not in self._positions:
                self._positions[text] = Positions(
                    [replay(self._game, line.split()) for line in text.split("\n")]
                )
            values, fault = self._network.ratings(self._positions[text], layout)
        except InputError as error:
            return {"refusal": str(error)[:600]}
        ranks = (values[:, :, None] > values[:, None, :]).sum(2)
        return {"ranks": ranks.tolist(), "names_action": self._network.names_action, "fault": fault}
