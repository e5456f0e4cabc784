"""Runs a Python bot as a script, but with its folder last on the module path.

Its neighbours can be imported, and one called `random.py` cannot replace the standard module.
Usage: `python -P -m arena.sdk.launch FILE [ARGUMENT]...`
"""

import os
import sys
from types import ModuleType


def launch(path: str) -> None:
    sys.path.append(os.path.dirname(os.path.realpath(path)))
    script = sys.modules["__main__"] = ModuleType("__main__")
    script.__file__ = path
    try:
        with open(path, "rb") as file:
            source = file.read()
        exec(compile(source, path, "exec"), vars(script))
    except Exception as error:
        # The author should see a traceback that starts in the bot.
        frames = error.__traceback__.tb_next if error.__traceback__ else None
        sys.excepthook(type(error), error.with_traceback(frames), frames)
        sys.exit(1)


if __name__ == "__main__":
    del sys.argv[0]
    launch(sys.argv[0])
