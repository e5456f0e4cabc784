"""This module gives a run's games, moves and standings as pandas DataFrames."""

from __future__ import annotations

import os
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from arena.errors import InputError
from arena.games.sequences import movers
from arena.model import Evaluation
from arena.store.export import SEAT_COLUMNS
from arena.store.records import all_games, rules_of
from arena.store.sources import load_sources

if TYPE_CHECKING:
    import pandas as pd

    from arena.analysis.standings import Standings

_Row = tuple[object, ...]
_ROWS_AT_ONCE = 2_000
_NO_EVALUATION = Evaluation()
_MOVE_COLUMNS = {
    "id": "int64",
    "ply": "int32",
    "seat": "Int8",
    "engine": "string",
    "move": "string",
    "book": "bool",
    "time_ms": "float64",
    # An engine may report a number that fits no integer type.
    "depth": "float64",
    "nodes": "float64",
    "score": "float64",
    "mate": "float64",
    "talk": "string",
    "before": "Int8",
    "after": "Int8",
    "tokens": "Int64",
    "log": "string",
}


class _Column:
    """This is a table's column that is filled in place, since joining its parts would need the memory
    twice.
    """

    def __init__(self, kind: str, length: int) -> None:
        self._kind = kind
        self._values = np.empty(length, object if kind == "string" else kind.lower())
        self._missing = np.empty(length if kind.startswith("Int") else 0, bool)

    def fill(self, start: int, values: tuple[Any, ...]) -> None:
        from pandas import NA

        rows = slice(start, start + len(values))
        if self._kind == "string":
            self._values[rows] = [NA if value is None else sys.intern(value) for value in values]
        elif self._kind.startswith("Int"):
            self._missing[rows] = [value is None for value in values]
            self._values[rows] = [value or 0 for value in values]
        else:
            self._values[rows] = values

    def values(self) -> Any:
        import pandas as pd

        if self._kind == "string":
            return pd.array(self._values, dtype="string", copy=False)
        if self._kind.startswith("Int"):
            return pd.arrays.IntegerArray(self._values, self._missing)
        return self._values


