"""Compile a module of Numba functions once per user, and load it from a cache after that.

Such a module gives each entry point an explicit signature and `cache=True`, so that importing it compiles it,
and is imported only through `load_compiled`. Numba's own cache needs a writable install folder, misses edits
to a callee in another file, and lets processes that start together all do the same work.
"""

import hashlib
import importlib
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from arena.errors import ArenaError
from arena.files import cache_entry
from arena.terminal import say
from arena.text import printable

NOTE = "Compiling the search for this machine. This happens once, and takes some seconds."
COMPILERS = ("numba>=0.61,<0.69", "llvmlite>=0.44,<0.51")
"""The versions of Numba and llvmlite to suggest when they fail to load. They must match pyproject.toml."""
_CANNOT_LOAD = "the compiled search cannot be loaded"
_IMPORT = re.compile(
    r"^ *from ((?:arena\.solver|arena\.sdk\.network|arena_engines)\.[\w.]+) import", re.MULTILINE
)


def _cannot_load(cause: str) -> ArenaError:
    command = shlex.join([sys.executable, "-m", "pip", "install", "--force-reinstall", *COMPILERS])
    return ArenaError(f"{_CANNOT_LOAD} ({printable(cause, 300)}). It needs Numba and llvmlite: {command}")


@contextmanager
def loading() -> Iterator[None]:
    """Turn a failure of Numba or llvmlite in the block into an `ArenaError` that says how to mend it."""
    try:
        yield
    except ArenaError:
        raise
    except Exception as error:
        raise _cannot_load(f"{type(error).__name__}: {' '.join(str(error).split())}") from None


def load_compiled(module: str) -> ModuleType:
    """Import a module of Numba functions, and tell the user first if that means a wait for the compiler."""
    if module in sys.modules:
        return sys.modules[module]
    folder = build_folder(module)
    if is_compiled(module):
        return _import_with_cache(module, folder)
    say(NOTE)
    folder.mkdir(exist_ok=True)
    from filelock import FileLock

    with FileLock(folder / "lock"):
        loaded = _import_with_cache(module, folder)
        (folder / "ready").touch()
    return loaded


def precompile(modules: Iterable[str]) -> None:
    """Compile the modules that the cache lacks, in other processes, so that this one never imports Numba."""
    missing = [module for module in dict.fromkeys(modules) if not is_compiled(module)]
    if not missing:
        return
    say(NOTE)
    pipes: dict[str, Any] = {
        "stdin": subprocess.DEVNULL,
        "stdout": subprocess.DEVNULL,
        "stderr": subprocess.PIPE,
    }
    with ExitStack() as running:
        compilers = {}
        for module in missing:
            command = [sys.executable, "-P", "-m", __name__, module]
            compilers[module] = running.enter_context(subprocess.Popen(command, text=True, **pipes))
            running.callback(compilers[module].kill)
        for compiler in compilers.values():
            complaint = compiler.communicate()[1].strip().rpartition("\n")[2]
            if compiler.returncode and complaint.startswith(_CANNOT_LOAD):
                raise ArenaError(complaint)
            if compiler.returncode:
                raise _cannot_load(complaint or f"the compiler ended with status {compiler.returncode}")


def is_compiled(module: str) -> bool:
    """Return whether the cache holds a finished build of the module as it is now."""
    return (build_folder(module) / "ready").exists()


def _source(module: str) -> Path:
    spec = find_spec(module)
    if spec is None or spec.origin is None:
        raise _cannot_load(f"{module} is not installed")
    return Path(spec.origin)


def _sources(module: str) -> list[Path]:
    """Return the module's file, and every file of the solver and the engines that it depends on."""
    names = [module]
    for name in names:
        for imported in _IMPORT.findall(_source(name).read_text(encoding="utf-8")):
            if imported not in names:
                names.append(imported)
    return [_source(name) for name in names]


@cache
def build_folder(module: str) -> Path:
    """Return the cache folder for the module's build, which changes with its sources and the compiler."""
    # Machines that share a home folder may differ in their processors, so each gets its own build.
    digest = hashlib.sha256(f"{sys.version} {os.uname().nodename}".encode())
    for path in [*_sources(module), _source("numba"), _source("llvmlite")]:
        status = path.stat()
        digest.update(os.fsencode(f"{path} {status.st_mtime_ns} {status.st_size}"))
    return cache_entry("searches", f"{module}-{digest.hexdigest()[:16]}")


def _import_with_cache(module: str, folder: Path) -> ModuleType:
    with loading():
        settings = vars(importlib.import_module("numba.core.config"))
        usual, settings["CACHE_DIR"] = settings["CACHE_DIR"], str(folder)
        try:
            return importlib.import_module(module)
        finally:
            settings["CACHE_DIR"] = usual


if __name__ == "__main__":
    try:
        load_compiled(sys.argv[1])
    except ArenaError as failure:
        sys.exit(str(failure))
