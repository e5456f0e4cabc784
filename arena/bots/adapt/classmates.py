"""In a class, the bots that are strong enough to show how they see the board speak for those that are not."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from arena.model import Engine
from arena.model.engine import Reading

_FEWEST_WITNESSES = 2


def usual_readings(engines: Iterable[Engine]) -> dict[str, Reading]:
    """Return, by call, the reading that was proven for most of the engines that have that call.

    A call is left out if its documented shape is the usual one, or if fewer than two engines agree.
    """
    by_call = defaultdict[str, list[Reading]](list)
    for engine in engines:
        if (reading := engine.recipe.reading) and reading.basis == "proven" and reading.call:
            by_call[reading.call].append(reading)
    usual = {}
    for call, readings in by_call.items():
        [(commonest, count)] = Counter((each.board, each.answer) for each in readings).most_common(1)
        if commonest[0] and count >= _FEWEST_WITNESSES and 2 * count > len(readings):
            usual[call] = next(each for each in readings if (each.board, each.answer) == commonest)
    return usual
