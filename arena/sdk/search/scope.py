"""A scope says how an adapter can name the classes and values of the project that it calls."""

from __future__ import annotations

import ast
import enum
import os
import re
import sys
from contextlib import suppress
from functools import cached_property
from importlib import import_module
from types import ModuleType
from typing import Any

from arena.sdk.search.project import Project

_MOST_CLASSES = 40


class Scope:
    """A scope holds one loaded file of the bot, which an adapter knows as `bot`, and the classes around
    it.
    """

    def __init__(self, project: Project, file: str, bot: ModuleType) -> None:
        self.project, self.file, self.bot = project, file, bot
        self.near = project.imported_by(file)
        """The bot's file and the project's files that it imports."""
        self._imports = {
            "math": "import math",
            "np": "import numpy as np",
            "Inert": "from arena.sdk.stand_ins import Inert",
        }

    @cached_property
    def classes(self) -> dict[str, type]:
        """The project's classes that may make a board or a player, by the source that names each one.

        A class in a file that the bot does not import is loaded only if its name suggests a board.
        """
        found: dict[str, type] = {}
        far = [pair for pair in self.project.classes if pair[0] not in self.near]
        far.sort(key=lambda pair: -len(os.path.commonpath([pair[0], self.file])))
        near = sorted(
            set(self.project.classes) - set(far), key=lambda pair: (self.near.index(pair[0]), pair[1].lineno)
        )
        boards = [
            pair
            for pair in far
            if re.search("board|game|state|conn?ect|env|pos|grid|c4", pair[1].name.lower())
        ]
        for file, node in [*near, *boards[:6]][:_MOST_CLASSES]:
            if not any(each.__name__ == node.name for each in found.values()):
                with suppress(BaseException):
                    found.update([self._load(file, node)])
        return found

    def source_of(self, value: Any) -> str:
        """Return source that gives this disc's value in an adapter, or "" if there is none."""
        if isinstance(value, enum.Enum):
            names = [name for name, each in self.classes.items() if each is type(value)]
            return f"{names[0]}.{value.name}" if names else ""
        return repr(int(value) if isinstance(value, float) and value.is_integer() else value)

    def imports_for(self, code: str) -> list[str]:
        """List the import statements that this adapter code needs."""
        return [line for name, line in self._imports.items() if re.search(rf"(?<![\w.]){name}[.(]", code)]

    def evaluate(self, code: str, **values: Any) -> dict[str, Any]:
        """Run lines of an adapter with these variables, and return all its variables afterwards."""
        namespace = {"bot": self.bot, **values}
        exec("\n".join([*self.imports_for(code), code]), namespace)
        return namespace

    def _load(self, file: str, node: ast.ClassDef) -> tuple[str, type]:
        path = os.path.realpath(os.path.join(self.project.root, file))
        if isinstance(own := getattr(self.bot, node.name, None), type) and file in self.near:
            return f"bot.{node.name}", own
        loaded = [name for name, each in list(sys.modules.items()) if _file_of(each) == path]
        name = loaded[0] if loaded else _importable_name(path)
        if all(part.isidentifier() for part in name.split(".")):
            self._imports[node.name] = f"from {name} import {node.name}"
        else:
            self._imports[node.name] = f"{node.name} = __import__({name!r}, fromlist=['*']).{node.name}"
        return node.name, getattr(import_module(name), node.name)


def _file_of(module: ModuleType) -> str:
    path = getattr(module, "__dict__", {}).get("__file__")
    return os.path.realpath(path) if isinstance(path, str) and path.endswith(".py") else ""


def _importable_name(path: str) -> str:
    """Return the dotted name of a file: from the nearest folder on the module path that is no package."""
    folders = [each for each in map(os.path.realpath, sys.path) if path.startswith(each + os.sep)]
    folder = max(folders, key=lambda each: (not os.path.exists(os.path.join(each, "__init__.py")), len(each)))
    return os.path.relpath(path, folder).removesuffix(".py").removesuffix("/__init__").replace(os.sep, ".")
