"""Monte Carlo tree search over compiled rules: runs the kernel in slices, and reads the move off its tree."""

from arena.sdk import Game, State, Turn
from arena_engines import RULE_KERNELS
from arena_engines.compiled_rules import CompiledRules
from arena_engines.heuristics import heuristic_for
from arena_engines.machine_code import entry_point, zeroed
from arena_engines.plain_mcts import SIMULATIONS_AT_DEPTH_0, score_of
from arena_engines.rule_layouts import DRAW, UNFINISHED, Node, Tree

_SIMULATIONS_PER_SLICE = 200
_MOST_SIMULATIONS = 1 << 24
"""A node's sums are single precision."""


class RulesMcts:
    def __init__(self, game: Game) -> None:
        self.tree = tree = zeroed(Tree)
        self._rules = CompiledRules(tree.rules, game)
        self._set_root = entry_point(RULE_KERNELS["mcts"], "set_root", tree)
        self._grow = entry_point(RULE_KERNELS["mcts"], "grow", tree)

    def choose(self, state: State, turn: Turn) -> str:
        if wins := heuristic_for(state.game).winning_turn(state):
            turn.report(depth=1, nodes=1, mate=len(wins), pv=wins)
            return wins[0]
        tree, root = self.tree, self.tree.nodes[0]
        self._rules.set_moves(state)
        self._set_root()
        moves, root.promising = self._rules.root_moves(state, turn)
        tree.rules.moves[: len(moves)], root.count = moves, len(moves)
        most = 1 if turn.seconds is not None and len(moves) == 1 else _MOST_SIMULATIONS
        most = min(most, most if turn.nodes is None else max(turn.nodes, 1))
        if turn.depth is not None:
            most = min(most, SIMULATIONS_AT_DEPTH_0 << min(turn.depth, 60))
        while True:
            tree.pause_at = min(root.visits + _SIMULATIONS_PER_SLICE, most)
            if self._grow() == most or root.proof != UNFINISHED or turn.should_stop():
                break
        children = [tree.nodes[root.child]]
        while children[-1].sibling:
            children.append(tree.nodes[children[-1].sibling])
        best = max(reversed(children), key=_merit)
        # Cut short before every move was tried: an unknown move is better than a certain loss.
        move: str = self._rules.actions[
            moves[root.tried] if root.tried < len(moves) and _is_lost(best) else best.move
        ]
        turn.report(
            depth=tree.deepest, nodes=root.visits, score=score_of(best.urgency, state.game.seats), pv=[move]
        )
        return move


def _is_lost(node: Node) -> bool:
    return node.proof not in (UNFINISHED, DRAW, node.mover)


def _merit(node: Node) -> tuple[bool, bool, int, float]:
    """A proven win, then no proven loss, then the most visited."""
    return node.proof == node.mover, not _is_lost(node), node.visits, node.points
