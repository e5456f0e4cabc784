"""Taking a bot to a machine that shares no disk with this one."""

import os
from typing import NamedTuple

from msgspec import structs

from arena.model import Conditions, Engine
from arena.plan.finding.programs import named_paths
from arena.plan.finding.sources import files_in
from arena.plan.launch.command import launchable
from arena.plan.launch.runtimes import find_tool


class Belongings(NamedTuple):
    root: str
    files: list[str]
    """Relative to `root`."""


def belongings(engine: Engine) -> Belongings:
    """The bot's own files: all of its folder, or else its sources and the files that its arguments name."""
    home = engine.recipe.home
    others = files_in(home, node_modules=True) if home else filter(os.path.isfile, named_paths(engine.recipe))
    paths = {*engine.files, *others}
    if not paths:
        return Belongings("", [])
    root = os.path.commonpath([*filter(None, [home]), *map(os.path.dirname, paths)])
    return Belongings(root, sorted(os.path.relpath(path, root) for path in paths))


def rebuilt_from(engine: Engine, root: str, copy: str, conditions: Conditions) -> Engine:
    """The engine as it runs here, from the folder `copy` of the belongings that were in `root`."""
    if engine.bundled:
        return engine

    def moved(word: str) -> str:
        if not (root and os.path.isabs(word) and os.path.commonpath([root, word]) == root):
            return word
        there = os.path.normpath(os.path.join(copy, os.path.relpath(word, root)))
        return there if os.path.exists(there) else word

    def installed(path: str) -> str:
        return path if not path or os.path.exists(path) else find_tool(os.path.basename(path))

    first, *rest = map(moved, engine.recipe.words)
    recipe = structs.replace(
        engine.recipe,
        words=(installed(first), *rest),
        home=moved(engine.recipe.home),
        arguments=tuple(map(moved, engine.recipe.arguments)),
    )
    folder = moved(engine.folder)
    engine = structs.replace(
        engine,
        recipe=recipe,
        files=tuple(map(moved, engine.files)),
        folder=folder if folder != engine.folder else copy,
    )
    return launchable(engine, conditions)
