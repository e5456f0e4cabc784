"""The format of `games.sqlite`, and how a game becomes a row and a row a game."""

import json
from typing import Any

import msgspec

from arena.model import FORFEITS, Evaluation, Evidence, Job, Record, Talk

DATABASE = "games.sqlite"
APPLICATION_ID = int.from_bytes(b"C4AR")
FORMAT = 1
ENDINGS = ("win", "draw", *FORFEITS)
MOST_SEATS = 4
MOST_ENGINES = 2000
LARGEST_ROW = 64 * 2**20
"""In bytes."""

# Lists are JSON. What ratings need comes first, so that they never read the bulky end of a row.
TABLES = (
    "CREATE TABLE run (id INTEGER PRIMARY KEY CHECK (id = 1), tournament TEXT NOT NULL)",
    "CREATE TABLE openings (id INTEGER PRIMARY KEY, moves TEXT NOT NULL)",
    "CREATE TABLE games (id INTEGER PRIMARY KEY, round INTEGER NOT NULL, players TEXT NOT NULL,"
    " scores TEXT NOT NULL, ending TEXT NOT NULL, culprit INTEGER, opening TEXT NOT NULL,"
    " moves TEXT NOT NULL, times_ms TEXT NOT NULL, evals TEXT, extras TEXT)",
    "CREATE TABLE grades (id INTEGER PRIMARY KEY REFERENCES games, grades TEXT NOT NULL)",
)

# Encoded JSON arrives as bytes; the casts store it as text, which other SQLite tools can query.
INSERT_GAME = (
    "INSERT INTO games VALUES (?, ?, CAST(? AS TEXT), CAST(? AS TEXT), ?, ?"
    + ", CAST(? AS TEXT)" * 5
    + ") ON CONFLICT (id) DO NOTHING"
)


class _Extras(msgspec.Struct, frozen=True, omit_defaults=True):
    """What most games lack."""

    detail: str = ""
    talk: tuple[Talk, ...] = ()
    evidence: Evidence | None = None
    host: str = ""


_NO_EXTRAS = _Extras()
encode = msgspec.json.Encoder().encode
decode_opening = msgspec.json.Decoder(tuple[str, ...]).decode
_decode_players = msgspec.json.Decoder(tuple[int, ...]).decode
_decode_scores = msgspec.json.Decoder(tuple[float, ...]).decode
_decode_moves = msgspec.json.Decoder(list[str]).decode
_decode_times = msgspec.json.Decoder(list[float | None]).decode
_decode_evals = msgspec.json.Decoder(list[Evaluation | None]).decode
_decode_extras = msgspec.json.Decoder(_Extras).decode

INVALID_ROW = (ValueError, TypeError, RecursionError, msgspec.MsgspecError)
"""What decoding a row may raise."""


def to_row(record: Record) -> tuple[object, ...]:
    job = record.job
    extras = _Extras(record.detail, record.talk, record.evidence, record.host)
    return (
        job.id,
        job.round,
        encode(job.players),
        encode(record.scores),
        record.end,
        record.culprit,
        encode(job.opening),
        encode(record.moves),
        encode(record.times_ms),
        None if record.evals is None else encode(record.evals),
        None if extras == _NO_EXTRAS else _encode_extras(extras),
    )


def _encode_extras(extras: _Extras) -> bytes:
    try:
        return encode(extras)
    except UnicodeEncodeError:
        # Undecodable bytes from a bot must not cost the game.
        return json.dumps(msgspec.to_builtins(extras), ensure_ascii=False).encode(errors="replace")


def decode_result(
    players: str, scores: str, end: str, culprit: int | None, engines: int
) -> tuple[tuple[int, ...], tuple[float, ...]]:
    """A row's players and scores, checked against each other and the number of engines."""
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


def check_round(number: object) -> int:
    if not isinstance(number, int):
        raise ValueError("its round is not a whole number")
    return number


def from_row(row: tuple[Any, ...], engines: int) -> Record:
    """The game in a row of `games`. Raises one of INVALID_ROW if it makes no sense."""
    game_id, number, players, scores, end, culprit, opening, moves, times_ms, evals, extras = row
    seated, points = decode_result(players, scores, end, culprit, engines)
    rare = _NO_EXTRAS if extras is None else _decode_extras(extras)
    return Record(
        job=Job(game_id, check_round(number), seated, decode_opening(opening)),
        moves=_decode_moves(moves),
        times_ms=_decode_times(times_ms),
        scores=points,
        end=end,
        evals=None if evals is None else _decode_evals(evals),
        talk=rare.talk,
        culprit=culprit,
        detail=rare.detail,
        evidence=rare.evidence,
        host=rare.host,
    )
