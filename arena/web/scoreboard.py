"""This module works out a run's standings as the public sees them, in a process of its own."""

import os
import signal
from dataclasses import replace
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple, cast

import msgspec
import numpy as np

from arena.analysis.anonymity import public_names
from arena.analysis.standings import Player, Pool, Standings, compute_standings
from arena.errors import ArenaError
from arena.model.roles import Submission
from arena.report import wording
from arena.report.formats import summary
from arena.report.page import templates
from arena.stats.pairing import Estimates, rank_ranges
from arena.store.results import Results, load_results
from arena.text import listed

_GAMES_LISTED = 20


class Version(NamedTuple):
    """A version is one row of a person's page, for one of the bots that they have uploaded."""

    name: str
    figures: list[str]
    games: list[tuple[int, str]]
    """These are the version's latest games, each with its id and its result in words."""


class Scoreboard(NamedTuple):
    """A scoreboard holds the standings at one moment, in each form that the site serves."""

    json: bytes = b'{"pools": [], "unranked": [], "notes": []}'
    html: str = ""
    versions: dict[str, list[Version]] = {}  # noqa: RUF012 (never changed)
    """This lists each person's versions, the latest first."""
    estimates: Estimates | None = None


def keep_scoring(lifeline: Connection) -> None:
    """Answer each folder sent on `lifeline` with its scoreboard, at low priority, until the arena ends."""
    os.nice(10)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        while True:
            folder = lifeline.recv()
            try:
                lifeline.send(scoreboard_of(folder))
            except ArenaError:  # The run itself says what is wrong with it.
                lifeline.send(None)
    except (EOFError, OSError):
        return


def scoreboard_of(folder: Path) -> Scoreboard:
    results = load_results(folder, check=False)
    run, standings = results.tournament, compute_standings(results, with_gaps=True)
    assert run
    shown, retired = public_names(results, standings), {run.engines[index].name for index in run.retired}
    rated = [pool for pool in standings.pools if any(each.name not in retired for each in pool.players)]
    pools = [_current(pool, retired, shown) for pool in rated]
    fields = summary(replace(standings, pools=tuple(pools), unranked=(), notes=()))
    ranges = [rank_ranges(pool.estimates(run.playing)) for pool in rated]
    for pool, its_ranges in zip(cast(list[Any], fields["pools"]), ranges, strict=True):
        for player, (best, worst) in zip(pool["players"], its_ranges, strict=True):
            player |= {"best_rank": best, "worst_rank": worst}
    people = {engine.name: engine.person for engine in run.engines if engine.person}
    html = (
        templates()
        .get_template("scoreboard.html")
        .render(
            pools=list(zip(pools, ranges, strict=True)),
            people=people,
            games=len(results.games),
        )
    )
    versions = _versions(results, standings, shown)
    return Scoreboard(msgspec.json.encode(fields), html, versions, standings.estimates(run.playing))


def _current(pool: Pool, retired: set[str], shown: dict[str, str]) -> Pool:
    kept = [(place, player) for place, player in enumerate(pool.players) if player.name not in retired]
    places = {place for place, _ in kept}
    players = [
        replace(
            player,
            name=shown[player.name],
            rank=1 + sum(other.rank < player.rank for _, other in kept),
            stronger_than_next=player.stronger_than_next if place + 1 in places else None,
        )
        for place, player in kept
    ]
    return replace(pool, players=tuple(players))


def _versions(results: Results, standings: Standings, shown: dict[str, str]) -> dict[str, list[Version]]:
    assert results.tournament
    players: dict[str, Player] = {each.name: each for pool in standings.pools for each in pool.players}
    seated, versions = results.games.players, dict[str, list[Version]]()
    order = np.argsort(seated.ravel(), kind="stable")
    ends = np.searchsorted(seated.ravel()[order], np.arange(len(results.names) + 1))
    for index, engine in enumerate(results.tournament.engines):
        if not isinstance(engine.role, Submission):
            continue
        is_current, games = index not in results.tournament.retired, []
        for place in order[ends[index] : ends[index + 1]][::-1][: _GAMES_LISTED if is_current else 0]:
            row, seat = divmod(int(place), results.games.seats)
            result = {0: "lost", 1: "won"}.get(results.games.scores[row, seat], "drew")
            result = "forfeited" if results.games.culprit[row] == seat + 1 else result
            rivals = [shown[results.names[other]] for other in seated[row] if other != index]
            games.append((int(results.ids[row]), f"{result} against {listed(rivals)}"))
        figures = ["", "", "0", "0"]
        if player := players.get(engine.name):
            figures = [
                wording.rating(player),
                wording.interval(player),
                f"{player.games:,}",
                f"{player.forfeits:,}",
            ]
        own = versions.setdefault(engine.person, [])
        title = f"Version {engine.role.number}"
        own.insert(0, Version(f"{title}, playing" if is_current else title, figures, games))
    return versions
