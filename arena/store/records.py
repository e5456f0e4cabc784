"""This module reads the whole games, with their moves and grades, behind a set of results."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeVar

import numpy as np
from msgspec.structs import replace

from arena.errors import ArenaError, InputError
from arena.games import Game, load_game
from arena.games.files import VERSIONED_NAME
from arena.model import Job, Record
from arena.model.grade import Grades
from arena.store.imports.reading import ImportedGame
from arena.store.migration.games import late_ms_in
from arena.store.reader import RunReader
from arena.store.results import Results, Source
from arena.store.schema import ENDINGS

_Value = TypeVar("_Value")


class Played(NamedTuple):
    """This is one whole game, whose record gives each player as an index into the results' `names`."""

    index: int  # type: ignore[assignment]
    """The index is the game's row in the results."""
    record: Record
    grades: Grades | None


def all_games(results: Results, *, evals: bool = True) -> Iterator[Played]:
    """Yield every game in the order of the results. Without `evals`, a run's evaluations are not read."""
    for source in results.sources:
        yield from games_in(results, source, evals=evals)


def games_in(results: Results, source: Source, *, evals: bool = True) -> Iterator[Played]:
    """Yield the games of one source, as `all_games` does."""
    return _games(results, source, source.rows, evals)


def games_at(results: Results, indexes: Iterable[int]) -> Iterator[Played]:
    """Yield the games in these rows of the results, in ascending order and each once."""
    wanted = sorted(set(map(int, indexes)))
    for source in results.sources:
        yield from _games(results, source, [index for index in wanted if index in source.rows])


def rules_of(results: Results) -> Game | None:
    """Return the rules of the results' game, or None if it is not stated or the arena does not know it."""
    try:
        return load_game(results.game)
    except InputError:
        return None


def lacks_own_rules(results: Results) -> bool:
    """Return whether the results are of a user's game, or one of OpenSpiel's, that cannot be loaded here."""
    is_own = bool(VERSIONED_NAME.match(results.game)) or results.game.startswith("openspiel")
    return is_own and rules_of(results) is None


def _games(
    results: Results, source: Source, indexes: range | list[int], evals: bool = True
) -> Iterator[Played]:
    if not indexes:
        return
    if source.entries is None:
        yield from _of_run(results, source, indexes, evals)
        return
    entries = enumerate(source.entries(), source.rows.start)
    for index in indexes:
        entry = next((entry for row, entry in entries if row == index), None)
        if entry is None or entry.scores != tuple(results.games.scores[index].tolist()):
            raise _changed_error(source)
        yield _of_entry(results, index, entry)


def _of_run(results: Results, source: Source, indexes: range | list[int], evals: bool) -> Iterator[Played]:
    renumbered = not np.array_equal(source.engines, np.arange(len(source.engines)))
    with RunReader(source.path, check=False) as run:
        graded = run.is_graded()
        stream = run.games(evals=evals) if indexes == source.rows else None
        for index in indexes:
            game_id = int(results.ids[index])
            # A live run may have stored more games since its results were read.
            record = (
                next((each for each in stream if each.job.id == game_id), None)
                if stream
                else run.game(game_id)
            )
            if record is None:
                raise _changed_error(source)
            if renumbered:
                players = tuple(results.games.players[index].tolist())
                record = replace(record, job=replace(record.job, players=players))
            yield Played(index, record, _by_move(run.grades(game_id), record.moves) if graded else None)


def _of_entry(results: Results, index: int, entry: ImportedGame) -> Played:
    games, moves, opening = results.games, (entry.moves or "").split(), entry.opening.split()
    job = Job(
        id=int(results.ids[index]),
        round=max(int(games.round[index]), 0),
        players=tuple(games.players[index].tolist()),
        opening=tuple(opening) if moves[: len(opening)] == opening else (),
    )
    end = ENDINGS[results.ends[index]]
    late_ms = late_ms_in(entry.detail) if entry.late_ms is None else entry.late_ms
    record = Record(
        job=job,
        moves=moves,
        times_ms=_by_move(entry.times_ms, moves) or [None] * len(moves),
        scores=tuple(games.scores[index].tolist()),
        end=end,
        evals=_by_move(entry.evals, moves),
        talk=tuple(talk for talk in entry.talk if 0 < talk.seat <= games.seats),
        culprit=int(games.culprit[index]) or None,
        detail=entry.detail,
        late_ms=late_ms if end == "time" else None,
        logs=entry.logs,
    )
    return Played(index, record, _by_move(entry.grades, moves))


def _by_move(values: list[_Value | None] | None, moves: list[str]) -> list[_Value | None] | None:
    """Return the values if there is one for each move and any of them is known, and otherwise None."""
    return values if values and len(values) == len(moves) and values.count(None) < len(values) else None


def _changed_error(source: Source) -> ArenaError:
    return ArenaError(f"{source.path} changed while it was being read. Try again.")
