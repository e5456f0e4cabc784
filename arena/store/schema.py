"""This module defines the format of `games.sqlite`, and how a game becomes a row and a row a game."""

import json
import time
from functools import lru_cache
from typing import Annotated, Any

import msgspec

from arena.model import FORFEITS, Evaluation, Evidence, Job, MoveLog, Record, Talk
from arena.model.game import ANSWERED

DATABASE = "games.sqlite"
APPLICATION_ID = int.from_bytes(b"C4AR")
FORMAT = 4
ENDINGS = ("win", "draw", *FORFEITS)
MOST_SEATS = 4
LARGEST_ROW = 64 * 2**20
"""A row of more than this many bytes is taken for damage."""
PAGE_SIZE = 16384
"""Pages have this many bytes. A game with evaluations takes over 1 kB, so SQLite's 4096 would waste room."""

Times = list[Annotated[float, msgspec.Meta(ge=-1e12, le=1e12)] | None]

# Moves have spaces between them, and other lists are JSON. What ratings need comes first, so that they
# never read the bulky end of a row. In a run of a suite, a row of `games` is one engine's answer to one
# position, and has one player and no scores.
TABLES = {
    table: f"CREATE TABLE {table} ({columns}, checksum INTEGER)"
    for table, columns in {
        "run": "id INTEGER PRIMARY KEY CHECK (id = 1), tournament TEXT NOT NULL",
        "openings": "id INTEGER PRIMARY KEY, moves TEXT NOT NULL",
        "games": "id INTEGER PRIMARY KEY, round INTEGER NOT NULL, players TEXT NOT NULL,"
        " scores TEXT NOT NULL, ending TEXT NOT NULL, culprit INTEGER, opening TEXT NOT NULL,"
        " moves TEXT NOT NULL, times_ms TEXT NOT NULL, evals TEXT, extras TEXT, finished_ms INTEGER",
        "grades": "id INTEGER PRIMARY KEY REFERENCES games, grades TEXT NOT NULL",
        "engines": "id INTEGER PRIMARY KEY, engine TEXT NOT NULL",
    }.items()
}
"""This maps each table's name to the statement that creates it, exactly as SQLite keeps that text."""

# SQLite has no checksums of its own. `crc32` is zlib's, and each connection is given it.
CHECKSUMS = {
    table: f"crc32(CAST({content} AS BLOB))"
    for table, content in {
        "run": "tournament",
        "engines": "id || engine",
        "openings": "id || ',' || moves",
        "games": "printf('%d,%d%s%s%s%d,%s,%s,%d%s%s%s', id, round, players, scores, ending, culprit,"
        " opening, moves, finished_ms, times_ms, extras, evals)",
        "grades": "id || grades",
    }.items()
}


def _insert(table: str, verb: str = "INSERT OR REPLACE", **values: str) -> str:
    row = ", ".join(f"{value} AS {column}" for column, value in values.items())
    return f"{verb} INTO {table} SELECT *, {CHECKSUMS[table]} FROM (SELECT {row})"


PUT_RUN = _insert("run", id="1", tournament="?")
PUT_ENGINE = _insert("engines", id="?", engine="?")
PUT_GRADES = _insert("grades", id="?", grades="?")
ADD_OPENING = _insert("openings", id="(SELECT ifnull(max(id), 0) + 1 FROM openings)", moves="?")
# Python binds None and bytes far more slowly than numbers and text.
ADD_GAME = _insert(
    "games",
    "INSERT OR IGNORE",
    **dict.fromkeys(["id", "round", "players", "scores", "ending"], "?"),
    culprit="nullif(?, 0)",
    **dict.fromkeys(["opening", "moves", "times_ms"], "?"),
    **dict.fromkeys(["evals", "extras"], "nullif(?, '')"),
    finished_ms="?",
)


class _Extras(msgspec.Struct, frozen=True, omit_defaults=True):
    """The extras are the fields of a record that most games leave empty, stored together in one column."""

    detail: str = ""
    talk: tuple[Talk, ...] = ()
    evidence: Evidence | None = None
    host: str = ""
    options: tuple[dict[str, str], ...] = ()
    late_ms: float | None = None
    given_up: str = ""
    logs: tuple[MoveLog, ...] = ()


_NO_EXTRAS = _Extras()
encode = msgspec.json.Encoder().encode
_decode_players = msgspec.json.Decoder(tuple[int, ...]).decode
_decode_scores = msgspec.json.Decoder(tuple[float, ...]).decode
_decode_times = msgspec.json.Decoder(Times).decode
_decode_evals = msgspec.json.Decoder(list[Evaluation | None]).decode
decode_extras = msgspec.json.Decoder(_Extras).decode
_DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"0" * 9)

