"""From the paths that a user gives to one set of results."""

import os
from collections.abc import Sequence
from pathlib import Path

from arena.errors import InputError
from arena.store.imports.loading import load_file
from arena.store.merging import merged
from arena.store.results import Results, load_results
from arena.store.schema import DATABASE


def _load(path: Path) -> Results:
    if path.is_dir():
        return load_results(path)
    if not os.path.lexists(path):
        raise InputError(f"{path}: no such file or folder.")
    return load_file(path)


def load_sources(paths: Sequence[Path]) -> Results:
    """Each path is a run folder, or a PGN, CSV or JSONL file."""
    paths = [path.parent if path.name == DATABASE and path.is_file() else path for path in paths]
    seen = set()
    for path in paths:
        if (real := os.path.realpath(path)) in seen:
            raise InputError(f"{path} is given twice, which would count its games twice.")
        seen.add(real)
    return merged([_load(path) for path in paths])
