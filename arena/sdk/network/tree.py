"""The memory that a network's search shares with its kernel, `arena_engines.kernels.puct`.

A move is its index in `game.actions`, and seats count from 0.
"""

from ctypes import Structure, c_double, c_float, c_int32, c_int64, c_uint8

MOST_NODES, MOST_EDGES = 1 << 21, 1 << 24
LARGEST_BATCH = 128
REHEARSALS_A_LEAF = 2
MOST_PRIORS = 1 << 20
"""A batch has at most this many numbers in its policies."""
WAITING, OPEN, FINAL = range(3)
"""A node waits for the network, or has its moves, or ends the game."""


class Edge(Structure):
    _fields_ = (("prior", c_float), ("move", c_int32), ("child", c_int32))


class Node(Structure):
    """A position in the tree. The first `tried` of its edges have a child, and the next is the likeliest."""

    _fields_ = (
        ("total", c_double),  # the sum of the shares of the seat that moved here
        ("own", c_double),  # the same for the seat to move
        ("scores", c_float * 4),  # by seat: the result, or what the network expects
        ("visits", c_int32),
        *((name, c_int32) for name in ("status", "seat", "parent", "move", "first", "count", "tried")),
    )


class Tree(Structure):
    """All the memory of the kernel: the tree, the constants, and the batch of leaves to be evaluated."""

    _fields_ = (
        *((name, c_double) for name in ("cpuct", "fpu", "temperature")),
        *((name, c_int64) for name in ("seats", "actions", "size", "edge_count")),
        ("wanted", c_int64),  # how many leaves the next batch should have
        ("budget", c_int64),  # the most simulations in all
        ("gathered", c_int64),  # how many leaves the batch has, which are the newest nodes
        (
            "rehearsed",
            c_int32 * (REHEARSALS_A_LEAF * LARGEST_BATCH),
        ),  # the leaves of the simulations to take back
        ("sides", c_int32 * 4),  # by the seat to move: the seat whose share comes first
        # The kernel writes these for each leaf.
        ("parents", c_int32 * LARGEST_BATCH),
        ("moves", c_int32 * LARGEST_BATCH),
        # Python writes these for each leaf. A mover is -1 where the game has ended.
        ("movers", c_int32 * LARGEST_BATCH),
        ("scores", c_float * (4 * LARGEST_BATCH)),
        # Python writes these for each leaf that has not ended, with no gaps.
        ("shares", c_float * (4 * LARGEST_BATCH)),
        ("logits", c_float * MOST_PRIORS),
        ("legal", c_uint8 * MOST_PRIORS),
        ("nodes", Node * MOST_NODES),
        ("edges", Edge * MOST_EDGES),
    )
