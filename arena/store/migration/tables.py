"""Format 1 had no checksums, no finishing times and no table of engines.

Later formats have today's tables.
"""

import sqlite3
from collections.abc import Collection

from arena.store import schema

_ADDED_COLUMNS = (", finished_ms INTEGER", ", checksum INTEGER")

GAME_BYTES = (
    "CAST(id || round || players || scores || ending || ifnull(culprit, '') || opening || moves"
    " || (times_ms || ifnull(extras, '')) || ifnull(evals, '') AS BLOB)"
)
"""This SQL gives all the bytes of a game that has no checksum, so that they can be screened for damage."""


def has_checksums(format_number: int) -> bool:
    return format_number > 1


def tables_of(format_number: int) -> Collection[str]:
    """Return the statements that created the tables of a run in this format."""
    if format_number > 1:
        return schema.TABLES.values()
    statements = [statement for table, statement in schema.TABLES.items() if table != "engines"]
    for column in _ADDED_COLUMNS:
        statements = [statement.replace(column, "") for statement in statements]
    return statements


def upgrade_tables(connection: sqlite3.Connection, format_number: int) -> None:
    """Turn the tables of a run in this format into today's, inside the caller's transaction."""
    if format_number > 1:
        return
    connection.execute("ALTER TABLE games ADD COLUMN finished_ms INTEGER")
    for table in schema.TABLES.keys() - {"engines"}:
        connection.execute(f"ALTER TABLE {table} ADD COLUMN checksum INTEGER")
        connection.execute(f"UPDATE {table} SET checksum = {schema.CHECKSUMS[table]}")
    connection.execute(schema.TABLES["engines"])
