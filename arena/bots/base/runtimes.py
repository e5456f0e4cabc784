"""This module finds this machine's interpreters and compilers, and precompiles the bundled engines."""

import os
import re
import shutil
import subprocess
import threading
from collections.abc import Sequence
from functools import cache

from arena.bots.base.problems import unfit
from arena.games import load_game
from arena.model import Engine
from arena.model.problem import Advice
from arena.process.sandbox import is_system, python_runtime
from arena.solver import is_solvable, search_modules, solvable
from arena_engines import COMPILED_GAMES, KERNELS, NETWORK_KERNEL, RULE_KERNELS, has_compiled_rules

_PYTHON = re.compile(r"(python|pypy)[\d.]*t?")
_COMPILING = threading.Lock()
RUNTIMES = ("node", "nodejs", "java", "bash", "sh", "zsh")
"""The interpreters that a submission may name in its command, wherever they are installed."""


def find_tool(*names: str) -> str:
    """Return the path of the first of these programs that is on PATH, or raise `UnfitError`."""
    for name in names:
        if path := shutil.which(name):
            return os.path.abspath(path)
    raise unfit("runtime", f"needs {names[0]}, which is not on PATH.", Advice("Install it."))


def is_python(executable: str) -> bool:
    return bool(_PYTHON.fullmatch(os.path.basename(executable)))


def runtime_of(executable: str) -> tuple[str, ...]:
    """Return the paths that a sandbox must show for this interpreter or compiler to work."""
    real = os.path.realpath(executable)
    if is_python(executable) and not is_system(executable):
        return python_runtime(executable) if is_python(real) and os.path.isfile(real) else ()
    if is_system(executable):
        return ()
    if os.path.basename(os.path.dirname(real)) != "bin":
        return (executable,)
    jdk_settings = os.path.join(os.path.dirname(os.path.dirname(real)), "conf")
    return (executable, *python_runtime(real), *([jdk_settings] if "java" in os.path.basename(real) else []))


@cache
def reads_typescript(node: str) -> bool:
    """Return whether this Node can run a TypeScript file without compiling it first."""
    question = [node, "-e", "process.exit(process.features.typescript ? 0 : 1)"]
    return subprocess.run(question, cwd="/", capture_output=True).returncode == 0


def network_kernel() -> str:
    """Return the path of the object file with which a network searches, and compile it first if need be."""
    from arena.solver.compiling import precompile
    from arena_engines.machine_code import object_file

    with _COMPILING:  # Bots are made ready side by side.
        precompile([NETWORK_KERNEL])
    return os.fspath(object_file(NETWORK_KERNEL))


def warm_up(engines: Sequence[Engine], game_spec: str) -> None:
    """Compile the Numba searches that the bundled engines among `engines` would otherwise compile as they
    start.
    """
    game, programs = load_game(game_spec), {engine.program for engine in engines if engine.bundled}
    if "perfect" in programs:
        solvable(game, "perfect cannot play")
        programs.add("alphabeta")
    known = (
        KERNELS if game.bundled_name in COMPILED_GAMES else RULE_KERNELS if has_compiled_rules(game) else {}
    )
    kernels = [kernel for program, kernel in known.items() if program in programs]
    if "perfect" in programs and is_solvable(game):
        kernels += search_modules(game)
    if kernels:
        from arena.solver.compiling import precompile

        precompile(kernels)
