"""The tree of a network's search. It knows no rules: `arena.sdk.network.search` plays and evaluates leaves.

The simulations are exactly those of a search that evaluates one leaf at a time, since a virtual loss costs a
small search much of its strength. When one needs the network, the next ones are *rehearsed* with guessed
values and then taken back. The leaves that they reach fill the batch, and lie ready until they are visited.
"""

import numpy as np

from arena.sdk.network.tree import FINAL, MOST_EDGES, MOST_NODES, OPEN, REHEARSALS_A_LEAF, WAITING, Node, Tree
from arena_engines.kernels.export import export, inlined

_SIMULATIONS_A_SLICE = 1000
"""Python looks at the clock this often, even if every leaf is ready or ends the game."""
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
    node.visits = node.seat = node.first = node.count = node.tried = 0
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
    reach = tree.cpuct / 2 * np.sqrt(np.float32(node.visits))
    unknown = node.own / node.visits - tree.fpu / 2
    best, chosen = -np.inf, 0
    for at in range(node.first, node.first + node.tried):
        edge = tree.edges[at]
        child = tree.nodes[edge.child]
        value = child.total / child.visits if child.visits else unknown
        urgency = value + reach * edge.prior / (1 + child.visits)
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
def _back_up(tree: Tree, index: int, times: int) -> None:
    """Add a leaf's scores to each node on the way to it, or take them back if `times` is -1."""
    leaf = tree.nodes[index]
    while True:
        node = tree.nodes[index]
        node.visits += times
        node.own += times * leaf.scores[node.seat]
        if index == 0:
            break
        index = node.parent
        node.total += times * leaf.scores[tree.nodes[index].seat]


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


@inlined
def _descend(tree: Tree) -> int:
    """Return the leaf of the next simulation, which has never been visited, or has no moves to go on with."""
    index = 0
    while tree.nodes[index].visits and tree.nodes[index].status == OPEN:
        index = _select(tree, index)
    return index


@inlined
def _guess(tree: Tree, leaf: Node) -> None:
    """Give a leaf that waits for the network the value that its parent has so far."""
    parent = tree.nodes[leaf.parent]
    share = parent.own / parent.visits
    for seat in range(tree.seats):
        leaf.scores[seat] = share if seat == parent.seat else (1 - share) / (tree.seats - 1)


def reset(tree: Tree) -> int:
    """Empty the tree, and make the root the first batch."""
    tree.size = tree.edge_count = tree.gathered = 0
    return _add_node(tree, 0, 0)


def absorb(tree: Tree) -> int:
    """Take in what Python has written about the batch, and simulate until a leaf needs the network.

    That leaf begins the next batch. Return the number of simulations so far.
    """
    row = 0
    for at in range(tree.gathered):
        node = tree.nodes[tree.size - tree.gathered + at]
        node.seat, node.own = max(tree.movers[at], 0), 0
        if tree.movers[at] < 0:
            node.status = FINAL
            for seat in range(tree.seats):
                node.scores[seat] = tree.scores[4 * at + seat]
        else:
            _expand(tree, node, row)
            row += 1
    tree.gathered, root = 0, tree.nodes[0]
    for _ in range(min(tree.budget - root.visits, _SIMULATIONS_A_SLICE)):
        leaf = _descend(tree)
        if tree.gathered:
            break
        _back_up(tree, leaf, 1)
    return int(root.visits)


def gather(tree: Tree) -> int:
    """Fill the batch with the leaves that the search is likely to need next.

    Return the batch's size, or -1 if the tree has no room for it and for one more node.
    """
    if tree.size + tree.wanted >= MOST_NODES or tree.edge_count + tree.wanted * tree.actions > MOST_EDGES:
        return -1
    count, most = 0, min(REHEARSALS_A_LEAF * tree.wanted, tree.budget - tree.nodes[0].visits)
    while count < most and 0 < tree.gathered < tree.wanted:
        index = tree.rehearsed[count] = _descend(tree)
        if tree.nodes[index].status == WAITING and not tree.nodes[index].visits:
            _guess(tree, tree.nodes[index])
        _back_up(tree, index, 1)
        count += 1
    for at in range(count):
        _back_up(tree, tree.rehearsed[at], -1)
    return int(tree.gathered)


export(__name__, Tree, reset, absorb, gather)
