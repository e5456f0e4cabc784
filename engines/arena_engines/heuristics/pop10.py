"""The evaluation for Pop 10."""

from arena.games.pop10 import Pop10, Pop10State
from arena_engines.heuristics.lines import GridHeuristic
from arena_engines.weights import KEPT_DISC


class Pop10Heuristic(GridHeuristic):
    """An evaluation that counts kept discs, lines (most of all at the bottom) and lines one disc short."""

    game: Pop10
    guides_greedy = has_evaluation = True
    _ABOUT_TO_KEEP = 25
    _BOTTOM_LINE = 12
    _LINE = 10
    _ONE_SHORT = 4

    def __init__(self, game: Pop10) -> None:
        super().__init__(game)
        self._bottom_lines = 0
        for lines in game.lines_through.values():
            self._bottom_lines |= lines

    def evaluate(self, state: Pop10State, seat: int) -> int:
        mover = state.to_move - 1
        lead = KEPT_DISC * (state.kept[mover] - state.kept[1 - mover])
        lead += self._prospects(state.mover) - self._prospects(state.waiter)
        next_to_pop = state.waiter if state.in_hand else state.mover
        if next_to_pop & self._bottom_lines and not state.filling:
            lead += -self._ABOUT_TO_KEEP if state.in_hand else self._ABOUT_TO_KEEP
        return lead if seat == state.to_move else -lead

    def settle(self, state: Pop10State) -> Pop10State:
        while (keeps := state.keeping_moves()) and not (child := state.after(keeps[0])).scores:
            state = child
        return state

    def _prospects(self, tally: int) -> int:
        lines = tally & self.game.full_lines
        return (
            self._LINE * lines.bit_count()
            + self._BOTTOM_LINE * (lines & self._bottom_lines).bit_count()
            + self._ONE_SHORT * ((tally + self.game.one_per_line) & self.game.full_lines).bit_count()
        )

    def candidates(self, state: Pop10State) -> tuple[list[str], bool]:
        moves, _ = super().candidates(state)
        if keeps := state.keeping_moves():
            moves.sort(key=keeps.__contains__, reverse=True)
        return moves, False
