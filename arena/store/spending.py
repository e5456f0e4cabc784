"""This module stores what a run has paid for: each entrant's tokens, and the games that are unfinished.

Only a run in which a bot has paid for something has these tables, and only its writer reads them.
"""

import sqlite3
import zlib
from collections import Counter
from collections.abc import Iterable

import msgspec

from arena.model.game import Job, Receipt, SoFar
from arena.store import schema

_TABLES = (
    "CREATE TABLE IF NOT EXISTS spent (id INTEGER PRIMARY KEY, tokens INTEGER NOT NULL)",
    "CREATE TABLE IF NOT EXISTS unfinished (game TEXT PRIMARY KEY, so_far BLOB NOT NULL, checksum INTEGER)",
)


def key_of(job: Job) -> str:
    """Return what tells a game from any other. Its id may not, as a contest numbers games as it goes."""
    return schema.encode((job.round, job.players, job.opening, job.options)).decode()


def read_spending(connection: sqlite3.Connection) -> tuple[Counter[int], dict[str, SoFar]]:
    """Return each entrant's tokens by its id, and the unfinished games by their keys.

    Raises one of `schema.INVALID_ROW` if a row is damaged.
    """
    if not connection.execute(
        "SELECT 1 FROM sqlite_master WHERE name = 'spent' AND type = 'table'"
    ).fetchall():
        return Counter(), {}
    spent = Counter(
        {int(entrant): int(tokens) for entrant, tokens in connection.execute("SELECT * FROM spent")}
    )
    unfinished = {}
    for key, data, checksum in connection.execute("SELECT * FROM unfinished"):
        if zlib.crc32(data) != checksum:
            raise ValueError("an unfinished game does not match its checksum")
        unfinished[key] = msgspec.json.decode(data, type=SoFar)
    return spent, unfinished


def add_receipts(connection: sqlite3.Connection, receipts: Iterable[Receipt]) -> None:
    """Count each receipt's tokens and keep its game so far, inside the caller's transaction."""
    for table in _TABLES:
        connection.execute(table)
    for receipt in receipts:
        connection.execute(
            "INSERT INTO spent VALUES (?1, ?2) ON CONFLICT (id) DO UPDATE SET tokens = tokens + ?2",
            [receipt.payer, receipt.tokens],
        )
        data = schema.encode(receipt.so_far)
        row = [key_of(receipt.job), data, zlib.crc32(data)]
        connection.execute("INSERT OR REPLACE INTO unfinished VALUES (?, ?, ?)", row)


def forget_unfinished(connection: sqlite3.Connection, keys: Iterable[str]) -> None:
    """Delete these unfinished games, inside the caller's transaction."""
    for key in keys:
        connection.execute("DELETE FROM unfinished WHERE game = ?", [key])
