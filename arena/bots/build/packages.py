"""This module decides which of the packages that a Python bot declares to install, and installs them."""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from functools import cache
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from arena.bots.base.bot import Bot
from arena.bots.base.problems import unfit
from arena.bots.base.sources import language_of, text_of
from arena.bots.build.requirements import (
    inline_requirements,
    listed_requirements,
    package_in,
    project_requirements,
)
from arena.errors import ArenaError, missing_extra
from arena.files import cache_entry, drafted, is_within
from arena.model import Engine
from arena.model.problem import Advice
from arena.terminal import notice, say
from arena.text import listed, printable, quoted

PACKAGE_LIST = "requirements.txt"
MOST_MENDED = 500
"""A list that cannot be installed as it stands is tried line by line if it has no more lines than this."""
_STOOD_IN_FOR = ("pygame", "pygame-ce", "kaggle-environments", "connect4-arena")
_HEAVY = {
    r"torch.*|pytorch.*|lightning": r"(?:py)?torch\w*|lightning|stable_baselines3|sb3_\w+|keras",
    r"stable-baselines3|sb3-contrib": r"stable_baselines3|sb3_\w+",
    r"tensorflow.*|tf-.*|keras.*": r"tensorflow\w*|tf_\w+|keras\w*|stable_baselines|tflearn",
    r"jax.*|flax|optax": r"jax\w*|flax|optax|haiku|keras",
    r"nvidia-.*|cuda-.*|triton": r"torch|triton|tensorflow|jax|cupy|cuda|nvidia|onnxruntime",
    r"tensorboard.*": r"tensorboard\w*|tensorflow",
    r"opencv-.*": r"cv2",
    r"pyqt.*|pyside.*": r"PyQt\d|PySide\d|pyqtgraph",
    r"kivy.*": r"kivy\w*",
    r"wxpython": r"wx",
    r"jupyter.*|notebook|ipykernel": r"jupyter\w*|ipykernel",
    r"ray": r"ray",
    r"wandb": r"wandb",
}
"""These packages for training and windows are installed only if the bot's code has one of their words."""
_LEADS_ELSEWHERE = re.compile(r"[/\\:@$\r\n]|\.(whl|zip|tar|gz|tgz|bz2|xz|zst)\b")
"""This finds what uv could take for a path, an address, a variable or a further line of requirements."""
_NAMES_AN_INDEX = re.compile(r"-[if]\b|--(?:extra-index-url|index-url|find-links|trusted-host)\b")
_OWN_FOLDER = re.compile(r"(?:-e +|--editable[ =]+)?\.\.?/")
_OUTSIDE_LIST = re.compile(r"(?:-[rc]|--requirement|--constraint) (/.*)")
_ONLY_WHEELS = ("--only-binary", ":all:")
_CHANGES = ".changes.json"
_NO_SOLUTION = 1
"""This is uv's exit status if packages are at fault. It has another for a fault of the network."""


def declared_packages(bot: Bot | Engine) -> tuple[str, ...]:
    """Return the requirements in the main file's inline metadata, or else those of the bot's project.

    Left out are the packages that Python or a stand-in supplies, and heavy ones that the bot does not use.
    """
    if bot.recipe.language != "python":
        return ()
    main = bot.files[0]
    if (lines := inline_requirements(text_of(main), os.path.basename(main))) is None:
        lines = _of_project(bot)
    lines = [line for line in lines if package_in(line) not in (*_STOOD_IN_FOR, *sys.stdlib_module_names)]
    return () if all(map(_NAMES_AN_INDEX.match, lines)) else tuple(lines)


def _of_project(bot: Bot | Engine) -> list[str]:
    """Return what the nearest `requirements.txt` and `pyproject.toml` in the bot's folder ask for."""
    folders = [os.path.dirname(bot.files[0])]
    home = bot.recipe.home or folders[0]
    while folders[-1] != home:
        folders.append(os.path.dirname(folders[-1]) if is_within(folders[-1], home) else home)

    def nearest(name: str) -> str:
        return next(filter(os.path.isfile, (os.path.join(folder, name) for folder in folders)), "")

    path = nearest(PACKAGE_LIST)
    lines = listed_requirements(path, home, bot.recipe.original) if path else []
    if path := nearest("pyproject.toml"):
        named = set(map(package_in, lines))
        lines += [line for line in project_requirements(path) if package_in(line) not in named]
    searched = [os.path.join(home, name) for name in bot.search_in] if isinstance(bot, Bot) else []
    code = "\n".join(text_of(path) for path in (*bot.files, *searched) if language_of(path) == "python")
    code += bot.recipe.adapter_code
    unused = [names for names, words in _HEAVY.items() if lines and not re.search(rf"\b(?:{words})\b", code)]
    return [line for line in lines if not any(re.fullmatch(names, package_in(line)) for names in unused)]


def install_packages(requirements: Sequence[str], python: str, *, confined: bool) -> str:
    """Install the requirements into the cache unless they are there, and return the folder that holds them.

    A `confined` bot gets only wheels from the index, since installing those runs none of their code. A
    version that cannot be installed gives way to another, and a package that cannot fails only a bot that
    imports it. The user is told of both. Raises `UnfitError` if the rest cannot be installed.
    """
    for line in requirements if confined else ():
        is_address = " @ " in line and not line.partition(" @ ")[2].startswith("file:")
        if not package_in(line) or (_LEADS_ELSEWHERE.search(line) and not is_address):
            shown = quoted(re.sub(r"^(-\S+ )/.*/", r"\1.../", line))  # The host's folders are private.
            raise unfit("packages", f"may declare only packages from the index in a sandbox, so not {shown}.")
    for line in filter(_OWN_FOLDER.match, requirements):
        advice = Advice("Install it into a Python of your own, and name that with :python=PATH.")
        raise unfit("packages", f"declares {quoted(line)}, a folder that the arena does not install.", advice)
    # A list outside the bot's folder is known only by its path, and may have changed since.
    included = [text_of(found[1]) for found in map(_OUTSIDE_LIST.fullmatch, requirements) if found]
    identity = ascii((python or sys.version, confined, requirements, *included))
    folder = cache_entry("packages", sha256(identity.encode()).hexdigest()[:32])
    if not folder.is_dir():
        installer = _Installer(python, confined)
        notice(f"Installing {listed(requirements)}.")
        with drafted(folder) as draft:
            installer.install(requirements, draft)
    _say_changes(folder)
    return str(folder)


