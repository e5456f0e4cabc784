"""`arena ask`: one engine, one position."""

from contextlib import closing, suppress

from arena.analysis.accuracy import VALUE_NAMES
from arena.cli.board import Screen, draw
from arena.cli.narration import Narrator, search_summary, time_taken
from arena.errors import ArenaError, InputError
from arena.games import Connect4, IllegalMoveError, State, parse_moves, replay
from arena.model import Conditions, Engine
from arena.plan.finding.entrants import enter
from arena.plan.settings import Settings
from arena.play.opponent import Opponent, Reply
from arena.play.player import Failure
from arena.process.faults import HostFaultError
from arena.protocols import RefusalError
from arena.runner.admission import admit
from arena.solver import is_solvable
from arena.text import listed, printable

_SECONDS_TO_JUDGE = 10
_TABLE_MEGABYTES = 64


def ask(settings: Settings, moves: str) -> None:
    game = settings.load_game()
    try:
        state = replay(game, parse_moves(game, moves))
    except IllegalMoveError as error:
        raise InputError(str(error)) from None
    if state.scores:
        raise InputError("the game is over after these moves.")
    conditions = settings.conditions(game.spec, settings.seed or 0)
    entrants = admit(enter(settings.engines, conditions, settings.limit), conditions)
    if len(entrants.engines) != 1:
        reasons = [f"{printable(bot.name)} {bot.reason}" for bot in entrants.unranked]
        raise InputError("\n".join(["give exactly one engine that can play.", *reasons]))
    [engine] = entrants.engines
    screen, narrator = Screen(), Narrator([engine.name] * game.seats)
    reply = _reply(engine, state, conditions)
    screen.print(draw(state.after(reply.move)), "\n")
    remarks = time_taken(reply.time_ms), search_summary(reply.evaluation)
    screen.print(narrator.move(len(state.moves) + 1, state.to_move, reply.move, *remarks))
    if isinstance(game, Connect4) and is_solvable(game):
        screen.print(_judgement(game, state, reply.move))


def _reply(engine: Engine, state: State, conditions: Conditions) -> Reply:
    try:
        with closing(Opponent(engine, state.game, conditions)) as opponent:
            opponent.sit(state.to_move, conditions.seed)
            return opponent.reply(state)
    except Failure as failure:
        raise ArenaError(f"{printable(engine.name)} {failure.explained()}") from None
    except (HostFaultError, RefusalError) as fault:
        raise ArenaError(f"{printable(engine.name)} could not be asked: {fault}") from None


def _judgement(game: Connect4, state: State, move: str) -> str:
    from arena.solver.searcher import StoppedError, after_cpu_seconds, new_table
    from arena.solver.solving import Solver

    solver = Solver(game, new_table(_TABLE_MEGABYTES))
    solver.searcher.allow(after_cpu_seconds(_SECONDS_TO_JUDGE))
    with suppress(StoppedError):
        before, after = solver.score(state, weak=True), solver.move_score(state, move, weak=True)
        if before == after:
            return (
                f"That keeps {VALUE_NAMES[before]}." if before >= 0 else "Every move loses to perfect play."
            )
        held = [other for other in state.legal_moves() if solver.move_bound(state, other, before) >= before]
        return f"That turns {VALUE_NAMES[before]} into {VALUE_NAMES[after]}; {listed(held)} would hold."
    return f"The position was not solved in {_SECONDS_TO_JUDGE} s, so the move is not judged."
