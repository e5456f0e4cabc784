"""The alpha-beta kernel for Connect Four and Five-in-a-Row: a principal variation search.

Its stack is explicit, so that it can pause at any node.
"""

import numpy as np

from arena_engines.kernels.export import export, inlined
from arena_engines.kernels.threats import evaluate, foresee, step_lines
from arena_engines.layouts import (
    CELLS,
    FULL,
    REDUCED,
    SCOUT,
    SIDE,
    TABLE_ENTRIES,
    UNBOUNDED,
    WIN,
    AlphaBeta,
    Frame,
    Transposition,
)

_UNSETTLED = 1 << 20
_MOST_HISTORY = 1 << 24


@inlined
def _top_cell(search: AlphaBeta, column: int) -> np.uint32:
    return np.uint32(column * SIDE + search.position.heights[column] - 1)


@inlined
def _entry(search: AlphaBeta, frame: Frame) -> Transposition:
    entry: Transposition = search.table[frame.key & np.uint64(TABLE_ENTRIES - 1)]
    return entry


@inlined
def _order_moves(search: AlphaBeta, frame: Frame, columns: int, first: int) -> None:
    """List in `frame` the columns of the mask `columns`: `first`, and then the rest by their history."""
    colour = search.position.empty & 1
    frame.count = 0
    for column in range(search.position.width):
        if columns >> column & 1:
            cell = np.uint32(_top_cell(search, column) + 1)
            rank = 2 * _MOST_HISTORY if column == first else search.history[colour, cell]
            place = frame.count
            while place > 0 and frame.ranks[place - 1] < rank:
                frame.moves[place], frame.ranks[place] = frame.moves[place - 1], frame.ranks[place - 1]
                place -= 1
            frame.moves[place], frame.ranks[place] = column, rank
            frame.count += 1


