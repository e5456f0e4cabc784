"""This module turns a network's value, under a reading, into each seat's expected share of the point."""

from __future__ import annotations

from typing import Any

import numpy as np

from arena.sdk.network.options import LOGITS, SCORE, SEATS, SIGNED

_LARGEST_LOGIT = 60


class Shares:
    """This converts values to shares, which go in turn order from the seat whose side the value takes."""

    def __init__(self, outcomes: str, span: str, seats: int) -> None:
        rows = {"win": np.eye(seats)[0], "draw": np.full(seats, 1 / seats)}
        rows["loss"] = (1 - rows["win"]) / (seats - 1)
        self._are_logits, offset = span == LOGITS, np.zeros(seats)
        if outcomes == SCORE:
            matrix, offset = np.array([rows["win"] - rows["loss"]]), rows["loss"]
        else:
            matrix = (
                np.eye(seats) if outcomes == SEATS else np.array([rows[each] for each in outcomes.split("+")])
            )
        if span == SIGNED:
            matrix, offset = matrix / 2, offset + matrix.sum(0) / 2
        self._matrix, self._offset = matrix.astype("f"), offset.astype("f")

    def __call__(self, values: Any) -> Any:
        if self._are_logits and values.shape[1] == 1:
            values = (1 + np.tanh(values / 2)) / 2
        elif self._are_logits:
            odds = np.exp((values - values.max(1, keepdims=True)).clip(-_LARGEST_LOGIT))
            values = odds / odds.sum(1, keepdims=True)
        return values.dot(self._matrix) + self._offset


def seat_of(side: str, mover: Any, seats: int) -> Any:
    """Return the seat whose side a value takes, given the seat to move. Both count from 0."""
    return {"mover": mover, "other": (mover - 1) % seats, "first": 0 * mover, "second": 0 * mover + 1}[side]
