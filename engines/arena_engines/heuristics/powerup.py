"""The evaluation for Power Up."""

from collections.abc import Sequence

from arena.games.grid import fall
from arena.games.powerup import ANVIL, BOMB, DOUBLE, WALL, PowerUp, PowerUpState
from arena_engines.heuristics.lines import Connect4Heuristic
from arena_engines.weights import ANVIL_IN_HAND, BOMB_IN_HAND, DOUBLE_IN_HAND, WALL_IN_HAND

_WORTH = {ANVIL: ANVIL_IN_HAND, WALL: WALL_IN_HAND, DOUBLE: DOUBLE_IN_HAND, BOMB: BOMB_IN_HAND}


class PowerUpHeuristic(Connect4Heuristic):
    """An evaluation that adds the special discs in hand. It also sees wins that take a double or a bomb."""

    game: PowerUp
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
        if state.step or state.scores:
            return ()
        held = state.powers[state.to_move - 1]
        wins_by_double = self._win_by_double(state) if DOUBLE in held else ()
        return wins_by_double or (self._win_by_bomb(state) if BOMB in held else ())

    def _win_by_double(self, state: PowerUpState) -> Sequence[str]:
        """Return a double and the drop after it that together complete a line, or no moves."""
        game = self.game
        unblocked = game.full_lines & ~(state.waiter + self._any_disc)
        gaps = game.cells_of((state.mover + 2 * game.one_per_line) & unblocked) & ~state.filled
        for first in state.open_columns if gaps else ():
            bottom, column, _ = game.drops[first]
            disc = (state.filled + bottom) & column
            if gaps & (disc | disc << 1):
                filled, tally = state.filled + disc, state.mover + game.tally_steps[disc.bit_length()]
                cells = game.cells_of((tally + game.one_per_line) & unblocked) & (filled + game.bottom_row)
                if cells:
                    second = game.columns[(cells.bit_length() - 1) // game.stride]
                    return game.special_moves[DOUBLE][first], second
        return ()

    def _win_by_bomb(self, state: PowerUpState) -> Sequence[str]:
        """Return a bomb and the pop after it that together complete a line, or no moves.

        The two leave the same board in either order, so this looks at the pop first.
        """
        game = self.game
        for pop, (bottom, column, _) in game.pops.items():
            if state.waiter & bottom:
                tally = state.mover + fall(game, state.mover & column)
                if not (tally + game.one_per_line) & game.full_lines:
                    continue
                filled = state.filled - (((state.filled & column) + bottom) >> 1)
                cells = game.threats(tally, filled) & (filled + game.bottom_row)
                for letter in state.open_columns:
                    if tally & game.full_lines or cells & game.drops[letter][1]:
                        return game.special_moves[BOMB][letter], pop
        return ()
