"""The Monte Carlo kernel for Connect Four and Five-in-a-Row: UCT with uniformly random playouts.

It proves outcomes where the tree reaches the end of the game.
"""

import numpy as np

from arena_engines.kernels.export import export, inlined
from arena_engines.layouts import DRAWN, LOST, OPEN, SIDE, SWAP, TREE_NODES, WON, Board, Node, Tree

_EXPLORATION = 0.9
_LN_2 = 0.6931


@inlined
def _rays(column: int, row: int) -> tuple[np.uint32, np.uint32, np.uint32, np.uint32]:
    """Return the indexes in `Board.rays` of the column, the row and the two diagonals through a cell."""
    rising = 5 * SIDE + column - row
    return np.uint32(column), np.uint32(SIDE + row), np.uint32(2 * SIDE + column + row), np.uint32(rising)


@inlined
def _would_win(tree: Tree, colour: int, column: int) -> bool:
    row = tree.board.heights[column]
    rays, holds_line = tree.board.rays[colour], tree.holds_line
    up, across, falling, rising = _rays(column, row)
    bit = np.uint32(1 << column)
    found = holds_line[rays[up] | np.uint32(1 << row)] | holds_line[rays[across] | bit]
    return bool(found | holds_line[rays[falling] | bit] | holds_line[rays[rising] | bit])


@inlined
def _drop(board: Board, colour: int, column: int) -> None:
    row = board.heights[column]
    rays = board.rays[colour]
    up, across, falling, rising = _rays(column, row)
    bit = np.uint32(1 << column)
    rays[up] |= np.uint32(1 << row)
    rays[across] |= bit
    rays[falling] |= bit
    rays[rising] |= bit
    board.heights[column] = row + 1


@inlined
def _below(tree: Tree, count: int) -> np.uint32:
    """Return a random number below `count`, from the high bits of a linear congruential generator."""
    tree.random = tree.random * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return np.uint32((tree.random >> np.uint64(32)) * np.uint64(count) >> np.uint64(32))


@inlined
def _list_open_columns(tree: Tree) -> int:
    """Fill `tree.open_columns` with the columns that are not full, and return how many there are."""
    count = 0
    for column in range(tree.position.width):
        tree.open_columns[np.uint32(count)] = column
        count += tree.board.heights[column] < tree.position.height
    return count


@inlined
def _play_out(tree: Tree, empty: int, count: int) -> float:
    """Finish the game at random from `count` listed open columns.

    Return the score of whoever moved last before that.
    """
    top = tree.position.height - 1
    for left in range(empty, 0, -1):
        index = _below(tree, count)
        column = tree.open_columns[index]
        if _would_win(tree, left & 1, column):
            return float((empty - left) & 1)
        if tree.board.heights[column] == top:
            count -= 1
            tree.open_columns[index] = tree.open_columns[count]
        _drop(tree.board, left & 1, column)
    return 0.5


@inlined
def _reset(node: Node, move: int) -> None:
    """Reset `node` to an unvisited child that `move` leads to."""
    node.visits = node.points = node.count = node.tried = 0
    node.move, node.proof = move, OPEN


@inlined
def _expand(tree: Tree, node: Node, may_swap: bool) -> None:
    """Give `node` a child for each legal move, in a random order."""
    count = _list_open_columns(tree)
    tree.open_columns[count] = SWAP
    count += may_swap
    node.children, node.count = tree.size, count
    for left in range(count, 0, -1):
        index = _below(tree, left)
        _reset(tree.nodes[np.uint32(tree.size)], tree.open_columns[index])
        tree.open_columns[index] = tree.open_columns[np.uint32(left - 1)]
        tree.size += 1


@inlined
def _most_urgent_child(tree: Tree, node: Node) -> int:
    """Return the index of the next child that is untried, or else of the one with the highest UCT value."""
    if node.tried < node.count:
        node.tried += 1
        return int(node.children + node.tried - 1)
    # The bits of a float are nearly its logarithm, and unlike the C library's are the same on every machine.
    log2 = np.float32(np.float32(node.visits).view(np.int32) - (127 << 23)) * np.float32(2.0**-23)
    curiosity = np.sqrt(log2 * np.float32(_EXPLORATION**2 * _LN_2))
    best = 0
    for index in range(node.count):
        child = tree.nodes[np.uint32(node.children + index)]
        # Positive floats sort as their bits do, and a maximum of integers needs no branch.
        urgency = np.float32(child.mean + curiosity * child.doubt).view(np.int32)
        best = max(best, int(urgency) << 5 | index)
    return int(node.children + (best & 31))


