"""This module lets a bot import its own `arena.py`, which the arena's package of that name would hide."""

from __future__ import annotations

import builtins
import os
import sys
from collections.abc import Mapping, Sequence
from importlib import import_module
from types import ModuleType

from arena.sdk.stand_ins import make_package

_OURS = ("sdk", "games")
"""A bot that imports one of these from `arena` means the arena's, whatever its own files are called."""
_PARENT = "own_folder"
_SDK = os.path.join(os.path.dirname(os.path.realpath(__file__)), "")


def prefer_own_arena(folders: Sequence[str]) -> None:
    """Make `import arena` in a bot's files give the `arena` of the first of these folders that has one."""
    folder = next(filter(_has_own_arena, folders), None)
    if folder is None:
        return
    make_package(_PARENT, folder)
    usual, theirs = builtins.__import__, tuple(os.path.join(each, "") for each in folders)

    def import_for_them(
        name: str,
        globals: Mapping[str, object] | None = None,
        locals: Mapping[str, object] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        top, _, rest = name.partition(".")
        if top != "arena" or level or not (_is_own_module(folder, rest) and _is_called_from(theirs)):
            return usual(name, globals, locals, fromlist or (), level)
        module = usual(f"{_PARENT}.{name}", globals, locals, fromlist or ("__name__",), 0)
        return module if fromlist else import_module(f"{_PARENT}.arena")

    builtins.__import__ = import_for_them


def _has_own_arena(folder: str) -> bool:
    package = os.path.join(folder, "arena")
    is_package = os.path.isdir(package) and any(name.endswith(".py") for name in os.listdir(package))
    return os.path.isfile(f"{package}.py") or (is_package and not _SDK.startswith(os.path.join(package, "")))


def _is_own_module(folder: str, inner: str) -> bool:
    """Whether `arena.INNER`, or `arena` itself if `inner` is empty, is the bot's own and not the arena's."""
    first = inner.partition(".")[0]
    path = os.path.join(folder, "arena", first)
    return not first or (first not in _OURS and (os.path.isdir(path) or os.path.isfile(f"{path}.py")))


def _is_called_from(folders: tuple[str, ...]) -> bool:
    """Whether the import statement that is being run lies in one of these folders, and is not the arena's."""
    file = os.path.realpath(sys._getframe(2).f_code.co_filename)
    return file.startswith(folders) and not file.startswith(os.path.dirname(_SDK.rstrip(os.sep)) + os.sep)
