"""This module tells what a file is from its name, and takes names apart."""

import os
import re
from collections.abc import Iterable

_ARCHIVE = re.compile(r"\.(zip|tgz|tar(\.(gz|bz2|xz))?)$", re.IGNORECASE)


def suffix_of(path: str) -> str:
    """Return a path's extension in lower case, with its dot."""
    return os.path.splitext(path)[1].lower()


def stem_of(path: str) -> str:
    """Return a file's name without its extension: `bot` for `bot.py`, while `bot-1.2` stays whole."""
    stem, suffix = os.path.splitext(os.path.basename(path))
    return stem if suffix[1:].isalpha() else stem + suffix


def is_archive(path: str) -> bool:
    """Return whether a file's name is that of a zip or a tar. PyTorch's `.pth.tar` is neither."""
    return bool(_ARCHIVE.search(path)) and not path.lower().endswith((".pth.tar", ".pt.tar"))


def is_packed(path: str) -> bool:
    """Return whether a file's name is that of an archive or a notebook."""
    return is_archive(path) or path.lower().endswith(".ipynb")


def packed_name(path: str) -> str:
    """Return a file's name without the suffix of an archive or a notebook."""
    return re.sub(r"(?i)\.ipynb$", "", _ARCHIVE.sub("", os.path.basename(path)))


def named_from(origin: str, paths: Iterable[str]) -> dict[str, str]:
    """Map each path's name relative to the folder `origin` to the path itself."""
    return {os.path.relpath(path, origin): path for path in paths}


def bare_name(path: str) -> str:
    """Return a file's name without its extension, which for an archive may have two parts, as `.tar.gz`."""
    return packed_name(path) if is_packed(path) else stem_of(path)
