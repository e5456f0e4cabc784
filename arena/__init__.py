"""Engine-vs-engine tournaments for Connect Four and its relatives.

`arena.run` plays a tournament, `arena.grade` judges its moves and `arena.load` opens one. Each gives a `Run`,
which holds DataFrames. `track`, `tune`, `solve` and `env` are for training and tuning.
"""

# Every engine imports this package as it starts, some under an older Python, so it loads nothing itself.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from arena.analysis.training import solve
    from arena.api import env, grade, run, track, tune
    from arena.errors import ArenaError, InputError
    from arena.report.frames import Run, load

__all__ = ["ArenaError", "InputError", "Run", "env", "grade", "load", "run", "solve", "track", "tune"]

_HOMES = {
    "ArenaError": "arena.errors",
    "InputError": "arena.errors",
    "Run": "arena.report.frames",
    "grade": "arena.api",
    "load": "arena.report.frames",
    "run": "arena.api",
    "env": "arena.api",
    "solve": "arena.analysis.training",
    "track": "arena.api",
    "tune": "arena.api",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'arena' has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
