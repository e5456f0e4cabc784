"""Monte Carlo tree search over compiled rules, in which each seat plays for itself.

Random play says little in these games, so a leaf is judged by the evaluation. That is also backed up by
minimax, since a mean hides a single good reply.
"""

import numpy as np

from arena_engines.kernels.export import export, inlined
from arena_engines.kernels.rules import list_moves, play, replay, wins_at_once, worth
from arena_engines.rule_layouts import DEEPEST, DRAW, TREE_NODES, UNFINISHED, Node, Tree

_EXPLORATION = 0.25
_MINIMAX_SHARE = 0.7
_VISITS_TO_WIDEN = 200
"""After this many visits to a position, all of its moves are tried, and not only the promising ones."""
_SPREAD = 130.0


@inlined
def _prove(tree: Tree, node: Node, result: int) -> None:
    node.proof = result
    for seat in range(4):
        node.value[seat] = 1 / tree.rules.seats if result == DRAW else 1.0 * (seat == result)


@inlined
def _evaluate(tree: Tree, node: Node) -> None:
    """Set a leaf's value to each seat's expected score, as estimated from the worth of its pieces."""
    best, total = -1e9, 0.0
    for seat in range(tree.rules.seats):
        node.value[seat] = worth(tree.rules, tree.position, seat)
        best = max(best, node.value[seat])
    for seat in range(tree.rules.seats):
        # Falls off much as an exponential would, without a call into the C library.
        odds = _SPREAD / (_SPREAD + best - node.value[seat])
        node.value[seat] = odds * odds
        total += odds * odds
    for seat in range(tree.rules.seats):
        node.value[seat] /= total


@inlined
def _reset(node: Node) -> None:
    node.visits = node.points = node.child = node.tried = node.count = node.promising = 0
    node.proof = UNFINISHED


@inlined
def _add_child(tree: Tree, node: Node, depth: int) -> int:
    """Add a child for the node's next untried move, without playing the move, and return its index."""
    if depth:
        node.count, node.promising = list_moves(tree.rules, tree.position, tree.moves)
    child = tree.nodes[tree.size]
    _reset(child)
    child.move = tree.moves[node.tried] if depth else tree.rules.moves[node.tried]
    child.mover, child.sibling, node.child = tree.position.seat, node.child, tree.size
    node.tried += 1
    tree.size += 1
    return int(node.child)


@inlined
def _most_urgent_child(tree: Tree, node: Node) -> int:
    """Return the index of the child to visit next, or 0 if it is time to try another move."""
    if not node.count or node.tried < (node.promising if node.visits < _VISITS_TO_WIDEN else node.count):
        return 0
    # The bits of a float are nearly its logarithm.
    log2 = np.float32(np.float32(node.visits).view(np.int32) - (127 << 23)) * np.float32(2.0**-23)
    curiosity = np.sqrt(log2 * np.float32(_EXPLORATION**2 * 0.6931))
    index, best, most, is_open = node.child, 0, np.float32(-1), False
    while index:
        child = tree.nodes[index]
        urgency = child.urgency + curiosity * child.doubt
        is_open |= child.proof == UNFINISHED
        if urgency > most:
            best, most = index, urgency
        index = child.sibling
    return int(best if is_open or node.tried == node.count else 0)


@inlined
def _back_up_best(tree: Tree, node: Node) -> None:
    """Give `node` the value of its best child, and that child's proof if no other move can do better."""
    index, best, is_settled = node.child, node.child, node.tried == node.count
    mover = tree.nodes[index].mover
    while index:
        child = tree.nodes[index]
        is_settled &= child.proof != UNFINISHED
        if child.proof == mover:
            best, is_settled = index, True
            break
        if child.value[mover] > tree.nodes[best].value[mover]:
            best = index
        index = child.sibling
    if is_settled:
        node.proof = tree.nodes[best].proof
    for seat in range(4 if is_settled or node.tried >= node.promising else 0):
        node.value[seat] = tree.nodes[best].value[seat]


@inlined
def _simulate(tree: Tree) -> None:
    """Descend to a leaf, prove or evaluate it, and back up its value."""
    tree.position = tree.rules.root
    depth, node = 0, tree.nodes[0]
    while node.proof == UNFINISHED and (node.visits or not depth) and depth < DEEPEST - 1:
        index = _most_urgent_child(tree, node)
        if not index:
            if tree.size == TREE_NODES:
                break
            index = _add_child(tree, node, depth)
        depth += 1
        tree.path[depth] = index
        node = tree.nodes[index]
        play(tree.rules, tree.position, node.move)
    if not node.visits:
        if tree.position.result != UNFINISHED:
            _prove(tree, node, tree.position.result)
        elif wins_at_once(tree.rules, tree.position):
            _prove(tree, node, tree.position.seat)
        else:
            _evaluate(tree, node)
    tree.deepest = max(tree.deepest, depth)
    for level in range(depth, -1, -1):
        above = tree.nodes[tree.path[level]]
        if level < depth:
            _back_up_best(tree, above)
        above.visits += 1
        above.points += node.value[above.mover]
        share, value = np.float32(1) / np.float32(above.visits), above.value[above.mover]
        above.urgency, above.doubt = value, 0
        if above.proof == UNFINISHED:
            above.urgency += (1 - _MINIMAX_SHARE) * (above.points * share - value)
            above.doubt = np.sqrt(share)


def set_root(tree: Tree) -> int:
    """Replay the game's moves, and begin a new tree at the position that they reach."""
    replay(tree.rules)
    _reset(tree.nodes[0])
    tree.size, tree.deepest = 1, 0
    return 0


def grow(tree: Tree) -> int:
    """Simulate until the root has `pause_at` visits or is proven, and return its visits."""
    root = tree.nodes[0]
    while root.visits < tree.pause_at and root.proof == UNFINISHED:
        _simulate(tree)
    return int(root.visits)


export(__name__, Tree, set_root, grow)
