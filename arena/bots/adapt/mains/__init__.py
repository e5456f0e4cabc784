"""This package drafts a main that speaks UGI, for a bot in Java, C++ or JavaScript that has none."""

from typing import NamedTuple


class DraftMain(NamedTuple):
    """A draft main is a source file for the user to finish, and then to give with `--adapter`."""

    file_name: str
    """The name that the file gets unless the user gives `--out`."""
    text: str
    calls: tuple[str, ...]
    """The signatures of the likely calls that the draft lists, the likeliest first."""


def draft_main(path: str, starter: str = "") -> DraftMain | None:
    """Draft a main for the file or project at `path`, or return None if it is in none of these languages.

    `starter` is the folder of a course's starter code, if there is one.
    """
    return None
