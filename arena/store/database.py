"""What reading and writing a run's database have in common: checks, queries and the wording of failures."""

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakSet

import msgspec

from arena.errors import ArenaError, InputError
from arena.model import Engine, Tournament
from arena.model.kinds import TestedKind
from arena.settings.options import sprt_from, sprt_values
from arena.store import schema
from arena.store.migration.runs import read_earlier_run
from arena.store.migration.tables import tables_of
from arena.text import printable

_LARGEST_LIMIT = 1e100


class GameResult(NamedTuple):
    """The result of one stored game, without its moves."""

    id: int
    round: int
    players: tuple[int, ...]
    scores: tuple[float, ...]
    end: str
    culprit: int | None


def database_in(folder: Path) -> Path:
    """Return the path of the database in a run's folder. Raises `InputError` if there is none."""
    path = folder / schema.DATABASE
    if path.is_file():
        return path
    if not folder.exists():
        raise InputError(f"{folder}: no such folder.")
    if not folder.is_dir():
        raise InputError(f"{folder} is a file. Give a run folder: one that holds {schema.DATABASE}.")
    raise InputError(f"{folder} is not a run folder: it has no {schema.DATABASE}.")


class DamageError(InputError):
    """A run's database is damaged: it is not as the arena stored it."""


def damage_error(path: Path, cause: str) -> DamageError:
    """Return the error that says that the database at `path` is damaged, and why."""
    return DamageError(f"{path} is damaged: {printable(cause, 200)}. It was left as it is.")


def primary_code(error: sqlite3.Error) -> int:
    """Return SQLite's primary result code for an error, or 0 if the error arose in Python."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


@contextmanager
def explaining_errors(path: Path) -> Iterator[None]:
    """Turn an SQLite error in the `with` block into an `ArenaError` that names the file and
    says what to do.
    """
    try:
        yield
    except UnicodeDecodeError as error:
        raise damage_error(path, "it holds text that is not UTF-8") from error
    except sqlite3.Error as error:
        kept = "The games stored so far are safe, and the run can be resumed."
        match primary_code(error):
            case sqlite3.SQLITE_FULL:
                raise ArenaError(f"cannot write {path}: the disk is full. {kept}") from error
            case sqlite3.SQLITE_IOERR if error.sqlite_errorcode == sqlite3.SQLITE_IOERR_LOCK:
                raise ArenaError(
                    f"cannot use {path}: its file system cannot lock files. Keep the run on another."
                ) from error
            case sqlite3.SQLITE_IOERR:
                raise ArenaError(f"cannot use {path}: the disk is full or failing. {kept}") from error
            case sqlite3.SQLITE_READONLY:
                raise ArenaError(f"cannot write {path}: it is read-only.") from error
            case sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_PERM:
                raise ArenaError(f"cannot open {path}: check its and its folder's permissions.") from error
            case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
                raise ArenaError(f"another program has locked {path}. {kept}") from error
            case sqlite3.SQLITE_TOOBIG:
                raise damage_error(
                    path, f"a row is over the limit of {schema.LARGEST_ROW >> 20} MB"
                ) from error
        raise damage_error(path, str(error)) from error


def connect(path: Path, mode: str) -> sqlite3.Connection:
    """Open a database in autocommit mode. `mode` is SQLite's: `ro`, `rw` or `rwc`."""
    connection = sqlite3.connect(f"{path.absolute().as_uri()}?mode={mode}", uri=True, isolation_level=None)
    connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, schema.LARGEST_ROW)
    connection.create_function("crc32", 1, zlib.crc32, deterministic=True)
    connection.execute("PRAGMA trusted_schema = OFF")
    return connection


def _check_settings(tournament: Tournament) -> None:
    """Check the stored settings that ratings and reports compute with.

    Raises `ValueError` or `InputError`.
    """
    if any(engine.id != index for index, engine in enumerate(tournament.engines)):
        raise ValueError("an engine has another's id")
    if len({engine.name for engine in tournament.engines}) < len(tournament.engines):
        raise ValueError("two engines have the same name")
    tournament.kind.check_roles([engine.role for engine in tournament.engines])
    limits = (number for engine in tournament.engines for number in msgspec.structs.astuple(engine.limit))
    if any(abs(number) > _LARGEST_LIMIT for number in limits):
        raise ValueError("a limit is too large")
    if isinstance(tournament.kind, TestedKind):
        sprt_from(sprt_values(tournament.kind.test))


