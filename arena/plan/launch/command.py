"""From a bot's recipe to the command, environment and files with which it runs on this machine."""

import os
import shutil
from functools import cache
from glob import glob

from msgspec import structs

import arena.sdk
from arena.model import PYTHON, Conditions, Engine, Recipe
from arena.plan.finding.languages import head_of, language_of
from arena.plan.finding.programs import named_paths
from arena.plan.finding.startable import UnfitError
from arena.plan.launch.runtimes import find_tool, is_python, reads_typescript, runtime_of

_SDK = os.path.dirname(os.path.abspath(arena.sdk.__file__))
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


def launchable(engine: Engine, conditions: Conditions) -> Engine:
    """The engine with its command made, and its sources compiled if need be. Raises `UnfitError`."""
    if engine.bundled:
        return engine
    recipe = engine.recipe
    engine = structs.replace(engine, visible=_own_paths(engine))
    command, needs = _command(engine, conditions)
    environment = dict.fromkeys(_THREAD_COUNTS, "1") | {"PYTHONUNBUFFERED": "1"}
    if recipe.language in ("", "shell"):
        environment |= _line_buffering()
    return structs.replace(
        engine,
        command=(*command, *recipe.arguments),
        environment=environment | recipe.environment,
        visible=tuple(dict.fromkeys([*engine.visible, *(needs if conditions.sandbox else ())])),
    )


def _own_paths(engine: Engine) -> tuple[str, ...]:
    """A folder's `arena.toml` is the bot's own word, so what its command names elsewhere stays unseen."""
    if home := engine.recipe.home:
        return home, *(path for path in engine.files if path.startswith(os.path.join(home, "")))
    return tuple(dict.fromkeys([*engine.files, *named_paths(engine.recipe)]))


def _command(engine: Engine, conditions: Conditions) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The command, and what it needs to see besides the bot's own files."""
    recipe = engine.recipe
    words, language = recipe.words, recipe.language
    if language == "python" or engine.protocol == "kaggle":
        return _python_command(recipe, kaggle=engine.protocol == "kaggle")
    if not language:
        return _plain_command(words, engine)
    if language == "shell":
        shell = find_tool("zsh") if b"zsh" in _first_line(words[0]) else find_tool("bash", "sh")
        return (shell, *words), runtime_of(shell)
    if language == "jar":
        return _java_command("-jar", *words)
    if language == "javascript" or (language == "typescript" and _node_runs_typescript()):
        return _node_command(*words)

    from arena.plan.launch.compilers import jars_of, java_main_class
    from arena.plan.launch.compiling import compiled

    built = compiled(engine, conditions)
    if language == "java":
        class_path = os.pathsep.join([built, *jars_of(engine)])
        command, needs = _java_command("-cp", class_path, java_main_class(words[0]))
    elif language == "typescript":
        command, needs = _node_command(os.path.join(built, "bot.cjs"))
    else:
        command, needs = (os.path.join(built, "bot"),), ()
    return (*command, *words[1:]), (*needs, built)


def _python_command(recipe: Recipe, *, kaggle: bool) -> tuple[tuple[str, ...], tuple[str, ...]]:
    python, words = recipe.python, recipe.words
    if recipe.language != "python":
        scripts = [word for word in words if language_of(word) == "python"]
        if not (scripts and is_python(words[0])):
            raise UnfitError("is no Python file, so it cannot be a Kaggle agent.")
        python, words = words[0], words[words.index(scripts[0]) :]
    words = ("--kaggle", *words) if kaggle else words
    if not python:
        return (PYTHON, "-P", "-u", "-m", "arena.sdk.launch", *words), ()
    if not os.access(python, os.X_OK):
        raise UnfitError(f"needs the Python {python}, which is not there.")
    return (python, "-u", os.path.join(_SDK, "launch.py"), *words), runtime_of(python)


def _plain_command(words: tuple[str, ...], engine: Engine) -> tuple[tuple[str, ...], tuple[str, ...]]:
    executable = words[0]
    if os.path.basename(executable) in ("node", "nodejs"):
        words = (executable, *_NODE_FLAGS, *words[1:])
    if executable not in engine.files:
        return words, runtime_of(executable)
    line = _first_line(executable)
    interpreter = os.fsdecode(line[2:]).split() if line.startswith(b"#!") else []
    if interpreter and os.path.basename(interpreter[0]) == "env":
        found = shutil.which(os.path.basename(interpreter[-1]))
        return words, runtime_of(found) if found else ()
    return words, runtime_of(interpreter[0]) if interpreter and is_python(interpreter[0]) else ()


def _java_command(*arguments: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    java = os.path.realpath(find_tool("java"))
    return (java, *_JAVA_FLAGS, *arguments), runtime_of(java)


def _node_command(*arguments: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    node = find_tool("node", "nodejs")
    return (node, *_NODE_FLAGS, *arguments), runtime_of(node)


def _node_runs_typescript() -> bool:
    if shutil.which("esbuild"):
        return False
    if not reads_typescript(find_tool("node", "nodejs")):
        raise UnfitError("is TypeScript, which needs esbuild on PATH, or Node 22.18 or newer.")
    return True


def _first_line(path: str) -> bytes:
    return head_of(path, 256).partition(b"\n")[0]


@cache
def _line_buffering() -> dict[str, str]:
    """What `stdbuf -oL` would set. Running it would hide why a program cannot be started."""
    libraries = glob("/usr/lib*/coreutils/libstdbuf.so") + glob("/usr/lib/*-linux-*/coreutils/libstdbuf.so")
    if not libraries or "LD_PRELOAD" in os.environ:
        return {}
    # A program built with AddressSanitizer refuses to start unless that library is loaded first.
    sanitizer = ":".join(filter(None, ["verify_asan_link_order=0", os.environ.get("ASAN_OPTIONS")]))
    return {"LD_PRELOAD": libraries[0], "_STDBUF_O": "L", "ASAN_OPTIONS": sanitizer}
