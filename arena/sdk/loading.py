"""Loading a Python bot that was written as a program rather than as a module, afresh for each game."""

from __future__ import annotations

import ast
import os
import re
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from itertools import islice
from types import CodeType, ModuleType
from typing import Any, NamedTuple

from arena.sdk.stand_ins import ORNAMENTS, SCREENS, make_package, stand_in_for
from arena.sdk.stand_ins import Inert as Inert  # The adapter `pettingzoo` takes it from here.

KAGGLE_FOLDER = b"/kaggle_simulations/agent"
_LONGEST_DEMONSTRATION = 3.0
"""The CPU seconds allowed to a `for` loop or a bare call that follows a file's last definition."""
_ARENA = os.path.join(os.path.dirname(os.path.dirname(os.path.realpath(__file__))), "")
_MOST_FOLDERS = 2000
_LIBRARIES = ("torch", "tensorflow", "keras", "sklearn", "gym", "gymnasium", "jax", "flax")
"""These packages have modules such as `utils` and `models`, which a project may have too."""
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


class _OwnLoader(SourceFileLoader):
    submission: Submission

    def exec_module(self, module: ModuleType) -> None:
        self.submission.run(self.path, vars(module))


class _OverdueError(BaseException):
    pass


class Submission:
    """A bot's main file and its own modules, which can be loaded afresh for each game.

    If `tolerant`, top-level statements that would play with a person or open a window are skipped. Making a
    `Submission` installs it as an import hook, so that the bot's own modules are loaded in the same way.
    """

    def __init__(self, path: str, *, tolerant: bool, root: str = "") -> None:
        """`root` is the top of the bot's project, if it has a folder of its own."""
        self.path, self._tolerant = path, tolerant
        self._own_modules: set[str] = set()
        self._skipped: set[CodeType] = set()
        self._missing: set[str] = set()
        self._home = os.path.dirname(os.path.realpath(path))
        self._root = os.path.realpath(root) if root else ""
        roots = [self._home]
        while tolerant and len(roots) < 4 and self._is_imported_from(os.path.dirname(roots[-1]), roots[-1]):
            roots.append(os.path.dirname(roots[-1]))
        self._package = os.path.relpath(self._home, roots[-1]).replace(os.sep, ".") if len(roots) > 1 else ""
        while self._root and roots[-1].startswith(self._root + os.sep):
            roots.append(os.path.dirname(roots[-1]))
        sys.path += [each for each in roots if each not in sys.path]
        self._roots = [os.path.join(each, "") for each in roots]
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)

    def forget(self) -> None:
        """Drop the bot's own modules from `sys.modules`, so that the next import of each runs it afresh."""
        for name in self._own_modules:
            sys.modules.pop(name, None)

    def module(self) -> ModuleType:
        """Run the bot's main file afresh, and return it as a module.

        The module is never named `__main__`, so that the file's main guard does not fire.
        """
        self.forget()
        name = os.path.splitext(os.path.basename(self.path))[0]
        module = ModuleType(name if name not in (*sys.modules, "__main__") else f"{name}_of_the_bot")
        module.__file__, sys.modules[module.__name__] = self.path, module
        module.__package__ = self._package_for_relative_imports()
        self._own_modules.add(module.__name__)
        self.run(self.path, vars(module))
        return module

    def run(self, path: str, namespace: dict[str, Any]) -> None:
        """Run one of the bot's files in `namespace`.

        If the submission is tolerant, a top-level statement that exits, reads input, uses an undefined name
        or runs too long is reported on standard error, and skipped from then on. So is one that only sets up
        a window or a demonstration, whatever goes wrong in it.
        """
        Inert.loading += 1
        try:
            for piece in _compile_pieces(path, self._home, self._tolerant):
                if piece.code not in self._skipped:
                    self._run_piece(piece, path, namespace)
        finally:
            Inert.loading -= 1

    def _run_piece(self, piece: _Piece, path: str, namespace: dict[str, Any]) -> None:
        try:
            with _cpu_limit(_LONGEST_DEMONSTRATION if piece.is_demonstration else 0):
                exec(piece.code, namespace)
        except BaseException as error:
            if (
                self._tolerant
                and piece.is_import
                and isinstance(error, ModuleNotFoundError)
                and self._supply(error)
            ):
                return self._run_piece(piece, path, namespace)
            is_harmless = isinstance(error, (_OverdueError, EOFError, SystemExit, NameError)) or (
                piece.is_for_show and isinstance(error, Exception)
            )
            if not (self._tolerant and is_harmless):
                raise
            self._skipped.add(piece.code)
            print(f"Passed over a statement of {os.path.basename(path)}: {error!r}", file=sys.stderr)

    def _supply(self, error: ModuleNotFoundError) -> bool:
        """Provide a module that an import could not find, and return whether to try the import again.

        An editor may have put another folder of the project on the module path, or the project's folder may
        have had the name that it is imported by. Any other module gets a stand-in, which fails only if a move
        uses it, since it may be wanted only for training or for charts.
        """
        name = error.name or ""
        if not name or "." in name or name in self._missing or name in sys.modules:
            return False
        holders = _folders_with(self._root, name) if self._root else []
        if len(holders) == 1 and holders[0] not in sys.path:
            sys.path.append(holders[0])
            self._roots.append(os.path.join(holders[0], ""))
        elif self._root and _imports_own_folder(self._root, name):
            make_package(name, self._root)
        else:
            self._missing.add(name)
        return True

    def _package_for_relative_imports(self) -> str:
        """Return the package that the bot's main file lies in, even if its folders do not say so."""
        top = self._root or self._home
        if self._package and not (self._root and self._roots[-1] != os.path.join(top, "")):
            return self._package
        if "own_project" not in sys.modules:
            make_package("own_project", top)
        inside = os.path.relpath(self._home, top).replace(os.sep, ".")
        return "own_project" if inside == "." else f"own_project.{inside}"

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        """Find a module for Python's import system, giving the bot's own modules and
        stand-ins our loaders.
        """
        spec, top = PathFinder.find_spec(name, path), name.partition(".")[0]
        origin = os.path.realpath(spec.origin) if spec and spec.origin else ""
        if spec and origin.endswith(".py") and self._owns(origin, top):
            spec.loader = loader = _OwnLoader(name, origin)
            loader.submission = self
            self._own_modules.add(name)
        elif self._tolerant and (top in SCREENS or (top in ORNAMENTS and not spec)):
            return stand_in_for(name)
        elif top in self._missing:
            return stand_in_for(name, is_needed_in_play=True)
        return spec

    def _owns(self, origin: str, top: str) -> bool:
        """Return whether the file `origin`, of the top-level module or package `top`, is the bot's own code.

        A package that is merely installed somewhere below the bot's folder is not.
        """
        if top == "arena" or "site-packages" in origin.removeprefix(self._root or self._home):
            return False
        is_in_project = (
            self._root and origin.startswith(self._root + os.sep) and not origin.startswith(_ARENA)
        )
        return (
            bool(is_in_project)
            or top == "own_project"
            or any(origin.startswith((f"{root}{top}.py", f"{root}{top}/")) for root in self._roots)
        )

    def _is_imported_from(self, parent: str, folder: str) -> bool:
        """Return whether `folder` is a package, so that its `parent` belongs on the module path.

        The signs are an `__init__.py`, or an import in the bot's main file that names either folder.
        """
        with open(self.path, "rb") as file:
            source = file.read()
        names = os.path.realpath(self._home).split(os.sep)[len(parent.rstrip(os.sep).split(os.sep)) :]
        return parent != folder and (
            os.path.exists(os.path.join(folder, "__init__.py"))
            or any(os.fsencode(f"from {name}.") in source for name in (names[0], os.path.basename(parent)))
        )


