"""Anonymising results, so that nothing in a published report tells whose bots they are.

Free text is dropped and never filtered, because a name or a path can hide in any of it.
"""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from itertools import count
from string import ascii_uppercase

import numpy as np
from msgspec import structs

from arena.analysis.standings import Standings, compute_standings
from arena.bots import RUNGS
from arena.model import Engine, Record, Sweep, Tournament, Unranked
from arena.model.kinds import Kind
from arena.model.roles import Opponent, Role, Swept
from arena.model.unranked import NOTHING_HANDED_IN
from arena.stats.games import Ints
from arena.store.records import rules_of
from arena.store.results import Results, Source
from arena.text import counted, without_folders

_WITHHELD = "The reason is left out of a published report."


def alias(number: int) -> str:
    """Return the alias with this number: `Bot A` for 0, then on to `Bot Z`, `Bot AA` and so forth."""
    letters = ""
    while number >= 0:
        letters = ascii_uppercase[number % 26] + letters
        number = number // 26 - 1
    return f"Bot {letters}"


def public_names(results: Results, standings: Standings) -> dict[str, str]:
    """Map each engine's real name to the name that a public report shows when it uses no aliases.

    A name that was made from a path loses its folders. Names that would then clash gain a `'`.
    """
    names: dict[str, str] = {}
    engines = results.tournament.engines if results.tournament else ()
    # A slash in a person's name does not mark a folder.
    people = {engine.name for engine in engines if engine.person}
    for name in _everyone(results, standings):
        shown = name if name in people else without_folders(name)
        while shown in names.values():
            shown += "'"
        names[name] = shown
    return names


def aliases_of(results: Results, standings: Standings, earlier: Mapping[str, str]) -> dict[str, str]:
    """Map each engine's real name to its alias, keeping the `earlier` aliases. Bundled engines keep their
    names.

    New aliases are given in the order of the standings, so they tell nothing that the report does not.
    """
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
    """Return the names of the entrants that have retired from a private run and are in play
    in no other source.
    """
    retired, current = set[int](), set[int]()
    for source in results.sources:
        gone = source.tournament.retired if source.tournament and is_private(source.tournament) else ()
        for entrant, index in enumerate(source.engines):
            (retired if entrant in gone else current).add(index)
    return [results.names[index] for index in sorted(retired - current)]


def _everyone(results: Results, standings: Standings) -> list[str]:
    ranked = [player.name for pool in standings.pools for player in pool.players]
    return list(dict.fromkeys([*ranked, *results.names, *(bot.name for bot in standings.unranked)]))


def anonymise(
    results: Results,
    standings: Standings,
    aliases: Mapping[str, str],
    *,
    exclude: Collection[str] = (),
    prior: bool = True,
) -> tuple[Results, Standings]:
    """Return copies of the results and standings with `aliases` for names, and with private text left out.

    `exclude` and `prior` must be those that `standings` was computed with.
    """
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
        masked, anchors=anchors, exclude=[aliases[name] for name in exclude], prior=prior, for_report=True
    )


def anonymous_record(record: Record) -> Record:
    """Return a game's record without its table talk, detail, evidence, host's name and the text of logs."""
    logs = tuple(structs.replace(log, text="", stderr="") for log in record.logs if log.answers)
    return structs.replace(record, talk=(), detail="", evidence=None, host="", logs=logs)


def anonymous_numbers(results: Results, places: Ints) -> Ints:
    """Return a new number for each game, since its id gives away the order in which the engines were entered.

    The games are numbered by round, and then by their engines' `places` in the standings.
    """
    order = np.lexsort((*places[results.games.players].T[::-1], results.games.round))
    return np.argsort(order) + 1


def _source(source: Source, names: tuple[str, ...], aliases: Mapping[str, str]) -> Source:
    if (run := source.tournament) is None:
        return source
    engines = tuple(
        Engine(
            id=engine.id,
            role=_role(engine.role, run.kind),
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
        seats=run.seats,
        limit=run.limit,
        kind=_kind(run, engines),
        openings=run.openings if known_openings else "a book",
        stages=run.stages,
        retired=run.retired,
        unranked=tuple(
            Unranked(aliases[bot.name], _WITHHELD) for bot in run.unranked if not _is_a_person(bot)
        ),
        created=run.created,
    )
    return replace(source, tournament=masked)


def _kind(run: Tournament, shown: Sequence[Engine]) -> Kind:
    """Return the run's kind without private text. A sweep keeps its name if one of its entrants does."""
    kind = run.kind.without_private_text()
    keeps_a_name = any(
        isinstance(real.role, Swept) and masked.name == without_folders(real.name)
        for real, masked in zip(run.engines, shown, strict=True)
    )
    if isinstance(run.kind, Sweep) and keeps_a_name:
        return structs.replace(kind, name=without_folders(run.kind.name))
    return kind


def _is_a_person(bot: Unranked) -> bool:
    """Return whether listing this unranked bot would show that a person handed in nothing that could play."""
    return bool(bot.person) or bot.problem == NOTHING_HANDED_IN


def _role(role: Role, kind: Kind) -> Role:
    """Return a role without its private parts: a bar gives the marks away, and a swept value may be a
    path.
    """
    if isinstance(role, Swept) and isinstance(kind, Sweep):
        return Swept(kind.without_private_text().values[kind.values.index(role.value)])
    return Opponent() if isinstance(role, Opponent) else role
