"""This module tells a report's reader how the games were played."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from pathlib import PurePath
from typing import NamedTuple

from arena.competitions import competition_of, presenter_of
from arena.competitions.repeat import repeat_command
from arena.games.specs import GAMES
from arena.model import Engine, Tournament
from arena.report import wording
from arena.report.contents import Contents
from arena.text import counted, percent


class Origin(NamedTuple):
    """An origin is one run folder or file of results that the report's games come from."""

    name: str
    games: int
    settings: list[tuple[str, str]]
    command: str


class Failure(NamedTuple):
    name: str
    cause: str
    link: str


class Entrant(NamedTuple):
    name: str
    engine: Engine | None
    """The engine's stored details, or None if it is known only from a file of results."""
    limit: str
    version: str


def title(contents: Contents) -> list[str]:
    """Return the parts of the page's title: the game, the kind of run and its date, as far as they are
    known.
    """
    game, colon, options = contents.results.game.partition(":")
    parts = [
        (contents.rules.title if contents.rules else GAMES[game].title if game in GAMES else game)
        + (f" ({options})" if colon and len(options) < 30 else "")
    ]
    if run := contents.results.tournament:
        parts += [competition_of(run.kind).title, run.created[:10]]
    return [part for part in parts if part] or ["Results"]


def figures(contents: Contents) -> list[tuple[str, str]]:
    """Return the few figures that stand beside the report's finding, each with its label."""
    breakdown, standings = contents.breakdown, contents.standings
    if not breakdown.games:
        return []
    shown = [("Engines", f"{len(breakdown.players):,}"), ("Games", f"{breakdown.games:,}")]
    if moves := int(contents.survey.lengths.sum()):
        shown.append(("Moves", f"{moves:,}"))
    first_seat = sum(pool.seat_scores[0] * pool.games for pool in standings.pools) / breakdown.games
    return [*shown, ("First seat's score", percent(first_seat))]


def failures(contents: Contents, forfeits: Mapping[int, Sequence[int]]) -> list[Failure]:
    """List the bots that forfeited games or could not play.

    `forfeits` maps an engine's place in the standings to the numbers of its forfeited games in the page.
    """
    found = []
    for place, player in sorted(enumerate(contents.breakdown.players), key=lambda pair: -pair[1].forfeits):
        if player.forfeits:
            kinds = " and ".join(wording.ENDINGS[kind].lower() for kind in player.forfeit_kinds)
            games = forfeits.get(place)
            link = f"#engine={place}&result=forfeited" + (f"&game={games[0]}&show=evidence" if games else "")
            found.append(Failure(player.name, f"forfeited {counted(player.forfeits, 'game')}: {kinds}", link))
    unranked = [
        Failure(bot.name, bot.reason.partition("\n")[0], f"#unranked-{number}")
        for number, bot in enumerate(contents.standings.unranked)
    ]
    return [each for pair in zip_longest(found, unranked) for each in pair if each]


def origins(contents: Contents) -> list[Origin]:
    return [
        Origin(
            name=f"Source {number}" if contents.anonymous else source.path.absolute().name,
            games=len(source.rows),
            settings=list(_settings(source.tournament, contents.anonymous)) if source.tournament else [],
            command=repeat_command(source.tournament)
            if source.tournament and competition_of(source.tournament.kind).command and not contents.anonymous
            else "",
        )
        for number, source in enumerate(contents.results.sources, 1)
    ]


def entrants(contents: Contents) -> list[Entrant]:
    """List the engines in the order of the standings, or none if no engine's details or version are known."""
    results = contents.results
    engines = {
        results.names[index]: engine
        for source in results.sources
        if source.tournament and not contents.anonymous
        for index, engine in zip(source.engines, source.tournament.engines, strict=True)
    }
    rows = [
        Entrant(each.name, engines.get(each.name), each.limit, each.version)
        for each in contents.breakdown.players
    ]
    return rows if any(row.engine or row.version for row in rows) else []


def _settings(run: Tournament, is_published: bool) -> Iterator[tuple[str, str]]:
    conditions, limits = run.conditions, {str(engine.limit) for engine in run.engines}
    yield "Game", conditions.game
    yield "Schedule", competition_of(run.kind).title
    yield from presenter_of(run).terms()
    yield "Limit", limits.pop() if len(limits) == 1 else "differs by engine"
    yield "Openings", PurePath(run.openings).name
    if not is_published:
        yield "Seed", str(conditions.seed)
    yield "Grace on the clock", wording.duration(conditions.margin)
    yield "Time to get ready", wording.duration(conditions.startup * 1000)
    yield "Longest untimed move", wording.duration(conditions.hang * 1000)
    yield "Memory", f"{conditions.memory:,} MB" if conditions.memory else "no limit"
    yield "Sandbox", "on" if conditions.sandbox else "off"
    if run.retired:
        yield "Replaced", counted(len(run.retired), "engine")
    if run.created:
        yield "Started", re.sub(r"T(\d\d:\d\d):\d\d", r" \1 ", run.created).replace("+00:00", "UTC")