def _folders_with(root: str, name: str) -> list[str]:
    """List the folders of a project that hold a module or a package of this name."""
    return [
        place
        for place, folders, files in _walk(root)
        if f"{name}.py" in files
        or (name in folders and os.path.exists(os.path.join(place, name, "__init__.py")))
    ]


def _imports_own_folder(root: str, name: str) -> bool:
    """Whether the project imports files at its top as modules of the package `name`."""
    own = "|".join(re.escape(each.removesuffix(".py")) for each in os.listdir(root) if each[0].isalpha())
    pattern = re.compile(os.fsencode(rf"^\s*(from|import) {re.escape(name)}\.(\w+)"), re.MULTILINE)
    modules = set()
    for place, _, files in _walk(root):
        for each in (each for each in files if each.endswith(".py")):
            with suppress(OSError), open(os.path.join(place, each), "rb") as file:
                modules |= {os.fsdecode(found[2]) for found in pattern.finditer(file.read(1 << 16))}
    return (
        bool(modules) and all(re.fullmatch(own, each) for each in modules) and name.lower() not in _LIBRARIES
    )


def _walk(root: str) -> Iterator[tuple[str, list[str], list[str]]]:
    for place, folders, files in islice(os.walk(root), _MOST_FOLDERS):
        folders[:] = sorted(
            each for each in folders if each[0] != "." and each not in ("site-packages", "node_modules")
        )
        yield place, folders, files


