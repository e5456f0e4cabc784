"""The options of an engine that can be tuned, and their ranges."""

import re
from collections.abc import Sequence
from contextlib import closing
from math import ceil, floor, inf

from arena.errors import ArenaError, InputError, unknown
from arena.games import load_game
from arena.model import Conditions, Engine
from arena.process.child import HostFaultError
from arena.protocols import RefusalError
from arena.protocols.options import NUMBER, EngineOption
from arena.protocols.ugi import Ugi
from arena.referee.engine import Failure, RunningEngine
from arena.stats.tuning import Range
from arena.text import listed, printable, quoted

_RESOURCE = re.compile(
    r"hash.*|.*threads?|cores|cpus|seed|multipv|move_?overhead|memory|(tt|table|cache)_?(size|mb)|.*_mb|uci_.*",
    re.IGNORECASE,
)
_KEY = re.compile(rf"([^=]+?)\s*(?:=\s*({NUMBER.pattern})\s*\.\.\s*({NUMBER.pattern}))?")
_WIDEST = 10**9
"""A range beyond this stands for none."""


def ranges_of(engine: Engine, conditions: Conditions, keys: Sequence[str]) -> list[Range]:
    """Those that `keys` name as `KEY[=LOW..HIGH]`, or with none, all but the resources."""
    given = {name.casefold(): value for name, value in engine.options.items()}
    numeric = {
        key: option
        for key, option in _declared(engine, conditions).items()
        if option.kind in ("spin", "string") and "default" in option.numbers and key != "seed"
    }
    names, ranges = [option.name for option in numeric.values()], {}
    for text in keys:
        if not (found := _KEY.fullmatch(text.strip())):
            raise InputError(f"{quoted(text)}: expected KEY or KEY=LOW..HIGH, such as Center=0..20.")
        if (key := found[1].casefold()) in ranges:
            raise InputError(f"{quoted(found[1])} is given twice.")
        if key not in numeric and names:
            raise InputError(f"{printable(engine.name)} has an {unknown('numeric option', found[1], names)}")
        if key in numeric:
            ranges[key] = _range(
                numeric[key], given.get(key, ""), [float(each) for each in found.groups()[1:] if each]
            )
    if not keys:
        ranges = {
            key: _range(option, given.get(key, ""), [])
            for key, option in numeric.items()
            if not _RESOURCE.fullmatch(key.replace(" ", "_"))
            and option.numbers.get("min", 0) != option.numbers.get("max", 1)
        }
    if not ranges:
        choices = (
            f"These can be named: {listed(names)}." if names else "It declares no option that is a number."
        )
        raise InputError(f"{printable(engine.name)} has nothing to tune. {choices}")
    return list(ranges.values())


def _declared(engine: Engine, conditions: Conditions) -> dict[str, EngineOption]:
    game = load_game(conditions.game)
    try:
        with closing(RunningEngine(engine, game, conditions)) as player:
            player.new_game(1, [engine.limit] * game.seats, lambda: 0)
            return player.protocol.declared if isinstance(player.protocol, Ugi) else {}
    except (Failure, HostFaultError, RefusalError) as fault:
        raise ArenaError(f"{printable(engine.name)} could not be asked for its options: {fault}") from None


def _range(option: EngineOption, given: str, wanted: list[float]) -> Range:
    name, whole = printable(option.name), option.kind == "spin"
    default = float(given) if NUMBER.fullmatch(given) else option.numbers["default"]
    lowest, highest = option.numbers.get("min", -inf), option.numbers.get("max", inf)
    low, high = wanted or (lowest, highest)
    if not wanted and high - low > _WIDEST:
        reach = 2 * abs(default) or (10 if whole else 1)
        # A value that starts above 0 may not make sense below it.
        low, high = max(0 if default > 0 else default - reach, lowest), min(default + reach, highest)
    if whole:
        low, high = ceil(low), floor(high)
    if low >= high:
        raise InputError(
            f"{name}: the range from {low:g} to {high:g} leaves nothing to choose. Put the lower end first."
        )
    if low < lowest or high > highest:
        raise InputError(f"{name} takes values from {lowest:g} to {highest:g}, not from {low:g} to {high:g}.")
    return Range(option.name, min(max(default, low), high), low, high, whole)
