"""The one thing asked of an engine before a run: to start, and make a legal first move."""

import re
import shlex
import sys
from collections.abc import Sequence

from msgspec import structs

from arena.games import load_game
from arena.model import PYTHON, Conditions, Engine, Limit
from arena.play.clock import Clock
from arena.play.hints import hints_for, with_cause
from arena.play.player import Failure, Player, require_legal
from arena.process.faults import EngineFaultError
from arena.protocols import PROTOCOLS, RefusalError
from arena.text import printable

_RUNTIME_NOISE = re.compile(r"^(?: +at .*(?:node:|java\.base/).*)?\n", re.MULTILINE)
"""Blank lines and a runtime's own stack frames, which would push the cause out of a short excerpt."""


def why_unfit(engine: Engine, conditions: Conditions, hidden: Sequence[str] = ()) -> str | None:
    """Why the engine cannot take part, in words that follow its name; None if it can.

    The first line stands by itself. Raises `HostFaultError` if the machine was at fault.
    """
    try:
        _try_out(engine, conditions, hidden)
    except RefusalError as refusal:
        return str(refusal)
    except Failure as failure:
        return account_of(engine, failure, _hint(engine, failure, conditions))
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
    if engine.recipe.language == "python" or engine.protocol == "kaggle":  # These run unbuffered.
        return slow
    return f"If it does answer, it may not be flushing its output after each line. {slow}"


def _hint(engine: Engine, failure: Failure, conditions: Conditions) -> str:
    hints = hints_for(engine, failure, conditions)
    if engine.protocol == "ugi" and failure.end == "illegal":
        hints.append("If it has another notation, `arena check` names the setting.")
    return " ".join(hints)


def _try_out(engine: Engine, conditions: Conditions, hidden: Sequence[str]) -> None:
    game = load_game(conditions.game)
    PROTOCOLS[engine.protocol].require_playable(engine, game)
    limits = [_brief(engine.limit)] * game.seats
    clock = Clock(limits, conditions)
    player = Player(engine, game, conditions, hidden)
    try:
        player.handshake()
        state = player.protocol.trial_position()
        player.new_game(state.to_move, limits, 0)
        # Lateness is for the games to punish, so it has the time to start up as well.
        player.channel.begin(conditions.startup + Clock([engine.limit], conditions).allowed[0])
        require_legal(player.protocol.move(state, clock.banks), state)
    except EngineFaultError as fault:
        raise player.fail(fault) from None
    finally:
        player.quit()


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