class _Piece(NamedTuple):
    """A piece is a compiled part of a file: one top-level statement, or else the whole file."""

    code: CodeType
    is_import: bool = False
    is_demonstration: bool = False
    """Whether it only acts, and follows the file's last definition, so that the bot is unlikely to need
    it.
    """
    is_for_show: bool = False
    """Whether it may fail without harm: it uses the keyboard or a window, or is an import that nothing
    uses.
    """


@cache
def _compile_pieces(path: str, home: str, tolerant: bool) -> list[_Piece]:
    """Compile a file into the pieces to run.

    If `tolerant`, each top-level statement is a piece, and those that play with a person are left out.
    """
    with open(path, "rb") as file:
        source = file.read().replace(KAGGLE_FOLDER, os.fsencode(home))
    if not tolerant:
        return [_Piece(compile(source, path, "exec", dont_inherit=True))]
    body = ast.parse(source, path).body
    future = [each for each in body if isinstance(each, ast.ImportFrom) and each.module == "__future__"]
    last_definition = max((each.lineno for each in body if isinstance(each, _DEFINITIONS)), default=0)
    interactive, used, pieces = _interactive_names(body), _names(ast.Module(body, [])), []
    for statement in (*body, *_constants_under_guard(body)):
        only_acts = isinstance(statement, (ast.Expr, ast.While, ast.For))
        is_last = only_acts and statement.lineno > last_definition
        is_for_show = not isinstance(statement, _DEFINITIONS) and bool(_names(statement) & interactive)
        loops = isinstance(statement, ast.Try) and any(
            isinstance(each, ast.While) for each in ast.walk(statement)
        )
        is_played = is_for_show and (only_acts or loops or isinstance(statement, (ast.If, ast.With)))
        is_import = isinstance(statement, (ast.Import, ast.ImportFrom)) and statement not in future
        if isinstance(statement, (ast.Import, ast.ImportFrom)) and is_import:
            bound = {(each.asname or each.name).partition(".")[0] for each in statement.names}
            # An import that is never used, as editors add by accident, is allowed to fail.
            is_for_show = not bound & used and "*" not in bound
        if not (is_played or (is_last and isinstance(statement, ast.While))):
            code = compile(ast.Module([*future, statement], []), path, "exec", dont_inherit=True)
            pieces.append(_Piece(code, is_import, is_last, is_for_show))
    return pieces


def _constants_under_guard(body: list[ast.stmt]) -> list[ast.stmt]:
    """List the plain constants that only a file's `__main__` block sets, which its functions may still
    use.
    """
    guards = [each for each in body if isinstance(each, ast.If) and "__name__" in _names(each.test)]
    elsewhere = {name for each in body if isinstance(each, ast.Assign) for name in _names(each.targets[0])}
    elsewhere |= {getattr(each, "name", "") for each in body}
    elsewhere |= {
        alias.asname or alias.name
        for each in body
        if isinstance(each, (ast.Import, ast.ImportFrom))
        for alias in each.names
    }
    return [
        each
        for guard in guards
        for each in guard.body
        if isinstance(each, ast.Assign)
        and isinstance(each.targets[0], ast.Name)
        and isinstance(each.value, ast.Constant)
        and each.targets[0].id not in elsewhere
    ]


def _names(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def _interactive_names(body: list[ast.stmt]) -> set[str]:
    """Return the names in a module whose use leads, directly or not, to the keyboard or to a window."""
    found = {"input", "raw_input", "tk", "pg", *SCREENS}
    uses = {each.name: _names(each) for each in body if isinstance(each, _DEFINITIONS)}
    for each in body:
        if isinstance(each, ast.Assign) and isinstance(each.value, ast.Call):
            uses.update(dict.fromkeys(_names(each.targets[0]), _names(each.value.func)))
    while more := {name for name, names in uses.items() if names & found} - found:
        found |= more
    return found


@contextmanager
def _cpu_limit(seconds: float) -> Iterator[None]:
    def overdue(*_: object) -> None:
        raise _OverdueError

    if not seconds:
        yield
        return
    signal.signal(signal.SIGVTALRM, overdue)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds, 0.01)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def restore_old_names(source: bytes) -> None:
    """Restore names that Python and NumPy have dropped, such as `time.clock`, which an older bot may use.

    NumPy is imported only if `source` mentions it. Importing it now also keeps that cost off the bot's clock.
    """
    import time

    vars(time).setdefault("clock", time.perf_counter)
    if b"numpy" in source and PathFinder.find_spec("numpy"):
        import numpy.random

        old = {
            "int": int,
            "float": float,
            "bool": bool,
            "object": object,
            "NINF": -numpy.inf,
            "NaN": numpy.nan,
        }
        for name, value in (old | dict.fromkeys(["Inf", "Infinity", "infty", "PINF"], numpy.inf)).items():
            vars(numpy).setdefault(name, value)
