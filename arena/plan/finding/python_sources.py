"""The files that make up a Python bot, found without running it."""

import ast
import os
import sys
import threading
import warnings
from collections.abc import Iterator
from importlib.machinery import PathFinder
from pathlib import Path

_LARGEST_PARSED_BYTES = 1_000_000
"""A larger source is mostly data, and slow to parse. It is hashed, but its imports are not followed."""
_PARSING = threading.Lock()
"""Neither the parser nor the filter of warnings may be used by two threads at once."""


def python_sources(script: str) -> list[str]:
    """`script`, then the modules in and below its folder that it imports, directly or not."""
    root = Path(script).resolve().parent
    found = [Path(script).resolve()]
    for source in found:
        for folder, module in _imports(source, root):
            found += [path for path in _module_files(folder, module) if path not in found]
    return [script, *sorted(map(str, found[1:]))]


def _imports(source: Path, root: Path) -> Iterator[tuple[Path, list[str]]]:
    """Each dotted name that `source` may import, with the folder that it starts from."""
    for node in ast.walk(parsed(source)):
        if isinstance(node, ast.Import):
            modules, level = [alias.name.split(".") for alias in node.names], 0
        elif isinstance(node, ast.ImportFrom):
            package = node.module.split(".") if node.module else []
            modules, level = [[*package, alias.name] for alias in node.names], node.level
        else:
            continue
        for module in modules:
            if 0 < level <= len(source.parents):
                yield source.parents[level - 1], module
            elif any(_module_files(root, module)) and not _installed(module[0], root):
                yield root, module


def parsed(source: str | Path, largest_bytes: int = _LARGEST_PARSED_BYTES) -> ast.Module:
    """Empty if it is too large, or cannot be read or parsed."""
    try:
        if os.path.isfile(source) and os.path.getsize(source) <= largest_bytes:
            with _PARSING, warnings.catch_warnings(action="ignore"):
                return ast.parse(Path(source).read_bytes())
    except (SyntaxError, ValueError, RecursionError, MemoryError, OSError):
        pass  # Starting the bot shows this fault in Python's own words.
    return ast.Module([], [])


def _installed(name: str, root: Path) -> bool:
    """Whether a module of this name hides the bot's neighbour, whose folder is searched last."""
    if name == "arena" or name in sys.stdlib_module_names:
        return True
    spec = PathFinder.find_spec(
        name, [folder for folder in sys.path if os.path.realpath(folder) != str(root)]
    )
    return spec is not None and spec.origin is not None


def _module_files(folder: Path, module: list[str]) -> Iterator[Path]:
    for part in module:
        folder /= part
        yield from filter(os.path.isfile, (folder / "__init__.py", folder.parent / f"{part}.py"))
