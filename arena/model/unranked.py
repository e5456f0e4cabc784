"""This module describes a bot that could not take part in a run."""

from msgspec import Struct


class Unranked(Struct, frozen=True):
    """A bot from a folder that could not take part."""

    name: str
    reason: str
    person: str = ""
    """Whose submission it is, as in an `Engine`, if it is one."""
