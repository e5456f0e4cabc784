"""This module finds outputs of a network that are not numbers, as they are once its training has diverged."""

from __future__ import annotations

from typing import Any

import numpy as np

from arena.errors import InputError

_ADVICE = "Its training may have diverged: try an earlier checkpoint."


def fault_in_policy(policy: Any, legal: Any) -> str:
    """Say what is wrong with a policy, or return "". Minus infinity masks a move, and is no fault."""
    if policy.max() < np.inf or (highest := policy[legal].max(initial=0)) < np.inf:
        return ""
    return f"its policy gives {_word_for(highest)} for a legal move. {_ADVICE}"


def fault_in_value(values: Any) -> str:
    """Say what is wrong with a value, or return "". One of several outcomes may have minus infinity."""
    if np.isfinite(values).all() or np.isfinite(values.max(1)).all():
        return ""
    return f"its value is {_word_for(values.max())} in a legal position. {_ADVICE}"


def refuse(fault: str) -> None:
    """Raise `InputError` if there is a fault."""
    if fault:
        raise InputError(fault)


def _word_for(highest: float) -> str:
    return "NaN" if np.isnan(highest) else "infinity"
