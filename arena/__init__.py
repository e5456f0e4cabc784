"""Engine-vs-engine tournaments for Connect Four and its relatives.

`arena.run` plays a tournament, `arena.grade` judges its moves and `arena.load` opens one. Each gives a `Run`,
which holds DataFrames.
"""

# Every engine imports this package as it starts, some under an older Python, so it loads nothing itself.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from arena.api import grade, run
    from arena.errors import ArenaError, InputError
    from arena.report.frames import Run, load

__all__ = ["ArenaError", "InputError", "Run", "grade", "load", "run"]

_HOMES = {
    "ArenaError": "arena.errors",
    "InputError": "arena.errors",
    "Run": "arena.report.frames",
    "grade": "arena.api",
    "load": "arena.report.frames",
    "run": "arena.api",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'arena' has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
