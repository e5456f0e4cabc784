"""A contest's people and their uploads, in `contest.db`.

That file is separate from the run's database, so that a host can write to it while games are played.
"""

import hashlib
import secrets
import sqlite3
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from hmac import compare_digest
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from arena.errors import InputError, unknown
from arena.model import Engine
from arena.people.inviting import Invitee
from arena.store.database import explaining_errors
from arena.store.migration.contest import enable_auto_vacuum

INBOX = "contest.db"
USUAL_QUOTA_MB = 256
_LONGEST_REASON = 20_000
_TABLES = """
CREATE TABLE IF NOT EXISTS people (name TEXT PRIMARY KEY, token_hash TEXT UNIQUE);
CREATE TABLE IF NOT EXISTS identities (person TEXT PRIMARY KEY, listed_name TEXT, ids TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS submissions (
    id INTEGER PRIMARY KEY, person TEXT NOT NULL, file TEXT NOT NULL, received REAL NOT NULL,
    status TEXT NOT NULL, reason TEXT NOT NULL DEFAULT '', engine TEXT, content BLOB);
CREATE INDEX IF NOT EXISTS by_status ON submissions (status, id);
CREATE INDEX IF NOT EXISTS by_person ON submissions (person, id);
CREATE TABLE IF NOT EXISTS sessions (session_hash TEXT PRIMARY KEY, token_hash TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS kept (
    person TEXT NOT NULL, entry TEXT NOT NULL, bytes INTEGER NOT NULL, PRIMARY KEY (person, entry));
CREATE TABLE IF NOT EXISTS builds (
    person TEXT NOT NULL, build TEXT NOT NULL, submission INTEGER NOT NULL, PRIMARY KEY (person, build));
CREATE TABLE IF NOT EXISTS joined (person TEXT PRIMARY KEY, time REAL NOT NULL);
CREATE TABLE IF NOT EXISTS settings (key TEXT PRIMARY KEY, value);
"""
_WAS_ACCEPTED = "CAST(engine AS TEXT) != 'null'"


class Submission(NamedTuple):
    """One upload to a contest, and what has become of it. `received` is in seconds since the Unix epoch."""

    id: int
    person: str
    file: str
    received: float
    status: str
    """Where the upload stands: `checking`, `playing`, `refused`, or `replaced` by a later one."""
    reason: str


class Allowance(NamedTuple):
    """The disk space, in megabytes, and the checking time that a contest's host allows each person."""

    quota_mb: int = USUAL_QUOTA_MB
    check_seconds: float | None = None
    """How many seconds the check of an upload may take, or None to work that out from the contest's limit."""


class Deadline(NamedTuple):
    """The moment from which a contest takes no uploads. By default it never comes."""

    seconds: float | None = None
    """The seconds since the Unix epoch."""
    words: str = ""
    """The date and time in the host's zone."""

    @property
    def has_passed(self) -> bool:
        return self.seconds is not None and time.time() >= self.seconds

    def __str__(self) -> str:
        return f"Uploads {'closed' if self.has_passed else 'close'} on {self.words}." if self.words else ""


class DiskUse(NamedTuple):
    """A person's disk quota, and how much of it their kept versions and waiting uploads
    take, all in bytes.
    """

    quota: int
    kept: int
    waiting: int

    @property
    def room(self) -> int:
        return max(self.quota - self.kept - self.waiting, 0)

    def __str__(self) -> str:
        return (
            f"Your versions take {self.kept / 2**20:,.1f} MB of your disk quota of {self.quota >> 20:,} MB."
        )

    def refusal(self) -> str:
        """Return the message that tells the person that an upload does not fit in their quota."""
        wait = " Or wait until your other uploads have been checked." if self.waiting else ""
        return (
            f"It needs more disk than you have left. {self} Send a smaller bot, without the files that it "
            f"does not need to play, or ask the host to raise --quota.{wait}"
        )


class OverQuotaError(InputError):
    """An upload does not fit in its sender's quota. The message is worded for the sender."""


