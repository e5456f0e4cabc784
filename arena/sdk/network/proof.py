"""This module proves how a network's outputs are to be read, on positions whose value is known."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import combinations
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from arena.errors import InputError
from arena.games import Game
from arena.sdk.layouts import Layout
from arena.sdk.network.faults import fault_in_policy, fault_in_value, refuse
from arena.sdk.network.known import Known, known_positions
from arena.sdk.network.model import Network
from arena.sdk.network.options import (
    LOG_PROBABILITIES,
    LOGITS,
    ORDERS,
    OUTPUT,
    PROBABILITIES,
    SCORE,
    SIDES,
    SIGNED,
    UNSIGNED,
    outcomes_for,
)
from arena.sdk.network.positions import Positions
from arena.sdk.network.values import Shares, seat_of
from arena.text import listed, quoted

_FALSE_ALARMS = 0.001
_LEAST_ORDERED = 0.62
"""In each seat, this share of the pairs of a won and a lost position must be put in the right order.

Significance alone is not enough, since even random weights follow the result a little.
"""
_LEAD_OVER_RIVALS = 2.58
_ROUNDING = 0.01
_NEAR_THE_END = 0.2
"""A value shows its range by coming within this share of both of the range's ends, and passing neither."""
_LOGIT_SIZES = (2.5, 40)
"""A value whose largest size is between these may be a logit. Below them it may be -1..1 with no tanh."""
_MOST_OVERCONFIDENCE = 3
"""Logits may be this many times as large as those that would foretell the known results best."""
_AT_ONCE = 64


class _Guess(NamedTuple):
    output: str
    side: str
    outcomes: str


def examine(network: Network, layout: Layout, game: Game, given: Mapping[str, str]) -> dict[str, Any]:
    """Return what can be proven of a network's outputs.

    `sizes` has the length of each output that may be the value. `proven` has the options that its answers
    prove by themselves, and `settled` has those that are given or that are proven if those are right.
    `ordered` is the share of pairs of a won and a lost position that the settled reading puts in order.
    `excess` is the size of the largest value, if that is too large for -1..1.

    Raises `InputError` if `given` does not fit the outputs, or if those that a search needs are not numbers.
    """
    if not network.outputs(Positions([game.start()]), layout).values:
        return {}
    known, others = known_positions(game)
    states = [*(each.state for each in known), *others]
    batches = [Positions(states[at : at + _AT_ONCE]) for at in range(0, len(states), _AT_ONCE)]
    parts = [network.outputs(batch, layout) for batch in batches]
    values = {
        name: np.concatenate([part.values[name] for part in parts]).astype(float) for name in parts[0].values
    }
    if given.get(OUTPUT) not in (None, *values):
        raise InputError(
            f"its value can be {listed(list(map(quoted, values)), 'or')}, not {quoted(given[OUTPUT])}."
        )
    policy = np.concatenate([part.policy for part in parts]).astype(float)
    legal = np.concatenate([batch.legal for batch in batches])
    refuse(fault_in_policy(policy, legal))
    with np.errstate(all="ignore"):
        form = _form_of_policy(policy, legal)
        evidence = _Evidence(known, values, game.seats)
        proven, (settled, ordered) = evidence.reading({})[0], evidence.reading(given)
    possible = [each for name, each in values.items() if settled.get(OUTPUT, name) == name]
    if all(faults := list(map(fault_in_value, possible))):
        refuse(faults[0])
    size = min(map(_size_of, possible))
    return {
        "excess": size if size > _LOGIT_SIZES[0] else 0,
        "sizes": {name: each.shape[1] for name, each in values.items()},
        "proven": proven | form,
        "settled": settled | form | dict(given),
        "ordered": ordered,
    }


def _form_of_policy(policy: Any, legal: Any) -> dict[str, str]:
    """Return the option `policy`, or no option if the numbers could be read in two ways."""
    for form, shares in ((PROBABILITIES, policy), (LOG_PROBABILITIES, np.exp(policy))):
        adds_up = any(
            np.allclose(np.where(among, shares, 0).sum(1), 1, 0, _ROUNDING) for among in (True, legal)
        )
        if adds_up and shares[legal].min() >= 0:
            return {"policy": form}
    # Numbers from 0 to 1 that do not add up may be logits, or probabilities that were masked.
    numbers = policy[legal]
    is_open = numbers.min() >= 0 and numbers.max() <= 1 and numbers.min() < numbers.max()
    return {} if is_open else {"policy": LOGITS}


def _size_of(values: Any) -> float:
    return float(abs(values[np.isfinite(values)]).max(initial=0))


def _range_of(values: Any, outcomes: str) -> str:
    """Return the option `range` for an output, or "" if its numbers do not show it."""
    low, high = values.min(), values.max()
    if outcomes != SCORE and low >= 0 and np.allclose(values.sum(1), 1, 0, _ROUNDING):
        return UNSIGNED
    if outcomes in ORDERS:
        is_outside = low < -_ROUNDING or high > 1 + _ROUNDING
        return LOGITS if is_outside and _size_of(values) < _LOGIT_SIZES[1] else ""
    for span, bottom in ((UNSIGNED, 0), (SIGNED, -1)):
        gaps = (low - bottom) / (1 - bottom), (1 - high) / (1 - bottom)
        if all(-_ROUNDING <= gap <= _NEAR_THE_END for gap in gaps):
            return span
    return LOGITS if low < -1 < 1 < high and _LOGIT_SIZES[0] < max(high, -low) < _LOGIT_SIZES[1] else ""


