"""This module turns a bot's recipe into the command and environment that start it on this machine."""

import os
import shutil
from functools import cache
from glob import glob
from importlib.util import find_spec
from typing import NamedTuple

import arena.sdk
from arena.bots.base.bot import Bot
from arena.bots.base.network_limits import searches
from arena.bots.base.problems import unfit
from arena.bots.base.runtimes import (
    RUNTIMES,
    find_tool,
    is_python,
    network_kernel,
    reads_typescript,
    runtime_of,
)
from arena.bots.base.sources import language_of
from arena.bots.build.packages import install_packages
from arena.errors import missing_extra
from arena.files import cached_text, head_of, is_within
from arena.model import PYTHON, Conditions, Engine, Recipe
from arena.protocols import PROTOCOLS
from arena.protocols.base import Protocol

_SDK = os.path.dirname(os.path.abspath(arena.sdk.__file__))
_LAUNCHER, _LAUNCHER_FILE = "arena.sdk.launch", os.path.join(_SDK, "launch.py")
_NODE_FLAGS = ("--require", os.path.join(_SDK, "launch_node.cjs"))
_JAVA_FLAGS = ("-XX:+UseSerialGC", "-XX:-UsePerfData")
_THREAD_COUNTS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMEXPR_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "TF_NUM_INTRAOP_THREADS",
    "TF_NUM_INTEROP_THREADS",
)


class Launch(NamedTuple):
    """A launch holds what is needed to start a bot on this machine."""

    command: tuple[str, ...] = ()
    environment: dict[str, str] = {}  # noqa: RUF012 (never changed)
    visible: tuple[str, ...] = ()
    """The paths that the bot may read in a sandbox, or empty if it runs without one."""


def prepare_launch(bot: Bot | Engine, protocol: str, conditions: Conditions) -> Launch:
    """Compile a bot and install its packages if need be, and return how to start it.

    Raises `UnfitError` if it cannot be built, or if its runtime is missing.
    """
    if bot.bundled:
        return Launch((PYTHON, "-P", "-m", f"arena_engines.{bot.program}"), bot.recipe.environment)
    recipe = bot.recipe
    own = (recipe.root, *recipe.shown) if conditions.sandbox else ()
    command, needs = _command(bot, PROTOCOLS.get(protocol), conditions, own)
    environment = dict.fromkeys(_THREAD_COUNTS, "1") | {"PYTHONUNBUFFERED": "1"}
    if recipe.requirements:
        packages = install_packages(recipe.requirements, recipe.python, confined=conditions.sandbox)
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, [packages, os.environ.get("PYTHONPATH")]))
        needs += (packages,)
    if recipe.language in ("", "shell"):
        environment |= _line_buffering()
    return Launch(
        (*command, *recipe.arguments), environment | recipe.environment, (*own, *needs) if own else ()
    )


def search_command(command: tuple[str, ...], request: str) -> tuple[str, ...]:
    """Turn the command that runs a Python bot into one that searches it, as the file `request` asks."""
    launcher = next(at for at, word in enumerate(command) if word in (_LAUNCHER, _LAUNCHER_FILE))
    return (*command[: launcher + 1], "--search", request)


