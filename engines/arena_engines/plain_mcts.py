"""Monte Carlo tree search with UCT. It proves outcomes where the tree reaches the end.

A leaf is judged by a random playout, or by the game's evaluation where random play says too little.
Evaluations are also backed up by minimax, since their mean hides a single good reply.
"""

from collections.abc import Sequence
from math import log, log10, sqrt
from operator import itemgetter

from arena.sdk import State, Turn
from arena_engines.heuristics import Heuristic, heuristic_for

SIMULATIONS_AT_DEPTH_0 = 100
_EXPLORATION_WITH_PLAYOUTS = 0.9
_EXPLORATION_WITH_EVALUATION = 0.2
_MINIMAX_SHARE = 0.7
_TREE_NODES = 500_000


class _Node:
    __slots__ = ("children", "more", "move", "mover", "points", "proven", "untried", "value", "visits")

    def __init__(self, move: str, mover: int, state: State, heuristic: Heuristic) -> None:
        """The node for `state`, which `mover` reached by playing `move`."""
        self.move, self.mover = move, mover
        self.visits = 0
        self.points = 0.0
        """What the mover scored in the simulations through here."""
        self.value: Sequence[float] = ()
        """The scores at the end of the best line so far."""
        self.children: list[_Node] = []
        self.untried: list[str] = []
        self.more = True
        """Whether there may be moves that are neither children nor in `untried`."""
        self.proven = state.scores
        """The scores with best play, once they are known."""
        if heuristic.winning_turn(state):
            self.proven = tuple(float(seat + 1 == state.to_move) for seat in range(state.game.seats))

    def add_moves_if_due(self, state: State, heuristic: Heuristic) -> None:
        if not self.children:
            self.untried, self.more = heuristic.candidates(state)
        elif self.visits >= heuristic.visits_to_widen or all(child.proven for child in self.children):
            tried = {child.move for child in self.children}
            self.untried, self.more = [move for move in state.legal_moves() if move not in tried], False
            self.try_to_prove()

    def most_urgent_child(self, exploration: float, minimax_share: float) -> "_Node":
        curiosity = exploration * sqrt(log(self.visits))
        best, best_urgency = self.children[0], -1.0
        for child in self.children:
            if child.proven:
                urgency = child.proven[child.mover - 1]
            else:
                mean = child.points / child.visits
                urgency = mean + minimax_share * (child.value[child.mover - 1] - mean)
                urgency += curiosity / sqrt(child.visits)
            if urgency > best_urgency:
                best, best_urgency = child, urgency
        return best

    def try_to_prove(self) -> None:
        outcomes = [child.proven for child in self.children if child.proven]
        if not outcomes:
            return
        seat = self.children[0].mover - 1
        best = max(outcomes, key=lambda scores: scores[seat])
        if best[seat] == 1 or not (self.more or self.untried or len(outcomes) < len(self.children)):
            self.proven = best

    def back_up_value(self) -> None:
        if self.proven:
            self.value = self.proven
        elif self.children and not self.untried:
            self.value = max(
                [child.value for child in self.children], key=itemgetter(self.children[0].mover - 1)
            )

    def expectation(self) -> float:
        return self.proven[self.mover - 1] if self.proven else self.points / self.visits

    def merit(self) -> tuple[bool, bool, int, float]:
        """Orders moves for the final choice: a proven win, then no proven loss, then the most visited."""
        proven = self.proven[self.mover - 1] if self.proven else None
        return proven == 1, proven != 0, self.visits, self.points


class _Tree:
    def __init__(self, state: State, turn: Turn, heuristic: Heuristic) -> None:
        self.state, self.rng, self.heuristic = state, turn.rng, heuristic
        self.exploration = (
            _EXPLORATION_WITH_EVALUATION if heuristic.ends_playouts else _EXPLORATION_WITH_PLAYOUTS
        )
        self.minimax_share = _MINIMAX_SHARE if heuristic.ends_playouts else 0
        self.root = _Node("", state.to_move, state, heuristic)
        self.root.untried, self.root.more = heuristic.first_moves(state)
        self.rng.shuffle(self.root.untried)
        self.depth = 0

    def simulate(self) -> None:
        state = self.state.copy()
        path = self._descend(state)
        scores = path[-1].value = path[-1].proven or self._estimate(state)
        proof_below = False
        for node in reversed(path):
            node.visits += 1
            node.points += scores[node.mover - 1]
            if proof_below:
                node.try_to_prove()
            proof_below = node.proven is not None
            if self.minimax_share:
                node.back_up_value()
        self.depth = max(self.depth, len(path) - 1)

    def _descend(self, state: State) -> list[_Node]:
        """Play `state` down to a leaf, which is new unless the tree is full."""
        node = self.root
        path = [node]
        while True:
            if node.more and not (node.untried or node.proven):
                node.add_moves_if_due(state, self.heuristic)
            if node.proven or (node.untried and self.root.visits >= _TREE_NODES):
                return path
            if node.untried:
                move, mover = node.untried.pop(0), state.to_move
                state.play(move)
                node.children.append(_Node(move, mover, state, self.heuristic))
                return [*path, node.children[-1]]
            node = node.most_urgent_child(self.exploration, self.minimax_share)
            state.play(node.move)
            path.append(node)

    def _estimate(self, state: State) -> Sequence[float]:
        if self.heuristic.ends_playouts:
            return self.heuristic.expected_scores(self.heuristic.settled(state))
        uniform = self.rng.random
        while not state.scores:
            moves = state.legal_moves()
            state.play(moves[int(uniform() * len(moves))])
        return state.scores


def score_of(expectation: float, seats: int) -> float:
    """An expected share of the point on the Elo scale, with a fair share at 0."""
    share = min(max(expectation, 0.001), 0.999)
    return 400 * log10(share / (1 - share) * (seats - 1))


def choose(state: State, turn: Turn) -> str:
    heuristic = heuristic_for(state.game)
    if wins := heuristic.winning_turn(state):
        turn.report(depth=1, nodes=1, mate=len(wins), pv=wins)
        return wins[0]
    most = None if turn.depth is None else SIMULATIONS_AT_DEPTH_0 << min(turn.depth, 60)
    tree = _Tree(state, turn, heuristic)
    root, forced = tree.root, turn.seconds is not None and len(state.legal_moves()) == 1
    while True:
        tree.simulate()
        if forced or root.proven or root.visits == most or turn.should_stop(root.visits):
            break
    best = max(root.children, key=_Node.merit)
    # Cut short before every move was tried: an unknown move is better than a certain loss.
    move = root.untried[0] if root.untried and best.proven and not best.expectation() else best.move
    score = score_of(best.expectation(), state.game.seats)
    turn.report(depth=tree.depth, nodes=root.visits, score=score, pv=[move])
    return move
