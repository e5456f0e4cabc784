"""Reading a run, live or finished, without changing it."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import msgspec

from arena.errors import InputError
from arena.model import Record
from arena.store import schema
from arena.store.database import RunDatabase, connect, database_in, explained, primary_code


class Grade(msgspec.Struct, frozen=True, gc=False):
    """The mover's value with perfect play (1, 0 or -1), before and after a move."""

    before: int
    after: int


Grades = list[Grade | None]
"""One per move; None where the value is unknown."""

_decode_grades = msgspec.json.Decoder(Grades).decode


def _snapshot(path: Path, mode: str, resources: ExitStack) -> sqlite3.Connection:
    """A connection that sees the database as it is now, whatever is written later."""
    connection = resources.enter_context(closing(connect(path, mode)))
    connection.execute("BEGIN")
    connection.execute("SELECT count(*) FROM sqlite_master").fetchall()
    return connection


def _open(path: Path, resources: ExitStack) -> sqlite3.Connection:
    try:
        return _snapshot(path, "ro", resources)
    except sqlite3.OperationalError as error:
        if primary_code(error) not in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN):
            raise
    # A killed run can leave a log that SQLite must write in order to recover, so recover a copy.
    scratch = Path(resources.enter_context(TemporaryDirectory(prefix="arena-")))
    for name in (path.name, f"{path.name}-wal", f"{path.name}-journal"):
        if path.with_name(name).is_file():
            shutil.copyfile(path.with_name(name), scratch / name)
    return _snapshot(scratch / path.name, "rw", resources)


class RunReader(RunDatabase):
    """A run as it stood when it was opened. Nothing in the folder is executed."""

    def __init__(self, folder: Path) -> None:
        path = database_in(folder)
        with explained(path), ExitStack() as resources:
            super().__init__(path, _open(path, resources))
            self._resources = resources.pop_all()

    def game(self, game_id: int) -> Record:
        if abs(game_id) < 2**63:
            for row in self._rows("SELECT * FROM games WHERE id = ?", game_id):
                return self._record(row)
        [(first, last)] = self._rows("SELECT min(id), max(id) FROM games")
        stored = "It has no games yet." if first is None else f"Its ids run from {first} to {last}."
        raise InputError(f"{self.path.parent} has no game {game_id}. {stored}")

    def games(self) -> Iterator[Record]:
        """Every game, by id, in flat memory."""
        return map(self._record, self._rows("SELECT * FROM games ORDER BY id"))

    def grades(self, game_id: int) -> Grades | None:
        """None for a game that has not been graded."""
        for (text,) in self._rows("SELECT grades FROM grades WHERE id = ?", game_id):
            try:
                return _decode_grades(text)
            except schema.INVALID_ROW as error:
                raise self.invalid_game(game_id, error) from error
        return None

    def is_graded(self) -> bool:
        return any(self._rows("SELECT 1 FROM grades LIMIT 1"))

    def rating_rows(self) -> Iterator[tuple[Any, ...]]:
        """Unchecked: each game's id, round, opening, moves, and `players|scores|ending|culprit`."""
        result = "players || '|' || scores || '|' || ending || '|' || ifnull(culprit, '')"
        return self._rows(f"SELECT id, round, opening, moves, {result} FROM games ORDER BY id")

    def close(self) -> None:
        self._close_cursors()
        self._resources.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _record(self, row: tuple[Any, ...]) -> Record:
        try:
            return schema.from_row(row, len(self.tournament.engines))
        except schema.INVALID_ROW as error:
            raise self.invalid_game(row[0], error) from error
