"""Results in columns: what ratings are computed from."""

from array import array
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np

from arena.errors import InputError
from arena.model import Tournament
from arena.model.tournament import MOST_ENGINES
from arena.stats.games import NO_OPENING, Games, Ints
from arena.store import schema
from arena.store.database import damaged
from arena.store.imports.reading import ImportedGame
from arena.store.reader import RunReader

_GAMES_AT_ONCE = 8**4
_decode_numbers = msgspec.json.Decoder(int).decode_lines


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
    entries: Callable[[], Iterator[ImportedGame]] | None = None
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


class _Numbering(dict[str, int]):
    """Games have few distinct results and openings, so each is decoded only once."""

    def __init__(self, add: Callable[[str], int]) -> None:
        self._add = add

    def __missing__(self, key: str) -> int:
        number = self[key] = self._add(key)
        return number


class _Columns:
    """Gathers a run's rows."""

    def __init__(self, run: RunReader) -> None:
        self._run = run
        self.openings: list[str] = []
        self.players, self.scores, self.culprits, self.ends = array("q"), array("d"), array("q"), array("q")
        self.seats = 0
        self.batches = [np.zeros((5, 0), np.int64)]
        """A column a game: its id, round, opening, hash of the moves, and distinct result."""
        self._openings, self._results = _Numbering(self._add_opening), _Numbering(self._add_result)

    def read(self) -> None:
        next_id, count = -(2**63), _GAMES_AT_ONCE
        while next_id < 2**63:
            columns = None
            try:
                games, columns = self._run.rating_columns(next_id, count)
                if not games:
                    return
                self.batches.append(self._batch(games, *columns))
            except (*schema.INVALID_ROW, InputError) as error:
                if count > 1:
                    # Closes in on the game at fault, unless the games were only too long to join.
                    count //= 8
                    continue
                if columns is None:
                    raise
                raise self._run.invalid_game(int(columns[0]), error) from error
            if (last_id := int(self.batches[-1][0, -1])) < next_id:
                raise damaged(self._run.path, "its games are out of order")
            next_id = last_id + 1

    def _batch(self, games: int, ids: str, rounds: str, openings: str, moves: str, results: str) -> Ints:
        columns = (
            _decode_numbers(ids),
            _decode_numbers(rounds),
            map(self._openings.__getitem__, openings.split("\n")),
            map(hash, moves.split("\n")),
            map(self._results.__getitem__, results.split("\n")),
        )
        arrays = [np.fromiter(column, np.int64) for column in columns]
        if any(len(column) != games for column in arrays):
            raise ValueError("it has a line break where none belongs")
        return np.array(arrays)

    def _add_opening(self, text: str) -> int:
        if not text:
            return NO_OPENING
        self.openings.append(text)
        return len(self.openings) - 1

    def _add_result(self, result: str) -> int:
        players, scores, end, seat = result.split("|")
        culprit = int(seat) if seat else None
        seated, points = schema.decode_result(
            players, scores, end, culprit, len(self._run.tournament.engines)
        )
        self.seats = self.seats or len(seated)
        if len(seated) != self.seats:
            raise ValueError(f"it has {len(seated)} seats, and the games before it have {self.seats}")
        self.players.extend(seated)
        self.scores.extend(points)
        self.culprits.append(culprit or 0)
        self.ends.append(schema.ENDINGS.index(end))
        return len(self.ends) - 1


def load_results(folder: Path, *, check: bool = True) -> Results:
    """The results of the run in `folder`, by id. `check` is as for `RunReader`."""
    with RunReader(folder, check=check) as run:
        tournament = run.tournament
        if len(tournament.engines) > MOST_ENGINES:
            raise InputError(f"{run.path} has more than the {MOST_ENGINES:,} engines that can be rated.")
        columns = _Columns(run)
        columns.read()
    ids, rounds, openings, moves, result = np.hstack(columns.batches)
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
            moves=moves | 1,  # Never UNKNOWN.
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
