"""Results in columns: what ratings are computed from."""

from array import array
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from arena.errors import InputError
from arena.model import Tournament
from arena.stats.games import NO_OPENING, Games, Ints
from arena.store import schema
from arena.store.reader import RunReader


@dataclass(frozen=True, kw_only=True)
class Results:
    """The games of one source. Names, versions and limits go by engine, and are empty text if unknown."""

    game: str
    names: tuple[str, ...]
    versions: tuple[str, ...]
    limits: tuple[str, ...]
    games: Games
    """The hashes of the moves are comparable within one process only."""
    ids: Ints
    ends: Ints
    """By game, an index into `schema.ENDINGS`."""
    openings: tuple[tuple[str, ...], ...]
    """What `games.opening` indexes."""
    tournament: Tournament | None = None
    """The settings, if the source is a run."""


class _Columns:
    """Gathers rows. Games have few distinct results and openings, so each is decoded only once."""

    def __init__(self, run: RunReader) -> None:
        self.engines = len(run.tournament.engines)
        self.openings: list[tuple[str, ...]] = []
        self.players, self.scores, self.culprits, self.ends = array("q"), array("d"), array("q"), array("q")
        self.seats = 0
        self.rows = array("q")
        """For each game: its id, round, opening, hash of the moves, and distinct result."""
        openings: dict[str, int] = {}
        results: dict[tuple[Any, ...], int] = {}
        for row in run.rating_rows():
            try:
                if (opening := openings.get(row[2])) is None:
                    opening = openings[row[2]] = self._add_opening(row[2])
                if (result := results.get(row[4:])) is None:
                    result = results[row[4:]] = self._add_result(*row[4:])
                self.rows.fromlist([row[0], row[1], opening, hash(row[3]) | 1, result])
            except schema.INVALID_ROW as error:
                raise run.invalid_game(row[0], error) from error

    def _add_opening(self, text: str) -> int:
        if moves := schema.decode_opening(text):
            self.openings.append(moves)
            return len(self.openings) - 1
        return NO_OPENING

    def _add_result(self, players: str, scores: str, end: str, culprit: int | None) -> int:
        seated, points = schema.decode_result(players, scores, end, culprit, self.engines)
        self.seats = self.seats or len(seated)
        if len(seated) != self.seats:
            raise ValueError(f"it has {len(seated)} seats, and the games before it have {self.seats}")
        self.players.extend(seated)
        self.scores.extend(points)
        self.culprits.append(culprit or 0)
        self.ends.append(schema.ENDINGS.index(end))
        return len(self.ends) - 1


def load_results(folder: Path) -> Results:
    """The results of the run in `folder`, by id."""
    with RunReader(folder) as run:
        tournament = run.tournament
        if len(tournament.engines) > schema.MOST_ENGINES:
            raise InputError(
                f"{run.path} has more than the {schema.MOST_ENGINES:,} engines that can be rated."
            )
        columns = _Columns(run)
    ids, rounds, openings, moves, result = np.asarray(columns.rows).reshape(-1, 5).T.copy()
    seats = columns.seats or 2
    return Results(
        game=tournament.conditions.game,
        names=tuple(engine.name for engine in tournament.engines),
        versions=tuple(engine.version for engine in tournament.engines),
        limits=tuple(str(engine.limit) for engine in tournament.engines),
        games=Games(
            players=np.asarray(columns.players).reshape(-1, seats)[result],
            scores=np.asarray(columns.scores).reshape(-1, seats)[result],
            culprit=np.asarray(columns.culprits)[result],
            round=rounds,
            opening=openings,
            moves=moves,
        ),
        ids=ids,
        ends=np.asarray(columns.ends)[result],
        openings=tuple(columns.openings),
        tournament=tournament,
    )
