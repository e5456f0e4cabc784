"""The limits of bots that were written for another platform's clock."""

from collections.abc import Iterator, Mapping, Sequence

from arena.model import Conditions, Engine, Limit
from arena.protocols import PROTOCOLS
from arena.settings.values import DEFAULT_LIMIT
from arena.text import listed


def limit_under(protocol: str, asked: Limit | None) -> Limit:
    """The limit that a bot of this protocol plays under. A time limit binds all."""
    platform = PROTOCOLS[protocol].platform_limit
    if platform is None:
        return asked or DEFAULT_LIMIT
    return asked if asked and asked.timed else platform


def limit_notes(
    engines: Sequence[Engine], asked: Mapping[str, Limit], conditions: Conditions
) -> Iterator[str]:
    """What a reader should know of the limits. `asked` has, by name, those that were given."""
    names: dict[str, list[str]] = {}
    for engine in engines:
        if remark := _remark(engine, asked.get(engine.name), conditions):
            names.setdefault(remark, []).append(engine.name)
    return (f"{listed(bots)}: {remark}" for remark, bots in names.items())


def _remark(engine: Engine, asked: Limit | None, conditions: Conditions) -> str:
    protocol = PROTOCOLS[engine.protocol]
    if protocol.platform_limit is None:
        return ""
    kind = f"a {protocol.title} bot"
    if asked and asked.timed:
        return "" if protocol.told_the_time else f"{kind} cannot be told the time, but is held to {asked}."
    clock = f"its platform's clock: {_in_words(engine.limit)}"
    if not engine.limit.timed:
        clock = f"no limit but --hang, {conditions.hang:g} s a move"
    return f"{kind} {f'cannot be told {asked}, so it ' if asked else ''}plays under {clock}."


def _in_words(clock: Limit) -> str:
    if clock.first_movetime:
        return f"{clock.first_movetime:,} ms for its first move, then {clock.movetime:,} ms a move"
    if clock.movetime:
        return f"{clock.movetime / 1000:g} s a move, and a reserve of {clock.bank / 1000:g} s"
    return f"{clock.bank / 1000:g} s, and {clock.increment / 1000:g} s more for each move"
