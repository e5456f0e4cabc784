"""This module holds what the host has chosen for a contest's site."""

from typing import NamedTuple

from arena.store.inbox import Deadline


class Site(NamedTuple):
    """A site holds the values of those flags of `arena serve` that are about the web site."""

    host: str
    port: int
    upload_size: int
    upload_rate: int
    quota: int | None
    """Each person may use this many megabytes of disk. None keeps the contest's present quota."""
    check_time: float | None
    """The check of an upload may take this many seconds. None keeps the contest's present deadline."""
    join: str | None
    """People may sign up with this code, or not at all if it is empty. None keeps the contest's choice."""
    join_rate: int
    until: Deadline | None
    """Uploads close at this deadline. None keeps the contest's present one."""
    play_time: int
    """Each person's bot may run for this many seconds an hour in games against them."""
