"""Monte Carlo tree search (UCT) in plain Python, for any game. Each seat plays for itself.

It proves outcomes where the tree reaches the end of the game. A leaf is judged by a random playout, unless
the game has an evaluation. Evaluations are also backed up by minimax, since a mean hides a single good reply.
"""

from collections.abc import Sequence
from math import exp, log, sqrt
from random import Random

from arena.sdk import State, Turn
from arena_engines.heuristics import Heuristic, heuristic_for
from arena_engines.heuristics.look_ahead import put_block_first, win_in_time
from arena_engines.simulations import most_simulations, score_of

_EXPLORATION_WITH_PLAYOUTS = 0.9
_EXPLORATION_WITH_EVALUATION = 0.2
_MINIMAX_SHARE = 0.7
"""How much a move's backed-up evaluation counts, against the mean of its simulations."""
_LOG_ODDS_PER_POINT = 1 / 150
_VISITS_TO_WIDEN = 200
"""After this many visits to a position, all of its moves are tried, and not only the promising ones."""
_TREE_NODES = 500_000


class _Node:
    """A position in the tree, which the seat `mover` (counted from 0) reached by playing `move`."""

    __slots__ = ("children", "move", "mover", "moves", "points", "promising", "proven", "value", "visits")

    def __init__(self, move: str, mover: int) -> None:
        self.move, self.mover, self.visits = move, mover, 0
        self.points = 0.0
        """What the mover scored, in total, in the simulations through this position."""
        self.value: Sequence[float] = ()
        """Each seat's score at the end of the best line so far."""
        self.proven = False
        """Whether `value` is known to be the result of best play."""
        self.moves: list[str] = []
        """The moves from here, best first, once they are needed. `children` holds those that were tried."""
        self.promising = 0
        self.children: list[_Node] = []

    def wants_a_child(self) -> bool:
        """Return whether it is time to try another of the moves."""
        tried = len(self.children)
        if tried < self.promising or tried == len(self.moves):
            return tried < self.promising
        return self.visits >= _VISITS_TO_WIDEN or all(child.proven for child in self.children)

    def most_urgent_child(self, exploration: float, minimax_share: float) -> "_Node":
        """Return the child with the best sum of its expectation and a bonus for being little explored."""
        curiosity = exploration * sqrt(log(self.visits))

        def urgency(child: _Node) -> float:
            value, mean = child.value[child.mover], child.points / child.visits
            if child.proven:
                return value
            return mean + minimax_share * (value - mean) + curiosity / sqrt(child.visits)

        return max(self.children, key=urgency)

    def back_up(self) -> None:
        """Take the value of the best child, and count it as proven if no other move can do better."""
        best = max(self.children, key=lambda child: (child.value[child.mover], child.proven))
        if best.proven:
            is_settled = sum(child.proven for child in self.children) == len(self.moves)
            self.proven = is_settled or best.value[best.mover] == 1
        if self.proven or len(self.children) >= self.promising:
            self.value = best.value

    def merit(self) -> tuple[bool, bool, int, float]:
        """Rank a move for the final choice: a proven win, then no proven loss, then the most visited."""
        result = self.value[self.mover] if self.proven else None
        return result == 1, result != 0, self.visits, self.points


def estimate_scores(state: State, heuristic: Heuristic, rng: Random) -> Sequence[float]:
    """Estimate each seat's score by the game's evaluation, or else by playing `state` out at random."""
    if heuristic.has_evaluation:
        state = heuristic.settle(state)
        leads = [heuristic.evaluate(state, seat + 1) for seat in range(state.game.seats)]
        odds = [exp((lead - max(leads)) * _LOG_ODDS_PER_POINT) for lead in leads]
        return [each / sum(odds) for each in odds]
    while not state.scores:
        state.play(rng.choice(state.legal_moves()))
    return state.scores


def _play_out_in_time(state: State, turn: Turn) -> Sequence[float]:
    """Play `state` out at random and return the scores, or those of a draw if time is up before the end."""
    while not state.scores:
        if turn.should_stop():
            return [1 / state.game.seats] * state.game.seats
        state.play(turn.rng.choice(state.legal_moves()))
    return state.scores


def _simulate(root: _Node, state: State, heuristic: Heuristic, turn: Turn) -> int:
    """Play `state` down the tree to a leaf, judge it and back up its scores. Return the leaf's depth."""
    exploration = _EXPLORATION_WITH_EVALUATION if heuristic.has_evaluation else _EXPLORATION_WITH_PLAYOUTS
    node, path = root, [root]
    while not node.proven and (node.visits or node is root):
        if not node.moves:
            node.moves, node.promising = heuristic.ordered_moves(state)
        if not node.wants_a_child():
            node = node.most_urgent_child(exploration, _MINIMAX_SHARE if heuristic.has_evaluation else 0)
        elif root.visits < _TREE_NODES:
            node.children.append(_Node(node.moves[len(node.children)], state.to_move - 1))
            node = node.children[-1]
        else:
            break
        state.play(node.move)
        path.append(node)
    if state.scores:
        node.value, node.proven = state.scores, True
    elif not node.visits and win_in_time(state, heuristic, turn):
        node.value, node.proven = [float(seat + 1 == state.to_move) for seat in range(state.game.seats)], True
    elif not node.proven and state.game.may_be_slow:
        node.value = _play_out_in_time(state, turn)
    elif not node.proven:
        node.value = estimate_scores(state, heuristic, turn.rng)
    for above in reversed(path):
        above.visits += 1
        above.points += node.value[above.mover]
        if above is not node:
            above.back_up()
    return len(path) - 1


def choose(state: State, turn: Turn) -> str:
    """Simulate within the turn's limit, report what was found, and return the best move."""
    heuristic, root = heuristic_for(state.game), _Node("", state.to_move - 1)
    root.moves, root.promising = heuristic.root_moves(state, turn.rng)
    put_block_first(state, root.moves, heuristic, turn)
    most, depth = 1 if turn.seconds is not None and len(root.moves) == 1 else most_simulations(turn), 0
    while not root.visits or not (root.proven or root.visits == most or turn.should_stop()):
        depth = max(depth, _simulate(root, state.copy(), heuristic, turn))
    newest = root.children[-1]
    is_doubtful = newest.visits == 1 and not newest.proven and len(root.children) > 1
    if state.game.may_be_slow and is_doubtful and turn.should_stop():
        root.children.pop()  # Time may have run out before a winning answer to it was seen.
    best, untried = max(root.children, key=_Node.merit), root.moves[len(root.children) :]
    # Cut short before every move was tried: an unknown move is better than a certain loss.
    move = untried[0] if untried and best.proven and not best.value[best.mover] else best.move
    expectation = best.value[best.mover] if best.proven else best.points / best.visits
    turn.report(depth=depth, nodes=root.visits, score=score_of(expectation, state.game.seats), pv=[move])
    return move
