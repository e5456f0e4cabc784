"""The tree of a network's search. It knows no rules: `arena.sdk.network.search` plays and evaluates leaves.

A descent that waits for the network counts as a visit in the exploration term, and leaves the values alone.
That spreads a batch without the bias of a virtual loss.
"""

import numpy as np

from arena.sdk.network.tree import FINAL, MOST_DESCENTS, MOST_EDGES, MOST_NODES, OPEN, WAITING, Node, Tree
from arena_engines.kernels.export import export, inlined

_DESCENTS_A_LEAF = 8
_HALVINGS = 24
_LOWEST_LOGIT = -60.0


@inlined
def _exp(power: float) -> float:
    """Return e to a power that is not above 0, without a call into the C library."""
    result = 1 + (power if power > _LOWEST_LOGIT else _LOWEST_LOGIT) / (1 << _HALVINGS)
    for _ in range(_HALVINGS):
        result *= result
    return result


@inlined
def _add_node(tree: Tree, parent: int, move: int) -> int:
    node = tree.nodes[tree.size]
    node.total = node.own = 0
    node.visits = node.pending = node.first = node.count = node.tried = 0
    node.status, node.parent, node.move = WAITING, parent, move
    tree.parents[tree.gathered], tree.moves[tree.gathered] = parent, move
    tree.gathered += 1
    tree.size += 1
    return int(tree.size - 1)


@inlined
def _bring_forward(tree: Tree, node: Node) -> None:
    """Move the untried edge with the best prior to the front of the untried ones, which keep their order."""
    front = best = node.first + node.tried
    for at in range(front + 1, node.first + node.count):
        if tree.edges[at].prior > tree.edges[best].prior:
            best = at
    if node.tried < node.count:
        prior, move = tree.edges[best].prior, tree.edges[best].move
        for at in range(best, front, -1):
            tree.edges[at].prior, tree.edges[at].move = tree.edges[at - 1].prior, tree.edges[at - 1].move
        tree.edges[front].prior, tree.edges[front].move = prior, move


@inlined
def _select(tree: Tree, index: int) -> int:
    """Return the child with the best sum of value and exploration, and make it if it is new."""
    node = tree.nodes[index]
    # The constants are for values from -1 to 1, and a share's range is half as wide.
    reach = tree.cpuct / 2 * np.sqrt(np.float32(node.visits + node.pending))
    unknown = node.own / node.visits - tree.fpu / 2
    best, chosen = -np.inf, 0
    for at in range(node.first, node.first + node.tried):
        edge = tree.edges[at]
        child = tree.nodes[edge.child]
        value = child.total / child.visits if child.visits else unknown
        urgency = value + reach * edge.prior / (1 + child.visits + child.pending)
        if urgency > best:
            best, chosen = urgency, edge.child
    if node.tried < node.count:
        edge = tree.edges[node.first + node.tried]
        if unknown + reach * edge.prior > best:
            chosen = edge.child = _add_node(tree, index, edge.move)
            node.tried += 1
            _bring_forward(tree, node)
    return chosen


@inlined
def _back_up(tree: Tree, index: int) -> None:
    """End a descent by adding its leaf's scores to each node on the way, for the seat that chooses there."""
    leaf = tree.nodes[index]
    while True:
        node = tree.nodes[index]
        node.visits += 1
        node.pending -= 1
        node.own += leaf.scores[node.seat]
        if index == 0:
            break
        index = node.parent
        node.total += leaf.scores[tree.nodes[index].seat]


@inlined
def _expand(tree: Tree, node: Node, row: int) -> None:
    """Give a leaf its legal moves, their priors and its value, from one row of the network's outputs."""
    start, highest, total = row * tree.actions, -1e30, 0.0
    node.first = tree.edge_count
    for move in range(tree.actions):
        if tree.legal[start + move]:
            edge, logit = tree.edges[node.first + node.count], tree.logits[start + move]
            edge.prior, edge.move = min(logit, 1e29) if logit > -1e29 else -1e29, move
            highest = max(highest, edge.prior)
            node.count += 1
    tree.edge_count += node.count
    node.status = OPEN if node.count else FINAL  # Faulty rules must not make a descent endless.
    for at in range(node.first, tree.edge_count):
        tree.edges[at].prior = _exp((tree.edges[at].prior - highest) / tree.temperature)
        total += tree.edges[at].prior
    for at in range(node.first, tree.edge_count):
        tree.edges[at].prior /= total
    _bring_forward(tree, node)
    for place in range(tree.seats):
        share = tree.shares[row * tree.seats + place]
        seat = (tree.sides[node.seat] + place) % tree.seats
        node.scores[seat] = min(max(share, 0), 1) if share == share else 1 / tree.seats


def reset(tree: Tree) -> int:
    """Empty the tree, and make the root the first batch."""
    tree.size = tree.edge_count = tree.gathered = tree.blocked = 0
    tree.nodes[_add_node(tree, 0, 0)].pending = 1
    return 0


def gather(tree: Tree) -> int:
    """Descend until the batch is full or will not fill. Return its size, or -1 if the tree has no room."""
    if tree.size + tree.wanted > MOST_NODES or tree.edge_count + tree.wanted * tree.actions > MOST_EDGES:
        return -1
    root = tree.nodes[0]
    for _ in range(min(_DESCENTS_A_LEAF * tree.wanted, MOST_DESCENTS)):
        if tree.gathered == tree.wanted or root.visits + tree.gathered >= tree.budget:
            break
        index, size = 0, tree.size
        while tree.nodes[index].status == OPEN:
            child = _select(tree, index)
            tree.nodes[index].pending += 1
            index = child
        tree.nodes[index].pending += 1
        if tree.nodes[index].status == FINAL:
            _back_up(tree, index)
        elif tree.size == size:
            tree.blockers[tree.blocked] = index
            tree.blocked += 1
    return int(tree.gathered)


def absorb(tree: Tree) -> int:
    """Take in what Python has written about the batch, and return the number of simulations so far."""
    for at in range(tree.blocked):
        index = tree.blockers[at]
        while index:
            tree.nodes[index].pending -= 1
            index = tree.nodes[index].parent
        tree.nodes[0].pending -= 1
    row = 0
    for at in range(tree.gathered):
        index = tree.size - tree.gathered + at
        node = tree.nodes[index]
        node.seat = max(tree.movers[at], 0)
        if tree.movers[at] < 0:
            node.status = FINAL
            for seat in range(tree.seats):
                node.scores[seat] = tree.scores[4 * at + seat]
        else:
            _expand(tree, node, row)
            row += 1
        _back_up(tree, index)
    tree.gathered = tree.blocked = 0
    return int(tree.nodes[0].visits)


export(__name__, Tree, reset, gather, absorb)
