"""This module reads a run, live or finished, without changing it."""

import shlex
import shutil
import sqlite3
import stat
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, Self

import msgspec

from arena.errors import InputError
from arena.model import MoveLog, Record, Tournament
from arena.model.grade import Grades
from arena.model.kinds import Suite
from arena.store import schema
from arena.store.database import (
    GameResult,
    RunDatabase,
    connect,
    damage_error,
    database_in,
    explaining_errors,
    primary_code,
)
from arena.store.migration.games import secrets_stored_in, upgrade_extras
from arena.store.migration.tables import GAME_BYTES, has_checksums

_decode_grades = msgspec.json.Decoder(Grades).decode

_NAMES_ANOTHER_FILE = bytes.fromhex("d9d505f920a163d7")
"""These bytes end a journal that names a super-journal, a file that SQLite would delete in recovering."""
_MOST_GAMES_DECODED = 20_000
"""Decoding every game of a larger run would take several times as long as rating it."""


def _snapshot(path: Path, mode: str, resources: ExitStack) -> sqlite3.Connection:
    """Return a connection that sees the database as it is now, whatever is written later."""
    connection = resources.enter_context(closing(connect(path, mode)))
    connection.execute("BEGIN")
    connection.execute("SELECT count(*) FROM sqlite_master").fetchall()
    return connection


def _check_side_files(path: Path) -> None:
    """Refuse a log or journal beside the database that no run could have made, since SQLite would trust
    it.
    """
    for suffix in ("-wal", "-shm", "-journal"):
        side = path.with_name(path.name + suffix)
        with suppress(FileNotFoundError):
            status = side.lstat()
            if not stat.S_ISREG(status.st_mode):
                raise InputError(f"{side} is not a plain file, so no run made it. Remove it.")
            if suffix == "-journal":
                with side.open("rb") as journal:
                    journal.seek(max(status.st_size - len(_NAMES_ANOTHER_FILE), 0))
                    if journal.read() == _NAMES_ANOTHER_FILE:
                        raise InputError(f"{side} refers to another file, so no run made it. Remove it.")


def _shares_its_index(path: Path) -> bool:
    """Whether the log's index is hard-linked to another file, which even a reader would then rewrite."""
    with suppress(FileNotFoundError):
        return path.with_name(f"{path.name}-shm").stat().st_nlink > 1
    return False


def _copy(connection: sqlite3.Connection, resources: ExitStack) -> sqlite3.Connection:
    """Return a connection to a copy, since a live run with a rollback journal stalls while it is read."""
    scratch = Path(resources.enter_context(TemporaryDirectory(prefix="arena-")))
    with closing(connection), closing(connect(scratch / schema.DATABASE, "rwc")) as copy:
        copy.execute("PRAGMA synchronous = OFF")
        connection.backup(copy)
    return _snapshot(scratch / schema.DATABASE, "ro", resources)


def _open(path: Path, resources: ExitStack) -> sqlite3.Connection:
    path = path.resolve()
    _check_side_files(path)
    try:
        if not _shares_its_index(path):
            connection = _snapshot(path, "ro", resources)
            return (
                _copy(connection, resources)
                if path.with_name(f"{path.name}-journal").exists()
                else connection
            )
    except sqlite3.OperationalError as error:
        if primary_code(error) not in (
            sqlite3.SQLITE_READONLY,
            sqlite3.SQLITE_CANTOPEN,
            sqlite3.SQLITE_IOERR,
        ):
            raise
    # A killed run can leave a log that SQLite cannot recover where it lies, so recover a copy.
    scratch = Path(resources.enter_context(TemporaryDirectory(prefix="arena-")))
    for name in (path.name, f"{path.name}-wal", f"{path.name}-journal"):
        if path.with_name(name).is_file():
            shutil.copyfile(path.with_name(name), scratch / name)
    return _snapshot(scratch / path.name, "rw", resources)


class GivenAnswer(NamedTuple):
    """What one engine did when it was set one position of a suite."""

    engine: int
    """The id of the engine."""
    position: int
    """The index of the position among the suite's questions."""
    move: str | None
    """The legal move that the engine gave, or None if it failed."""
    failure: str
    """How the engine failed, in words that follow its name, or empty if it did not."""
    logs: tuple[MoveLog, ...] = ()
    """The log of the move, without its text, if the engine paid for answers."""


