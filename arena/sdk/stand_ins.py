"""These modules stand in for packages that a bot imports, but should not need in order to pick a move."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from importlib.machinery import ModuleSpec
from types import FunctionType, ModuleType
from typing import Any

SCREENS = ("pygame", "tkinter", "Tkinter", "turtle", "pyglet", "PyQt5", "PyQt6", "customtkinter", "graphics")
"""These packages would open a window, so they are replaced by ones that do nothing."""
ORNAMENTS = (
    "colorama",
    "termcolor",
    "pyfiglet",
    "IPython",
    "winsound",
    "playsound",
    "seaborn",
    "PIL",
    "cv2",
    "tqdm",
    "gym",
)
"""Bots use these packages only for show or as a base class, so any that is missing is replaced by one
that does nothing.
"""
_OPERATORS = "add sub mul truediv floordiv mod pow matmul or and"


class MissingPackage(BaseException):
    """A bot has used, during a move, a package that is not installed.

    It is not an `Exception`, so that a bot which falls back on a random move at any error cannot hide it.
    """

    def __init__(self, name: str) -> None:
        super().__init__(f"No module named {name!r}")
        self.name = name


class _StandInClass(type):
    package = ""
    """The missing package that this class stands in for, or empty if using it is always harmless."""

    def __getattr__(cls, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if "package" not in vars(cls):
            raise AttributeError(name)  # This is the bot's own subclass, such as a network or a window.
        return cls

    def __getitem__(cls, key: object) -> Any:
        return cls

    def __or__(cls, other: object) -> Any:
        return cls

    __ror__ = __add__ = __radd__ = __or__

    def __iter__(cls) -> Iterator[Any]:
        return iter(())

    def __str__(cls) -> str:
        return ""


class Inert(metaclass=_StandInClass):
    """An inert object accepts any call, attribute, index or sum, and does nothing.

    One that stands in for a missing package does so only while the bot is loaded. After that it raises
    `MissingPackage`, since a move that depends on it would not be the bot's own.
    """

    package = ""
    loading = 0
    """How many of the bot's files are being loaded at this moment."""

    def __new__(cls, *arguments: Any, **options: Any) -> Any:
        cls._use()
        # Used as a decorator, such as `@njit`, it leaves the function as it is.
        is_decorator = "package" in vars(cls) and len(arguments) == 1 and not options
        return arguments[0] if is_decorator and _is_definition(arguments[0]) else super().__new__(cls)

    def __init__(self, *arguments: object, **options: object) -> None:
        pass

    @classmethod
    def _use(cls) -> None:
        if cls.package and not Inert.loading:
            raise MissingPackage(cls.package)

    def _same(self, *arguments: object) -> Any:
        self._use()
        return self

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return next(each for each in type(self).__mro__ if "package" in vars(each))

    def __call__(self, *arguments: Any, **options: object) -> Any:
        self._use()
        return arguments[0] if len(arguments) == 1 and _is_definition(arguments[0]) else self

    def __iter__(self) -> Iterator[Any]:
        self._use()
        return iter(())

    def __bool__(self) -> bool:
        self._use()
        return "package" not in vars(type(self))

    def __exit__(self, *error: object) -> None:
        pass

    __getitem__ = __setitem__ = __enter__ = __neg__ = _same


for _word in _OPERATORS.split():
    setattr(Inert, f"__{_word}__", Inert._same)
    setattr(Inert, f"__r{_word}__", Inert._same)


def _is_definition(value: object) -> bool:
    return isinstance(value, FunctionType) or (
        isinstance(value, type) and not isinstance(value, _StandInClass)
    )


class _Progress(Inert):
    """This stands in for tqdm's progress bar, which must still give the items that it wraps."""

    def __init__(self, items: Iterable[Any] = (), *arguments: object, **options: object) -> None:
        self._items = items

    def __iter__(self) -> Iterator[Any]:
        return iter(self._items)


class _Loader:
    def __init__(self, package: str) -> None:
        self._stand_in = _StandInClass(package, (Inert,), {"package": package}) if package else Inert

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        def attribute(name: str) -> Any:
            if name.startswith("__") and name != "__version__":
                raise AttributeError(name)
            return self._stand_in

        vars(module).update(__getattr__=attribute, __all__=[])
        if module.__name__.startswith("tqdm"):
            vars(module).update(tqdm=_Progress, trange=lambda *ends, **options: _Progress(range(*ends)))


def stand_in_for(name: str, *, is_needed_in_play: bool = False) -> ModuleSpec:
    """Return the spec of a stand-in for a module. One that `is_needed_in_play` fails if a move uses it."""
    loader = _Loader(name.partition(".")[0] if is_needed_in_play else "")
    return ModuleSpec(name, loader, is_package=True)  # type: ignore[arg-type]


def make_package(name: str, folder: str) -> None:
    """Let the files in `folder` be imported as the modules of a package with this name."""
    package = sys.modules[name] = ModuleType(name)
    package.__path__, package.__spec__ = [folder], ModuleSpec(name, None, is_package=True)
