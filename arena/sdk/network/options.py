"""This module defines the options of a network's search: how its outputs are read, and the constants."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import permutations
from typing import Any

from arena.sdk.layouts import AUTO
from arena.sdk.options import Real

SEARCH, OUTPUT = "search", "output"
SIDES = ("mover", "other", "first", "second")
SCORE, SEATS = "score", "seats"
ORDERS = tuple(map("+".join, permutations(("win", "draw", "loss"))))
SIGNED, UNSIGNED, LOGITS = "-1..1", "0..1", "logits"
PROBABILITIES, LOG_PROBABILITIES = "probabilities", "log-probabilities"
CHOICES = {
    "side": SIDES,
    "outcomes": (SCORE, *ORDERS, SEATS),
    "range": (SIGNED, UNSIGNED, LOGITS),
    "policy": (LOGITS, LOG_PROBABILITIES, PROBABILITIES),
}
"""These options, with `OUTPUT`, are a *reading*. It leaves out `outcomes` for one number, and `OUTPUT` for
the only output that can be the value.
"""
CONSTANTS = {"cpuct": Real(1.5, 0.1, 6), "fpu": Real(0.2, 0, 1), "temperature": Real(1, 0.5, 3)}


def reading_in(options: Mapping[str, Any]) -> dict[str, str]:
    """Return those of an engine's options that say how to read its outputs."""
    folded = {key.lower(): value for key, value in options.items()}
    given = {key: folded.get(key, AUTO).lower() for key in CHOICES} | {OUTPUT: folded.get(OUTPUT, AUTO)}
    return {key: value for key, value in given.items() if value != AUTO}


def outcomes_for(size: int, seats: int) -> list[str]:
    """Return the values of `outcomes` that fit an output with so many numbers for a position."""
    sizes = {SCORE: 1, **dict.fromkeys(ORDERS, 3), SEATS: seats}
    return [outcomes for outcomes, needed in sizes.items() if needed == size]
