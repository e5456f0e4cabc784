"""This module works out what a person's page shows: their rank, their versions and every game of each."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.analysis.standings import Standings
from arena.model.roles import Submission
from arena.report import wording
from arena.store.results import Results

OUTCOMES = ("won", "drew", "lost", "forfeited")
"""The words for how a game went. A forfeit is among the losses too, when games are filtered."""
_WON, _DREW, _LOST, _FORFEITED = range(len(OUTCOMES))
_GAMES_A_PAGE = 50


class Version(NamedTuple):
    """A version is one of the bots that a person has uploaded, with its games, the latest first."""

    number: int
    is_current: bool
    figures: list[str]
    """When it was first uploaded, its rating and interval, and how many games it played and forfeited."""
    ids: NDArray[np.int64]
    outcomes: NDArray[np.int8]
    """For each game, an index into `OUTCOMES`."""
    rivals: NDArray[np.int32]

    def rows_with(self, outcome: str) -> NDArray[np.intp]:
        """Return the places of the games that went this way, or of all of them if `outcome` is empty."""
        wanted = [_LOST, _FORFEITED] if outcome == "lost" else [OUTCOMES.index(outcome)] if outcome else None
        return np.arange(len(self.ids)) if wanted is None else np.flatnonzero(np.isin(self.outcomes, wanted))


class Listing(NamedTuple):
    """A listing is one page of a version's games."""

    version: int
    outcome: str
    page: int
    pages: int
    counts: dict[str, int]
    """How many games each filter gives. The empty filter gives all."""
    games: list[tuple[int, str, str]]
    """Each game's id, outcome and rival."""


class Histories(NamedTuple):
    """The histories are those of all the people in a contest, at one moment."""

    versions: Mapping[str, list[Version]] = {}
    """Each person's versions, the current one first and then the latest."""
    ranks: Mapping[str, str] = {}
    """A sentence on the rank of each person whose current bot is rated."""
    names: tuple[str, ...] = ()
    """Each entrant's public name, by its id."""

    def listing(self, person: str, number: int | None, outcome: str, page: int) -> Listing | None:
        """Return the page of games that is nearest to the one asked for, or None if there is no version."""
        if not (versions := self.versions.get(person)):
            return None
        version = next((each for each in versions if each.number == number), versions[0])
        outcome = outcome if outcome in OUTCOMES else ""
        rows = version.rows_with(outcome)
        pages = max(-(-len(rows) // _GAMES_A_PAGE), 1)
        page = min(max(page, 1), pages)
        games = [
            (int(version.ids[row]), OUTCOMES[version.outcomes[row]], self.names[version.rivals[row]])
            for row in rows[(page - 1) * _GAMES_A_PAGE : page * _GAMES_A_PAGE]
        ]
        counts = {each: len(version.rows_with(each)) for each in ("", *OUTCOMES)}
        return Listing(version.number, outcome, page, pages, counts, games)


def utc_time(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M} UTC"


def rank_sentence(rank: int, among: int, best: int, worst: int) -> str:
    doubt = f" The games so far allow any rank from {best} to {worst}." if best != worst else ""
    return f"Rank {rank} of {among}.{doubt}"


def versions_of(
    results: Results, standings: Standings, uploaded: Mapping[tuple[str, str], float]
) -> dict[str, list[Version]]:
    """Return each person's versions. `uploaded` gives, by person and snapshot, when each first came."""
    run, games = results.tournament, results.games
    assert run
    players = {each.name: each for pool in standings.pools for each in pool.players}
    order = np.argsort(games.players.ravel(), kind="stable")
    ends = np.searchsorted(games.players.ravel()[order], np.arange(len(results.names) + 1))
    versions, retired = dict[str, list[Version]](), set(run.retired)
    for engine in reversed(run.engines):
        if not isinstance(engine.role, Submission):
            continue
        rows, seats = np.divmod(order[ends[engine.id] : ends[engine.id + 1]][::-1], games.seats)
        scores = games.scores[rows, seats]
        outcomes = np.select(
            [games.culprit[rows] == seats + 1, scores == 1, scores == 0], [_FORFEITED, _WON, _LOST], _DREW
        )
        seconds, player = uploaded.get((engine.person, engine.recipe.snapshot)), players.get(engine.name)
        figures = [
            "" if seconds is None else utc_time(seconds),
            wording.rating(player) if player else "",
            wording.interval(player) if player else "",
            f"{len(rows):,}",
            f"{np.count_nonzero(outcomes == _FORFEITED):,}",
        ]
        version = Version(
            engine.role.number,
            engine.id not in retired,
            figures,
            results.ids[rows].astype(np.int64),
            outcomes.astype(np.int8),
            games.players[rows, 1 - seats].astype(np.int32),  # A contest's game has two seats.
        )
        own = versions.setdefault(engine.person, [])
        own.insert(0 if version.is_current else len(own), version)
    return versions