@inlined
def _open(search: AlphaBeta, frame: Frame) -> int:
    """Return the value of a position that needs no search.

    Otherwise list its moves and return `_UNSETTLED`.
    """
    position = search.position
    empty, colour = position.empty, position.empty & 1
    wins = forced = safe = 0
    for column in range(position.width):
        row = position.heights[column]
        danger = int(frame.threats.rows[1 - colour, column]) >> row
        wins |= int(frame.threats.rows[colour, column]) >> row
        forced |= (danger & 1) << column
        safe |= int((row < position.height) & (danger & 2 == 0)) << column
    if wins & 1:
        return int(WIN + empty - 1)
    if forced:
        safe &= 0 if forced & forced - 1 else forced
    if empty and not safe:
        return int(-(WIN + empty - 2))
    if empty <= 2:
        return 0
    if forced:
        frame.depth += 1
    if frame.depth <= 0:
        return int(max(-WIN // 2, min(evaluate(search, frame), WIN // 2)) * (1 - 2 * colour))
    frame.depth = min(frame.depth, empty)
    entry, first = _entry(search, frame), -1
    if entry.key == frame.key ^ search.salt:
        first = entry.move
        if entry.depth >= frame.depth:
            if entry.lower >= frame.beta or entry.lower == entry.upper:
                return int(entry.lower)
            if entry.upper <= frame.alpha:
                return int(entry.upper)
    _order_moves(search, frame, safe, first)
    frame.floor, frame.best, frame.tried, frame.stage = frame.alpha, -UNBOUNDED, 0, FULL
    return _UNSETTLED


@inlined
def _take_back(search: AlphaBeta, column: int) -> None:
    search.position.heights[column] -= 1
    search.position.empty += 1


@inlined
def _try_move(search: AlphaBeta, frame: Frame, child: Frame) -> int:
    """Return the value of the frame's current move to the opponent, or make it and return `_UNSETTLED`."""
    column, colour = frame.moves[frame.tried], search.position.empty & 1
    search.nodes += 1
    search.position.heights[column] += 1
    search.position.empty -= 1
    child.threats = frame.threats
    child.key, child.worth = frame.key, frame.worth
    foresee(search, child, colour, _top_cell(search, column))
    # Two plies less, since the evaluation favours whoever moved last.
    child.depth = frame.depth - (3 if frame.stage == REDUCED else 1)
    child.alpha, child.beta = -(frame.beta if frame.stage == FULL else frame.alpha + 1), -frame.alpha
    value = _open(search, child)
    if value == _UNSETTLED:
        step_lines(search, colour, _top_cell(search, column), 1)
    else:
        _take_back(search, column)
    return value


@inlined
def _absorb(search: AlphaBeta, frame: Frame, value: int) -> None:
    """Take in the value of the frame's current move, and decide what to search next."""
    if value > frame.alpha and (frame.stage == REDUCED or (frame.stage == SCOUT and value < frame.beta)):
        frame.stage += 1
        return
    if value > frame.best:
        frame.best, frame.best_move = value, frame.moves[frame.tried]
        frame.alpha = max(frame.alpha, value)
    frame.tried += 1
    # A search to the end of the game is never reduced, so that its result is exact.
    if frame.tried >= search.reduce_after and search.reduce_from <= frame.depth < search.position.empty:
        frame.stage = REDUCED
    else:
        frame.stage = SCOUT if frame.depth > 1 else FULL


@inlined
def _remember(search: AlphaBeta, frame: Frame) -> None:
    """Store a finished frame in the table, and after a cut-off update the history that orders moves."""
    entry = _entry(search, frame)
    entry.key, entry.depth, entry.move = frame.key ^ search.salt, frame.depth, frame.best_move
    entry.lower = frame.best if frame.best > frame.floor else -UNBOUNDED
    entry.upper = frame.best if frame.best < frame.beta else UNBOUNDED
    if frame.best >= frame.beta:
        history = search.history[search.position.empty & 1]
        for index in range(frame.tried):
            cell = np.uint32(_top_cell(search, frame.moves[index]) + 1)
            change = frame.tried - 1 if index == frame.tried - 1 else -1
            history[cell] = max(-_MOST_HISTORY, min(history[cell] + change * frame.depth, _MOST_HISTORY))


def set_root(search: AlphaBeta) -> int:
    """Work out the first frame and the states of the lines from the position."""
    root = search.frames[0]
    search.ply = search.nodes = root.key = root.worth = 0
    for line in range(search.line_count):
        search.states[line] = search.blank_states[line]
        root.worth += search.state_worth[search.states[line]]
    for index in range(CELLS):
        search.history[0, index] = search.history[1, index] = search.count_through[index]
    for column in range(SIDE):
        root.threats.rows[0, column] = root.threats.rows[1, column] = 0
    for column in range(search.position.width):
        for row in range(search.position.heights[column]):
            cell = np.uint32(column * SIDE + row)
            colour = search.position.colours[cell] & 1
            foresee(search, root, colour, cell)
            step_lines(search, colour, cell, 1)
    return 0


def advance(search: AlphaBeta) -> int:
    """Search the first frame's moves until `pause_at` nodes. Return 1 if they are done, and 0 on a pause."""
    while True:
        frame = search.frames[np.uint32(search.ply)]
        if frame.tried < frame.count and frame.best < frame.beta:
            if search.nodes >= search.pause_at:
                return 0
            value = _try_move(search, frame, search.frames[np.uint32(search.ply + 1)])
            if value == _UNSETTLED:
                search.ply += 1
                continue
        elif search.ply:
            _remember(search, frame)
            value = frame.best
            search.ply -= 1
            frame = search.frames[np.uint32(search.ply)]
            column = frame.moves[frame.tried]
            step_lines(search, 1 - search.position.empty & 1, _top_cell(search, column), -1)
            _take_back(search, column)
        else:
            return 1
        _absorb(search, frame, -value)


export(__name__, AlphaBeta, set_root, advance)
