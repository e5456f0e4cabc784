"""Power Up: Connect Four with four special discs each."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from typing import ClassVar

from arena.games.base import Description
from arena.games.discs import DRAW, DiscState
from arena.games.grid import GRID_OPTIONS, GridGame, fall
from arena.games.options import Option, Subset

ANVIL, WALL, DOUBLE, BOMB = POWERS = ("anvil", "wall", "double", "bomb")
_EFFECTS = {
    ANVIL: "knocks every disc out of its column",
    WALL: "earns a second drop, but neither may make a line",
    DOUBLE: "earns a second drop",
    BOMB: "lets the player pop a rival disc from the bottom row",
}
_SECOND_STEPS = {WALL: "drop again, making no line", DOUBLE: "drop again", BOMB: "pop a rival disc"}


class PowerUp(GridGame):
    name = "powerup"
    title = "Power Up"
    summary = "Power Up: Connect Four with an anvil, a wall, a double and a bomb each"
    options: ClassVar[Mapping[str, Option]] = {**GRID_OPTIONS, "powers": Subset(*POWERS)}
    alternates = False
    notation = (
        "A move is a column (d), a special disc (anvil:d, wall:d, double:d, bomb:d), or after a bomb pop:c."
    )

    def __init__(self, spec: str, width: int, height: int, connect: int, powers: tuple[str, ...]) -> None:
        super().__init__(spec, width, height, connect)
        self.powers = powers
        self.special_moves = {power: {move: f"{power}:{move}" for move in self.columns} for power in powers}

    def other_moves(self) -> Iterable[str]:
        return [*(move for moves in self.special_moves.values() for move in moves.values()), *self.pops]

    def rules(self) -> list[str]:
        return [
            *super().rules(),
            "Each player has one of each of these special discs, which count in lines as their other discs "
            "do. A full board is a draw.",
            *(f"The {power} ({power}:d) {_EFFECTS[power]}." for power in self.powers),
        ]

    def start(self) -> PowerUpState:
        state = PowerUpState(self)
        state.powers, state.step = (self.powers, self.powers), ""
        return state


class PowerUpState(DiscState):
    __slots__ = ("powers", "step")

    game: PowerUp
    powers: tuple[tuple[str, ...], tuple[str, ...]]
    """The special discs that seats 1 and 2 have not yet played."""
    step: str
    """The special disc that has just been played and earns a second move, or empty at the start of a turn."""

    @property
    def mid_turn(self) -> bool:
        return bool(self.step)

    def legal_moves(self) -> list[str]:
        if self.scores:
            return []
        if self.step == BOMB:
            return self._pops_of(self.waiter)
        if self.step == WALL:
            return self._quiet_drops()
        moves = [*self.open_columns]
        for power in () if self.step else self.powers[self.to_move - 1]:
            special = self.game.special_moves[power]
            moves += [special[move] for move in (self._quiet_drops() if power == WALL else self.open_columns)]
        return moves

    def opening_moves(self) -> list[str]:
        # With a double in hand, a line two discs short is a threat, and random threats decide the game.
        game = self.game
        drops = [move for move in self.legal_moves() if move in game.drops]
        unblocked = game.full_lines & ~(self.waiter + (game.connect - 1) * game.one_per_line)
        threatening = game.cells_of((self.mover + min(3, game.connect) * game.one_per_line) & unblocked)
        landing = (self.filled + game.bottom_row) & ~threatening
        return [move for move in drops if landing & game.drops[move][1]] or drops or self.legal_moves()

    def _quiet_drops(self) -> list[str]:
        """Return the open columns in which a drop would not complete a line for the player to move."""
        completing = super().winning_moves()
        return [move for move in self.open_columns if move not in completing]

    def _allows(self, move: str, power: str, letter: str) -> bool:
        if self.scores or self.step == BOMB:
            return move in self.legal_moves()
        if move != letter and (self.step or power not in self.powers[self.to_move - 1]):
            return False
        return letter in (self._quiet_drops() if WALL in (power, self.step) else self.open_columns)

    def play(self, move: str) -> None:
        power, _, letter = str(move).rpartition(":")
        if not self._allows(move, power, letter):
            raise self._refusal(move)
        self.moves.append(move)
        if self.step == BOMB:
            self._pop(move)
            power = ""
        else:
            if power:
                self._spend(power)
            if power == ANVIL:
                self._clear(letter)
            self._drop(letter)
        self._judge_lines()
        self.step = power if power in _SECOND_STEPS else ""
        if not self.step or not self.legal_moves():
            self.step = ""
            self._end_turn()
            if not self.open_columns and not self.scores:
                self.scores = DRAW

    def _spend(self, power: str) -> None:
        left = tuple([held for held in self.powers[self.to_move - 1] if held != power])
        self.powers = (left, self.powers[1]) if self.to_move == 1 else (self.powers[0], left)

    def _clear(self, letter: str) -> None:
        column = self.game.drops[letter][1]
        self.mover -= self.game.tally_of(self.mover & column)
        self.waiter -= self.game.tally_of(self.waiter & column)
        self.filled &= ~column

    def copy(self) -> PowerUpState:
        twin = super().copy()
        twin.powers = self.powers
        twin.step = self.step
        return twin

    def key(self) -> Hashable:
        return self.board_key(), self.powers, self.step

    def symmetric_key(self) -> Hashable:
        return self.symmetric_board_key(), self.powers, self.step

    def winning_moves(self) -> list[str]:
        game, tally = self.game, self.mover
        if self.scores or self.step == WALL:
            return []
        if self.step == BOMB:
            pops = self._pops_of(self.waiter)
            return [pop for pop in pops if (tally + fall(game, tally & game.pops[pop][1])) & game.full_lines]
        gaps = game.threats(tally, tally)
        if not gaps:
            return []
        drops = super().winning_moves()
        wins = drops.copy()
        for power in () if self.step else self.powers[self.to_move - 1]:
            special = game.special_moves[power]
            if power == ANVIL:
                wins += [special[move] for move in self.open_columns if self._anvil_wins(move, gaps)]
            elif power != WALL:
                wins += [special[move] for move in drops]
        return wins

    def _anvil_wins(self, letter: str, gaps: int) -> bool:
        game = self.game
        bottom, column, _ = game.drops[letter]
        if not gaps & bottom:
            return False
        tally = self.mover - game.tally_of(self.mover & column) + game.tally_of(bottom)
        return bool(tally & game.full_lines)

    def describe(self, move: str) -> Description:
        power, _, letter = move.rpartition(":")
        if power not in POWERS:
            return super().describe(move)
        removed = self.game.places(self.filled & self.game.drops[letter][1]) if power == ANVIL else []
        return Description(f"Drops the {power} into column {letter}. It {_EFFECTS[power]}.", removed)

    def counters(self) -> list[int]:
        held = (self.powers[self.to_move - 1], self.powers[2 - self.to_move])
        return [
            *(power in own for own in held for power in POWERS),
            *(self.step == step for step in _SECOND_STEPS),
        ]

    def holdings(self) -> list[str]:
        return [", ".join(held) or "no powers" for held in self.powers]

    def status(self) -> str:
        return _SECOND_STEPS.get(self.step, "")