class RunDatabase:
    """An open database that has been checked to be a run's, in a format that this version can read."""

    def __init__(self, path: Path, connection: sqlite3.Connection) -> None:
        self.path = path
        self._connection = connection
        self._cursors: WeakSet[sqlite3.Cursor] = WeakSet()
        try:
            self.format = self._stored_format()
            self.tournament = self._stored_tournament()
        except BaseException:
            connection.close()
            raise

    def openings(self) -> list[tuple[str, ...]]:
        try:
            rows = self._rows("SELECT moves FROM openings ORDER BY id")
            return [schema.decode_opening(moves) for (moves,) in rows]
        except schema.INVALID_ROW as error:
            raise damage_error(self.path, f"an opening is invalid: {error}") from error

    def stored_ids(self) -> Iterator[int]:
        """Return the ids of the stored games, in ascending order."""
        return (game_id for (game_id,) in self._rows("SELECT id FROM games ORDER BY id"))

    def outcomes(self) -> Iterator[GameResult]:
        """Yield the result of every stored game, in order of id."""
        engines = len(self.tournament.engines)
        query = "SELECT id, round, players, scores, ending, culprit FROM games ORDER BY id"
        for game_id, number, players, scores, end, culprit in self._rows(query):
            try:
                seated, points = schema.decode_result(players, scores, end, culprit, engines)
                schema.check_round(number)
            except schema.INVALID_ROW as error:
                raise self.invalid_game(game_id, error) from error
            yield GameResult(game_id, number, seated, points, end, culprit)

    def invalid_game(self, game_id: int, cause: Exception) -> InputError:
        return damage_error(self.path, f"game {game_id} is invalid: {cause}")

    def _rows(self, query: str, *values: object) -> Iterator[tuple[Any, ...]]:
        with explaining_errors(self.path):
            cursor = self._connection.execute(query, values)
            self._cursors.add(cursor)
            # Only one row is held at a time, since a game's logs may take megabytes.
            yield from iter(cursor.fetchone, None)

    def _close_cursors(self) -> None:
        """Close every open cursor, since a query that was read only in part would keep its lock."""
        while self._cursors:
            self._cursors.pop().close()

    def _stored_format(self) -> int:
        [(application,)] = self._rows("PRAGMA application_id")
        [(version,)] = self._rows("PRAGMA user_version")
        if application != schema.APPLICATION_ID:
            raise InputError(f"{self.path} is not the database of a run. It was left as it is.")
        if version > schema.FORMAT:
            raise InputError(
                f"{self.path} has format {version}, and this version of arena reads up to format "
                f"{schema.FORMAT}. Upgrade connect4-arena to open it."
            )
        # A view or a computed column in the place of a table would run someone else's SQL.
        tables = {sql for (sql,) in self._rows("SELECT sql FROM sqlite_master WHERE type = 'table'")}
        if version < 1 or not tables.issuperset(tables_of(version)):
            raise damage_error(self.path, "a table is missing or has been altered")
        return int(version)

    def _stored_tournament(self) -> Tournament:
        try:
            [(text,)] = self._rows("SELECT tournament FROM run")
            if self.format == schema.FORMAT:
                tournament = msgspec.json.decode(text, type=Tournament)
                tournament = msgspec.structs.replace(tournament, engines=tuple(self._stored_engines()))
            else:
                tournament = read_earlier_run(self.format, text, self._stored_engines())
            _check_settings(tournament)
        except DamageError:
            raise
        except (*schema.INVALID_ROW, InputError) as error:
            raise damage_error(
                self.path, f"its settings are invalid: {str(error).removesuffix('.')}"
            ) from error
        return tournament

    def _stored_engines(self) -> Iterator[Engine]:
        for expected, (index, text) in enumerate(self._rows("SELECT id, engine FROM engines ORDER BY id")):
            if index != expected:
                raise ValueError("an engine is missing")
            yield msgspec.json.decode(text, type=Engine)
