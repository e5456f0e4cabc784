"""This module copies a contest's folder, while its site runs, into one that the site can go on from."""

import os
import re
import shutil
from contextlib import closing
from pathlib import Path

from arena.errors import ArenaError, InputError
from arena.files import drafted, is_within
from arena.store.database import connect, damage_error, explaining_errors
from arena.store.inbox import INBOX
from arena.store.reader import RunReader
from arena.store.schema import DATABASE

_DRAFT = re.compile(r"\..+\.[0-9a-f]{12}")
_DATABASE_FILES = {name + end for name in (DATABASE, INBOX) for end in ("", "-wal", "-shm", "-journal")}


def back_up(folder: Path, out: Path) -> None:
    """Make `out`, a new folder that only its owner can open, a copy of the contest. It is whole or absent."""
    if not (folder / INBOX).is_file():
        raise InputError(f"{folder} holds no contest.")
    if os.path.lexists(out):
        raise InputError(f"{out} exists. Give a new folder for each backup.")
    if is_within(str(out.resolve()), str(folder.resolve())):
        raise InputError(f"{out} is inside the contest's folder. Give a folder elsewhere.")
    out.parent.mkdir(parents=True, exist_ok=True)
    with drafted(out) as draft:
        draft.mkdir(0o700)
        # The site stores a bot's files, then its acceptance, then its games. Copying in the opposite order
        # means that nothing in the copy refers to something that it lacks.
        if (folder / DATABASE).exists():
            with RunReader(folder, thorough=True) as run:
                run.copy_to(draft / DATABASE)
        with (
            explaining_errors(folder / INBOX),
            closing(connect(folder / INBOX, "rw")) as inbox,
            closing(connect(draft / INBOX, "rwc")) as copy,
        ):
            inbox.backup(copy)
            if (found := copy.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                raise damage_error(folder / INBOX, found)
        _copy_files(folder, draft)
        (draft / INBOX).chmod(0o600)
        draft.chmod(0o700)


def _copy_files(folder: Path, draft: Path) -> None:
    def left_out(place: str, names: list[str]) -> list[str]:
        depth = len(Path(place).relative_to(folder).parts)
        # Any deeper, a name is one that an entrant chose.
        drafts = [name for name in names if depth <= 1 and _DRAFT.fullmatch(name)]
        return [*drafts, *(_DATABASE_FILES if depth == 0 else ())]

    try:
        shutil.copytree(folder, draft, symlinks=True, ignore=left_out, dirs_exist_ok=True)
    except shutil.Error as error:
        source, _, cause = error.args[0][0]
        raise ArenaError(f"no backup was made, as {source} could not be copied: {cause}") from None
