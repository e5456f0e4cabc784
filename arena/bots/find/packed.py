"""This module opens the archives and notebooks among a bot's files."""

from collections.abc import Mapping

from arena.bots.base.problems import unfit
from arena.bots.base.sources import (
    ENVIRONMENT,
    is_program,
    language_of,
)
from arena.bots.find.choice import Choice
from arena.bots.find.unpacking import innermost, reading_of, unpack_bot
from arena.bots.versions.snapshots import (
    files_of_folder,
)
from arena.files.archives import LINK, left_out_of
from arena.files.paths import is_archive, is_packed, named_from
from arena.text import listed


def open_packed(files: Mapping[str, str], choice: Choice) -> dict[str, str]:
    """Return the files with each archive and notebook replaced by what it holds, unless one is a program."""
    if any(language_of(name) or is_program(path) for name, path in files.items()):
        return dict(files)
    opened: dict[str, str] = {}
    for name, path in files.items():
        if not is_packed(name):
            opened[name] = path
            continue
        inside = innermost(folder := unpack_bot(path))
        if not is_archive(path):
            choice.remarks += reading_of(folder).doubts
        within = named_from(inside, files_of_folder(inside, hidden=True))
        if not any(map(is_program, within.values())):
            notebooks = {each: within[each] for each in within if each.lower().endswith(".ipynb")}
            within |= open_packed(notebooks, choice)
        left_out = [each for each in left_out_of(folder) if each.reason in (LINK, ENVIRONMENT)]
        if left_out and not within:
            raise unfit(
                "archive", f"{name} holds only {left_out[0].reason}.", "Pack the bot's files themselves."
            )
        if left_out:
            names = listed([f"{each.name} ({each.reason})" for each in left_out])
            choice.remarks.append(f"plays without {names}.")
        opened |= within
    return opened
