"""The memory of the search for forced wins over compiled rules."""

from ctypes import Structure, c_int16, c_int64, c_uint8

from arena_engines.rule_layouts import DEEPEST, MOST_MOVES, MOST_PLIES, Position, Rules

WON, OPEN, NEVER, UNSETTLED = range(4)
"""The attacker can force a win in the moves left, cannot in those, or never can; or the search goes on."""
TABLE_ENTRIES = 1 << 18


class Finding(Structure):
    """An entry of the table: what searches have proven of one position, for one attacker."""

    _fields_ = (
        ("key", c_int64),
        ("won_in", c_int16),  # a win can be forced within this many moves
        ("safe_for", c_int16),  # none can within this many
        ("move", c_int16),  # the move that last settled the position, or -1
        ("unused", c_int16),
    )


class Goal(Structure):
    """A position on the path that is being searched."""

    _fields_ = (
        ("position", Position),
        ("plies", c_int64),  # the moves that are left for a win
        ("slot", c_int64),  # its key in the table, or 0 if it is too near the horizon to have one
        ("outcome", c_int64),  # what the moves tried so far have shown
        ("loops_to", c_int64),  # the earliest ply of the path whose repetition `outcome` relies on
        ("tried", c_int64),
        ("count", c_int64),  # how many moves there are to try, or -1 once the last one tried has settled it
        ("moves", c_uint8 * MOST_MOVES),
    )


class Proof(Structure):
    """All the memory of the kernel: its table, the rules, the game so far, the question and the stack."""

    _fields_ = (
        ("table", Finding * TABLE_ENTRIES),
        ("killers", c_int64 * DEEPEST * 4),  # by attacker and ply: the move that last settled a position
        ("rules", Rules),
        ("line", Position * (MOST_PLIES + 1)),  # by ply, the positions of the game
        ("is_repeat", c_uint8 * (MOST_PLIES + 1)),  # by ply, whether the game had that position before
        ("known", c_int64),  # how many of the game's moves `line` already follows
        ("barred", c_int64 * MOST_PLIES),  # the keys of the positions that would draw if they came again
        ("barred_count", c_int64),
        ("barred_key", c_int64),  # a hash of all of those
        ("attacker", c_int64),
        ("plies", c_int64),
        ("goals", Goal * DEEPEST),
        ("ply", c_int64),  # the index of the goal being searched, or -1 if the question is new
        ("nodes", c_int64),
        ("pause_at", c_int64),
    )
