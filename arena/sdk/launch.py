"""Runs a Python bot as a script, but with its folder last on the module path.

Its neighbours can be imported, and one called `random.py` cannot replace the standard module.
Usage: `python -P -m arena.sdk.launch [--kaggle] FILE [ARGUMENT]...`. A Python in which the arena is not
installed runs this file by its path, and can then import `arena.sdk` and nothing else of ours.
"""

import os
import sys
from types import ModuleType

_SDK = os.path.dirname(os.path.realpath(__file__))


def launch(path: str, *, kaggle: bool) -> None:
    sys.path.append(os.path.dirname(os.path.realpath(path)))
    try:
        if kaggle:
            from arena.sdk.kaggle import host

            host(path)
        else:
            _run_as_script(path)
    except Exception as error:
        # The author should see a traceback that starts in the bot.
        frames = error.__traceback__
        while frames and os.path.realpath(frames.tb_frame.f_code.co_filename).startswith(_SDK + os.sep):
            frames = frames.tb_next
        sys.excepthook(type(error), error.with_traceback(frames), frames)
        sys.exit(1)


def _run_as_script(path: str) -> None:
    script = sys.modules["__main__"] = ModuleType("__main__")
    script.__file__ = path
    with open(path, "rb") as file:
        source = file.read()
    exec(compile(source, path, "exec"), vars(script))


def _import_arena_by_path() -> None:
    """Putting its parent on the path would bring packages that were built for another Python."""
    sys.path[:] = [entry for entry in sys.path if os.path.realpath(entry) != _SDK]
    package = sys.modules["arena"] = ModuleType("arena")
    package.__path__ = [os.path.dirname(_SDK)]


if __name__ == "__main__":
    if not __package__:
        _import_arena_by_path()
    is_kaggle = sys.argv[1] == "--kaggle"
    del sys.argv[: 1 + is_kaggle]
    launch(sys.argv[0], kaggle=is_kaggle)
