"""This module asks an engine for one legal move before a run, and explains a failure to make it."""

import re
import shlex
import sys
from contextlib import closing
from typing import get_args

from msgspec import structs

from arena.bots.base.bot import Bot
from arena.bots.base.problems import UnfitError, is_hidden, sandbox_hint, unfit, with_cause
from arena.bots.build.packages import declared_packages
from arena.games import load_game
from arena.model import PYTHON, Conditions, Engine, Evidence, Limit
from arena.model.problem import Advice, Kind, Problem
from arena.protocols import PROTOCOLS, RefusalError
from arena.referee.clock import Clock
from arena.referee.engine import Failure, ServiceFaultError
from arena.referee.player import Player
from arena.text import printable

_MISSING_MODULE = re.compile(r"(?:No module named|Cannot find module) '((?:\.+/)*[^'.]+)")
_MISSING_FILE = re.compile(r"([^\s:']+): No such file|No such file[^'\n]*'([^']+)'")
_LINES_KEPT = 8
_RUNTIME_NOISE = re.compile(r"^(?: +at .*(?:node:|java\.base/).*)?\n", re.MULTILINE)
"""This matches blank lines and a runtime's own stack frames, which would push the cause out of an excerpt."""


def hints_for(engine: Engine, failure: Failure, conditions: Conditions) -> list[str | Advice]:
    """Return advice about a file or a module that the engine's error output shows to be missing."""
    stderr = failure.evidence.stderr
    modules = _MISSING_MODULE.findall(stderr)[-1:]
    names = [
        *map("".join, _MISSING_FILE.findall(stderr)[-1:]),
        *(f"{name}{suffix}" for name in modules for suffix in ("", ".py", ".js")),
    ]
    if conditions.sandbox and ("Read-only file system" in stderr or is_hidden(engine, names)):
        return [sandbox_hint(engine.recipe)]
    return about_package(engine, modules[0]) if modules and engine.recipe.language == "python" else []


def protocol_hints(engine: Engine, failure: Failure) -> list[str | Advice]:
    """Return the likely causes of a failure that the engine's protocol knows of."""
    return PROTOCOLS[engine.protocol].hints(engine, failure.end, failure.evidence.stderr)


def about_package(engine: Bot | Engine, module: str) -> list[str | Advice]:
    """Return advice for a Python bot that needs a module which is not there."""
    if not engine.recipe.requirements and declared_packages(engine):
        install = "Add --install, to install the packages that it declares."
        return [Advice(install, "The packages that it declares are not installed here.")]
    package = Advice(
        f"If {printable(module, 80)} is a package, list it in a requirements.txt beside the bot and "
        "add --install, or name a Python that has it with :python=PATH.",
        f"If {printable(module, 80)} is a package, it can be installed only if a requirements.txt lists it.",
    )
    starter = Advice("If it is the course's own code, give its folder with --with.")
    return [starter, package] if engine.recipe.adapter else [package]


def require_first_move(engine: Engine, conditions: Conditions) -> None:
    """Start the engine and ask it for one move, and raise `UnfitError` unless it makes a legal one.

    Raises `HostFaultError` if the machine was at fault.
    """
    try:
        _try_out(engine, conditions)
    except RefusalError as refusal:
        raise UnfitError(refusal.problem) from None
    except ServiceFaultError as fault:
        raise unfit("refusal", f"cannot play: {fault}.") from None
    except Failure as failure:
        hints = [*hints_for(engine, failure, conditions), *protocol_hints(engine, failure)]
        raise UnfitError(problem_at_start(engine, failure).with_advice(*hints)) from None


def kind_of(failure: Failure) -> Kind:
    """Return the kind of problem that an engine's failure is, which is the way that it would forfeit."""
    return next((kind for kind in get_args(Kind) if kind == failure.end), "unknown")


def problem_at_start(engine: Engine, failure: Failure) -> Problem:
    """Describe an engine's failure before its first game, with how it was started and the last evidence."""
    stderr = _RUNTIME_NOISE.sub("", failure.evidence.stderr).splitlines()
    return Problem(
        kind_of(failure),
        with_cause(failure.detail, stderr if failure.end == "crash" else ()),
        _about_delay(engine) if failure.end == "time" else (),
        Evidence(failure.evidence.lines[-_LINES_KEPT:], "\n".join(stderr[-_LINES_KEPT:])),
        command=printable(shlex.join(sys.executable if word == PYTHON else word for word in engine.command)),
        folder=printable(engine.folder or "."),
    )


def _about_delay(engine: Engine) -> tuple[str | Advice, ...]:
    slow = Advice("If it is only slow, raise --startup.")
    if engine.recipe.language == "python" or "arena.sdk.launch" in engine.command:  # These run unbuffered.
        return (slow,)
    return "If it does answer, it may not be flushing its output after each line.", slow


def _try_out(engine: Engine, conditions: Conditions) -> None:
    game = load_game(conditions.game)
    PROTOCOLS[engine.protocol].require_playable(engine, game)
    limits = [_brief(engine.limit)] * game.seats
    with closing(Player(engine, conditions)) as player:
        player.start()
        state = player.protocol.trial_position()
        player.new_game(state.to_move, limits, lambda: 0)
        if player.protocol.service:
            player.protocol.service.is_trial = True
        # Lateness is for the games to punish, so it has its whole limit and the time to start up as well.
        clock = Clock(limits, conditions)
        clock.allowed[state.to_move - 1] = Clock([engine.limit], conditions, conditions.startup).allowed[0]
        used_ms = player.play(state, clock).time_ms or 0
        allowed = Clock([engine.limit], conditions).allowed[0]
        if player.protocol.service and engine.limit.timed and used_ms > allowed * 1000:
            raise RefusalError(
                f"would lose on time: under {engine.limit}, even a trial answer took {used_ms:,.0f} ms.",
                Advice(
                    "Give the clock only to the other engines, as in mcts:movetime=50, or give it longer."
                ),
            )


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
