"""The settings of a comparison's test."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from arena.errors import InputError
from arena.model import Sprt
from arena.plan import values

_WIDEST_BOUND = {"logistic": 1000, "normalized": 200}
"""Past the second, a distribution of that strength need not be found."""


def _number(key: str, value: object, low: float, high: float) -> float:
    with suppress(ValueError):
        if low <= (number := float(str(value))) <= high:
            return number + 0.0
    raise values.refusal(key, value, f"a number from {low:g} to {high:g}")


_bound = partial(_number, low=-_WIDEST_BOUND["logistic"], high=_WIDEST_BOUND["logistic"])
_risk = partial(_number, low=0.0001, high=0.49)
SPRT_CHECKS: dict[str, Callable[[str, object], object]] = {
    "elo0": _bound,
    "elo1": _bound,
    "alpha": _risk,
    "beta": _risk,
    "model": partial(values.choice, choices=tuple(_WIDEST_BOUND)),
}


def sprt_from(checked: Mapping[str, Any]) -> Sprt | None:
    """The test that these keys describe, with defaults for those that are None; None if all are."""
    if not (given := {key: value for key, value in checked.items() if value is not None}):
        return None
    test = Sprt(**given)
    if test.elo0 >= test.elo1:
        raise InputError(f"elo0 must be below elo1, but they are {test.elo0:g} and {test.elo1:g}.")
    if max(-test.elo0, test.elo1) > (widest := _WIDEST_BOUND[test.model]):
        raise InputError(f"in the {test.model} model, elo0 and elo1 must be from {-widest} to {widest}.")
    return test


def sprt_values(test: Sprt | None) -> dict[str, object]:
    """The keys and values that `sprt_from` reads as `test`, which leaves out how it ended."""
    return {} if test is None else {key: getattr(test, key) for key in SPRT_CHECKS}
