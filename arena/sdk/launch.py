"""The launcher that runs a Python bot as a script, but with its folder last on the module path.

So the bot can import the files beside it, and one called `random.py` cannot replace the standard module.

Usage: `python -P -m arena.sdk.launch [--root FOLDER] [--kaggle | --adapter ADAPTER] FILE [ARGUMENT]...`,
where FOLDER is the top of the bot's project. `--search REQUEST` runs `arena.sdk.search` instead. A Python in
which the arena is not installed runs this file by its path, and can then import `arena.sdk` and the few
modules that it needs.
"""

import os
import sys
from types import ModuleType

_SDK = os.path.dirname(os.path.realpath(__file__))


def launch(path: str, host: list[str], root: str) -> None:
    """Run the bot in the file `path`. If it raises an exception, print the traceback and exit with status 1.

    `host` is `["--kaggle"]`, `["--adapter", ADAPTER]`, or empty to run the file as a script. `root` is the
    top of the bot's project, or empty if the bot has no folder of its own.
    """
    folders = [os.path.dirname(os.path.realpath(path)), *([os.path.realpath(root)] if root else [])]
    sys.path += dict.fromkeys(folders)
    if any(os.path.exists(os.path.join(each, name)) for each in folders for name in ("arena.py", "arena")):
        from arena.sdk.own_arena import prefer_own_arena

        prefer_own_arena(folders)
    try:
        if host == ["--kaggle"]:
            from arena.sdk import kaggle

            kaggle.host(path)
        elif host:
            from arena.sdk import adapting

            adapting.host(host[1], path, root)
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
    """Make the `arena` package importable without adding its parent folder to the module path.

    That folder may hold packages that were built for another Python.
    """
    sys.path[:] = [entry for entry in sys.path if os.path.realpath(entry) != _SDK]
    package = sys.modules["arena"] = ModuleType("arena")
    package.__path__ = [os.path.dirname(_SDK)]


if __name__ == "__main__":
    if not __package__:
        _import_arena_by_path()
    if sys.argv[1] == "--search":
        from arena.sdk.search.searching import search

        request, sys.argv[1:] = sys.argv[2], []
        search(request)
    else:
        project = sys.argv[2] if sys.argv[1] == "--root" else ""
        del sys.argv[: 3 if project else 1]
        flags = sys.argv[: {"--kaggle": 1, "--adapter": 2}.get(sys.argv[0], 0)]
        del sys.argv[: len(flags)]
        launch(sys.argv[0], flags, project)
