"""Results in columns: what ratings are computed from."""

from array import array
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from arena.errors import InputError
from arena.model import Tournament
from arena.stats.games import NO_OPENING, Games, Ints
from arena.store import schema
from arena.store.imports.entry import Entry
from arena.store.reader import RunReader


@dataclass(frozen=True, kw_only=True)
class Source:
    """A run folder or a file of results."""

    path: Path
    rows: range
    """The indexes of its games in the results."""
    engines: tuple[int, ...]
    """For each of its own engines, the index in the results' names."""
    tournament: Tournament | None = None
    """The settings of a run."""
    entries: Callable[[], Iterator[Entry]] | None = None
    """Reads the games of a file again."""


@dataclass(frozen=True, kw_only=True)
class Results:
    """Games, source after source. Names, versions and limits go by engine, and are empty text if unknown."""

    game: str
    names: tuple[str, ...]
    versions: tuple[str, ...]
    limits: tuple[str, ...]
    games: Games
    """The hashes of the moves are comparable within one process only."""
    ids: Ints
    """By game, its id in its source."""
    ends: Ints
    """By game, an index into `schema.ENDINGS`."""
    openings: tuple[str, ...]
    """What `games.opening` indexes: the moves, with spaces between."""
    sources: tuple[Source, ...] = ()
    notes: tuple[str, ...] = ()
    """What was left out, joined or kept apart in reading them."""

    @property
    def tournament(self) -> Tournament | None:
        """The settings, if the only source is a run."""
        return self.sources[0].tournament if len(self.sources) == 1 else None

    def source_of(self, index: int) -> Source:
        return next(source for source in self.sources if int(index) in source.rows)


class _Columns:
    """Gathers rows. Games have few distinct results and openings, so each is decoded only once."""

    def __init__(self, run: RunReader) -> None:
        self.engines = len(run.tournament.engines)
        self.openings: list[str] = []
        self.players, self.scores, self.culprits, self.ends = array("q"), array("d"), array("q"), array("q")
        self.seats = 0
        self.rows = array("q")
        """For each game: its id, round, opening, hash of the moves, and distinct result."""
        openings: dict[str, int] = {}
        results: dict[str, int] = {}
        for game_id, number, opening_text, moves, result_text in run.rating_rows():
            try:
                if (opening := openings.get(opening_text)) is None:
                    opening = openings[opening_text] = self._add_opening(opening_text)
                if (result := results.get(result_text)) is None:
                    result = results[result_text] = self._add_result(str(result_text))
                self.rows.fromlist([game_id, number, opening, hash(moves) | 1, result])
            except schema.INVALID_ROW as error:
                raise run.invalid_game(game_id, error) from error

    def _add_opening(self, text: str) -> int:
        if moves := schema.decode_opening(text):
            self.openings.append(" ".join(moves))
            return len(self.openings) - 1
        return NO_OPENING

    def _add_result(self, text: str) -> int:
        players, scores, end, seat = text.split("|")
        culprit = int(seat) if seat else None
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
        sources=(
            Source(
                path=folder,
                rows=range(len(ids)),
                engines=tuple(range(len(tournament.engines))),
                tournament=tournament,
            ),
        ),
    )
