"""The file that maps a report's aliases to real names, so that they stay the same in each publication."""

import csv
import io
from pathlib import Path

from arena.errors import InputError
from arena.files import read_text, write_whole
from arena.report.destination import run_around
from arena.store.escaping import from_cell, to_cell
from arena.store.schema import DATABASE

LARGEST_KEY = 16 << 20


def key_file(source: Path, out: Path) -> Path:
    """Return the path of the aliases' key for a report of `source` that is published to `out`.

    It lies beside the source, and never inside a run's folder or the published one.
    """
    source, out = source.resolve(), out.resolve()
    source = source.parent if source.name == DATABASE else source
    beside = run_around(source) or source
    return (out if beside.is_relative_to(out) else beside).with_name(f"{source.name}-aliases.csv")


def read_key(path: Path) -> dict[str, str]:
    """Return the aliases in a key file, by real name. Raises `InputError` if the file is malformed."""
    if not path.exists():
        return {}
    try:
        rows = list(csv.reader(io.StringIO(read_text(path, LARGEST_KEY))))[1:]
        aliases = {from_cell(name): from_cell(alias) for alias, name in filter(any, rows)}
    except (csv.Error, ValueError):
        raise InputError(f"{path}: each row needs an alias and a name. Mend it, or remove it.") from None
    if len(set(aliases.values())) < len(aliases):
        raise InputError(f"{path}: two names have one alias. Mend it, or remove it.")
    return aliases


def write_key(path: Path, aliases: dict[str, str]) -> None:
    rows = [(to_cell(alias), to_cell(name)) for name, alias in aliases.items() if alias != name]
    csv.writer(text := io.StringIO()).writerows([("alias", "name"), *rows])
    write_whole(path, text.getvalue().encode("utf-8-sig"))