def _paid(extras: str | None) -> tuple[MoveLog, ...]:
    """Return the counts in the logs of an answer to a position. Raises `ValueError` if one is impossible."""
    logs = schema.decode_extras(extras).logs if extras else ()
    if not all(log.has_possible_counts for log in logs):
        raise ValueError("its log has an impossible count")
    return tuple(
        msgspec.structs.replace(log, text="", stderr="") for log in logs if log.answers or log.illegal
    )


def require_games(run: Tournament, folder: Path) -> None:
    """Refuse a run whose records are answers to positions, so that nothing takes them for games."""
    if not run.kind.plays_games:
        raise InputError(
            f"{folder} holds answers to a suite of positions, and no games. To see its scores and write its "
            f"report: {shlex.join(['arena', 'resume', str(folder)])}"
        )


class RunReader(RunDatabase):
    """A reader sees a run as it stood when it was opened. Nothing in the folder is executed.

    The methods that read games or grades raise `InputError` for a suite of positions, which has `answers`.
    """

    def __init__(self, folder: Path, *, check: bool = True, thorough: bool = False) -> None:
        """Open the run and look for damage all through it, unless `check` is off because that was just done.

        Without `thorough`, the games of a large run that has no checksums are screened, and not each decoded.
        """
        path = database_in(folder)
        with explaining_errors(path), ExitStack() as resources:
            super().__init__(path, _open(path, resources))
            resources.callback(self._close_cursors)
            self._secrets = secrets_stored_in(self.tournament)
            if check:
                self._check_structure()
                if has_checksums(self.format):
                    self._check_sums()
                else:
                    self._check_values(thorough)
            self._resources = resources.pop_all()

    def game(self, game_id: int) -> Record:
        require_games(self.tournament, self.path.parent)
        if abs(game_id) < 2**63:
            for row in self._game_rows("WHERE id = ?", game_id):
                return self._record(row)
        [(first, last)] = self._rows("SELECT min(id), max(id) FROM games")
        stored = "It has no games yet." if first is None else f"Its ids run from {first} to {last}."
        raise InputError(f"{self.path.parent} has no game {game_id}. {stored}")

    def last_game(self) -> Record | None:
        """Return the game with the highest id, or None if there are no games."""
        [(last,)] = self._rows("SELECT max(id) FROM games")
        return None if last is None else self.game(last)

    def games(self, *, evals: bool = True) -> Iterator[Record]:
        """Yield every game in order of id.

        Without `evals` the engines' evaluations are skipped, for speed.
        """
        require_games(self.tournament, self.path.parent)
        return map(self._record, self._game_rows("ORDER BY id", evals=evals))

    def outcomes(self) -> Iterator[GameResult]:
        require_games(self.tournament, self.path.parent)
        return super().outcomes()

    def answers(self) -> Iterator[GivenAnswer]:
        """Yield the stored answers of a run of a suite, by engine and then by position."""
        kind, engines = self.tournament.kind, len(self.tournament.engines)
        assert isinstance(kind, Suite)
        query = "SELECT id, players, opening, moves, ending, extras FROM games ORDER BY id"
        for job_id, players, opening, moves, end, extras in self._rows(query):
            try:
                engine, position = divmod(job_id - 1, len(kind.questions))
                if engine not in range(engines) or players != f"[{engine}]":
                    raise ValueError("it is not by the engine that its id stands for")
                if opening != kind.questions[position].moves:
                    raise ValueError("it is not to the position that its id stands for")
                yield GivenAnswer(engine, position, *schema.decode_answer(moves, end, extras), _paid(extras))
            except (*schema.INVALID_ROW, ArithmeticError) as error:
                raise damage_error(self.path, f"answer {job_id} is invalid: {error}") from error

    def grades(self, game_id: int) -> Grades | None:
        """Return the grades of a game's moves, or None if the game has not been graded."""
        require_games(self.tournament, self.path.parent)
        for (text,) in self._rows("SELECT grades FROM grades WHERE id = ?", game_id):
            try:
                return _decode_grades(text)
            except schema.INVALID_ROW as error:
                raise self.invalid_game(game_id, error) from error
        return None

    def is_graded(self) -> bool:
        return any(self._rows("SELECT 1 FROM grades LIMIT 1"))

    def has_paid_answers(self) -> bool:
        """Return whether a bot paid a service for any stored move. It decodes no game."""
        return any(self._rows("SELECT 1 FROM games WHERE instr(extras, ?) LIMIT 1", '"answers":'))

    def copy_to(self, path: Path) -> None:
        """Write the database, as this reader sees it, to a new file that needs no log beside it."""
        with explaining_errors(path), closing(connect(path, "rwc")) as copy:
            self._connection.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE").fetchall()

    def has_triggers(self) -> bool:
        return any(self._rows("SELECT 1 FROM sqlite_master WHERE type LIKE 'trigger'"))

    def rating_columns(self, first_id: int, count: int) -> tuple[int, list[str]]:
        """Read what ratings need of up to `count` games from `first_id` on, without checking it.

        Returns the number of games and five texts with a line for each: their ids, rounds, openings, moves
        and results. Joining them in SQL is far faster than fetching rows.
        """
        result = "printf('%s|%s|%s|%s', players, scores, ending, culprit)"
        joined = (f"group_concat({name}, '\n')" for name in ("id", "round", "opening", "moves", result))
        last_id = "SELECT id FROM games WHERE id >= ?1 ORDER BY id LIMIT 1 OFFSET ?2 - 1"
        [(games, *columns)] = self._rows(
            f"SELECT count(*), {', '.join(joined)} FROM games"
            f" WHERE id BETWEEN ?1 AND ifnull(({last_id}), {2**63 - 1})",
            first_id,
            count,
        )
        return games, [column or "" for column in columns]

    def close(self) -> None:
        self._resources.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _check_structure(self) -> None:
        [(verdict,)] = self._rows("PRAGMA quick_check(1)")
        if verdict != "ok":
            raise damage_error(self.path, "database disk image is malformed")
        if any(self._rows("SELECT 1 FROM openings GROUP BY NULL HAVING min(id) != 1 OR max(id) != count(*)")):
            raise damage_error(self.path, "an opening is missing")

    def _check_sums(self) -> None:
        for table, checksum in schema.CHECKSUMS.items():
            for (row,) in self._rows(f"SELECT id FROM {table} WHERE checksum IS NOT {checksum} LIMIT 1"):
                raise damage_error(self.path, f"row {row} of the table '{table}' does not match its checksum")

    def _check_values(self, thorough: bool) -> None:
        """Look for damage in a run that has no checksums, where only a value that makes no sense shows it."""
        if not all(move.isprintable() for opening in self.openings() for move in opening):
            raise damage_error(self.path, "an opening is not text")
        [(games,)] = self._rows("SELECT count(*) FROM games")
        if thorough or games <= _MOST_GAMES_DECODED:
            for record in self.games():
                if (grades := self.grades(record.job.id)) and len(grades) != len(record.moves):
                    raise self.invalid_game(
                        record.job.id, ValueError("it does not have a grade for each move")
                    )
        else:
            # Zeroed or random bytes are seldom plain ASCII, which sound games nearly always are.
            self._connection.create_function("odd", 1, lambda data: 0 in data or not data.isascii())
            for row in self._game_rows(f"WHERE odd({GAME_BYTES})"):
                self._record(row)
            for (game_id,) in self._rows("SELECT id FROM grades WHERE odd(CAST(grades AS BLOB))"):
                self.grades(game_id)

    def _game_rows(self, clause: str, *values: object, evals: bool = True) -> Iterator[tuple[Any, ...]]:
        return self._rows(
            "SELECT id, round, players, scores, ending, culprit, opening, moves, times_ms,"
            f" {'evals' if evals else 'NULL'}, extras FROM games {clause}",
            *values,
        )

    def _record(self, row: tuple[Any, ...]) -> Record:
        try:
            if self.format != schema.FORMAT and row[-1]:
                row = (*row[:-1], upgrade_extras(row[-1], row[4], self._secrets))
            return schema.from_row(row, len(self.tournament.engines))
        except schema.INVALID_ROW as error:
            raise self.invalid_game(row[0], error) from error
