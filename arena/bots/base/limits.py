"""This module decides which limit a bot plays under, since not every protocol can pass on every limit."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec import structs

from arena.games import Game
from arena.model import Conditions, Engine, Limit, Tournament
from arena.protocols import PROTOCOLS
from arena.settings.values import DEFAULT_LIMIT
from arena.text import listed
from arena_engines import LLM


def limit_under(protocol: str, asked: Limit | None) -> Limit:
    """Return the limit that a bot of this protocol plays under when the user asks for `asked`.

    A time limit binds every bot. A bot that cannot be told a depth or a node count gets its platform's clock
    instead.
    """
    platform = PROTOCOLS[protocol].platform_limit
    if platform is None:
        return asked or DEFAULT_LIMIT
    return asked if asked and (asked.timed or PROTOCOLS[protocol].takes_any_limit) else platform


def limit_in_contest(protocol: str, run: Tournament) -> Limit:
    """Return the limit that an upload of this protocol plays under in a contest.

    A bot that cannot be told a depth or a node count gets its platform's clock, but never more than `--hang`.
    """
    limit = run.limit or DEFAULT_LIMIT
    own, longest_ms = limit_under(protocol, limit), max(round(run.conditions.hang * 1000), 1)
    if own == limit or max(own.movetime, own.first_movetime) + own.bank <= longest_ms:
        return own
    return Limit(movetime=longest_ms)


def without_needless_clocks(engines: Sequence[Engine], game: Game) -> list[Engine]:
    """Take the clock from each engine that ignores it, in a run where it might lose on time all the same.

    In a user's game its time is up to the rules. Beside a language model there are many games to a core.
    """
    if not (game.version or any(engine.bundled and engine.program == LLM for engine in engines)):
        return list(engines)
    return [
        structs.replace(each, limit=Limit(depth=1)) if each.limit.timed and "time" in each.ignores else each
        for each in engines
    ]


def limit_notes(
    engines: Sequence[Engine], asked: Mapping[str, Limit], conditions: Conditions
) -> Iterator[str]:
    """Return notes on the engines whose protocols cannot pass on the limit as it was asked for.

    `asked` holds the limits that the user gave, by engine name.
    """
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
    if asked and protocol.takes_any_limit:
        return f"{kind} is told {asked} only if its adapter passes that on."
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