class Run:
    """A run holds the games that had been stored when it was loaded. Each table is made when first used."""

    def __init__(self, paths: tuple[Path, ...], anchors: Mapping[str, float] | str | None = None) -> None:
        self.paths = paths
        """The paths name the run folders and files that were loaded, as absolute paths."""
        self._results = load_sources(paths)
        self._ladder = anchors == "ladder"
        self._anchors = dict(anchors) if isinstance(anchors, Mapping) else {}

    @property
    def path(self) -> Path:
        """The run's folder, or the first of several sources."""
        return self.paths[0]

    @property
    def notes(self) -> tuple[str, ...]:
        """The notes say what a reader should know before trusting the standings."""
        return self._standings.notes

    @cached_property
    def answer(self) -> Any:
        """What `--json` prints for a comparison, a tuning or a track; None for other runs."""
        from arena.competitions import presenter_of

        run = self._results.tournament
        answer = presenter_of(run).answer(self._results, self._standings) if run else None
        return answer.fields if answer else None

    @property
    def verdict(self) -> str | None:
        """`stronger`, `not stronger` or `undecided`; None if the run is no comparison or tuning."""
        return self.answer.get("verdict") if isinstance(self.answer, dict) else None

    @cached_property
    def standings(self) -> pd.DataFrame:
        """This table has a row for each engine, strongest first, with the fields of `arena rate
        --json`, and `pool`.
        """
        from arena.report.formats import as_frame

        return as_frame(self._standings)

    @cached_property
    def games(self) -> pd.DataFrame:
        """This table has a row for each game.

        Its columns are `id`, `round`, the engines as `first`, `second`..., their scores as `first_score`...,
        `winner`, `end`, `culprit` (an engine), `opening`, `moves`, `plies` and `detail`."""
        seats = SEAT_COLUMNS[: self._results.games.seats]
        columns = {"id": "int64", "round": "Int64"} | dict.fromkeys(seats, "string")
        columns |= {f"{seat}_score": "float64" for seat in seats}
        columns |= dict.fromkeys(["winner", "end", "culprit", "opening", "moves"], "string")
        columns |= {"plies": "int64", "detail": "string"}
        return self._frame(self._game_rows(), columns, [1] * len(self._results.games))

    @cached_property
    def moves(self) -> pd.DataFrame:
        """This table has a row for each move.

        It gives the game's `id`, `ply` and `seat` (from 1), `engine`, `move`, `book`, `time_ms`, what
        the engine reported (`depth`, `nodes`, `score`, `mate`, `talk`), its grade (`before`, `after`), and
        its `tokens` and `log`."""
        plies = [len(played.record.moves) for played in all_games(self._results, evals=False)]
        return self._frame(self._move_rows(), _MOVE_COLUMNS, plies)

    def __repr__(self) -> str:
        sizes = f"{len(self._results.games):,} games of {len(self._results.names):,} engines"
        return f"<Run {', '.join(map(str, self.paths))}: {sizes}>"

    @cached_property
    def _standings(self) -> Standings:
        from arena.analysis.standings import compute_standings

        return compute_standings(self._results, anchors=self._anchors, ladder=self._ladder)

    def _frame(self, rows: Iterator[_Row], columns: dict[str, str], sizes: list[int]) -> pd.DataFrame:
        """Make a table in which each game has as many rows as `sizes` says. Several sources add `source`."""
        import pandas as pd

        filled = [_Column(kind, sum(sizes)) for kind in columns.values()]
        for start in range(0, sum(sizes), _ROWS_AT_ONCE):
            for column, values in zip(filled, zip(*islice(rows, _ROWS_AT_ONCE), strict=True), strict=True):
                column.fill(start, values)
        frame = pd.DataFrame({name: filled.pop(0).values() for name in columns}, copy=False)
        if len(sources := self._results.sources) > 1:
            counts = [sum(sizes[source.rows.start : source.rows.stop]) for source in sources]
            frame.insert(0, "source", pd.Index([str(source.path) for source in sources]).repeat(counts))
        return frame

    def _game_rows(self) -> Iterator[_Row]:
        results = self._results
        for index, record, _ in all_games(results):
            names = [results.names[engine] for engine in record.job.players]
            opening = results.games.opening[index]
            yield (
                record.job.id,
                record.job.round or None,
                *names,
                *record.scores,
                names[record.scores.index(1)] if 1 in record.scores else None,
                record.end,
                names[record.culprit - 1] if record.culprit else None,
                results.openings[opening] if opening >= 0 else "",
                " ".join(record.moves),
                len(record.moves),
                record.detail,
            )

    def _move_rows(self) -> Iterator[_Row]:
        results, rules = self._results, rules_of(self._results)
        for _, record, grades in all_games(results):
            talk = defaultdict(list)
            for remark in record.talk:
                talk[remark.ply].append(remark.text)
            logs = {log.ply: log for log in record.logs}
            seats = movers(rules, record.moves) if rules and rules.seats == len(record.scores) else []
            for ply in range(len(record.moves)):
                seat = seats[ply] if ply < len(seats) else None
                said = (record.evals and record.evals[ply]) or _NO_EVALUATION
                grade = grades[ply] if grades else None
                log = logs.get(ply + 1)
                yield (
                    record.job.id,
                    ply + 1,
                    seat,
                    results.names[record.job.players[seat - 1]] if seat else None,
                    record.moves[ply],
                    ply < len(record.job.opening),
                    record.times_ms[ply],
                    said.depth,
                    said.nodes,
                    said.score,
                    said.mate,
                    " ".join(talk[ply + 1]) if ply + 1 in talk else None,
                    grade.before if grade else None,
                    grade.after if grade else None,
                    log.tokens if log and log.answers else None,
                    "\n".join(filter(None, [log.text, log.stderr])) or None if log else None,
                )


def load(
    path: str | os.PathLike[str],
    *more: str | os.PathLike[str],
    anchor: Mapping[str, float] | str | None = None,
) -> Run:
    """Open run folders, or PGN, CSV or JSONL files, as `arena rate` does.

    With several, `games` and `moves` start with the column `source`, since an `id` is unique only in its own.
    `anchor` fixes ratings by name, as in `{"random": 0}`, or is `"ladder"` for every rung's.
    """
    if not isinstance(anchor, Mapping | None) and anchor != "ladder":
        raise InputError('anchor must map names to ratings, such as {"random": 0}, or be "ladder".')
    return Run(tuple(Path(each).expanduser().absolute() for each in (path, *more)), anchor)
