"""Loading a Python bot that was written as a program rather than as a module, afresh for each game."""

from __future__ import annotations

import ast
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import CodeType, ModuleType
from typing import Any

KAGGLE_FOLDER = b"/kaggle_simulations/agent"
_SCREENS = ("pygame", "tkinter", "Tkinter", "turtle", "pyglet", "PyQt5", "PyQt6", "customtkinter", "graphics")
"""The packages that would open a window. A tolerant `Submission` gets inert stand-ins in their place."""
_ORNAMENTS = (
    "colorama",
    "termcolor",
    "pyfiglet",
    "IPython",
    "winsound",
    "playsound",
    "seaborn",
    "PIL",
    "cv2",
)
"""The packages that bots use only for show.

A tolerant `Submission` gets a stand-in for any that is missing.
"""
_LONGEST_DEMONSTRATION = 3.0
"""The CPU seconds allowed to a `for` loop or a bare call that follows a file's last definition."""
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


class _AnyAttribute(type):
    def __getattr__(cls, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return Inert


class Inert(metaclass=_AnyAttribute):
    """A stand-in that accepts any call, attribute or index, and does nothing."""

    def __init__(self, *arguments: object, **options: object) -> None:
        pass

    def __getattr__(self, name: str) -> Any:
        return getattr(Inert, name)

    def __call__(self, *arguments: object, **options: object) -> Inert:
        return self

    def __iter__(self) -> Iterator[Any]:
        return iter(())

    def __getitem__(self, key: object) -> Inert:
        return self


class _InertLoader:
    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        vars(module).update(__getattr__=_AnyAttribute.__getattr__.__get__(Inert), __all__=[])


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

    def __init__(self, path: str, *, tolerant: bool) -> None:
        self.path, self._tolerant = path, tolerant
        self._own_modules: set[str] = set()
        self._skipped: set[CodeType] = set()
        self._home = os.path.dirname(os.path.realpath(path))
        roots = [self._home]
        while tolerant and len(roots) < 4 and self._is_imported_from(os.path.dirname(roots[-1]), roots[-1]):
            roots.append(os.path.dirname(roots[-1]))
        sys.path += roots[1:]
        self._roots = tuple(os.path.join(root, "") for root in roots)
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
        if len(self._roots) > 1:
            module.__package__ = os.path.relpath(self._home, self._roots[-1]).replace(os.sep, ".")
        self._own_modules.add(module.__name__)
        self.run(self.path, vars(module))
        return module

    def run(self, path: str, namespace: dict[str, Any]) -> None:
        """Run one of the bot's files in `namespace`.

        If the submission is tolerant, a top-level statement that exits, reads input, uses an undefined name
        or runs too long is reported on standard error, and skipped from then on.
        """
        for code, is_last in _compile_pieces(path, self._home, self._tolerant):
            if code in self._skipped:
                continue
            try:
                with _cpu_limit(_LONGEST_DEMONSTRATION if is_last else 0):
                    exec(code, namespace)
            except (_OverdueError, EOFError, SystemExit, NameError) as error:
                if not self._tolerant:
                    raise
                self._skipped.add(code)
                print(f"Passed over a statement of {os.path.basename(path)}: {error!r}", file=sys.stderr)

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
        elif self._tolerant and (top in _SCREENS or (top in _ORNAMENTS and not spec)):
            return ModuleSpec(name, _InertLoader(), is_package=True)  # type: ignore[arg-type]
        return spec

    def _owns(self, origin: str, top: str) -> bool:
        """Return whether the file `origin`, of the top-level module or package `top`, is the bot's own code.

        A package that is merely installed somewhere below the bot's folder is not.
        """
        return top != "arena" and any(
            origin.startswith((f"{root}{top}.py", f"{root}{top}/")) for root in self._roots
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


@cache
def _compile_pieces(path: str, home: str, tolerant: bool) -> list[tuple[CodeType, bool]]:
    """Compile a file into the pieces to run, each paired with whether it may be only a demonstration.

    If `tolerant`, each top-level statement is a piece, and those that play with a person are left out.
    Otherwise the whole file is one piece.
    """
    with open(path, "rb") as file:
        source = file.read().replace(KAGGLE_FOLDER, os.fsencode(home))
    if not tolerant:
        return [(compile(source, path, "exec", dont_inherit=True), False)]
    body = ast.parse(source, path).body
    future = [each for each in body if isinstance(each, ast.ImportFrom) and each.module == "__future__"]
    last_definition = max((each.lineno for each in body if isinstance(each, _DEFINITIONS)), default=0)
    interactive, used, pieces = _interactive_names(body), _names(ast.Module(body, [])), []
    for statement in body:
        only_acts = isinstance(statement, (ast.Expr, ast.While, ast.For))
        is_last = only_acts and statement.lineno > last_definition
        is_played = (only_acts or isinstance(statement, (ast.If, ast.With))) and _names(
            statement
        ) & interactive
        if isinstance(statement, (ast.Import, ast.ImportFrom)) and statement not in future:
            bound = {(each.asname or each.name).partition(".")[0] for each in statement.names}
            # An import that is never used, as editors add by accident, is allowed to fail.
            if not bound & used and "*" not in bound:
                guarded = ast.parse("try: pass\nexcept ImportError: pass").body[0]
                vars(guarded)["body"], statement = [statement], guarded
        if not (is_played or (is_last and isinstance(statement, ast.While))):
            pieces.append(
                (compile(ast.Module([*future, statement], []), path, "exec", dont_inherit=True), is_last)
            )
    return pieces


def _names(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def _interactive_names(body: list[ast.stmt]) -> set[str]:
    """Return the names in a module whose use leads, directly or not, to the keyboard or to a window."""
    found = {"input", "raw_input", "tk", "pg", *_SCREENS}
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
        import numpy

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
