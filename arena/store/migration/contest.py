"""Bringing a `contest.db` up to date if it was made before contests had disk quotas."""

import sqlite3
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from arena.model import Engine

if TYPE_CHECKING:
    from arena.store.inbox import Inbox


def enable_auto_vacuum(connection: sqlite3.Connection) -> None:
    """Turn on `auto_vacuum`, without which the file would keep the size of every upload that it has held.

    A database that has tables already must be rebuilt for that. For a new one the rebuild costs nothing.
    """
    if connection.execute("PRAGMA auto_vacuum").fetchone() == (0,):
        connection.executescript("PRAGMA auto_vacuum = FULL; VACUUM;")


def charge_earlier_versions(inbox: "Inbox", sizes_of: Callable[[Engine], Mapping[str, int]]) -> None:
    """Charge each person who has never been charged for the versions that the contest has accepted.

    `sizes_of` returns the entries of the cache that an engine plays from, each with its size in bytes.
    """
    for person in inbox.people():
        if not inbox.kept_entries(person) and (engines := inbox.engines_of(person)):
            inbox.charge(person, {entry: size for each in engines for entry, size in sizes_of(each).items()})
