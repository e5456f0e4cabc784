"""The search for forced wins in the games that have compiled rules. Other threads run while it works."""

import ctypes
from collections.abc import Callable

from arena.analysis.forced_wins import OutOfTimeError
from arena.games import Game, State
from arena.solver.compiling import precompile
from arena_engines import PROOF_KERNEL
from arena_engines.compiled_rules import CompiledRules
from arena_engines.machine_code import allocate, entry_point
from arena_engines.proof_layouts import NEVER, OPEN, UNSETTLED, WON, Proof

_NODES_PER_SLICE = 5000
"""How many positions the kernel visits between two calls of `should_stop`."""
_ANSWERS = {WON: True, NEVER: False, OPEN: None}


class CompiledWinSearch:
    """Finds the same wins as a thorough `WinSearch`, for one thread. The first compiles the kernel."""

    def __init__(self, game: Game, should_stop: Callable[[], bool]) -> None:
        precompile([PROOF_KERNEL])
        self._proof, self._should_stop = allocate(Proof), should_stop
        self._rules = self._proof.rules
        self._numbers = CompiledRules(self._rules, game).numbers
        self._prove = entry_point(PROOF_KERNEL, "prove", self._proof)
        self._moves: list[str] = []

    @property
    def nodes(self) -> int:
        """How many positions the searches have visited."""
        return int(self._proof.nodes)

    def forget(self) -> None:
        """Forget what earlier searches found, so that the next ones do not depend on them."""
        for memory in (self._proof.table, self._proof.killers):
            ctypes.memset(memory, 0, ctypes.sizeof(memory))

    def forces_win(self, state: State, seat: int, plies: int) -> bool | None:
        """Return whether `seat` can force a win, or None if a search of `plies` moves cannot tell.

        Raises `OutOfTimeError` once `should_stop` returns true.
        """
        if state.scores:
            return state.scores[seat - 1] == 1
        proof = self._proof
        if state.moves != self._moves:
            self._set_moves(state.moves)
        proof.attacker, proof.plies, proof.ply = seat - 1, plies, -1
        while not self._should_stop():
            proof.pause_at = proof.nodes + _NODES_PER_SLICE
            if (outcome := self._prove()) != UNSETTLED:
                return _ANSWERS[outcome]
        raise OutOfTimeError

    def _set_moves(self, moves: list[str]) -> None:
        """Tell the kernel the game's moves. Mostly just the last differs, and it replays only from there."""
        shared = max(min(len(moves), len(self._moves)) - 1, 0)
        if moves[:shared] != self._moves[:shared]:
            shared = 0
        self._rules.played[shared : len(moves)] = [self._numbers[move] for move in moves[shared:]]
        self._rules.plies, self._proof.known = len(moves), min(self._proof.known, shared)
        self._moves = moves.copy()
