"""Results are games without their moves, held in columns. Ratings are computed from them."""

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
from arena.store.database import damage_error
from arena.store.imports.reading import ImportedGame
from arena.store.reader import RunReader

_GAMES_AT_ONCE = 8**4
_decode_numbers = msgspec.json.Decoder(int).decode_lines


@dataclass(frozen=True, kw_only=True)
class Source:
    """A source is one run folder or file from which results were loaded."""

    path: Path
    rows: range
    """These are the rows of the results that hold this source's games."""
    engines: tuple[int, ...]
    """For each engine as the source numbers them, this gives its index in the results' `names`."""
    tournament: Tournament | None = None
    """The run's settings, or None if the source is a file of results."""
    entries: Callable[[], Iterator[ImportedGame]] | None = None
    """This function reads a file's games again, with their moves. It is None for a run folder."""
    is_private: bool = False
    """Whether the source is a file that was exported from a marking."""


@dataclass(frozen=True, kw_only=True)
class Results:
    """Results hold the games of one or more sources, in the order of those sources.

    `names`, `versions` and `limits` have an item for each engine, which is empty text if it is unknown.
    """

    game: str
    names: tuple[str, ...]
    versions: tuple[str, ...]
    limits: tuple[str, ...]
    games: Games
    """The games are held in columns. Their hashes of the moves can be compared only within one process."""
    ids: Ints
    """For each game, this gives the id that it has in its own source."""
    ends: Ints
    """For each game, this says how it ended, as an index into `schema.ENDINGS`."""
    openings: tuple[str, ...]
    """Each opening is its moves with spaces between. `games.opening` holds indexes into this tuple."""
    sources: tuple[Source, ...] = ()
    notes: tuple[str, ...] = ()
    """The notes tell the reader what was left out, joined or kept apart as the sources were read."""

    @property
    def tournament(self) -> Tournament | None:
        """The run's settings if the only source is a run folder, and otherwise None."""
        return self.sources[0].tournament if len(self.sources) == 1 else None

    def source_of(self, index: int) -> Source:
        return next(source for source in self.sources if int(index) in source.rows)


class _Numbering(dict[str, int]):
    """This numbers each distinct text as it is first seen, so that a result or an opening is decoded once."""

    def __init__(self, add: Callable[[str], int]) -> None:
        self._add = add

    def __missing__(self, key: str) -> int:
        number = self[key] = self._add(key)
        return number


class _Columns:
    """This reads a run's games in batches, and gathers them into columns."""

    def __init__(self, run: RunReader) -> None:
        self._run = run
        self.openings: list[str] = []
        self.players, self.scores, self.culprits, self.ends = array("q"), array("d"), array("q"), array("q")
        self.seats = 0
        self.batches = [np.zeros((5, 0), np.int64)]
        """Each batch has a column for each game: its id, round, opening's number, moves' hash and
        result's number.
        """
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
                raise damage_error(self._run.path, "its games are out of order")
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
    """Load the results of the run in `folder`, in order of id. `check` looks for damage first.

    A suite of positions has no games, so its results are empty.
    """
    with RunReader(folder, check=check) as run:
        tournament = run.tournament
        if len(tournament.engines) > MOST_ENGINES:
            raise InputError(f"{run.path} has more than the {MOST_ENGINES:,} engines that can be rated.")
        columns = _Columns(run)
        if tournament.kind.plays_games:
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
