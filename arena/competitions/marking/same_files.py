"""This module finds the bots that were made from the same files."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from hashlib import sha256
from pathlib import Path

from arena.bots import KEPT_IN, files_in, language_of
from arena.files.digests import digest_of
from arena.model import Engine

_LARGEST_TEXT = 4 << 20
_BYTE_ORDER_MARK = "\ufeff".encode()


def own_contents(bots: Mapping[int, Engine], run_folder: Path, starter: str) -> dict[int, frozenset[str]]:
    """Return the hashes of each bot's source and data files, by the bot's id, leaving out the starter code.

    Starter code is whatever lies in the folder `starter`. A file that every bot has counts as starter code
    too, unless the bots are all alike.
    """
    given = _hashes(files_in(starter, whole=True)) if os.path.isdir(starter) else frozenset()
    contents = {index: _contents(bot, run_folder) - given for index, bot in bots.items()}
    if len(distinct := set(contents.values()) - {frozenset()}) < 2:
        return contents
    everybodys = frozenset.intersection(*distinct)
    return {index: hashes - everybodys for index, hashes in contents.items()}


def same_files(contents: Mapping[int, frozenset[str]]) -> list[list[int]]:
    """Return the groups of two or more bots, as ids, whose own contents are identical and not empty."""
    groups = defaultdict(list)
    for index, hashes in contents.items():
        groups[hashes].append(index)
    return [group for hashes, group in groups.items() if hashes and len(group) > 1]


def _contents(bot: Engine, run_folder: Path) -> frozenset[str]:
    recipe, kept = bot.recipe, run_folder / KEPT_IN / bot.recipe.snapshot
    programs = list(bot.files)
    data = [os.path.join(bot.folder, path) for path in bot.data or ()]
    if recipe.snapshot and kept.is_dir():
        # The cache may have been emptied since.
        programs, data = (
            [str(kept / os.path.relpath(path, recipe.root)) for path in paths] for paths in (programs, data)
        )
        # Starter code may load a source in a way that cannot be seen, and builds of one source may differ.
        if sources := list(filter(language_of, files_in(str(kept)))):
            programs = [*sources, *(path for path in programs if not os.access(path, os.X_OK))]
    try:
        return _hashes([*programs, *data]) or frozenset([bot.version])
    except OSError:
        return frozenset([bot.version])


def _hashes(paths: Iterable[str]) -> frozenset[str]:
    return frozenset(filter(None, map(_hash, paths)))


def _hash(path: str) -> str:
    """Hash a file, ignoring a text's line ends, byte order mark and trailing blanks.

    A blank file gives "".
    """
    if os.path.getsize(path) > _LARGEST_TEXT or b"\0" in (content := Path(path).read_bytes()):
        return digest_of(path).hex()
    lines = content.removeprefix(_BYTE_ORDER_MARK).splitlines()
    text = b"\n".join(line.rstrip() for line in lines).rstrip()
    return sha256(text).hexdigest() if text else ""