class Inbox:
    """A contest's database of people, tokens and uploads. Opening it creates it if it does not exist.

    Each method uses a connection and a transaction of its own, so any thread may call it.
    """

    def __init__(self, folder: Path) -> None:
        self._path = folder / INBOX
        with self._connection() as connection:
            enable_auto_vacuum(connection)
            connection.executescript(_TABLES)
        self._path.chmod(0o600)

    def invitees(self) -> list[Invitee]:
        with self._connection() as connection:
            return _invitees(connection)

    def invite(
        self, names: list[str], *, new: Sequence[Invitee] = (), known: Sequence[Invitee] = ()
    ) -> list[str]:
        """Return a new token for each name, replacing any token that they had. Only its hash is stored.

        The roster names and ids of the `new` and the `known` people are stored too. Raises `InputError` if
        the name of somebody `new` has been taken meanwhile.
        """
        with self._connection() as connection:
            connection.execute("BEGIN IMMEDIATE")
            taken = {name for (name,) in connection.execute("SELECT name FROM people")}
            if any(each.name in taken for each in new):
                raise InputError("another `arena invite` has just added one of these names. Try again.")
            return _invite(connection, names, [*new, *known])

    def join(self, newcomer: Callable[[list[Invitee]], Invitee], most_an_hour: int) -> tuple[str, str] | None:
        """Add the person whom `newcomer` returns, given those who are there, and return their name and token.

        Return None if `most_an_hour` people have joined in the last hour.
        """
        with self._connection() as connection:
            connection.execute("BEGIN IMMEDIATE")
            person, now = newcomer(_invitees(connection)), time.time()
            [(recent,)] = connection.execute("SELECT count(*) FROM joined WHERE time > ? - 3600", [now])
            if recent >= most_an_hour:
                return None
            connection.execute("INSERT INTO joined VALUES (?, ?)", [person.name, now])
            [token] = _invite(connection, [person.name], [person])
        return person.name, token

    def set_join_code(self, code: str) -> None:
        """Store the hash of the code with which people may join. With an empty one, nobody may."""
        self._set("join_hash", code and _hash_of(code))

    def takes_joiners(self) -> bool:
        return bool(self._setting("join_hash"))

    def is_join_code(self, code: str) -> bool:
        return compare_digest(self._setting("join_hash"), _hash_of(code))

    def set_deadline(self, deadline: Deadline) -> None:
        self._set("deadline", msgspec.json.encode(deadline).decode())

    def deadline(self) -> Deadline:
        return msgspec.json.decode(self._setting("deadline") or "[]", type=Deadline)

    def late_people(self) -> list[str]:
        """Return those whose current or waiting upload came after the deadline, which was set later still."""
        late = self._submissions(
            "status IN ('checking', 'playing') AND received >= ?", self.deadline().seconds
        )
        return sorted({each.person for each in late})

    def revoke(self, names: list[str], *, withdraw: bool) -> None:
        """Make these people's tokens stop working. With `withdraw`, their bots stop playing too.

        Raises `InputError`, and changes nothing, if a name is unknown.
        """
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
        """Return the name of the person whose token this is, or None if it is not a valid one."""
        rows = self._rows("SELECT name FROM people WHERE token_hash = ?", _hash_of(token))
        return rows[0][0] if rows else None

    def sign_in(self, token: str) -> str:
        """Store and return a session secret, which stands for the token in a browser while
        the token is valid.
        """
        session = _hash_of(f"session {token}")
        with self._connection() as connection:
            connection.execute("REPLACE INTO sessions VALUES (?, ?)", [_hash_of(session), _hash_of(token)])
        return session

    def signed_in(self, session: str) -> str | None:
        """Return the name of the person who has this session, or None if it is unknown or
        their token has ended.
        """
        query = "SELECT name FROM people JOIN sessions USING (token_hash) WHERE session_hash = ?"
        rows = self._rows(query, _hash_of(session))
        return rows[0][0] if rows else None

    def contest_id(self) -> str:
        """Return this contest's random id, making one on the first call. The id is no secret."""
        with self._connection() as connection:
            connection.execute("INSERT OR IGNORE INTO settings VALUES ('id', ?)", [secrets.token_hex(6)])
        return self._setting("id")

    def allowance(self) -> Allowance:
        with self._connection() as connection:
            return _allowance(connection)

    def allow(self, quota_mb: int | None, check_seconds: float | None) -> None:
        """Store the host's choice of disk quota and checking time. A value that is None stays as it was."""
        chosen = zip(Allowance._fields, (quota_mb, check_seconds), strict=True)
        with self._connection() as connection:
            connection.executemany(
                "REPLACE INTO settings VALUES (?, ?)", [pair for pair in chosen if pair[1] is not None]
            )

    def disk_use(self, person: str) -> DiskUse:
        with self._connection() as connection:
            return _disk_use(connection, person)

    def kept_entries(self, person: str) -> set[str]:
        """Return the entries of the cache that already count against this person's quota."""
        return {entry for (entry,) in self._rows("SELECT entry FROM kept WHERE person = ?", person)}

    def charge(self, person: str, sizes: Mapping[str, int]) -> None:
        """Count entries of the cache, given with their sizes in bytes, against a person's
        quota, each only once.
        """
        with self._connection() as connection:
            connection.executemany(
                "INSERT OR IGNORE INTO kept VALUES (?, ?, ?)", [(person, *each) for each in sizes.items()]
            )

    def add(self, person: str, file: str, content: bytes, most_an_hour: int) -> int | None:
        """Store an upload and return its id, or None if the person has sent `most_an_hour` in the last hour.

        Raises `OverQuotaError` if it does not fit in their quota.
        """
        with self._connection() as connection:
            connection.execute("BEGIN IMMEDIATE")
            if len(content) > (use := _disk_use(connection, person)).room:
                raise OverQuotaError(use.refusal())
            added = connection.execute(
                "INSERT INTO submissions (person, file, received, status, content) SELECT :who, :file, :now,"
                " 'checking', :content WHERE :most >"
                " (SELECT count(*) FROM submissions WHERE person = :who AND received > :now - 3600)",
                {"who": person, "file": file, "now": time.time(), "content": content, "most": most_an_hour},
            )
            return added.lastrowid if added.rowcount else None

    def of_person(self, person: str) -> list[Submission]:
        """Return all of a person's submissions, the latest first."""
        return self._submissions("person = ? ORDER BY id DESC", person)

    def waiting(self) -> list[Submission]:
        """Return the submissions that are still to be checked, the earliest first."""
        return self._submissions("status = 'checking' ORDER BY id")

    def content(self, submission_id: int) -> bytes | None:
        """Return the bytes of an upload, or None once it has been accepted or refused."""
        rows = self._rows("SELECT content FROM submissions WHERE id = ?", submission_id)
        return rows[0][0] if rows else None

    def settle(self, submission: Submission, engine: Engine | None, reason: str) -> None:
        """Record the verdict on an upload: accept it as `engine`, or refuse it if that is None.

        An accepted upload replaces the person's earlier bot. After a refusal, the earlier bot plays on.
        """
        status = "playing" if engine else "refused"
        with self._connection() as connection:
            settled = connection.execute(
                "UPDATE submissions SET status = ?, reason = ?, engine = ?, content = NULL"
                " WHERE id = ? AND status = 'checking'",
                [status, _storable(reason), msgspec.json.encode(engine), submission.id],
            )
            if engine and settled.rowcount:
                connection.execute(
                    "UPDATE submissions SET status = 'replaced' WHERE person = ? AND status = 'playing' AND "
                    "id < ?",
                    [submission.person, submission.id],
                )

    def remark(self, submission_id: int, reason: str) -> None:
        """Set the message that the owner of a submission sees about it, if it is still playing."""
        with self._connection() as connection:
            connection.execute(
                "UPDATE submissions SET reason = ? WHERE id = ? AND status = 'playing'",
                [_storable(reason), submission_id],
            )

    def engines_of(self, person: str) -> list[Engine]:
        """Return the engine of each of this person's uploads that was ever accepted."""
        rows = self._rows(f"SELECT engine FROM submissions WHERE person = ? AND {_WAS_ACCEPTED}", person)
        return [msgspec.json.decode(text, type=Engine) for (text,) in rows]

    def first_uploads(self) -> dict[tuple[str, str], float]:
        """Return when each accepted bot was first received, by its person and its snapshot."""
        rows = self._rows(
            "SELECT person, json_extract(CAST(engine AS TEXT), '$.recipe.snapshot'), min(received)"
            f" FROM submissions WHERE {_WAS_ACCEPTED} GROUP BY 1, 2"
        )
        return {(person, snapshot): received for person, snapshot, received in rows}

    def playing(self) -> list[int]:
        """Return the ids of the submissions that are in play, the earliest first."""
        return [
            each for (each,) in self._rows("SELECT id FROM submissions WHERE status = 'playing' ORDER BY id")
        ]

    def engine(self, submission: int) -> Engine:
        [(text,)] = self._rows("SELECT engine FROM submissions WHERE id = ?", submission)
        return msgspec.json.decode(text, type=Engine)

    def note_build(self, submission: Submission, build: str) -> None:
        """Record that an upload was built as `build`, a key that stands for its sources and build command."""
        with self._connection() as connection:
            connection.execute(
                "REPLACE INTO builds VALUES (?, ?, ?)", [submission.person, build, submission.id]
            )

    def built_from(self, person: str, build: str) -> Engine | None:
        """Return the person's accepted engine that came from the same `build`, or None if there is none."""
        rows = self._rows(
            "SELECT engine FROM builds JOIN submissions ON id = submission"
            f" WHERE builds.person = ? AND build = ? AND {_WAS_ACCEPTED}",
            person,
            build,
        )
        return msgspec.json.decode(rows[0][0], type=Engine) if rows else None

    def _setting(self, key: str) -> str:
        rows = self._rows("SELECT value FROM settings WHERE key = ?", key)
        return str(rows[0][0]) if rows else ""

    def _set(self, key: str, value: str) -> None:
        with self._connection() as connection:
            connection.execute("REPLACE INTO settings VALUES (?, ?)", [key, value])

    def _submissions(self, condition: str, *values: object) -> list[Submission]:
        query = f"SELECT {', '.join(Submission._fields)} FROM submissions WHERE {condition}"
        return [Submission(*row) for row in self._rows(query, *values)]

    def _rows(self, query: str, *values: object) -> list[Any]:
        with self._connection() as connection:
            return connection.execute(query, values).fetchall()

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        with (
            explaining_errors(self._path),
            closing(sqlite3.connect(self._path, timeout=60)) as connection,
            connection,
        ):
            yield connection


