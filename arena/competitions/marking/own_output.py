"""This module removes from a bot's output what its author must not see: this machine's paths, and seeds."""

import os
import re
import sys
from collections.abc import Iterable

from arena.bots import KEPT_IN
from arena.files import cache_folder
from arena.settings.options import SETTINGS

_COPY = r"/(?:snapshots|copies)/[0-9a-f]{32}"
_PATH_START = r"(?:file://|(?<=-[IL])|(?<=\dm)|(?<![\w.)\]/<…-]))"
"""This matches where a path may start, which includes straight after a compiler's flag or a colour code."""
_PYTHON_FRAME = re.compile(r'^( *)File "([^"\n]*)", line \d+.*(?:\n\1 +\S.*)*\n?', re.MULTILINE)
_OTHER_FRAME = re.compile(r"^ +at .*(?:node:|java\.base/|/arena/sdk/).*\n?", re.MULTILINE)
_QUOTED_FOLDERS = re.compile(r"""(?<=["'])/[^"'\n]{1,1000}/(?=[^"'\n/]*["'])""")
_FOLDERS = re.compile(rf"""{_PATH_START}/(?:[^\s/"':]+/)+""")
_HOW_IT_WAS_STARTED = re.compile(r"^  (?:Command|Folder): .*\n?", re.MULTILINE)
_LAST_LINES = re.compile(r"^  Last lines:\n(?:    .*\n?)*", re.MULTILINE)
_SEED = re.compile(r"(\bseed\W{1,8}value\W{1,8})\d+", re.IGNORECASE)
"""This finds the value of the Seed option, even in a line that a bot has printed as a list of words."""
_FLAGS = "|".join(key.rstrip("_").replace("_", "-") for key in SETTINGS)
_FOR_THE_TEACHER = re.compile(rf"(?<![\w-])(?:--(?:{_FLAGS})\b|:\w+=|write \w+: )")
_OWN_WORDS = re.compile(r"`(?!arena )[^`]*`|\(\w*(?:Error|Exception|error)\b.*\)(?=\.)")
"""A build's command or the bot's own error, either of which may hold what looks like a flag of ours."""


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


def split_failure(reason: str, own_folders: Iterable[str] = ()) -> tuple[str, str]:
    """Why a bot did not start, in words that follow its name, and the output that shows it."""
    summary, _, evidence = without_seeds(reason).partition("\n")
    evidence = _LAST_LINES.sub("", _HOW_IT_WAS_STARTED.sub("", evidence))
    output = []
    for line in without_paths(evidence, own_folders).splitlines():
        if not re.match(r"  \S", line):
            output.append(line.removeprefix("    "))
        elif not line.endswith(":"):  # What is indented less than the output is a heading, or our own remark.
            output.append(_without_flags(line))
    return _without_flags(without_paths(summary, own_folders)), "\n".join(output).strip("\n")


def _without_flags(summary: str) -> str:
    """The summary less each sentence that names an option. The first loses only the clause that does."""
    masked = _OWN_WORDS.sub(lambda found: "x" * len(found[0]), summary)
    kept = []
    for sentence in re.finditer(r"\S.*?(?:[.?!](?= [A-Z])|$)", masked):
        start, end = sentence.span()
        if not (flag := _FOR_THE_TEACHER.search(masked, start, end)):
            kept.append(summary[start:end])
        elif not kept:
            cut = max(masked.rfind(mark, start, flag.start()) for mark in (": ", "; ", ", "))
            kept.append(f"{summary[start:cut]}." if cut > 0 else "could not be started as it is.")
    return " ".join(kept)


def _is_foreign(path: str) -> bool:
    """Return whether a traceback's frame is in the arena, an adapter or a library.

    The paths of the bot's own files must already have been made relative.
    """
    return os.path.isabs(path) or path.startswith("<frozen") or not ("." in path or path.startswith("<"))


def _host_folders() -> set[str]:
    folders = {str(cache_folder(KEPT_IN).parent), sys.prefix, sys.base_prefix, os.path.expanduser("~")}
    folders.add(os.path.dirname(os.path.dirname(os.path.dirname(__file__))))
    return {folder for folder in folders if folder.strip("/")}
