"""This module finds the options of an engine that can be tuned, and their ranges."""

import re
from collections.abc import Container, Sequence
from contextlib import closing
from math import ceil, floor, inf

from arena.bots.base.network_limits import plays_policy_alone
from arena.errors import ArenaError, InputError, unknown
from arena.games import load_game
from arena.model import Conditions, Engine
from arena.model.kinds import Range
from arena.process.child import HostFaultError
from arena.protocols import RefusalError
from arena.protocols.options import NUMBER, EngineOption
from arena.referee.engine import Failure
from arena.referee.player import Player
from arena.settings.keys import option_named
from arena.text import listed, printable, quoted

_RESOURCE = re.compile(
    r"hash.*|.*threads?|cores|cpus|seed|multipv|move_?overhead|memory|(tt|table|cache)_?(size|mb)|.*_mb|uci_.*"
    r"|syzygy.*|nodestime|minimum_thinking_time",
    re.IGNORECASE,
)
_KEY = re.compile(rf"(.+?)\s*(?:=\s*({NUMBER.pattern})\s*\.\.\s*({NUMBER.pattern}))?")
_WIDEST = 10**9
"""A declared range that is wider than this is treated as if none had been declared."""


def ranges_of(engine: Engine, conditions: Conditions, keys: Sequence[str]) -> list[Range]:
    """Ask an engine for its numeric options, and return the range of each one that is to be tuned.

    `keys` names them as `KEY[=LOW..HIGH]`. With no keys, all are tuned but resources such as Hash and
    Threads. Raises `InputError` for a wrong key, or if there is nothing to tune.
    """
    if plays_policy_alone(engine):
        raise InputError(
            f"{printable(engine.name)} has nothing to tune, as it does not search. A network searches if "
            "it has a value output, and is given --nodes or a clock."
        )
    given = {name.casefold(): value for name, value in engine.options.items()}
    numeric = {
        key: option
        for key, option in _declared(engine, conditions).items()
        if option.kind in ("spin", "string") and "default" in option.numbers and key != "seed"
    }
    names, ranges = [option.name for option in numeric.values()], {}
    for text in keys:
        name, ends = _name_and_ends(text, numeric)
        if (key := name.casefold()) in ranges:
            raise InputError(f"{quoted(name)} is given twice.")
        if key not in numeric and names:
            raise InputError(f"{printable(engine.name)} has an {unknown('numeric option', name, names)}")
        if key in numeric:
            ranges[key] = _range(numeric[key], given.get(key, ""), ends)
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


def _name_and_ends(text: str, known: Container[str]) -> tuple[str, list[float]]:
    """Split `KEY[=LOW..HIGH]` into an option's name and a list of the two ends, or of none.

    KEY may be the name as the engine declares it, or as an ENGINE argument would spell it.
    """
    if isinstance(text, str) and (found := _KEY.fullmatch(text.strip())):
        name = found[1] if found[1].casefold() in known else option_named(found[1])
        if name.casefold() in known or "=" not in name:
            return name, [float(each) for each in found.groups()[1:] if each]
    raise InputError(f"{quoted(str(text))}: expected KEY or KEY=LOW..HIGH, such as Center=0..20.")


def _declared(engine: Engine, conditions: Conditions) -> dict[str, EngineOption]:
    game = load_game(conditions.game)
    try:
        with closing(Player(engine, conditions)) as player:
            player.new_game(1, [engine.limit] * game.seats, lambda: 0)
            return player.protocol.declared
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
    return Range(
        option.name,
        min(max(default, low), high),
        low,
        high,
        whole,
        None if low <= default <= high else default,
    )
