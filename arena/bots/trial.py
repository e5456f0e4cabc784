"""The one thing asked of an engine before a run, a legal first move, and the likely causes of failure."""

import re
import shlex
import sys
from collections.abc import Sequence

from msgspec import structs

from arena.games import load_game
from arena.model import PYTHON, Conditions, Engine, Limit, Recipe
from arena.protocols import PROTOCOLS, RefusalError
from arena.referee.clock import Clock
from arena.referee.engine import Failure, RunningEngine
from arena.text import printable

_MISSING_MODULE = re.compile(r"No module named|Cannot find module")
_MISSING_FILE = re.compile(r"No module named|Cannot find module|No such file|Read-only file system")
_ERROR = re.compile(r"\b(?:\w{0,60}(?:Error|Exception)|error(?:\[\w+\])?):.+")
_RUNTIME_NOISE = re.compile(r"^(?: +at .*(?:node:|java\.base/).*)?\n", re.MULTILINE)
"""Blank lines and a runtime's own stack frames, which would push the cause out of a short excerpt."""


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
        hints.append(sandbox_hint(engine.recipe))
    if engine.recipe.language == "python" and _MISSING_MODULE.search(stderr):
        hints.append("To use a Python that has its packages, set `python` in a TOML file.")
    return hints + (PROTOCOLS[engine.protocol].hints(engine, failure.end, stderr) if engine.protocol else [])


def sandbox_hint(recipe: Recipe) -> str:
    if recipe.home:
        return "In a sandbox it sees only its own folder, and can write only to /tmp."
    return "In a sandbox a file sees only itself; give a bot of several files a folder of its own."


def why_unfit(engine: Engine, conditions: Conditions) -> str | None:
    """Why the engine cannot take part, in words that follow its name; None if it can.

    The first line stands by itself. Raises `HostFaultError` if the machine was at fault.
    """
    try:
        _try_out(engine, conditions)
    except RefusalError as refusal:
        return str(refusal)
    except Failure as failure:
        return account_of(engine, failure, " ".join(hints_for(engine, failure, conditions)))
    return None


def account_of(engine: Engine, failure: Failure, hint: str = "") -> str:
    """The failure, then the command and folder, then the evidence."""
    command = shlex.join(sys.executable if word == PYTHON else word for word in engine.command)
    stderr = _RUNTIME_NOISE.sub("", failure.evidence.stderr)
    failure = Failure(failure.end, failure.detail, structs.replace(failure.evidence, stderr=stderr))
    summary, newline, evidence = failure.explained().partition("\n")
    summary = with_cause(summary, stderr.splitlines() if failure.end == "crash" else ())
    delay = _about_delay(engine) if failure.end == "time" else ""
    sentences = " ".join(filter(None, [summary, delay, hint]))
    place = f"\n  Command: {printable(command)}\n  Folder: {printable(engine.folder or '.')}"
    return f"{sentences}{place}{newline}{evidence}"


def _about_delay(engine: Engine) -> str:
    slow = "If it is only slow, raise --startup."
    if engine.recipe.language == "python" or "arena.sdk.launch" in engine.command:  # These run unbuffered.
        return slow
    return f"If it does answer, it may not be flushing its output after each line. {slow}"


def _try_out(engine: Engine, conditions: Conditions) -> None:
    game = load_game(conditions.game)
    PROTOCOLS[engine.protocol].require_playable(engine, game)
    limits = [_brief(engine.limit)] * game.seats
    player = RunningEngine(engine, game, conditions)
    try:
        state = player.protocol.trial_position()
        player.new_game(state.to_move, limits, lambda: 0)
        # Lateness is for the games to punish, so it has its whole limit and the time to start up as well.
        clock = Clock(limits, conditions)
        clock.allowed[state.to_move - 1] = Clock([engine.limit], conditions, conditions.startup).allowed[0]
        player.play(state, clock)
    finally:
        player.close()


def _brief(limit: Limit) -> Limit:
    """A limit of the same kind that will not keep the run waiting."""
    return structs.replace(
        limit,
        bank=min(limit.bank, 2000),
        increment=min(limit.increment, 100),
        movetime=min(limit.movetime, 100),
        depth=min(limit.depth, 2),
        nodes=min(limit.nodes, 1000),
    )
