"""Monte Carlo tree search over compiled rules: a kernel grows the tree, and Python picks the move."""

from arena.sdk import Game, State, Turn
from arena_engines import RULE_KERNELS
from arena_engines.compiled_rules import CompiledRules
from arena_engines.heuristics import heuristic_for
from arena_engines.machine_code import allocate, entry_point
from arena_engines.rule_layouts import DRAW, UNFINISHED, Node, Tree
from arena_engines.simulations import most_simulations, score_of

_SIMULATIONS_PER_SLICE = 200
_MOST_SIMULATIONS = 1 << 24
"""The most simulations for one move. A node's sums are single precision, and would stop growing past this."""


class RulesMcts:
    """The `mcts` engine's search for one game that has compiled rules."""

    def __init__(self, game: Game) -> None:
        self.tree = tree = allocate(Tree)
        self._rules = CompiledRules(tree.rules, game)
        self._set_root = entry_point(RULE_KERNELS["mcts"], "set_root", tree)
        self._grow = entry_point(RULE_KERNELS["mcts"], "grow", tree)

    def choose(self, state: State, turn: Turn) -> str:
        """Simulate within the turn's limit, report what was found, and return the best move."""
        tree, root = self.tree, self.tree.nodes[0]
        self._rules.set_moves(state)
        self._set_root()
        moves, root.promising = heuristic_for(state.game).root_moves(state, turn.rng)
        tree.rules.moves[: len(moves)], root.count = [self._rules.numbers[move] for move in moves], len(moves)
        is_forced = turn.seconds is not None and len(moves) == 1
        most = 1 if is_forced else min(most_simulations(turn), _MOST_SIMULATIONS)
        while True:
            tree.pause_at = min(root.visits + _SIMULATIONS_PER_SLICE, most)
            if self._grow() == most or root.proof != UNFINISHED or turn.should_stop():
                break
        children = [tree.nodes[root.child]]
        while children[-1].sibling:
            children.append(tree.nodes[children[-1].sibling])
        best = max(reversed(children), key=_merit)
        # Cut short before every move was tried: an unknown move is better than a certain loss.
        move: str = (
            moves[root.tried]
            if root.tried < len(moves) and _is_lost(best)
            else self._rules.actions[best.move]
        )
        score = score_of(best.urgency, state.game.seats)
        turn.report(depth=tree.deepest, nodes=root.visits, score=score, pv=[move])
        return move


def _is_lost(node: Node) -> bool:
    """Return whether the move into `node` is proven to let another seat win."""
    return node.proof not in (UNFINISHED, DRAW, node.mover)


def _merit(node: Node) -> tuple[bool, bool, int, float]:
    """Rank a move for the final choice: a proven win, then no proven loss, then the most visited."""
    return node.proof == node.mover, not _is_lost(node), node.visits, node.points
