"""The one thing asked of an engine before a run: to start, and make a legal first move."""

import re
import shlex
import sys
from collections.abc import Sequence

from msgspec import structs

from arena.errors import ArenaError
from arena.games import load_game
from arena.model import PYTHON, Conditions, Engine, Limit
from arena.play.clock import Clock
from arena.play.hints import hints_for
from arena.play.player import Failure, Player
from arena.process.faults import EngineFaultError, HostFaultError
from arena.protocols import PROTOCOLS, RefusalError
from arena.text import printable, quoted

_RUNTIME_NOISE = re.compile(r"^(?: +at .*(?:node:|java\.base/).*)?\n", re.MULTILINE)
"""Blank lines and a runtime's own stack frames, which would push the cause out of a short excerpt."""
_FLUSH_HINT = "If it does answer, it may not be flushing its output after each line."


def why_unfit(engine: Engine, conditions: Conditions, hidden: Sequence[str] = ()) -> str | None:
    """Why the engine cannot take part, in words that follow its name; None if it can."""
    try:
        _try_out(engine, conditions, hidden)
    except RefusalError as refusal:
        return str(refusal)
    except Failure as failure:
        return account_of(engine, failure, _hint(engine, failure, conditions))
    except HostFaultError as fault:
        raise ArenaError(f"{printable(engine.name)} could not be tried out: {fault}.") from None
    return None


def account_of(engine: Engine, failure: Failure, hint: str = "") -> str:
    """The failure, then the command and folder, then the evidence."""
    command = shlex.join(sys.executable if word == PYTHON else word for word in engine.command)
    stderr = _RUNTIME_NOISE.sub("", failure.evidence.stderr)
    failure = Failure(failure.end, failure.detail, structs.replace(failure.evidence, stderr=stderr))
    summary, newline, evidence = failure.explained().partition("\n")
    sentences = " ".join(filter(None, [f"{summary}.", _FLUSH_HINT * (failure.end == "time"), hint]))
    place = f"\n  Command: {printable(command)}\n  Folder: {printable(engine.folder or '.')}"
    return f"{sentences}{place}{newline}{evidence}"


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
        move = player.protocol.move(state, clock.banks)
        if move not in state.legal_moves():
            legal = " ".join(state.legal_moves())
            raise EngineFaultError("illegal", f"played {quoted(move)} as its first move, not one of {legal}")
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