INVALID_ROW = (ValueError, TypeError, OverflowError, RecursionError, msgspec.MsgspecError)
"""Decoding a row that makes no sense raises one of these errors."""


def decode_opening(text: str) -> tuple[str, ...]:
    return tuple(str.split(text))


def has_huge_number(text: str) -> bool:
    """Whether JSON text holds a whole number so large that no chart could show it."""
    return b"0" * 100 in str.encode(text).translate(_DIGITS_TO_ZERO)


@lru_cache(maxsize=1024)
def _by_seat(values: tuple[float, ...]) -> str:
    return encode([int(value) if value % 1 == 0 else value for value in values]).decode()


def to_row(record: Record) -> tuple[object, ...]:
    job = record.job
    rare = record.detail or record.talk or record.evidence or record.host or job.options or record.logs
    return (
        job.id,
        job.round,
        _by_seat(job.players),
        _by_seat(record.scores),
        record.end,
        record.culprit or 0,
        " ".join(job.opening),
        " ".join(record.moves),
        encode(record.times_ms).decode(),
        "" if record.evals is None else encode(record.evals).decode(),
        _encode_extras(record) if rare else "",
        round(1000 * time.time()),
    )


def _encode_extras(record: Record) -> str:
    extras = _Extras(
        record.detail,
        record.talk,
        record.evidence,
        record.host,
        record.job.options,
        record.late_ms,
        record.given_up,
        record.logs,
    )
    try:
        return encode(extras).decode()
    except UnicodeEncodeError:
        # Undecodable bytes from a bot must not cost the game.
        return json.dumps(msgspec.to_builtins(extras), ensure_ascii=False).encode(errors="replace").decode()


@lru_cache(maxsize=1024)
def decode_result(
    players: str, scores: str, end: str, culprit: int | None, engines: int
) -> tuple[tuple[int, ...], tuple[float, ...]]:
    """Decode a row's players and scores, and check them against each other and the number of engines."""
    seated, points = _decode_players(players), _decode_scores(scores)
    if not 2 <= len(seated) <= MOST_SEATS or min(seated) < 0 or max(seated) >= engines:
        raise ValueError("its players are not two to four of the run's engines")
    if len(points) != len(seated) or min(points) < 0 or abs(sum(points) - 1) > 1e-6:
        raise ValueError("its scores do not share one point among its players")
    if end not in ENDINGS:
        raise ValueError("its ending is unknown")
    if culprit not in (range(1, len(seated) + 1) if end in FORFEITS else [None]):
        raise ValueError("its culprit does not fit its ending")
    return seated, points


def decode_answer(moves: str, end: str, extras: str | None) -> tuple[str | None, str]:
    """Return the move in the row of an answer to a position, or else None and how the engine failed."""
    if end == ANSWERED:
        return str.rpartition(moves, " ")[2], ""
    if end not in FORFEITS:
        raise ValueError("its ending is unknown")
    return None, decode_extras(extras or "{}").detail


def check_round(number: object) -> int:
    if not isinstance(number, int):
        raise ValueError("its round is not a whole number")
    return number


def from_row(row: tuple[Any, ...], engines: int) -> Record:
    """Decode a row of the table `games`. Raises one of INVALID_ROW if it makes no sense."""
    game_id, number, players, scores, end, culprit, opening, moves, times_ms, evals, extras = row
    seated, points = decode_result(players, scores, end, culprit, engines)
    rare = _NO_EXTRAS if extras is None else decode_extras(extras)
    record = Record(
        job=Job(game_id, check_round(number), seated, decode_opening(opening), rare.options),
        moves=str.split(moves),
        times_ms=_decode_times(times_ms),
        scores=points,
        end=end,
        evals=None if evals is None or has_huge_number(evals) else _decode_evals(evals),
        talk=rare.talk,
        culprit=culprit,
        detail=rare.detail,
        evidence=rare.evidence,
        host=rare.host,
        late_ms=rare.late_ms,
        given_up=rare.given_up,
        logs=rare.logs,
    )
    plies = len(record.moves)
    if len(record.times_ms) != plies or len(record.evals or record.moves) != plies:
        raise ValueError("it does not have one time and one evaluation for each move")
    if not moves.isprintable() or not f"{moves} ".startswith(opening and opening + " "):
        raise ValueError("its moves are not text that begins with its opening")
    if record.talk and not all(0 < talk.seat <= len(seated) for talk in record.talk):
        raise ValueError("a remark in it comes from no seat")
    for log in record.logs:
        if not (0 < log.seat <= len(seated) and 0 < log.ply <= plies + 1 and log.has_possible_counts):
            raise ValueError("a log in it belongs to no move, or has an impossible count")
    return record
