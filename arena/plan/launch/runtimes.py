"""The interpreters and compilers of this machine."""

import os
import re
import shutil
import subprocess
from functools import cache

from arena.plan.finding.startable import UnfitError
from arena.process.sandbox import python_runtime

_PYTHON = re.compile(r"(python|pypy)[\d.]*t?")
_SYSTEM = ("/bin/", "/usr/bin/", "/usr/lib/", "/usr/games/", "/usr/local/bin/")


def find_tool(*names: str) -> str:
    """The path of the first of these programs that is on PATH."""
    for name in names:
        if path := shutil.which(name):
            return os.path.abspath(path)
    raise UnfitError(f"needs {names[0]}, which is not on PATH. Install it.")


def is_python(executable: str) -> bool:
    return bool(_PYTHON.fullmatch(os.path.basename(executable)))


def runtime_of(executable: str) -> tuple[str, ...]:
    """What a sandbox must show for an interpreter or compiler to work, wherever it is installed."""
    real = os.path.realpath(executable)
    if is_python(executable):
        return python_runtime(executable) if is_python(real) and os.path.isfile(real) else ()
    if executable.startswith(_SYSTEM) and real.startswith(_SYSTEM):
        return ()
    if os.path.basename(os.path.dirname(real)) != "bin":
        return (executable,)
    jdk_settings = os.path.join(os.path.dirname(os.path.dirname(real)), "conf")
    return (executable, *python_runtime(real), *([jdk_settings] if "java" in os.path.basename(real) else []))


@cache
def reads_typescript(node: str) -> bool:
    question = [node, "-e", "process.exit(process.features.typescript ? 0 : 1)"]
    return subprocess.run(question, cwd="/", capture_output=True).returncode == 0
