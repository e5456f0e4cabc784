"""This module removes from a bot's output what its author must not see: this machine's paths, and seeds."""

import os
import re
import sys
from collections.abc import Collection, Iterable, Sequence

from msgspec.structs import replace

from arena.bots import KEPT_IN
from arena.files import cache_folder
from arena.model import Record
from arena.model.problem import Problem

_COPY = r"/(?:snapshots|copies)/[0-9a-f]{32}"
_PATH_START = r"(?:file://|(?<=-[IL])|(?<=\dm)|(?<![\w.)\]/<…-]))"
"""This matches where a path may start, which includes straight after a compiler's flag or a colour code."""
_PYTHON_FRAME = re.compile(r'^( *)File "([^"\n]*)", line \d+.*(?:\n\1 +\S.*)*\n?', re.MULTILINE)
_OTHER_FRAME = re.compile(r"^ +at .*(?:node:|java\.base/|/arena/sdk/).*\n?", re.MULTILINE)
_QUOTED_FOLDERS = re.compile(r"""(?<=["'])/[^"'\n]{1,1000}/(?=[^"'\n/]*["'])""")
_FOLDERS = re.compile(rf"""{_PATH_START}/(?:[^\s/"':]+/)+""")
_SEED = re.compile(r"(\bseed\W{1,8}value\W{1,8})\d+", re.IGNORECASE)
"""This finds the value of the Seed option, even in a line that a bot has printed as a list of words."""


def without_paths(text: str, own_folders: Iterable[str] = ()) -> str:
    """Return the text with paths in `own_folders` made relative, and any other path cut to its last part.

    A traceback keeps only the frames in the bot's own files.
    """
    cache = re.escape(str(cache_folder(KEPT_IN).parent))
    folders = sorted((each for each in own_folders if each.strip("/")), key=len, reverse=True)
    own = "|".join([f"{cache}{_COPY}", rf"""(?:/[^\s/"':]+)+{_COPY}""", *map(re.escape, folders)])
    own_folder = re.compile(rf"{_PATH_START}(?:{own})(?:(/)|(?![\w-]))")
    text = own_folder.sub(lambda found: "" if found[1] else ".", text)
    text = _PYTHON_FRAME.sub(lambda frame: "" if _is_foreign(frame[2]) else frame[0], text)
    text = _OTHER_FRAME.sub("", text)
    # These may have spaces in their names, which would end a path that is known only by its shape.
    for folder in sorted(_host_folders(), key=len, reverse=True):
        text = re.sub(rf"{_PATH_START}{re.escape(folder)}(?![\w-])", "/…", text)
    return _FOLDERS.sub("…/", _QUOTED_FOLDERS.sub("…/", text)).replace("/…", "…")


def without_seeds(text: str) -> str:
    """Hide the seeds that a bot has echoed from its input, with which a game could be rehearsed."""
    return _SEED.sub(r"\1…", text)


def as_its_author_sees(problem: Problem, own_folders: Sequence[str] = ()) -> tuple[str, str]:
    """Return why a bot did not start, in words that follow its name, and its own output that shows it.

    Both are worded for an entrant, and hold no seed and no path outside `own_folders`.
    """
    cause, output = (
        without_paths(without_seeds(text), own_folders)
        for text in (problem.headline("entrant"), "\n".join(problem.own_output()))
    )
    return cause, output.strip("\n")


def record_for(record: Record, seats: Collection[int]) -> Record:
    """Return a game as the owner of the bots in these seats may see it, with their evidence and logs only."""
    logs = tuple(replace(log, stderr=without_paths(log.stderr)) for log in record.logs if log.seat in seats)
    if record.culprit not in seats:
        return replace(record, talk=(), detail="", evidence=None, host="", logs=logs)
    evidence = record.evidence and replace(record.evidence, stderr=without_paths(record.evidence.stderr))
    return replace(
        record, talk=(), detail=without_paths(record.detail), evidence=evidence, host="", logs=logs
    )


def _is_foreign(path: str) -> bool:
    """Return whether a traceback's frame is in the arena, an adapter or a library.

    The paths of the bot's own files must already have been made relative.
    """
    return os.path.isabs(path) or path.startswith("<frozen") or not ("." in path or path.startswith("<"))


def _host_folders() -> set[str]:
    folders = {str(cache_folder(KEPT_IN).parent), sys.prefix, sys.base_prefix, os.path.expanduser("~")}
    folders.add(os.path.dirname(os.path.dirname(os.path.dirname(__file__))))
    return {folder for folder in folders if folder.strip("/")}
