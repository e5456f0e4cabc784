"""Exporting a run's games as JSONL, CSV or PGN, in order of id and without holding them all in memory."""

import csv
import json
import re
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import lru_cache
from pathlib import Path
from typing import TextIO

from arena.errors import InputError
from arena.model import Record
from arena.model.grade import Grades, deciding_move
from arena.model.kinds import Marking
from arena.store import schema
from arena.store.escaping import escape, to_cell, to_tag
from arena.store.reader import RunReader

SEAT_COLUMNS = ("first", "second", "third", "fourth")

_BEYOND_ASCII = re.compile(r"[^ -~]")
_PGN_LINE = re.compile(r"(.{1,79}|\S+)(?: |\Z)")
"""Matches each line of PGN's moves as it is to be wrapped. This is far faster than `textwrap`."""


@lru_cache(maxsize=64)
def _result(scores: tuple[float, ...]) -> str:
    """Return the seats' scores as a result such as `1-0`, `1/2-1/2` or `0-1/2-1/2`."""
    return "-".join(str(Fraction(score).limit_denominator(1000)) for score in scores)


def _by_seat(values: list[str], record: Record) -> list[str]:
    return [values[engine] for engine in record.job.players]


def _is_private(run: RunReader) -> bool:
    """Return whether the scores give people's marks away, so that a published report must name nobody."""
    return isinstance(run.tournament.kind, Marking)


def _visible(match: re.Match[str]) -> str:
    return match[0] if match[0].isprintable() else json.dumps(match[0])[1:-1].replace("\x7f", r"\u007f")


def _write_jsonl(run: RunReader, out: TextIO) -> None:
    names = [engine.name for engine in run.tournament.engines]
    versions = [engine.version for engine in run.tournament.engines]
    graded, is_private = run.is_graded(), _is_private(run)
    for record in run.games():
        blank = [None] * len(record.moves)
        fields = {
            "id": record.job.id,
            "game": run.tournament.conditions.game,
            "round": record.job.round,
            "players": _by_seat(names, record),
            "opening": record.job.opening,
            "moves": record.moves,
            "times_ms": record.times_ms,
            "scores": [int(score) if score.is_integer() else score for score in record.scores],
            "end": record.end,
            "culprit": record.culprit,
            "detail": record.detail,
            "versions": _by_seat(versions, record),
            "evals": record.evals or blank,
            "talk": record.talk,
        }
        if is_private:
            fields["private"] = True
        if record.late_ms is not None:
            fields["late_ms"] = record.late_ms
        if record.job.options:
            fields["options"] = record.job.options
        if record.logs:
            fields["logs"] = record.logs
        if graded:
            grades: Grades = run.grades(record.job.id) or [*blank]
            fields["grades"] = [grade and {"before": grade.before, "after": grade.after} for grade in grades]
            fields["critical"] = [grade and grade.critical for grade in grades]
            fields["held"] = mistake.held if (mistake := deciding_move(record, grades)) else []
        line = schema.encode(fields).decode()
        # JSON allows some characters that end a line for other readers, or that steer a terminal.
        out.write((line if line.isprintable() else _BEYOND_ASCII.sub(_visible, line)) + "\n")


def _seats(run: RunReader) -> int:
    return next((len(outcome.players) for outcome in run.outcomes()), 2)


def _write_csv(run: RunReader, out: TextIO) -> None:
    names = [to_cell(engine.name) for engine in run.tournament.engines]
    versions = [engine.version for engine in run.tournament.engines]
    game = to_cell(run.tournament.conditions.game)
    seats = SEAT_COLUMNS[: _seats(run)]
    rows = csv.writer(out, lineterminator="\n")
    last_columns = {"private": "true"} if _is_private(run) else {}
    columns = ["id", "game", "round", *seats, "result", "opening", "moves", "end", "culprit", "detail"]
    rows.writerow([*columns, "versions", *last_columns])
    for record in run.games():
        rows.writerow(
            [
                record.job.id,
                game,
                record.job.round,
                *_by_seat(names, record),
                _result(record.scores),
                to_cell(" ".join(record.job.opening)),
                to_cell(" ".join(record.moves)),
                record.end,
                record.culprit,
                to_cell(record.detail),
                " ".join(_by_seat(versions, record)),
                *last_columns.values(),
            ]
        )


def _numbered(moves: Iterable[str]) -> str:
    return "".join(f"{move} " if ply % 2 else f"{ply // 2 + 1}. {move} " for ply, move in enumerate(moves))


def _write_pgn(run: RunReader, out: TextIO) -> None:
    if (seats := _seats(run)) > 2:
        raise InputError(f"PGN holds games of two seats, and these have {seats}. Use --format jsonl or csv.")
    names = [engine.name for engine in run.tournament.engines]
    versions = [engine.version for engine in run.tournament.engines]
    private = "true" if _is_private(run) else ""
    for record in run.games():
        white, black = record.job.players[:2]
        tags = {
            "Event": "connect4-arena",
            "Site": "?",
            "Date": run.tournament.created[:10].replace("-", ".") or "????.??.??",
            "Round": str(record.job.round),
            "White": names[white],
            "Black": names[black],
            "Result": _result(record.scores),
            "GameId": str(record.job.id),
            "Variant": run.tournament.conditions.game,
            "BookMoves": " ".join(record.job.opening),
            "Termination": record.end,
            "Culprit": str(record.culprit or ""),
            "Detail": record.detail,
            "WhiteVersion": versions[white],
            "BlackVersion": versions[black],
            "Private": private,
        }
        header = "".join(f'[{tag} "{to_tag(value)}"]\n' for tag, value in tags.items() if value)
        moves = escape(_numbered(record.moves) + tags["Result"])
        out.write("\n".join([header, *_PGN_LINE.findall(moves), "\n"]))


_WRITERS: dict[str, Callable[[RunReader, TextIO], None]] = {
    "jsonl": _write_jsonl,
    "csv": _write_csv,
    "pgn": _write_pgn,
}


def export_run(folder: Path, file_format: str, out: TextIO) -> None:
    """Write every game of the run in `folder` to `out`. `file_format` is `jsonl`, `csv` or `pgn`."""
    with RunReader(folder, thorough=True) as run:
        _WRITERS[file_format](run, out)