def _invitees(connection: sqlite3.Connection) -> list[Invitee]:
    rows = connection.execute(
        "SELECT name, listed_name, ids, name IN (SELECT person FROM joined)"
        " FROM people LEFT JOIN identities ON person = name ORDER BY name"
    )
    return [
        Invitee(name, listed, msgspec.json.decode(ids or "{}"), bool(joined))
        for name, listed, ids, joined in rows
    ]


def _invite(connection: sqlite3.Connection, names: list[str], identities: list[Invitee]) -> list[str]:
    """Store the identities, and return a new token for each of the names."""
    tokens = [secrets.token_hex(20) for _ in names]
    connection.executemany(
        "REPLACE INTO identities VALUES (?, ?, ?)",
        [(name, listed, msgspec.json.encode(ids).decode()) for name, listed, ids, _ in identities],
    )
    connection.executemany(
        "REPLACE INTO people VALUES (?, ?)", zip(names, map(_hash_of, tokens), strict=True)
    )
    return tokens


def _allowance(connection: sqlite3.Connection) -> Allowance:
    settings = connection.execute("SELECT key, value FROM settings").fetchall()
    return Allowance(**{key: value for key, value in settings if key in Allowance._fields})


def _disk_use(connection: sqlite3.Connection, person: str) -> DiskUse:
    kept, waiting = connection.execute(
        "SELECT (SELECT total(bytes) FROM kept WHERE person = :who),"
        " (SELECT total(length(content)) FROM submissions WHERE person = :who)",
        {"who": person},
    ).fetchone()
    return DiskUse(_allowance(connection).quota_mb << 20, int(kept), int(waiting))


def _storable(reason: str) -> str:
    return reason[:_LONGEST_REASON].encode(errors="replace").decode()


def _hash_of(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