@cache
def _say_changes(folder: Path) -> None:
    if (folder / _CHANGES).is_file():
        for sentence in json.loads((folder / _CHANGES).read_bytes()):
            say(printable(sentence, 2000))


class _Installer:
    """This runs uv for one Python."""

    def __init__(self, python: str, confined: bool) -> None:
        self._python, self._confined = python, confined
        self._uv = [sys.executable, "-I", "-m", "uv"] if find_spec("uv") else [shutil.which("uv") or ""]
        if not self._uv[0]:
            raise ArenaError(missing_extra("--install", "uv", "install"))

    def install(self, requirements: Sequence[str], folder: Path) -> None:
        """Install the requirements into a new folder, mending those that cannot be met as they stand."""
        refused = [line for line in requirements if self._confined and _LEADS_ELSEWHERE.search(line)]
        left_out = dict.fromkeys(refused, "a sandbox allows only packages from the index")
        lines = [line for line in requirements if line not in refused]
        loosened = []
        if cause := self._try(lines, folder, *_ONLY_WHEELS):
            options = [line for line in lines if not package_in(line)]
            if len(lines) > MOST_MENDED or self._try(options, folder):
                raise _cannot_install(cause)
            mended = self._mend([line for line in lines if package_in(line)], options, left_out)
            if self._try([*options, *mended.values()], folder):
                # A newer version of one package may not go with the pinned version of another.
                mended = {line: _unpinned(line) for line in mended}
                if self._try([*options, *mended.values()], folder):
                    raise _cannot_install(cause)
            loosened = [line for line in mended if mended[line] != line]
        folder.mkdir(exist_ok=True)
        for line, why in left_out.items():
            self._explain_on_import(line, why, folder)
        changes = []
        if loosened:
            changes.append(
                f"Other versions were installed for {listed(loosened)}, for want of wheels for this Python."
            )
        if left_out:
            changes.append(
                f"{listed(list(left_out))} cannot be installed, so a bot that imports that will fail."
            )
        (folder / _CHANGES).write_text(json.dumps(changes))

    def _mend(self, lines: list[str], options: list[str], left_out: dict[str, str]) -> dict[str, str]:
        """Map each line to one that can be installed, or add it to `left_out` with the cause."""
        with TemporaryDirectory() as scratch:
            if not self._try([*options, *lines], Path(scratch), "--dry-run", *_ONLY_WHEELS):
                return {line: line for line in lines}
            if len(lines) > 1:
                half = len(lines) // 2
                return self._mend(lines[:half], options, left_out) | self._mend(
                    lines[half:], options, left_out
                )
            [line] = lines
            # Compiling an old release of a library such as NumPy takes minutes, and then mostly fails.
            newest = Path(scratch, "newest")
            self._try([*options, _unpinned(line)], newest, "--no-deps", *_ONLY_WHEELS)
            is_compiled = any(newest.rglob("*.so"))
            for candidate in dict.fromkeys([_unpinned(line)] if is_compiled else [line, _unpinned(line)]):
                if not (cause := self._try([*options, candidate], Path(scratch))):
                    return {line: candidate}
        left_out[line] = cause
        return {}

    def _try(self, lines: Sequence[str], folder: Path, *flags: str) -> str:
        """Install some requirements, and return "", or why these packages cannot be installed."""
        if not lines:
            return ""
        options = ["--quiet", "--compile-bytecode", "--python", self._python or sys.executable, *flags]
        options += _ONLY_WHEELS if self._confined else ()
        command = [*self._uv, "pip", "install", *options, "--target", str(folder), "-r", "-"]
        done = subprocess.run(command, input="\n".join(lines), capture_output=True, text=True, cwd="/")
        cause = printable(" ".join(re.sub(r"[^ -~]", " ", done.stderr).split()), 600) or "uv failed"
        if done.returncode not in (0, _NO_SOLUTION):
            raise _cannot_install(cause)
        return cause if done.returncode else ""

    def _explain_on_import(self, line: str, why: str, folder: Path) -> None:
        """Leave a module of the package's name, which tells a bot that imports it why it is missing."""
        module = package_in(line).replace("-", "_")
        if module.isidentifier() and not (
            self._python or find_spec(module) or any(folder.glob(f"{module}*"))
        ):
            message = f"{line} is declared, but cannot be installed: {why}"
            (folder / f"{module}.py").write_text(f"raise ModuleNotFoundError({message!a}, name={module!a})\n")


def _unpinned(line: str) -> str:
    """Return a requirement without its range of versions."""
    from packaging.requirements import Requirement
    from packaging.specifiers import SpecifierSet

    requirement = Requirement(line)
    if not requirement.specifier:
        return line
    requirement.specifier = SpecifierSet()
    return str(requirement)


def _cannot_install(cause: str) -> ArenaError:
    return unfit("packages", "declares packages that cannot be installed.", f"Mend its list of them: {cause}")
