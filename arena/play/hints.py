"""Likely causes of a bot's failure."""

import re
from collections.abc import Sequence

from arena.model import Conditions, Engine
from arena.play.player import Failure
from arena.text import printable

_MISSING_MODULE = re.compile(r"No module named|Cannot find module")
_MISSING_FILE = re.compile(r"No module named|Cannot find module|No such file|Read-only file system")
_ERROR = re.compile(r"\b(?:\w{0,60}(?:Error|Exception)|error(?:\[\w+\])?):.+")


def with_cause(summary: str, lines: Sequence[str]) -> str:
    """`summary` as a sentence, with the last error among `lines`, for tables that show only one line."""
    for line in reversed(lines):
        if error := _ERROR.search(line):
            return f"{summary} ({printable(error[0].strip(), 120)})."
    return f"{summary}."


def hints_for(engine: Engine, failure: Failure, conditions: Conditions) -> list[str]:
    stderr = failure.evidence.stderr
    hints = []
    if conditions.sandbox and _MISSING_FILE.search(stderr):
        hints.append(sandbox_hint(engine))
    if engine.recipe.language == "python" and _MISSING_MODULE.search(stderr):
        hints.append("To use a Python that has its packages, set `python` in a TOML file.")
    wrong_callable = failure.end == "illegal" or "positional argument" in stderr
    if engine.protocol == "kaggle" and "function" not in engine.settings and wrong_callable:
        hints.append("The agent is the file's last callable, unless :function=NAME names another.")
    # An agent that is late has loaded, which shows that it is one.
    if engine.detected == "source" and engine.protocol != "kaggle" and failure.end in ("time", "protocol"):
        hints.append(f"Its source suggests {engine.protocol}; if that is wrong, write the protocol's prefix.")
    return hints


def sandbox_hint(engine: Engine) -> str:
    if engine.recipe.home:
        return "In a sandbox it sees only its own folder, and can write only to /tmp."
    return "In a sandbox a file sees only itself; give a bot of several files a folder of its own."
