"""Alpha-beta over compiled rules: Python deepens the search, and the kernel values each move of the root."""

from arena.sdk import Game, State, Turn
from arena_engines import RULE_KERNELS
from arena_engines.compiled_rules import CompiledRules
from arena_engines.deepening import deepen
from arena_engines.machine_code import allocate, entry_point
from arena_engines.rule_layouts import WIN, AlphaBeta

_NODES_PER_SLICE = 1000
"""How many positions the kernel visits between two looks at the clock."""


class RulesAlphaBeta:
    """The `alphabeta` engine's search for one game that has compiled rules."""

    def __init__(self, game: Game) -> None:
        self.search = search = allocate(AlphaBeta)
        self.rules = CompiledRules(search.rules, game)
        self._set_root = entry_point(RULE_KERNELS["alphabeta"], "set_root", search)
        self._advance = entry_point(RULE_KERNELS["alphabeta"], "advance", search)

    def forget(self) -> None:
        """Make every entry of the table stop matching, which is quicker than clearing it."""
        self.search.salt += 0x9E3779B97F5 << 19

    def set_root(self, state: State) -> None:
        """Have the kernel replay the game up to `state`, where its next search will start."""
        self.rules.set_moves(state)
        self._set_root()

    def choose(self, state: State, turn: Turn) -> str:
        """Search within the turn's limit, report what was found, and return the best move."""
        self.forget()
        self.set_root(state)
        return deepen(state, turn, self._search_move, self.search)

    def _search_move(self, move: str, depth: int, alpha: int, is_long_shot: bool, turn: Turn) -> int | None:
        """Have the kernel value one move of the root, as `deepening.MoveSearch` describes."""
        search, root = self.search, self.search.frames[0]
        root.moves[0], root.count, root.promising, root.tried = self.rules.numbers[move], 1, 1, 0
        root.depth, root.alpha, root.beta, root.best, root.reduced = depth, alpha, WIN, -WIN, is_long_shot
        while True:
            # The first ply takes microseconds, and without it a short clock would overlook a threat.
            is_late = depth > 1 and turn.should_stop()
            if is_late or (turn.nodes is not None and search.nodes >= turn.nodes):
                return None
            search.pause_at = min(search.nodes + _NODES_PER_SLICE, turn.nodes or 1 << 62)
            if self._advance():
                return int(root.best)
