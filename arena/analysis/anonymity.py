"""Results with nothing in them that tells whose they are.

Free text is dropped, never filtered: a name or a path can hide in any of it.
"""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from itertools import count
from string import ascii_uppercase

import numpy as np
from msgspec import structs

from arena.analysis.standings import Standings, compute_standings
from arena.bots import RUNGS
from arena.model import Engine, Record, Sweep, Tournament, Unranked
from arena.model.roles import Opponent, Role, Swept
from arena.people.enrolling import NOTHING
from arena.stats.games import Ints
from arena.store.records import rules_of
from arena.store.results import Results, Source
from arena.text import counted, without_folders

_WITHHELD = "The reason is left out of a published report."


def alias(number: int) -> str:
    """`Bot A` for 0, then on to `Bot Z`, `Bot AA` and so forth."""
    letters = ""
    while number >= 0:
        letters = ascii_uppercase[number % 26] + letters
        number = number // 26 - 1
    return f"Bot {letters}"


def public_names(results: Results, standings: Standings) -> dict[str, str]:
    """By real name. A name made from a path, such as an option's value, loses the folders."""
    names: dict[str, str] = {}
    engines = results.tournament.engines if results.tournament else ()
    people = {engine.name for engine in engines if engine.person}  # A slash in theirs is no folder's.
    for name in _everyone(results, standings):
        shown = name if name in people else without_folders(name)
        while shown in names.values():
            shown += "'"
        names[name] = shown
    return names


def aliases_of(results: Results, standings: Standings, earlier: Mapping[str, str]) -> dict[str, str]:
    """By real name. New ones go down the standings, so they tell nothing that the report does not."""
    aliases = {
        engine.name: engine.name
        for source in results.sources
        for engine in (source.tournament.engines if source.tournament else ())
        if engine.bundled and (engine.name == engine.program or engine.name in RUNGS)
    } | dict(earlier)
    free = (each for each in map(alias, count()) if each not in earlier.values())
    for name in _everyone(results, standings):
        if name not in aliases:
            aliases[name] = next(free)
    return aliases


def retired_names(results: Results, is_private: Callable[[Tournament], bool]) -> list[str]:
    """Name the entrants that have retired from the private runs, and that no other source has in play."""
    retired, current = set[int](), set[int]()
    for source in results.sources:
        gone = source.tournament.retired if source.tournament and is_private(source.tournament) else ()
        for entrant, index in enumerate(source.engines):
            (retired if entrant in gone else current).add(index)
    return [results.names[index] for index in sorted(retired - current)]


def _everyone(results: Results, standings: Standings) -> list[str]:
    ranked = [player.name for pool in standings.pools for player in pool.players]
    return list(dict.fromkeys([*ranked, *results.names, *(bot.name for bot in standings.unranked)]))


def anonymised(
    results: Results,
    standings: Standings,
    aliases: Mapping[str, str],
    *,
    exclude: Collection[str] = (),
    prior: bool = True,
) -> tuple[Results, Standings]:
    """Under these `aliases`. The options are those that `standings` was computed with."""
    names = tuple(aliases[name] for name in results.names)
    notes = len(results.notes) + sum(
        len(each.tournament.notes) for each in results.sources if each.tournament
    )
    left_out = f"Left out, for privacy: {counted(notes, 'note')} on how the games were played."
    masked = replace(
        results,
        game=results.game if rules_of(results) else "",
        names=names,
        versions=("",) * len(names),
        sources=tuple(_source(source, names, aliases) for source in results.sources),
        notes=(left_out,) if notes else (),
    )
    anchors = {aliases[name]: elo for pool in standings.pools for name, elo in pool.anchors.items()}
    return masked, compute_standings(
        masked, anchors=anchors, exclude=[aliases[name] for name in exclude], prior=prior
    )


def anonymous_record(record: Record) -> Record:
    return structs.replace(record, talk=(), detail="", evidence=None, host="")


def anonymous_numbers(results: Results, places: Ints) -> Ints:
    """New numbers for the games, since their ids give away the order in which the engines were entered."""
    order = np.lexsort((*places[results.games.players].T[::-1], results.games.round))
    return np.argsort(order) + 1


def _source(source: Source, names: tuple[str, ...], aliases: Mapping[str, str]) -> Source:
    if (run := source.tournament) is None:
        return source
    engines = tuple(
        Engine(
            id=engine.id,
            role=_role(engine.role, run.sweep),
            name=names[index],
            program="",
            protocol="",
            command=(),
            limit=engine.limit,
        )
        for index, engine in zip(source.engines, run.engines, strict=True)
    )
    known_openings = re.fullmatch(r"none|(random|drawn):\d+", run.openings)
    masked = Tournament(
        conditions=structs.replace(run.conditions, seed=0),
        engines=engines,
        games=run.games,
        limit=run.limit,
        schedule=run.schedule,
        openings=run.openings if known_openings else "a book",
        sprt=run.sprt,
        sweep=run.sweep and _sweep(run.sweep),
        stages=run.stages,
        retired=run.retired,
        unranked=tuple(
            Unranked(aliases[bot.name], _WITHHELD) for bot in run.unranked if not _is_a_person(bot)
        ),
        created=run.created,
    )
    return replace(source, tournament=masked)


def _is_a_person(bot: Unranked) -> bool:
    """Whether to list it would tell that somebody handed in nothing, or nothing that could play."""
    return bool(bot.person) or bot.reason == NOTHING


def _role(role: Role, sweep: Sweep | None) -> Role:
    """A bar would give the marks away, and a swept value may be a path."""
    if isinstance(role, Swept) and sweep:
        return Swept(_sweep(sweep).values[sweep.values.index(role.value)])
    return Opponent() if isinstance(role, Opponent) else role


def _sweep(sweep: Sweep) -> Sweep:
    values = tuple(
        value if re.fullmatch(r"[-+.\de]+|true|false", value) else f"value {number}"
        for number, value in enumerate(sweep.values, 1)
    )
    return Sweep(name="The engine", key=sweep.key, values=values)
