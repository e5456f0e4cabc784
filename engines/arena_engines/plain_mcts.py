"""Monte Carlo tree search with UCT and random playouts. It proves outcomes where the tree reaches the end."""

from math import log, log10, sqrt
from random import Random

from arena.sdk import State, Turn

_SIMULATIONS_AT_DEPTH_0 = 100
_EXPLORATION = 0.9
_TREE_NODES = 500_000


class _Node:
    __slots__ = ("children", "move", "mover", "points", "proven", "untried", "visits")

    def __init__(self, move: str, mover: int, state: State) -> None:
        """The node for `state`, which `mover` reached by playing `move`."""
        self.move, self.mover = move, mover
        self.visits = 0
        self.points = 0.0
        """What the mover scored in the simulations through here."""
        self.children: list[_Node] = []
        self.untried = state.legal_moves()
        self.proven = state.scores
        """The scores with best play, once they are known."""
        if state.winning_moves():
            self.proven = tuple(float(seat + 1 == state.to_move) for seat in range(state.game.seats))

    def most_urgent_child(self) -> "_Node":
        curiosity = _EXPLORATION * sqrt(log(self.visits))
        best, best_urgency = self.children[0], -1.0
        for child in self.children:
            if child.proven:
                urgency = child.proven[child.mover - 1]
            else:
                urgency = child.points / child.visits + curiosity / sqrt(child.visits)
            if urgency > best_urgency:
                best, best_urgency = child, urgency
        return best

    def try_to_prove(self) -> None:
        outcomes = [child.proven for child in self.children if child.proven]
        seat = self.children[0].mover - 1
        best = max(outcomes, key=lambda scores: scores[seat])
        if best[seat] == 1 or (not self.untried and len(outcomes) == len(self.children)):
            self.proven = best

    def expectation(self) -> float:
        return self.proven[self.mover - 1] if self.proven else self.points / self.visits

    def merit(self) -> tuple[bool, bool, int, float]:
        """Orders moves for the final choice: a proven win, then no proven loss, then the most visited."""
        proven = self.proven[self.mover - 1] if self.proven else None
        return proven == 1, proven != 0, self.visits, self.points


def _simulate(root: _Node, state: State, rng: Random, grow: bool) -> int:
    """Run one simulation from `state`, which it uses up. Returns how deep in the tree it went."""
    node = root
    path = [root]
    while not node.proven and not node.untried:
        node = node.most_urgent_child()
        state.play(node.move)
        path.append(node)
    if grow and not node.proven:
        move, mover = node.untried.pop(rng.randrange(len(node.untried))), state.to_move
        state.play(move)
        node.children.append(_Node(move, mover, state))
        node = node.children[-1]
        path.append(node)
    scores = node.proven or _play_out(state, rng)
    proof_below = False
    for node in reversed(path):
        node.visits += 1
        node.points += scores[node.mover - 1]
        if proof_below:
            node.try_to_prove()
        proof_below = node.proven is not None
    return len(path) - 1


def _play_out(state: State, rng: Random) -> tuple[float, ...]:
    uniform = rng.random
    while not state.scores:
        moves = state.legal_moves()
        state.play(moves[int(uniform() * len(moves))])
    return state.scores


def _score(expectation: float, seats: int) -> float:
    """An expected share of the point on the Elo scale, with a fair share at 0."""
    share = min(max(expectation, 0.001), 0.999)
    return 400 * log10(share / (1 - share) * (seats - 1))


def choose(state: State, turn: Turn) -> str:
    if wins := state.winning_moves():
        turn.report(depth=1, nodes=1, mate=1, pv=wins[:1])
        return wins[0]
    most = None if turn.depth is None else _SIMULATIONS_AT_DEPTH_0 << min(turn.depth, 60)
    root = _Node("", state.to_move, state)
    depth = 0
    while True:
        depth = max(depth, _simulate(root, state.copy(), turn.rng, root.visits < _TREE_NODES))
        if root.proven or root.visits == most or turn.should_stop(root.visits):
            break
    best = max(root.children, key=_Node.merit)
    # Cut short before every move was tried: an unknown move is better than a certain loss.
    move = root.untried[0] if root.untried and best.proven and not best.expectation() else best.move
    turn.report(depth=depth, nodes=root.visits, score=_score(best.expectation(), state.game.seats), pv=[move])
    return move