@inlined
def _proof_by_children(tree: Tree, node: Node) -> int:
    """Return what the proofs of a node's children prove about the node itself."""
    best, settled = LOST, True
    for index in range(node.count):
        proof = tree.nodes[node.children + index].proof
        best = max(best, int(proof))
        settled &= proof != OPEN
    return WON + LOST - best if settled or best == WON else OPEN


@inlined
def _proof_by_rules(tree: Tree, empty: int, count: int) -> int:
    """Return `LOST` for a new node whose mover can win at once, `DRAWN` on a full board, and else `OPEN`.

    The move into a node never wins, since its parent would have been proven and not expanded.
    """
    wins = False
    for index in range(count):
        wins |= _would_win(tree, empty & 1, tree.open_columns[index])
    return LOST if wins else OPEN if empty else DRAWN


@inlined
def _back_up(tree: Tree, depth: int, score: float) -> None:
    """Add a simulation's score to each node on its path, and pass any proof up towards the root."""
    proof_below = False
    for level in range(depth, -1, -1):
        node = tree.nodes[tree.path[np.uint32(level)]]
        node.visits += 1
        node.points += score
        if proof_below:
            node.proof = _proof_by_children(tree, node)
        proof_below = node.proof != OPEN
        if proof_below:
            node.mean, node.doubt = (node.proof - LOST) / 2, 0
        else:
            share = np.float32(1) / np.float32(node.visits)
            node.mean, node.doubt = np.float32(node.points) * share, np.sqrt(share)
        score = 1 - score


@inlined
def _simulate(tree: Tree) -> None:
    """Descend to a leaf, play the game out from there, and back up the result."""
    tree.board = tree.start
    empty, swap_at = tree.position.empty, tree.position.swap_at
    depth = 0
    node = tree.nodes[0]
    while node.proof == OPEN and (node.visits or not depth):
        if not node.count:
            if tree.size > TREE_NODES - SIDE - 1:
                break
            _expand(tree, node, empty == swap_at)
        child = np.uint32(_most_urgent_child(tree, node))
        depth += 1
        tree.path[np.uint32(depth)] = child
        node = tree.nodes[child]
        if node.move == SWAP:
            # The players trade colours, so the board and the colour to move stay as they are.
            swap_at = -1
        else:
            _drop(tree.board, empty & 1, node.move)
            empty -= 1
    count = _list_open_columns(tree)
    if not node.visits:
        node.proof = _proof_by_rules(tree, empty, count)
    tree.deepest = max(tree.deepest, depth)
    _back_up(tree, depth, _play_out(tree, empty, count) if node.proof == OPEN else (node.proof - LOST) / 2)


def learn_rules(tree: Tree) -> int:
    """Fill in the table that says which masks of a column, row or diagonal hold a winning line."""
    position = tree.position
    line = (1 << position.connect) - 1
    for ray in range(1, 1 << max(position.width, position.height)):
        tree.holds_line[ray] = tree.holds_line[ray >> 1] or ray & line == line
    return 0


def plant(tree: Tree) -> int:
    """Begin a new tree for a position in which the player to move cannot win at once."""
    for ray in range(6 * SIDE):
        tree.start.rays[0, ray] = tree.start.rays[1, ray] = 0
    for column in range(tree.position.width):
        tree.start.heights[column] = 0
        for row in range(tree.position.heights[column]):
            _drop(tree.start, tree.position.colours[column * SIDE + row], column)
    _reset(tree.nodes[0], 0)
    tree.size, tree.deepest = 1, 0
    return 0


def grow(tree: Tree) -> int:
    """Simulate until the root has `pause_at` visits or is proven, and return its visits."""
    root = tree.nodes[0]
    while root.visits < tree.pause_at and root.proof == OPEN:
        _simulate(tree)
    return int(root.visits)


export(__name__, Tree, learn_rules, plant, grow)
