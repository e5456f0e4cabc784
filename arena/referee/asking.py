"""Setting an engine positions, outside any game."""

from collections.abc import Generator, Iterable

from arena.games import State, load_game
from arena.model import Conditions, Engine
from arena.referee.clock import Clock
from arena.referee.engine import Failure, Reply, RunningEngine


def replies(
    engine: Engine, conditions: Conditions, states: Iterable[State]
) -> Generator[Reply | Failure, None, None]:
    """For each position. Raises `HostFaultError` and `RefusalError`."""
    game, player = load_game(conditions.game), None
    limits = [engine.limit] * game.seats
    try:
        for state in states:
            outcome: Reply | Failure
            try:
                player = player or RunningEngine(engine, game, conditions)
                player.new_game(state.to_move, limits, lambda: conditions.seed, opening=state.moves)
                outcome = player.play(state.copy(), Clock(limits, conditions))
            except Failure as failure:
                outcome = failure
            if player and (isinstance(outcome, Failure) or player.protocol.one_game_only):
                player.close()
                player = None
            yield outcome
    finally:
        if player:
            player.close()
