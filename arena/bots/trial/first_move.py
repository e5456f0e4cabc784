"""This module asks an engine for one legal move before a run, and explains a failure to make it."""

import os
import re
import shlex
import sys
from collections.abc import Iterable, Sequence
from contextlib import closing

from msgspec import structs

from arena.bots.build.packages import declared_packages
from arena.bots.find.programs import Bot
from arena.files import is_within
from arena.games import load_game
from arena.model import PYTHON, Conditions, Engine, Limit, Recipe
from arena.protocols import PROTOCOLS, RefusalError
from arena.referee.clock import Clock
from arena.referee.engine import Failure
from arena.referee.player import Player
from arena.settings.values import absolute
from arena.text import printable

_MISSING_MODULE = re.compile(r"(?:No module named|Cannot find module) '((?:\.+/)*[^'.]+)")
_MISSING_FILE = re.compile(r"([^\s:']+): No such file|No such file[^'\n]*'([^']+)'")
_ERROR = re.compile(r"\b(?:\w{0,60}(?:Error|Exception)|error(?:\[\w+\])?):.+")
_RUNTIME_NOISE = re.compile(r"^(?: +at .*(?:node:|java\.base/).*)?\n", re.MULTILINE)
"""This matches blank lines and a runtime's own stack frames, which would push the cause out of an excerpt."""


def with_cause(summary: str, lines: Sequence[str]) -> str:
    """Make `summary` a sentence, adding in brackets the last error among the output `lines`."""
    for line in reversed(lines):
        if error := _ERROR.search(line):
            return f"{summary} ({printable(error[0].strip(), 240)})."
    return f"{summary}."


def hints_for(engine: Engine, failure: Failure, conditions: Conditions) -> list[str]:
    stderr = failure.evidence.stderr
    hints, modules = [], _MISSING_MODULE.findall(stderr)[-1:]
    names = [
        *map("".join, _MISSING_FILE.findall(stderr)[-1:]),
        *(f"{name}{suffix}" for name in modules for suffix in ("", ".py", ".js")),
    ]
    if conditions.sandbox and ("Read-only file system" in stderr or is_hidden(engine, names)):
        hints.append(sandbox_hint(engine.recipe))
    elif modules and engine.recipe.language == "python":
        hints.append(_about_package(engine, modules[0]))
    return hints + (PROTOCOLS[engine.protocol].hints(engine, failure.end, stderr) if engine.protocol else [])


def is_hidden(bot: Bot | Engine, names: Iterable[str]) -> bool:
    """Return whether one of the files that a bot could not find exists, and is only hidden by the sandbox."""
    recipe = bot.recipe
    places = {
        recipe.original(bot.folder),
        *(os.path.dirname(recipe.original(path)) for path in bot.files[:1]),
    }
    paths = (absolute(recipe.original(name), place) for name in names for place in places)
    # Only near its own files, since a bot could otherwise learn what else exists.
    near = os.path.dirname(recipe.origin)
    return bool(recipe.origin) and any(is_within(path, near) and os.path.exists(path) for path in paths)


def _about_package(engine: Engine, module: str) -> str:
    if not engine.recipe.requirements and declared_packages(engine):
        return "Add --install, to install the packages that it declares."
    own = "If it is the course's own code, give its folder with --with. " * bool(engine.recipe.adapter)
    return (
        f"{own}If {printable(module, 80)} is a package, list it in a requirements.txt beside the bot and "
        "add --install, or name a Python that has it with :python=PATH."
    )


def sandbox_hint(recipe: Recipe) -> str:
    """Return the sentence that tells a bot's author what the sandbox lets the bot see."""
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
    explained = structs.replace(failure.evidence, stderr=stderr).below(failure.detail)
    summary, newline, evidence = explained.partition("\n")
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
    with closing(Player(engine, conditions)) as player:
        player.start()
        state = player.protocol.trial_position()
        player.new_game(state.to_move, limits, lambda: 0)
        # Lateness is for the games to punish, so it has its whole limit and the time to start up as well.
        clock = Clock(limits, conditions)
        clock.allowed[state.to_move - 1] = Clock([engine.limit], conditions, conditions.startup).allowed[0]
        player.play(state, clock)


def _brief(limit: Limit) -> Limit:
    """Return a limit of the same kind that is small enough not to keep the run waiting."""
    return structs.replace(
        limit,
        bank=min(limit.bank, 2000),
        increment=min(limit.increment, 100),
        movetime=min(limit.movetime, 100),
        depth=min(limit.depth, 2),
        nodes=min(limit.nodes, 1000),
    )
