"""Monte Carlo tree search for games of dropped discs: a kernel grows the tree, and Python picks the move."""

from arena.games.grid import GridGame
from arena.sdk import State, Turn
from arena_engines import KERNELS
from arena_engines.grid_position import MOVES, set_discs, set_rules
from arena_engines.layouts import LOST, OPEN, WON, Node, Tree
from arena_engines.machine_code import allocate, entry_point
from arena_engines.simulations import most_simulations, score_of

_CELLS_PER_SLICE = 16_000
"""The work between two looks at the clock, as simulations times the cells that each may fill."""


class GridMcts:
    """The `mcts` engine's search for one game of Connect Four or Five-in-a-Row."""

    def __init__(self, game: GridGame) -> None:
        self.tree = allocate(Tree)
        self._plant = entry_point(KERNELS["mcts"], "plant", self.tree)
        self._grow = entry_point(KERNELS["mcts"], "grow", self.tree)
        self._slice = _CELLS_PER_SLICE // (game.width * game.height + 20)
        set_rules(self.tree.position, game)
        entry_point(KERNELS["mcts"], "learn_rules", self.tree)()

    def choose(self, state: State, turn: Turn) -> str:
        """Simulate within the turn's limit, report, and return the best move.

        The mover has no win at once.
        """
        tree, root = self.tree, self.tree.nodes[0]
        set_discs(tree.position, state)
        tree.random = turn.rng.getrandbits(64)
        self._plant()
        most = most_simulations(turn)
        while True:
            tree.pause_at = min(root.visits + self._slice, most)
            if self._grow() == most or root.proof != OPEN or turn.should_stop():
                break
        line = [self._best_child(root)]
        while line[-1].count:
            line.append(self._best_child(line[-1]))
        moves = [MOVES[node.move] for node in line]
        score = score_of(line[0].mean if line[0].visits else 0.5, seats=2)
        turn.report(depth=tree.deepest, nodes=root.visits, score=score, pv=moves)
        return moves[0]

    def _best_child(self, node: Node) -> Node:
        """Return a child that is a proven win, or else the most visited of those not proven to lose."""
        children: list[Node] = self.tree.nodes[node.children : node.children + node.count]
        return max(children, key=lambda at: (at.proof == WON, at.proof != LOST, at.visits, at.points))
