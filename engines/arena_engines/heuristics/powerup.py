"""The evaluation for Power Up."""

from collections.abc import Sequence

from arena.games.powerup import ANVIL, BOMB, DOUBLE, WALL, PowerUp, PowerUpState
from arena_engines.heuristics.lines import Connect4Heuristic

_WORTH = {ANVIL: 35, WALL: 45, DOUBLE: 90, BOMB: 45}


class PowerUpHeuristic(Connect4Heuristic):
    """Adds the worth of the special discs in hand, and sees the wins that a double brings."""

    game: PowerUp
    ends_playouts = True
    _THREAT = 24
    _THREAT_ON_OWN_ROW = 8

    def evaluate(self, state: PowerUpState, seat: int) -> int:
        own, other = state.powers[seat - 1], state.powers[2 - seat]
        in_hand = sum(map(_WORTH.__getitem__, own)) - sum(map(_WORTH.__getitem__, other))
        return in_hand + super().evaluate(state, seat)

    def candidates(self, state: PowerUpState) -> tuple[list[str], bool]:
        if state.step:
            return super().candidates(state)
        drops = sorted(state.open_columns, key=self.centrality.__getitem__, reverse=True)
        return drops, bool(state.powers[state.to_move - 1])

    def winning_turn(self, state: PowerUpState) -> Sequence[str]:
        if wins := state.winning_moves():
            return wins[:1]
        game, tally = self.game, state.mover
        if state.step or state.scores or DOUBLE not in state.powers[state.to_move - 1]:
            return ()
        unblocked = game.full_lines & ~(state.waiter + self._any_disc)
        gaps = game.cells_of((tally + 2 * game.one_per_line) & unblocked) & ~state.filled
        for first in state.open_columns:
            bottom, column, _ = game.drops[first]
            disc = (state.filled + bottom) & column
            if gaps & (disc | disc << 1):
                filled, tally = state.filled + disc, state.mover + game.tally_steps[disc.bit_length()]
                cells = game.cells_of((tally + game.one_per_line) & unblocked) & (filled + game.bottom_row)
                if cells:
                    second = game.columns[(cells.bit_length() - 1) // game.stride]
                    return game.special_moves[DOUBLE][first], second
        return ()
