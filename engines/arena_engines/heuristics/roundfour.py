"""The evaluation for Round Four."""

from functools import lru_cache
from operator import mul

from arena.games import RoundFour, RoundFourState, State
from arena_engines.heuristics.base import Heuristic
from arena_engines.weights import PLACED_CHIPS, PROMISING_HOLES, SHOWN_CHIPS, UNBLOCKED_CHIPS


def rival_wins(state: State, seat: int) -> dict[int, list[str]]:
    """Return, by seat, the winning moves that each rival of `seat` would have if it were their move."""
    supposed, wins = state.copy(), {}
    for rival in range(1, state.game.seats + 1):
        supposed.to_move = rival
        if rival != seat and (moves := supposed.winning_moves()):
            wins[rival] = moves
    return wins


class RoundFourHeuristic(Heuristic):
    """An evaluation that counts each seat's chips on each spoke, both those that show and those covered."""

    game: RoundFour
    guides_greedy = has_evaluation = True

    def __init__(self, game: RoundFour) -> None:
        super().__init__(game)
        self._spokes = game.first_ring_spokes * game.every_seat
        self._every_ring = sum(1 << offset for offset in game.offsets)
        self._spoke_holes = game.first_ring_spokes * self._every_ring
        self._shifts = range(0, game.seats * game.size, game.size)
        self._worth = lru_cache(maxsize=1 << 16)(self._work_out_worth)
        self._move_of = {hole: move for move, hole in game.holes.items()}
        self._rings = {move: sum(game.bits[ring]) for move, ring in game.turns.items()}

    def _at_least(self, stack: int) -> tuple[int, int, int]:
        """Return masks of the spokes on which `stack` has at least one, two and three chips."""
        _, second, third, fourth = self.game.offsets
        a, b, c, d = stack, stack >> second, stack >> third, stack >> fourth
        inner, outer, spokes = a | b, c | d, self._spokes
        return (
            (inner | outer) & spokes,
            (inner & outer | a & b | c & d) & spokes,
            (a & b & outer | c & d & inner) & spokes,
        )

    def _prospects(self, state: RoundFourState) -> list[int]:
        """Return the worth of each seat's chips, in the order of the seats."""
        game, top = self.game, state.top
        shown, placed, rivals = state.shown(), top | state.bottom, state.top_filled * game.every_seat ^ top
        _, second, third, fourth = game.offsets
        blocked = rivals | rivals >> second | rivals >> third | rivals >> fourth
        holes, spokes = self._spoke_holes, game.first_ring_spokes
        return [
            self._worth(shown >> shift & holes, placed >> shift & holes, blocked >> shift & spokes)
            for shift in self._shifts
        ]

    def _work_out_worth(self, shown: int, placed: int, blocked: int) -> int:
        """Return the worth of one seat's chips. Call it through `_worth`, which caches it.

        `shown` is a mask of the holes on spokes in which the seat's chip is uppermost, and `placed` of those
        in which it has a chip at all, covered or not. `blocked` is a mask of the spokes on which a rival has
        a chip in a top layer, where it cannot be covered. Most moves change these for few seats.
        """
        showing = self._at_least(shown)
        groups = (*showing, *[spokes & ~blocked for spokes in showing], *self._at_least(placed))
        return sum(map(mul, map(int.bit_count, groups), SHOWN_CHIPS + UNBLOCKED_CHIPS + PLACED_CHIPS))

    def evaluate(self, state: RoundFourState, seat: int) -> int:
        values = self._prospects(state)
        own = values.pop(seat - 1)
        return own - sum(values) // len(values)

    def preference(self, move: str) -> int:
        return bool(self.game.holes.get(move, 0) & self._spoke_holes)

    def candidates(self, state: RoundFourState) -> tuple[list[str], bool]:
        if not state.chips[state.to_move - 1]:
            return state.legal_moves(), False
        moves: list[str] = []
        free = self._spoke_holes & ~state.top_filled
        for holes in self._holes_by_urgency(state):
            holes &= free
            free ^= holes
            while holes and len(moves) < PROMISING_HOLES:
                lowest = holes & -holes
                moves.append(self._move_of[lowest])
                holes ^= lowest
        moves += [move for move, ring in self._rings.items() if ring & state.top_filled]
        return (moves, True) if moves else (state.legal_moves(), False)

    def root_candidates(self, state: RoundFourState) -> tuple[list[str], bool]:
        """With three or four seats, keep only the moves that leave no rival a win at once, if there are any.

        A search would leave the block to whoever sits before the threat, and that player may miss it.
        """
        moves, more = self.candidates(state)
        for choice in (moves, state.legal_moves()) if self.game.seats > 2 else ():
            if safe := [move for move in choice if not self._gives_a_win(state, move)]:
                return safe, False
        return moves, more

    def _gives_a_win(self, state: RoundFourState, move: str) -> bool:
        child = state.after(move)
        return not child.scores[state.to_move - 1] if child.scores else bool(rival_wins(child, state.to_move))

    def _holes_by_urgency(self, state: RoundFourState) -> tuple[int, ...]:
        """Return masks of the holes that stop a rival's spoke or build the mover's, most urgent first."""
        game, shown = self.game, state.shown()
        ones, twos, threes = (spokes * self._every_ring for spokes in self._at_least(shown))
        shift = (state.to_move - 1) * game.size
        lacking = ~shown >> shift
        build_on_one, build_on_two = ones >> shift & lacking, twos >> shift & lacking
        stop_one = stop_two = stop_three = 0
        for rival in self._shifts:
            if rival != shift:
                # A chip that falls into an empty pit stops nobody, since it can be covered.
                stop_three |= threes >> rival & ~state.empty_pits
                stop_two |= (twos & shown) >> rival
                stop_one |= shown >> rival
        return (
            stop_three,
            build_on_two,
            stop_two & build_on_one,
            stop_two,
            build_on_one & stop_one,
            build_on_one,
            stop_one,
            lacking,
        )
