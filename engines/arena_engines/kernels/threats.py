"""What the alpha-beta kernel knows of a position: its lines, its threats, and what they are worth."""

import numpy as np

from arena_engines.kernels.export import inlined
from arena_engines.layouts import SIDE, AlphaBeta, Frame


@inlined
def foresee(search: AlphaBeta, frame: Frame, colour: int, cell: np.uint32) -> None:
    """Bring `frame` up to date for a disc that the heights include, but the states of the lines do not."""
    step = search.steps[colour, cell]
    frame.key ^= search.keys[colour, cell]
    gain = 0
    for index in range(search.count_through[cell]):
        line = search.lines_through[cell, index]
        before = search.states[line]
        after = np.uint16(before + step)
        gain += search.state_worth[after] - search.state_worth[before]
        if search.state_threatens[after]:
            _add_threat(search, frame, colour, line)
    frame.worth += gain


@inlined
def _add_threat(search: AlphaBeta, frame: Frame, colour: int, line: int) -> None:
    """Record the one empty cell of `line` as a threat of `colour`."""
    for index in range(search.position.connect):
        cell = np.uint32(search.line_starts[line] + index * search.line_strides[line])
        column, row = cell // np.uint32(SIDE), cell % np.uint32(SIDE)
        frame.threats.rows[colour, column] |= (row >= search.position.heights[column]) << row


@inlined
def step_lines(search: AlphaBeta, colour: int, cell: np.uint32, sign: int) -> None:
    """Add a disc to the states of its lines, or with a `sign` of -1 take it out."""
    step = sign * search.steps[colour, cell]
    for index in range(search.count_through[cell]):
        search.states[search.lines_through[cell, index]] += step


@inlined
def _up_to_lowest(rows: int) -> int:
    """Return the mask of the rows up to and including the lowest of `rows`, or of all rows if it is empty."""
    return rows ^ rows - 1


@inlined
def evaluate(search: AlphaBeta, frame: Frame) -> int:
    """Return how well colour 0 stands, in a position where neither colour can complete a line at once."""
    weights, own_rows = search.weights, int(search.own_rows)
    value = int(frame.worth)
    # Columns by who has the lowest threat on a row of colour 0's; `late` if colour 1 has one on its own rows.
    first = second = shared = late = 0
    for column in range(search.position.width):
        unfilled = -1 << search.position.heights[column]
        zero, one = frame.threats.rows[0, column] & unfilled, frame.threats.rows[1, column] & unfilled
        if not zero | one:
            continue
        # A threat just above the other colour's never comes due, nor does any above a certain win.
        zero, one = zero & ~(one << 1), one & ~(zero << 1)
        live = _up_to_lowest(zero & one | zero & zero << 1 | one & one << 1)
        zero, one = zero & live, one & live
        value += weights.stacked * (bool(zero & zero << 1) - bool(one & one << 1))
        value += weights.own_row * (bool(zero & own_rows) - bool(one & ~own_rows))
        value += weights.other_row * (bool(zero & ~own_rows) - bool(one & own_rows))
        decisive = _up_to_lowest(zero & own_rows | one)
        zero, one = zero & own_rows & decisive, one & decisive
        first += bool(zero & ~one)
        second += bool(one & own_rows & ~zero)
        shared += bool(zero & one)
        late |= one & ~own_rows
    # Who runs out of safe moves if no more threats are made, after Allis (1988).
    if first > second or (first == second and shared & 1):
        value += weights.zugzwang
    elif late or shared or second > first + 1:
        value -= weights.zugzwang
    return value
