"""`arena ask`, which sets one engine one position and shows its move."""

from contextlib import closing
from typing import Any

import click
from msgspec.structs import replace

from arena.bots import ready
from arena.cli.board import Narrator, draw, log_lines, search_summary, time_taken
from arena.cli.options import settings_from, settings_options
from arena.errors import ArenaError, InputError
from arena.games import GridGame, IllegalMoveError, State, load_game, parse_moves, replay
from arena.model import Conditions, Engine
from arena.model.grade import VALUE_NAMES, cost_in_words
from arena.process.child import HostFaultError
from arena.protocols import RefusalError
from arena.referee.engine import Failure, Reply
from arena.referee.player import Player
from arena.rules.drawing import label_of
from arena.settings.options import Settings
from arena.settings.scopes import ONE_ENGINE
from arena.solver import is_solvable
from arena.terminal import say, show
from arena.text import printable

_SECONDS_TO_JUDGE = 10
_TABLE_MEGABYTES = 64


def ask(settings: Settings, moves: str) -> None:
    entrants = ready(settings)
    if len(entrants.engines) != 1:
        raise InputError(f"give exactly one engine that can play.{entrants.reasons}")
    for note in entrants.notes:
        say(note)
    [engine], conditions, game = entrants.engines, entrants.conditions, load_game(entrants.conditions.game)
    try:
        state = replay(game, parse_moves(game, moves))
    except IllegalMoveError as error:
        raise InputError(str(error)) from None
    if state.scores:
        raise InputError("the game is over after these moves.")
    narrator = Narrator([engine.name] * game.seats)
    reply = _reply(engine, state, replace(conditions, logs=True))
    show(draw(state.after(reply.move)), "\n")
    remarks = time_taken(reply.time_ms), search_summary(reply.evaluation)
    show(narrator.move(len(state.moves) + 1, state.to_move, label_of(state, reply.move), *remarks))
    if reply.log:
        show(log_lines(reply.log))
    if is_solvable(game):
        show(_judgement(game, state, reply.move))


def _reply(engine: Engine, state: State, conditions: Conditions) -> Reply:
    try:
        with closing(Player(engine, conditions)) as player:
            return player.ask(state, conditions.seed)
    except (HostFaultError, RefusalError) as fault:
        raise ArenaError(f"{printable(engine.name)} could not be asked: {fault}") from None
    except Failure as failure:
        _show_log_of(failure)
        raise ArenaError(f"{printable(engine.name)} {failure.explain()}") from None


def _show_log_of(failure: Failure) -> None:
    """Show the log of a move that failed, less its stderr if the failure's message has all of that."""
    if log := failure.log:
        quoted = {line.strip() for line in failure.evidence.excerpt()}
        is_quoted = all(line.strip() in quoted for line in log.stderr.splitlines())
        if lines := log_lines(replace(log, stderr="") if is_quoted else log):
            show(lines)


def _judgement(game: GridGame, state: State, move: str) -> str:
    """Return a sentence on whether `move` keeps the position's value, and if not, which moves would."""
    from arena.solver.searcher import StoppedError, after_cpu_seconds, new_table
    from arena.solver.solving import Solver

    solver = Solver(game, new_table(_TABLE_MEGABYTES))
    solver.searcher.allow(after_cpu_seconds(_SECONDS_TO_JUDGE))
    try:
        before, after, held = solver.judge(state, move)
    except StoppedError:
        return f"The position was not solved in {_SECONDS_TO_JUDGE} s, so the move is not judged."
    if before == after:
        return f"That keeps {VALUE_NAMES[before]}." if before >= 0 else "Every move loses to perfect play."
    return f"That {cost_in_words(before, after, held)}."


@click.command("ask")
@click.argument("engine")
@click.argument("moves", metavar="[MOVE]...", nargs=-1)
@settings_options(*ONE_ENGINE, engines_in_file=False, seed=("The seed that the engine is given.", 0))
def ask_command(engine: str, moves: tuple[str, ...], **options: Any) -> None:
    """Set an engine one position, and show its move.

    The position is the one after the MOVEs. The move comes with its log: the engine's `info` lines, stderr
    and tokens. Where the position can be solved, the move is judged too. `arena show` prints this command for
    the move that decided a graded game.
    """

    ask(settings_from([engine], options), " ".join(moves))