class _Evidence:
    """This holds a network's values, whose first rows are for the known positions."""

    def __init__(self, known: Sequence[Known], values: Mapping[str, Any], seats: int) -> None:
        self._values, self._seats = values, seats
        self._movers = np.array([each.state.to_move - 1 for each in known], int)
        self._scores = np.array([each.scores for each in known]).reshape(-1, seats)
        self._is_won = self._scores[np.arange(len(known)), self._movers] == 1

    def reading(self, given: Mapping[str, str]) -> tuple[dict[str, str], float | None]:
        """Return the options that follow from the `given` ones and the evidence, and the share in order."""
        guesses = [
            _Guess(name, side, outcomes)
            for name, values in self._values.items()
            for side in SIDES
            for outcomes in outcomes_for(values.shape[1], self._seats)
        ]
        needed = NormalDist().inv_cdf(1 - _FALSE_ALARMS / len(guesses))
        passing = [each for each in guesses if self._passes(each, needed)]
        guesses = [
            each for each in guesses if all(given.get(key, own) == own for key, own in each._asdict().items())
        ]
        if not guesses:
            sizes = listed(
                [
                    str(each.shape[1])
                    for name, each in self._values.items()
                    if given.get(OUTPUT, name) == name
                ],
                "or",
            )
            raise InputError(f"outcomes={given['outcomes']} does not fit its value, whose length is {sizes}.")
        left = self._unbeaten([each for each in guesses if each in passing]) or guesses
        found = {
            key: getattr(left[0], key)
            for key in _Guess._fields
            if len({getattr(each, key) for each in left}) == 1
        }
        spans = {_range_of(self._values[each.output], each.outcomes) for each in left}
        # The numbers of a network that knows nothing may lie anywhere, unless they must add up to 1.
        is_telling = passing or (spans == {UNSIGNED} and left[0].outcomes != SCORE)
        if spans == {LOGITS}:
            outputs = {each.output for each in left}
            is_telling = any(each.output in outputs and self._fits_logits(each) for each in passing)
        if is_telling and len(spans) == 1 and (span := spans.pop()):
            found["range"] = span
        is_one = len(left) == 1 and 0 < self._is_won.sum() < len(self._is_won)
        return found, _in_order(self._own(left[0]), self._is_won) if is_one else None

    def _fits_logits(self, guess: _Guess) -> bool:
        """Return whether a value that is read as logits is about as sure of the results as it should be."""
        # The loss is convex in the scale, so two scales show on which side the best one lies.
        losses = []
        for divisor in (_MOST_OVERCONFIDENCE, 1.1 * _MOST_OVERCONFIDENCE):
            own = self._own(guess, divisor)
            losses.append(-np.log(np.where(self._is_won, own, 1 - own).clip(1e-12)).mean())
        return bool(losses[0] < losses[1])

    def _shares(self, guess: _Guess, divisor: float = 1) -> Any:
        """Return each seat's share of each known position. An unknown range is taken as logits, which keep
        the order.
        """
        values = self._values[guess.output]
        convert = Shares(guess.outcomes, _range_of(values, guess.outcomes) or LOGITS, self._seats)
        first = seat_of(guess.side, self._movers, self._seats)
        order = (np.arange(self._seats) - first[:, None]) % self._seats
        return np.take_along_axis(convert(values[: len(first)] / divisor), order, 1)

    def _own(self, guess: _Guess, divisor: float = 1) -> Any:
        return self._shares(guess, divisor)[np.arange(len(self._movers)), self._movers]

    def _passes(self, guess: _Guess, needed: float) -> bool:
        """Return whether, in every seat, the mover gets clearly more where it wins than where it loses."""
        own = self._own(guess)
        for seat in range(self._seats):
            is_won = self._is_won[among := self._movers == seat]
            wins, losses = is_won.sum(), (~is_won).sum()
            if not (wins and losses):
                return False
            ordered, error = (
                _in_order(own[among], is_won),
                ((wins + losses + 1) / (12 * wins * losses)) ** 0.5,
            )
            if not (ordered >= _LEAST_ORDERED and ordered - 0.5 > needed * error):
                return False
        return True

    def _unbeaten(self, guesses: Sequence[_Guess]) -> list[_Guess]:
        """Return the guesses that no other clearly beats. Of those that mean the same, the first is kept."""
        shares = {each: self._shares(each) for each in guesses}
        errors = {each: ((shares[each] - self._scores) ** 2).sum(1) for each in guesses}
        beaten = set()
        for one, other in combinations(guesses, 2):
            lead = errors[other] - errors[one]
            if np.allclose(shares[one], shares[other], 0, 1e-4):
                beaten.add(other)
            elif abs(lead.mean()) * len(lead) ** 0.5 > _LEAD_OVER_RIVALS * lead.std():
                beaten.add(other if lead.mean() > 0 else one)
        return [each for each in guesses if each not in beaten]


def _in_order(numbers: Any, is_won: Any) -> float:
    """Return the share of pairs of a won and a lost position in which the won one has more."""
    won, lost = numbers[is_won][:, None], numbers[~is_won]
    return float((won > lost).mean() + (won == lost).mean() / 2)
