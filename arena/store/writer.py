"""This module is the only one that writes to a run's database."""

import fcntl
import os
import sqlite3
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Self

import psutil
from msgspec import structs

from arena.errors import ArenaError, InputError
from arena.files import drafted
from arena.model import Engine, Record, Tournament
from arena.model.game import Receipt, SoFar
from arena.model.grade import Grades
from arena.store import schema
from arena.store.database import (
    RunDatabase,
    connect,
    damage_error,
    database_in,
    explaining_errors,
    primary_code,
)
from arena.store.migration.games import upgrade_games
from arena.store.migration.tables import upgrade_tables
from arena.store.reader import RunReader
from arena.store.spending import add_receipts, forget_unfinished, read_spending

_WAIT_FOR_READERS = 0.5
"""A writer that is closing waits this many seconds for readers to let go of the log."""
_WAIT_FOR_A_COPY_MS = 120_000
_NETWORK_FILE_SYSTEMS = (
    *("nfs", "cifs", "smb", "afs", "afp", "webdav", "sshfs", "9p", "vboxsf", "virtiofs"),
    *("lustre", "gpfs", "beegfs", "ceph", "glusterfs", "panfs", "wekafs"),
)

_held_locks: set[int] = set()


class FolderInUseError(ArenaError):
    """Another process is writing to the run."""


def _drop_inherited_locks() -> None:
    # A forked worker that outlived the arena would otherwise keep the folder locked.
    while _held_locks:
        os.close(_held_locks.pop())


os.register_at_fork(after_in_child=_drop_inherited_locks)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    # On the folder itself: a lock file would be a write to a run that may turn out to be damaged.
    descriptor = os.open(folder, os.O_RDONLY)
    _held_locks.add(descriptor)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise FolderInUseError(
                f"another run is using {folder}. Wait for it to end, or stop it."
            ) from None
        except OSError:
            pass  # Some network file systems cannot lock a folder. An id is still stored only once.
        yield
    finally:
        if descriptor in _held_locks:
            _held_locks.remove(descriptor)
            os.close(descriptor)


def _encode(value: Tournament | Engine) -> str:
    try:
        return schema.encode(value).decode()
    except UnicodeEncodeError as error:
        raise InputError(f"the name or path {error.object!a} is not valid UTF-8. Rename it.") from error


def _put(connection: sqlite3.Connection, tournament: Tournament, stored: Sequence[Engine] = ()) -> None:
    """Store the settings, and those engines that are not already `stored`."""
    engines = tournament.engines
    connection.execute(schema.PUT_RUN, [_encode(structs.replace(tournament, engines=()))])
    connection.execute("DELETE FROM engines WHERE id >= ?", [len(engines)])
    for index, engine in enumerate(engines):
        assert engine.id == index, "it was not admitted"
        if index >= len(stored) or engine != stored[index]:
            connection.execute(schema.PUT_ENGINE, [engine.id, _encode(structs.replace(engine, secrets={}))])


def _on_network(path: Path) -> bool:
    mounts = {Path(mount.mountpoint): mount.fstype for mount in psutil.disk_partitions(all=True)}
    kind = next((mounts[folder] for folder in path.resolve().parents if folder in mounts), "")
    return kind.removeprefix("fuse.").startswith(_NETWORK_FILE_SYSTEMS)


def _connect_with_log(path: Path, resources: ExitStack) -> sqlite3.Connection:
    """Connect with a write-ahead log if that works here, and otherwise with a rollback journal."""
    # The log's index is shared memory. On a network it may seem to work, until another machine reads the run.
    if not _on_network(path):
        connection = resources.enter_context(closing(connect(path, "rw")))
        try:
            if connection.execute("PRAGMA journal_mode = WAL").fetchall() == [("wal",)]:
                connection.execute("PRAGMA synchronous = NORMAL")
                connection.execute("SELECT count(*) FROM sqlite_master").fetchall()
                return connection
        except sqlite3.OperationalError as error:
            if primary_code(error) not in (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_PROTOCOL):
                raise
        connection.close()
    connection = resources.enter_context(closing(connect(path, "rw")))
    connection.execute(f"PRAGMA busy_timeout = {_WAIT_FOR_A_COPY_MS}")
    # Under an exclusive lock SQLite needs no shared memory to fold in a log that is already there.
    for pragma in ("locking_mode = EXCLUSIVE", "journal_mode = TRUNCATE", "locking_mode = NORMAL"):
        connection.execute(f"PRAGMA {pragma}").fetchall()
    # Any write makes the journal, which tells readers to work on a copy.
    connection.execute(f"PRAGMA application_id = {schema.APPLICATION_ID}")
    return connection


def _build(path: Path, tournament: Tournament) -> None:
    """Make the database under another name and rename it, so that it is whole or absent."""
    # SQLite would replay a log that a deleted database left behind into the new one.
    for suffix in ("-wal", "-shm", "-journal"):
        path.with_name(path.name + suffix).unlink(missing_ok=True)
    with drafted(path) as draft, explaining_errors(path), closing(connect(draft, "rwc")) as connection:
        connection.execute(f"PRAGMA page_size = {schema.PAGE_SIZE}")
        connection.execute("PRAGMA journal_mode = OFF")
        connection.execute("BEGIN")
        connection.execute(f"PRAGMA application_id = {schema.APPLICATION_ID}")
        connection.execute(f"PRAGMA user_version = {schema.FORMAT}")
        for table in schema.TABLES.values():
            connection.execute(table)
        _put(connection, tournament)
        connection.commit()


