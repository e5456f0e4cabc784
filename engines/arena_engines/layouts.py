"""The memory that Python shares with the kernels for Connect Four and Five-in-a-Row.

A *colour* names a player by the number of empty cells at their turn: 0 if it is even, else 1. That, and not
the seat, decides who gets which cells as a board fills. Cell (column, row) is number `column * SIDE + row`.
"""

from ctypes import (
    Structure,
    c_double,
    c_float,
    c_int16,
    c_int32,
    c_int64,
    c_uint8,
    c_uint16,
    c_uint32,
    c_uint64,
)

SIDE = 20
"""The most rows or columns that a board can have, and so the most discs in a line."""
CELLS = SIDE * SIDE
SWAP = SIDE
"""The number of the swap rule's move. Every other move is numbered by its column."""


class Position(Structure):
    """The size of the board, the height of each column, and the colour of each disc."""

    _fields_ = (
        ("width", c_int64),
        ("height", c_int64),
        ("connect", c_int64),
        ("empty", c_int64),
        ("swap_at", c_int64),
        ("heights", c_uint8 * SIDE),
        ("colours", c_uint8 * CELLS),
    )
    swap_at: int
    """The number of empty cells at which the player to move may swap; -1 if that cannot happen any more."""


# Alpha-beta

WIN = 30_000
"""A win is worth this plus the cells left empty, so that its value is the same at any depth of a search."""
UNBOUNDED = WIN + CELLS + 1
TABLE_ENTRIES = 1 << 20
LINE_STATES = 2 * (SIDE + 1) ** 3
REDUCED, SCOUT, FULL = range(3)
"""The stages of a move's search: a shallower null window, a null window, and then the whole window."""


class Threats(Structure):
    """For each colour and column, a bit for each row that would complete a line.

    A cell keeps its bit when it is filled.
    """

    _fields_ = (("rows", c_uint32 * SIDE * 2),)


class Frame(Structure):
    """A position on the path that is being searched. Values are from the view of its player to move."""

    _fields_ = (
        ("threats", Threats),
        ("key", c_uint64),
        ("worth", c_int64),  # what all the lines together are worth to colour 0
        ("depth", c_int64),
        ("floor", c_int64),  # alpha as it was given
        ("alpha", c_int64),
        ("beta", c_int64),
        ("best", c_int64),
        ("best_move", c_int64),
        ("stage", c_int64),  # how thoroughly the current move is being searched
        ("tried", c_int64),
        ("count", c_int64),
        ("moves", c_uint8 * SIDE),
        ("ranks", c_int32 * SIDE),
    )


class Transposition(Structure):
    """An entry of the table: the bounds and best move that a search of some depth found for a position."""

    _fields_ = (
        ("key", c_uint64),
        ("lower", c_int16),
        ("upper", c_int16),
        ("depth", c_int16),
        ("move", c_int16),
    )


class ThreatWeights(Structure):
    """What the evaluation gives for each kind of threat. `line_tables.Weights` has the values."""

    _fields_ = (("own_row", c_int64), ("other_row", c_int64), ("stacked", c_int64), ("zugzwang", c_int64))


class AlphaBeta(Structure):
    """All the memory of the alpha-beta kernel: its table, its stack and the tables of its evaluation."""

    _fields_ = (
        ("table", Transposition * TABLE_ENTRIES),
        ("position", Position),
        ("nodes", c_int64),
        ("pause_at", c_int64),
        ("ply", c_int64),
        ("reduce_after", c_int64),  # moves after this many are first searched less deeply
        ("reduce_from", c_int64),  # the least depth at which they are
        ("salt", c_uint64),  # differs by game, so that the table never needs clearing
        ("frames", Frame * (CELLS + 2)),
        ("history", c_int32 * CELLS * 2),
        ("keys", c_uint64 * CELLS * 2),
        ("weights", ThreatWeights),
        ("own_rows", c_uint32),  # the rows that fall to colour 0 once the other columns are full
        # A line's state is one number, which a disc raises by a step; see `line_tables`.
        ("line_count", c_int64),
        ("blank_states", c_uint16 * (4 * CELLS)),
        ("states", c_uint16 * (4 * CELLS)),
        ("steps", c_uint16 * CELLS * 2),
        ("state_worth", c_int16 * LINE_STATES),
        ("state_threatens", c_uint8 * LINE_STATES),
        ("line_starts", c_uint16 * (4 * CELLS)),
        ("line_strides", c_uint16 * (4 * CELLS)),
        ("lines_through", c_uint16 * (2 * SIDE) * CELLS),
        ("count_through", c_uint8 * CELLS),
    )


# Monte Carlo tree search

TREE_NODES = 1 << 21
OPEN, LOST, DRAWN, WON = range(4)
"""What is proven about a node, for the player who moved into it. `OPEN` means that nothing is."""


class Node(Structure):
    """A position in the Monte Carlo tree. Its scores are for the player who moved into it."""

    _fields_ = (
        ("mean", c_float),
        ("doubt", c_float),  # 1 / sqrt(visits), or 0 once proven
        ("visits", c_int64),
        ("points", c_double),
        ("children", c_uint32),  # the index of the first child; the rest follow it
        ("count", c_uint8),
        ("tried", c_uint8),
        ("move", c_uint8),
        ("proof", c_uint8),
    )


class Board(Structure):
    """The columns' heights, and each colour's discs as a bit mask for each column, row and diagonal."""

    _fields_ = (("rays", c_uint32 * (6 * SIDE) * 2), ("heights", c_uint8 * 32))


class Tree(Structure):
    """All the memory of the Monte Carlo kernel: its tree, and the board on which it simulates."""

    _fields_ = (
        ("nodes", Node * TREE_NODES),
        ("start", Board),
        ("board", Board),
        ("position", Position),
        ("size", c_int64),
        ("deepest", c_int64),
        ("pause_at", c_int64),
        ("random", c_uint64),
        ("path", c_uint32 * (CELLS + 2)),
        ("open_columns", c_uint8 * (SIDE + 1)),
        ("holds_line", c_uint8 * (1 << SIDE)),  # whether each bit mask of a ray contains a winning line
    )
