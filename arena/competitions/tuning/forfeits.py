"""This module works out which of the tuned options go with the forfeits of a tuning's games."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

from arena.model import Record
from arena.model.kinds import Range

_SURE = 3.0
"""How many standard errors show that forfeits lean to one side. It is high because each option is tested."""


class ForfeitsByValue:
    """This keeps, for each option, the values at which the engine forfeited and those at which it did not."""

    def __init__(self) -> None:
        self._failed = defaultdict[str, set[float]](set)
        self._sound = defaultdict[str, set[float]](set)
        self._leans = Counter[tuple[str, bool]]()
        """For each option, this counts the pairs forfeited at its higher value, and at its lower."""

    def add(self, pair: Sequence[Record]) -> None:
        """Take in both games of a pair. They have the same values, and so count as one piece of evidence."""
        leans = set[tuple[str, bool]]()
        for game in pair:
            for name in game.job.options[0]:
                values = [float(options[name]) for options in game.job.options]
                if not game.culprit:
                    self._sound[name].update(values)
                    continue
                own = values.pop(game.culprit - 1)
                self._failed[name].add(own)
                if own != values[0]:
                    leans.add((name, own > values[0]))
        self._leans.update(leans)

    def effect_of(self, option: Range) -> str:
        """Return a few words on the forfeits that go with an option's value, or nothing if none do."""
        failed, sound = self._failed[option.name], self._sound[option.name]
        if failed and sound and min(failed) > max(sound):
            return f"forfeits at {option.text(min(failed))} and above"
        if failed and sound and max(failed) < min(sound):
            return f"forfeits at {option.text(max(failed))} and below"
        # A nudge is as likely up as down, so an option that is not the cause leans only by chance.
        higher, lower = self._leans[option.name, True], self._leans[option.name, False]
        if abs(higher - lower) > _SURE * math.sqrt(higher + lower):
            return f"more forfeits at {'higher' if higher > lower else 'lower'} values"
        if option.whole and len(failed) == 1 and sound and not failed & sound:
            return f"forfeits at {option.text(min(failed))}"
        return ""