class RunWriter(RunDatabase):
    """A writer holds the run folder's lock until it is closed. Each method commits before it returns."""

    def __init__(self, path: Path, lock: ExitStack) -> None:
        with explaining_errors(path), ExitStack() as on_failure:
            super().__init__(path, _connect_with_log(path, on_failure))
            on_failure.pop_all()
        self._lock = lock.pop_all()

    @classmethod
    def create(cls, folder: Path, tournament: Tournament) -> Self:
        """Start a run in `folder`, which is made if need be."""
        path = folder / schema.DATABASE
        with ExitStack() as lock:
            try:
                folder.mkdir(parents=True, exist_ok=True)
                lock.enter_context(_locked(folder))
                if os.path.lexists(path):
                    raise InputError(f"{folder} already holds a run.")
                _build(path, tournament)
            except OSError as error:
                raise ArenaError(f"cannot write to {folder}: {error.strerror}.") from error
            writer = cls(path, lock)
            writer.tournament = tournament  # With its secrets, which the database lacks.
            return writer

    @classmethod
    def open(cls, folder: Path) -> Self:
        path = database_in(folder)
        with ExitStack() as lock:
            lock.enter_context(_locked(folder))
            if path.is_symlink():
                raise InputError(f"{path} is a link, and a run is not written through one. Put a copy there.")
            # Looking read-only first leaves a database that we cannot use untouched.
            with RunReader(folder, thorough=True) as run:
                if run.has_triggers():
                    raise InputError(
                        f"{path} has had triggers added, which writing to it would run. Drop them."
                    )
            return cls(path, lock)

    def update(self, tournament: Tournament) -> None:
        """Store the settings, and any engine that is new or has changed."""
        with self._transaction():
            _put(self._connection, tournament, self.tournament.engines)
        self.tournament = tournament

    def add_openings(self, openings: Iterable[Sequence[str]]) -> None:
        """Append these openings to the stored ones."""
        rows = [(" ".join(opening),) for opening in openings]
        self._write(schema.ADD_OPENING, rows)

    def add(self, records: Iterable[Record], unfinished: Iterable[str] = ()) -> None:
        """Store all of the games or none. One whose id is already stored is passed over.

        `unfinished` has the keys under which any of them were kept while they were unfinished.
        """
        with self._transaction():
            self._connection.executemany(schema.ADD_GAME, map(schema.to_row, records))
            forget_unfinished(self._connection, unfinished)

    def add_receipts(self, receipts: Iterable[Receipt]) -> None:
        with self._transaction():
            add_receipts(self._connection, receipts)

    def spending(self) -> tuple[Counter[int], dict[str, SoFar]]:
        """Return each entrant's tokens by its id, and the unfinished games by their keys."""
        try:
            with explaining_errors(self.path):
                return read_spending(self._connection)
        except schema.INVALID_ROW as error:
            raise damage_error(self.path, str(error)) from error

    def add_grades(self, graded: Iterable[tuple[int, Grades]]) -> None:
        """Store the grades of games by id, in place of any earlier ones."""
        rows = [(game_id, schema.encode(grades).decode()) for game_id, grades in graded]
        self._write(schema.PUT_GRADES, rows)

    def drop_rounds_after(self, last_round: int) -> int:
        """Delete the games of all rounds after this one, with their grades, and return how many there
        were.
        """
        with self._transaction():
            self._connection.execute(
                "DELETE FROM grades WHERE id IN (SELECT id FROM games WHERE round > ?)", [last_round]
            )
            return self._connection.execute("DELETE FROM games WHERE round > ?", [last_round]).rowcount

    def close(self) -> None:
        """Release the lock, and fold the log into the database so that it opens from a read-only folder."""
        with self._lock, closing(self._connection):
            self._leave_wal_mode()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _write(self, statement: str, rows: Iterable[tuple[object, ...]]) -> None:
        with self._transaction():
            self._connection.executemany(statement, rows)

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        """Make the enclosed writes one transaction, which also migrates a run of an earlier format."""
        with explaining_errors(self.path), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            if self.format != schema.FORMAT:
                upgrade_tables(self._connection, self.format)
                upgrade_games(self._connection, self.tournament)
                _put(self._connection, self.tournament)
                self._connection.execute(f"PRAGMA user_version = {schema.FORMAT}")
            yield
        self.format = schema.FORMAT

    def _leave_wal_mode(self) -> None:
        # If this fails, because a reader stays or the disk is full, the log still holds every game.
        with suppress(sqlite3.Error):
            self._close_cursors()
            self._connection.execute("PRAGMA busy_timeout = 50")
            deadline = time.monotonic() + _WAIT_FOR_READERS
            while time.monotonic() < deadline:
                self._connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
                with suppress(sqlite3.OperationalError):
                    self._connection.execute("PRAGMA journal_mode = DELETE").fetchall()
                    return
                time.sleep(0.02)
