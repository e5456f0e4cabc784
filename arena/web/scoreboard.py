"""This module works out a run's standings as the public sees them, in a process of its own."""

import os
import signal
from dataclasses import replace
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple, cast

import msgspec

from arena.analysis.anonymity import public_names
from arena.analysis.standings import Pool, compute_standings
from arena.errors import ArenaError
from arena.report.formats import summary
from arena.report.page import templates
from arena.stats.pairing import Estimates, rank_ranges
from arena.store.inbox import Inbox
from arena.store.results import load_results
from arena.web.history import Histories, rank_sentence, versions_of


class Scoreboard(NamedTuple):
    """A scoreboard holds the standings at one moment, in each form that the site serves."""

    json: bytes = b'{"pools": [], "unranked": [], "notes": []}'
    html: str = ""
    histories: Histories = Histories()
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
    ranks = {
        people[player.name]: rank_sentence(current.rank, len(pool.players), *span)
        for whole, pool, spans in zip(rated, pools, ranges, strict=True)
        for player, current, span in zip(
            (each for each in whole.players if each.name not in retired), pool.players, spans, strict=True
        )
        if player.name in people
    }
    versions = versions_of(results, standings, Inbox(folder).first_uploads()) if people else {}
    histories = Histories(versions, ranks, tuple(shown[name] for name in results.names))
    return Scoreboard(msgspec.json.encode(fields), html, histories, standings.estimates(run.playing))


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
