"""A contest's people and submissions. The file is apart from the run's, so a host can write during play."""

import hashlib
import re
import secrets
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from arena.errors import InputError, unknown
from arena.model import Engine
from arena.store.database import explained
from arena.text import quoted

INBOX = "contest.db"
LONGEST_NAME = 80
_TABLES = """
CREATE TABLE IF NOT EXISTS people (name TEXT PRIMARY KEY, token_hash TEXT UNIQUE);
CREATE TABLE IF NOT EXISTS submissions (
    id INTEGER PRIMARY KEY, person TEXT NOT NULL, file TEXT NOT NULL, received REAL NOT NULL,
    status TEXT NOT NULL, reason TEXT NOT NULL DEFAULT '', engine TEXT, content BLOB);
CREATE INDEX IF NOT EXISTS by_status ON submissions (status, id);
CREATE INDEX IF NOT EXISTS by_person ON submissions (person, id);
"""


class Submission(NamedTuple):
    id: int
    person: str
    file: str
    received: float
    status: str
    """`checking`, `playing`, `refused` or `replaced`."""
    reason: str


class Inbox:
    """Each call has a connection and a transaction of its own, so any thread may make it."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / INBOX
        with self._connection() as connection:
            connection.executescript(_TABLES)
        self._path.chmod(0o600)

    def invite(self, names: list[str]) -> list[str]:
        """A new token for each, in place of any that they had. Only its hash is kept."""
        for name in names:
            if not (name.isprintable() and 0 < len(name) <= LONGEST_NAME) or re.search(
                r"@\d+$|[/\\]|^\.+$", name
            ):
                raise InputError(
                    f"{quoted(name)} cannot be a name. It takes up to {LONGEST_NAME} printable characters, "
                    "with no slash, and no @NUMBER at the end."
                )
        tokens = [secrets.token_hex(20) for _ in names]
        with self._connection() as connection:
            connection.executemany(
                "REPLACE INTO people VALUES (?, ?)", zip(names, map(_hashed, tokens), strict=True)
            )
        return tokens

    def revoke(self, names: list[str], *, withdraw: bool) -> None:
        """Their tokens stop working. With `withdraw` their bots stop playing too."""
        people = self.people()
        with self._connection() as connection:
            for name in names:
                if name not in people:
                    raise InputError(unknown("person", name, people))
                connection.execute("UPDATE people SET token_hash = NULL WHERE name = ?", [name])
                connection.execute(
                    "UPDATE submissions SET status = 'refused', reason = 'The host withdrew it.', content "
                    "= NULL WHERE person = ? AND status IN ('checking', 'playing') AND ?",
                    [name, withdraw],
                )

    def people(self) -> list[str]:
        return [name for (name,) in self._rows("SELECT name FROM people")]

    def owner(self, token: str) -> str | None:
        rows = self._rows("SELECT name FROM people WHERE token_hash = ?", _hashed(token))
        return rows[0][0] if rows else None

    def add(self, person: str, file: str, content: bytes, most_an_hour: int) -> int | None:
        """Its id, once it is on disk. None if that person has sent too many."""
        with self._connection() as connection:
            added = connection.execute(
                "INSERT INTO submissions (person, file, received, status, content) SELECT :who, :file, :now,"
                " 'checking', :content WHERE :most >"
                " (SELECT count(*) FROM submissions WHERE person = :who AND received > :now - 3600)",
                {"who": person, "file": file, "now": time.time(), "content": content, "most": most_an_hour},
            )
            return added.lastrowid if added.rowcount else None

    def of_person(self, person: str) -> list[Submission]:
        """The latest first."""
        query = f"SELECT {', '.join(Submission._fields)} FROM submissions WHERE person = ? ORDER BY id DESC"
        return [Submission(*row) for row in self._rows(query, person)]

    def next_to_check(self) -> tuple[Submission, bytes] | None:
        columns = ", ".join(Submission._fields)
        rows = self._rows(
            f"SELECT {columns}, content FROM submissions WHERE status = 'checking' ORDER BY id LIMIT 1"
        )
        return (Submission(*rows[0][:-1]), rows[0][-1]) if rows else None

    def settle(self, submission: Submission, engine: Engine | None, reason: str) -> None:
        """With no engine it is refused, and that person's last working bot plays on."""
        with self._connection() as connection:
            settled = connection.execute(
                "UPDATE submissions SET status = ?, reason = ?, engine = ?, content = NULL"
                " WHERE id = ? AND status = 'checking'",
                ["playing" if engine else "refused", reason, msgspec.json.encode(engine), submission.id],
            )
            if engine and settled.rowcount:
                connection.execute(
                    "UPDATE submissions SET status = 'replaced' WHERE person = ? AND status = 'playing' AND "
                    "id < ?",
                    [submission.person, submission.id],
                )

    def playing(self) -> list[int]:
        return [
            each for (each,) in self._rows("SELECT id FROM submissions WHERE status = 'playing' ORDER BY id")
        ]

    def engine(self, submission: int) -> Engine:
        [(text,)] = self._rows("SELECT engine FROM submissions WHERE id = ?", submission)
        return msgspec.json.decode(text, type=Engine)

    def _rows(self, query: str, *values: object) -> list[Any]:
        with self._connection() as connection:
            return connection.execute(query, values).fetchall()

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        with (
            explained(self._path),
            closing(sqlite3.connect(self._path, timeout=60)) as connection,
            connection,
        ):
            yield connection


def _hashed(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
