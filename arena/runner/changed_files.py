"""This module words what a user is told when an entrant's files have changed or gone since it was entered."""

import os
from pathlib import Path

from arena.competitions.open_run import resume_command
from arena.errors import InputError
from arena.model import Engine
from arena.text import printable


def _missing_file(engine: Engine) -> str | None:
    """Return the path of a file of the engine's code or data that no longer exists, or None if all do."""
    paths = (os.path.join(engine.folder, path) for path in (*engine.files, *(engine.data or ())))
    return next((path for path in paths if not os.path.exists(path)), None)


def describe_change(engine: Engine) -> str:
    """Return a sentence, without its full stop, that says that the engine's files have changed or gone."""
    if missing := _missing_file(engine):
        return printable(f"The file {missing} of {engine.name} is missing")
    return printable(f"The files of {engine.name} have changed since it was entered")


def changed_message(engine: Engine, folder: Path) -> str:
    """Say that the files of an entrant of the run in `folder` have changed or gone, and what to do."""
    if _missing_file(engine) and not os.path.exists(engine.program):
        return f"{describe_change(engine)}. Put it back there, or start a new run."
    again = printable(resume_command(folder, f"NEWNAME={engine.program}"))
    return (
        f"{describe_change(engine)}, and two versions never share a name. "
        f"Put the old files back, or enter the new ones: {again}"
    )


def plays_every_game(engine: Engine) -> InputError:
    """Return the error for an entrant whose files have changed or gone, if its run needs it."""
    return InputError(
        f"{describe_change(engine)}, and that engine plays in every game of this run. "
        "Put the old files back, or start a new run."
    )
