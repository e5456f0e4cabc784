"""Choosing a run's folder, without ever overwriting anything."""

from datetime import datetime
from itertools import count
from pathlib import Path

from arena.errors import InputError
from arena.model import Tournament
from arena.plan.finding.fingerprint import has_new_play, is_same_player
from arena.plan.sprt import sprt_values
from arena.store.schema import DATABASE

SETTINGS_FILE = "tournament.toml"


def new_dated_folder() -> Path:
    stamp = datetime.now().strftime("%Y-%m-%d_%H%M%S")
    for number in count(1):
        folder = Path("results", stamp if number == 1 else f"{stamp}-{number}")
        try:
            folder.mkdir(parents=True)
        except FileExistsError:
            if not folder.parent.is_dir():
                raise
        else:
            break
    return folder


def holds_run(folder: Path) -> bool:
    """Whether the folder holds a run. If not, it must be free to hold one."""
    if (folder / DATABASE).exists():
        return True
    if folder.exists() and not folder.is_dir():
        raise InputError(f"--out names {folder}, which is not a folder.")
    if folder.exists() and any(not path.name.startswith(DATABASE) for path in folder.iterdir()):
        raise InputError(f"--out names {folder}, which holds other files. Choose a new or empty folder.")
    return False


def difference(stored: Tournament, asked: Tournament) -> str | None:
    """The first thing, other than its length, that makes `asked` another run."""
    for field in asked.conditions.__struct_fields__:
        if field != "log_lines" and getattr(stored.conditions, field) != getattr(asked.conditions, field):
            return field
    for field in ("schedule", "openings", "sweep"):
        if getattr(stored, field) != getattr(asked, field):
            return field
    if sprt_values(stored.sprt) != sprt_values(asked.sprt):
        return "sequential test"
    if [engine.name for engine in stored.engines] != [engine.name for engine in asked.engines]:
        return "engines"
    if any(has_new_play(engine) for engine in stored.engines):
        return "engines"
    return None if all(map(is_same_player, stored.engines, asked.engines)) else "engines"
