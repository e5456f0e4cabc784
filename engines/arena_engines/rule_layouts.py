"""The memory of the searches that work on compiled rules. Bitboards are laid out as in `arena.games`.

A move is its index in `game.actions`, and seats count from 0.
"""

from ctypes import Structure, c_float, c_int16, c_int32, c_int64, c_uint8

POPOUT, POP10, POWERUP, ROUNDFOUR = range(4)
DROP, POP, ANVIL, WALL, DOUBLE, BOMB, PASS, TURN = range(8)
"""The kinds of move, across all four games."""
UNFINISHED, DRAW = -1, 4
"""The results of a position that nobody has won. Any other result is the number of the winning seat."""
MOST_MOVES = 128
MOST_PLIES = 100_000
DEEPEST = 128


class Position(Structure):
    """One position of any of the four games, with each seat's pieces as a bitboard."""

    _fields_ = (
        ("discs", c_int64 * 4),  # by seat
        ("sunk", c_int64 * 4),  # each seat's chips that lie in pits
        ("held", c_int64 * 4),  # by seat: discs kept, a bit for each power, or chips left
        ("filled", c_int64),
        ("empty_pits", c_int64),
        ("seat", c_int64),
        ("step", c_int64),  # what is due in the middle of a turn; 0 at its start
        ("plies", c_int64),
        ("since", c_int64),  # the first ply whose position could come again
        ("result", c_int64),
        ("key", c_int64),
    )


class Rules(Structure):
    """A game with its options, the moves played in it so far, and the position that a search starts from."""

    _fields_ = (
        ("game", c_int64),
        ("seats", c_int64),
        ("width", c_int64),  # in Round Four, the number of spokes
        ("height", c_int64),
        ("cells", c_int64),  # in Round Four, the holes on spokes
        ("bottom", c_int64),  # in Round Four, the first ring's holes on spokes
        ("area", c_int64),
        ("target", c_int64),
        ("max_moves", c_int64),
        ("kinds", c_int64 * MOST_MOVES),  # by move
        ("targets", c_int64 * MOST_MOVES),  # by move: its column's cells, its hole, or its ring's number
        # For each kind, its moves: by column from the centre out, by hole or by ring.
        ("numbers", c_int64 * 64 * 8),
        ("offsets", c_int64 * 4),  # by ring
        ("turn_masks", c_int64 * 4 * 4),
        ("holes", c_int64),
        ("behind", c_int64 * 64),  # by a hole's bit: the hole from which a turn brings a chip to it
        ("start", Position),
        ("root", Position),
        ("played", c_uint8 * MOST_PLIES),
        ("plies", c_int64),
        ("moves", c_uint8 * MOST_MOVES),  # the legal moves at the root
        ("count", c_int64),
        ("keys", c_int64 * (MOST_PLIES + 2 * DEEPEST)),  # by ply, along the game and then the search
    )


# Alpha-beta

WIN = 1_000_000
"""A win is worth this less the game's length in moves, so that its value is the same at any depth."""
DECIDED = WIN // 2
"""A value above this is a proven win, and one below its negative is a proven loss."""
REDUCTION = 2
"""A move that is not promising is first searched this many turns less deeply, and near the horizon never."""
TABLE_ENTRIES = 1 << 19


class Entry(Structure):
    """An entry of the table: the bounds and best move that a search of some depth found for a position."""

    _fields_ = (
        ("key", c_int64),
        ("lower", c_int32),
        ("upper", c_int32),
        ("depth", c_int16),
        ("move", c_int16),
    )


class Frame(Structure):
    """A position on the path that is being searched.

    Its values are for the side to move, which is the searching seat or else all the others together.
    """

    _fields_ = (
        ("position", Position),
        *(
            (name, c_int64)
            for name in ("depth", "floor", "alpha", "beta", "best", "best_move", "tried", "count")
        ),
        ("promising", c_int64),  # how many of the moves always get a full search
        ("reduced", c_int64),  # whether the current move is being searched less deeply
        ("moves", c_uint8 * MOST_MOVES),
    )


class AlphaBeta(Structure):
    """All the memory of the alpha-beta kernel: its table, the rules, its stack and its counters."""

    _fields_ = (
        ("table", Entry * TABLE_ENTRIES),
        ("rules", Rules),
        ("frames", Frame * DEEPEST),
        *((name, c_int64) for name in ("nodes", "pause_at", "ply", "salt", "guessed")),
    )


# Monte Carlo tree search

TREE_NODES = 1 << 20


class Node(Structure):
    """A position in the Monte Carlo tree, whose children form a list linked by `sibling`."""

    _fields_ = (
        ("value", c_float * 4),  # by seat, at the end of the best line so far
        ("points", c_float),  # the total score of the seat that moved here
        ("urgency", c_float),
        ("doubt", c_float),
        ("visits", c_int32),
        ("child", c_int32),  # the index of the latest child; 0 for none
        ("sibling", c_int32),
        ("proof", c_int16),  # the result with best play, or UNFINISHED until that is known
        *((name, c_uint8) for name in ("move", "mover", "tried", "count", "promising")),
    )


class Tree(Structure):
    """All the memory of the Monte Carlo kernel: its tree, the rules, and the position of a simulation."""

    _fields_ = (
        ("nodes", Node * TREE_NODES),
        ("rules", Rules),
        ("position", Position),
        ("moves", c_uint8 * MOST_MOVES),
        ("path", c_int32 * DEEPEST),
        *((name, c_int64) for name in ("size", "deepest", "pause_at")),
    )
