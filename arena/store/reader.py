"""Reading a run, live or finished, without changing it."""

import shutil
import sqlite3
import stat
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Self

import msgspec

from arena.errors import InputError
from arena.model import Record
from arena.store import schema
from arena.store.database import RunDatabase, connect, database_in, explained, primary_code


class Grade(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """The mover's value with perfect play (1, 0 or -1), before and after a move."""

    before: Annotated[int, msgspec.Meta(ge=-1, le=1)]
    after: Annotated[int, msgspec.Meta(ge=-1, le=1)]
    critical: bool | None = None
    """Whether some legal move would have lowered the value; None if that is not known."""
    held: tuple[str, ...] = ()
    """For a game's deciding move, the moves that were proven to keep the value."""


Grades = list[Grade | None]
"""One per move; None where the value is unknown."""

_decode_grades = msgspec.json.Decoder(Grades).decode

_NAMES_ANOTHER_FILE = bytes.fromhex("d9d505f920a163d7")
"""Ends a journal that names a super-journal: a file that SQLite would delete in recovering."""


def _snapshot(path: Path, mode: str, resources: ExitStack) -> sqlite3.Connection:
    """A connection that sees the database as it is now, whatever is written later."""
    connection = resources.enter_context(closing(connect(path, mode)))
    connection.execute("BEGIN")
    connection.execute("SELECT count(*) FROM sqlite_master").fetchall()
    return connection


def _check_side_files(path: Path) -> None:
    """SQLite trusts the files beside a database, and a folder from someone else may hold anything."""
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
    """Even a reader rewrites the log's index, and so whatever is hard-linked to it."""
    with suppress(FileNotFoundError):
        return path.with_name(f"{path.name}-shm").stat().st_nlink > 1
    return False


def _open(path: Path, resources: ExitStack) -> sqlite3.Connection:
    path = path.resolve()
    _check_side_files(path)
    try:
        if not _shares_its_index(path):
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

    def games(self, *, evals: bool = True) -> Iterator[Record]:
        """Every game, by id, in flat memory. The evaluations take the longest to read."""
        lean = "id, round, players, scores, ending, culprit, opening, moves, times_ms, NULL, extras"
        return map(self._record, self._rows(f"SELECT {'*' if evals else lean} FROM games ORDER BY id"))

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

    def has_triggers(self) -> bool:
        return any(self._rows("SELECT 1 FROM sqlite_master WHERE type LIKE 'trigger'"))

    def rating_columns(self, first_id: int, count: int) -> list[list[str]]:
        """Unchecked, for up to `count` games from `first_id` on: their ids, rounds, openings, moves, players,
        scores, endings and culprits. Joining them in SQL is twice as fast as fetching rows."""
        names = ("id", "round", "opening", "moves", "players", "scores", "ending")
        rows = f"SELECT {', '.join(names)}, culprit FROM games WHERE id >= ? ORDER BY id LIMIT ?"
        joined = ", ".join(f"group_concat({name}, '\n')" for name in (*names, "ifnull(culprit, '')"))
        [(games, *columns)] = self._rows(f"SELECT count(*), {joined} FROM ({rows})", first_id, count)
        return [(column or "").split("\n") if games else [] for column in columns]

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
