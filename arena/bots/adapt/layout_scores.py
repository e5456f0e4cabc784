"""This module scores a network under many layouts, and tests whether the differences are real.

A position's *credit* is the share of its pairs of a right and a wrong move in which the network values the
right one higher. That tells layouts apart with fewer positions than the best move alone does. A position and
its mirror image count as one observation.
"""

from collections.abc import Callable, Sequence
from statistics import NormalDist
from typing import Any

import numpy as np

from arena.bots.adapt.layout_positions import BLOCK, BOTH, SUITE, questions
from arena.bots.adapt.layout_ranker import UnrunnableError
from arena.sdk.layouts import Layout

_FALSE_ALARMS = 0.001
"""This is the most often that luck may put any one of all the layouts clearly ahead of something."""
_LEAD_OVER_RIVALS = 2.58
"""The best layout needs this lead over each rival, in standard errors.

It must beat every one of them, so trying more layouts makes this test no easier to pass.
"""
_LEAST_GAIN = 0.04
"""A layout needs this much more credit than chance, since even random weights suit some layout a little."""
_LEAST_LEAD = 0.01
"""A smaller lead in credit proves nothing, since a wrong input can happen to improve a weak network."""
_HOPELESS = 5.0
"""A layout that falls this many standard errors behind the leader is set no more positions."""
_ALIKE = 0.99
"""Two layouts play alike if they choose the same move in this share of the positions."""
_SKILLED = 0.8
"""A network that gets this share of the tactics right is taken to know its own discs."""


def _order(values: Any) -> Any:
    """Return how far each move of each position is preferred to each other: 1, 0, or a half for a tie."""
    return (values[:, :, None] > values[:, None, :]) + (values[:, :, None] == values[:, None, :]) / 2


def _credit(order: Any) -> Any:
    right, legal = questions().right[: len(order)], questions().legal[: len(order)]
    pairs = right[:, :, None] & (legal & ~right)[:, None, :]
    return ((order * pairs).sum((1, 2)) / pairs.sum((1, 2))).reshape(-1, 2).mean(1)


def _standard_errors(differences: Any) -> float:
    """Return how many standard errors the mean of paired differences lies above zero."""
    return float(differences.mean() * len(differences) ** 0.5 / (differences.std() + 1e-9))


class Scores:
    """This holds a network's answers under each layout that it can be run with."""

    def __init__(self, answer: Callable[[str, Layout], Any], layouts: Sequence[Layout]) -> None:
        """Set the positions in rounds, and drop hopeless layouts after each.

        Of layouts that play alike, the earliest counts as the best. Raises `UnrunnableError` if the network
        cannot be run with any.
        """
        self._answer = answer
        self._rounds: dict[Layout, list[Any]] = {layout: [] for layout in layouts}
        self._clear_lead = NormalDist().inv_cdf(1 - _FALSE_ALARMS / len(layouts))
        running = list(layouts)
        for layout in layouts:
            try:
                self._values(layout, 1)
            except UnrunnableError:
                # An input with open dimensions fits layouts that the model's own layers do not.
                running.remove(layout)
                if not running:
                    raise
        # No layout is hopeless for an untrained network, so a quick race first looks for any skill at all.
        self._race(running, halving=True)
        if self.beats_chance():
            self._race(running, halving=False)

    def _race(self, running: list[Layout], *, halving: bool) -> None:
        """Find the best layout and its rivals, dropping after each round the hopeless or the worse half."""
        for rounds in range(1, len(questions().rounds) + 1):
            credits = {layout: _credit(_order(self._values(layout, rounds))) for layout in running}
            ranked = sorted(running, key=lambda each: -credits[each].mean())
            self.best = ranked[0]
            lead = {each: credits[self.best] - credits[each] for each in running}
            self._finalists = [
                each
                for each in (ranked[: max(len(ranked) // 2, 2)] if halving else ranked)
                if _standard_errors(lead[each]) < _HOPELESS or lead[each].mean() < 2 * _LEAST_LEAD
            ]
            running = [each for each in running if each in self._finalists]
        self.best = next(each for each in running if self._plays_as_best(each))

    def share(self, layout: Layout) -> float:
        """Return the share of the bundled suite that the network gets right, as in `arena test`."""
        return float(self._is_right(layout)[::2][questions().kinds[::2] == SUITE].mean())

    def is_skilled(self) -> bool:
        """Return whether the best layout nearly always blocks a threat, and prefers a win to that."""
        is_right = self._is_right(self.best)
        return all(is_right[questions().kinds == kind].mean() >= _SKILLED for kind in (BLOCK, BOTH))

    def beats_chance(self) -> bool:
        """Return whether the best layout does clearly better than a network that ignores the board.

        That network has the same liking for each column as this one has in positions of the same kind and
        stage, so a taste for the centre proves nothing. The gain must also show in each seat.
        """
        asked, order = questions(), _order(self._values(self.best))
        both_legal = asked.legal[:, :, None] & asked.legal[:, None, :]
        blind = np.empty_like(order)
        for kind, stage in set(zip(asked.kinds, asked.stages, strict=True)):
            among = (asked.kinds == kind) & (asked.stages == stage)
            blind[among] = (order * both_legal)[among].sum(0) / np.maximum(both_legal[among].sum(0), 1)
        gains = _credit(order) - _credit(blind)
        by_seat = (gains[asked.seats[::2] == seat] for seat in (0, 1))
        return gains.mean() >= _LEAST_GAIN and min(map(_standard_errors, by_seat)) > self._clear_lead

    def rivals(self) -> list[Layout]:
        """Return the layouts that play otherwise than the best and are not clearly behind it, best first."""
        return [
            each
            for each in self._finalists
            if not (self._plays_as_best(each) or self._is_behind(each, _LEAD_OVER_RIVALS))
        ]

    def is_clearly_behind(self, layout: Layout) -> bool:
        """Return whether the best layout is ahead of this one by more than luck could put any of them."""
        return not self._plays_as_best(layout) and self._is_behind(layout, self._clear_lead)

    def _is_behind(self, layout: Layout, standard_errors: float) -> bool:
        lead = _credit(_order(self._values(self.best))) - _credit(_order(self._values(layout)))
        return lead.mean() >= _LEAST_LEAD and _standard_errors(lead) >= standard_errors

    def _plays_as_best(self, layout: Layout) -> bool:
        return bool((self._values(layout).argmax(1) == self._values(self.best).argmax(1)).mean() >= _ALIKE)

    def _is_right(self, layout: Layout) -> Any:
        moves = self._values(layout).argmax(1)
        return questions().right[np.arange(len(moves)), moves]

    def _values(self, layout: Layout, rounds: int | None = None) -> Any:
        """Return the answers to so many rounds, or to all, asking only for those that are not yet known."""
        known = self._rounds.setdefault(layout, [])
        known += [np.array(self._answer(part, layout)) for part in questions().rounds[len(known) : rounds]]
        return np.concatenate(known[:rounds])