def _command(
    bot: Bot | Engine, protocol: type[Protocol] | None, conditions: Conditions, own: tuple[str, ...]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the bot's command, and the paths that a sandbox must show it besides its `own` files."""
    words, language = bot.recipe.words, bot.recipe.language
    if language == "python" or (protocol and protocol.launcher_flags):
        return _python_command(bot.recipe, protocol)
    if language == "onnx":
        if not find_spec("onnxruntime"):
            raise unfit("runtime", missing_extra("is a model, which", "ONNX Runtime", "onnx"))
        kernel = network_kernel() if isinstance(bot, Engine) and searches(bot) else ""
        command = (PYTHON, "-P", "-m", "arena.sdk.policy", *words)
        return ((*command, "--kernel", kernel), (kernel,)) if kernel else (command, ())
    if not language:
        return _plain_command(words, bot)
    if language == "shell":
        shell = find_tool("zsh") if b"zsh" in _first_line(words[0]) else find_tool("bash", "sh")
        return (shell, *words), runtime_of(shell)
    if language == "jar":
        return _java_command("-jar", *words)
    if language == "javascript" or (language == "typescript" and _node_runs_typescript()):
        return _node_command(*words)

    from arena.bots.build.compilers import compile_bot, jars_of, java_main_class

    built = compile_bot(bot, conditions, own)
    if language == "java":
        class_path = os.pathsep.join([built, *jars_of(bot)])
        command, needs = _java_command("-cp", class_path, java_main_class(words[0]))
    elif language == "typescript":
        command, needs = _node_command(os.path.join(built, "bot.cjs"))
    else:
        command, needs = (os.path.join(built, "bot"),), ()
    return (*command, *words[1:]), (*needs, built)


def _python_command(
    recipe: Recipe, protocol: type[Protocol] | None
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    python, words = recipe.python, recipe.words
    if recipe.language != "python":
        scripts = [word for word in words if language_of(word) == "python"]
        if not (scripts and is_python(words[0])):
            raise unfit(
                "settings", f"is no Python file, so it cannot be a {protocol and protocol.title} agent."
            )
        python, words = words[0], words[words.index(scripts[0]) :]
    adapter = (cached_text("adapter.py", recipe.adapter_code),) if recipe.adapter_code else ()
    root = ("--root", recipe.home) if recipe.home else ()
    words = (*root, *(protocol.launcher_flags if protocol else ()), *adapter, *words)
    if not python:
        return (PYTHON, "-P", "-u", "-m", _LAUNCHER, *words), adapter
    if not os.access(python, os.X_OK):
        raise unfit("runtime", f"needs the Python {python}, which is not there.")
    runtime = () if is_within(python, recipe.root or "-") else runtime_of(python)
    return (python, "-u", _LAUNCHER_FILE, *words), (*adapter, *runtime)


def _plain_command(words: tuple[str, ...], bot: Bot | Engine) -> tuple[tuple[str, ...], tuple[str, ...]]:
    executable = words[0]
    if os.path.basename(executable) in ("node", "nodejs"):
        words = (executable, *_NODE_FLAGS, *words[1:])
    if executable not in bot.files:
        return words, runtime_of(executable)
    # The bot's author wrote the #! line, so the sandbox shows what it names only if that is a known runtime.
    line = _first_line(executable)
    runtime = os.path.basename(os.fsdecode(line.split()[-1])) if line.startswith(b"#!") else ""
    found = shutil.which(runtime) if runtime in RUNTIMES else None
    return words, runtime_of(found) if found else ()


def _java_command(*arguments: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    java = os.path.realpath(find_tool("java"))
    return (java, *_JAVA_FLAGS, *arguments), runtime_of(java)


def _node_command(*arguments: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    node = find_tool("node", "nodejs")
    return (node, *_NODE_FLAGS, *arguments), runtime_of(node)


def _node_runs_typescript() -> bool:
    """Return whether Node is to run TypeScript directly, because esbuild is missing.

    Raises `UnfitError` if Node cannot do that either.
    """
    if shutil.which("esbuild"):
        return False
    if not reads_typescript(find_tool("node", "nodejs")):
        raise unfit("runtime", "is TypeScript, which needs esbuild on PATH, or Node 22.18 or newer.")
    return True


def _first_line(path: str) -> bytes:
    return head_of(path, 256).partition(b"\n")[0]


@cache
def _line_buffering() -> dict[str, str]:
    """Return the environment variables that `stdbuf -oL` would set to make a program flush each line.

    Running `stdbuf` itself would hide why a program cannot be started.
    """
    libraries = glob("/usr/lib*/coreutils/libstdbuf.so") + glob("/usr/lib/*-linux-*/coreutils/libstdbuf.so")
    if not libraries or "LD_PRELOAD" in os.environ:
        return {}
    # A program built with AddressSanitizer refuses to start unless that library is loaded first.
    sanitizer = ":".join(filter(None, ["verify_asan_link_order=0", os.environ.get("ASAN_OPTIONS")]))
    return {"LD_PRELOAD": libraries[0], "_STDBUF_O": "L", "ASAN_OPTIONS": sanitizer}
