"""The compiled rules of PopOut, Pop 10 and Power Up, for lines of four on a board that fits 63 bits.

Each game has the four functions that `kernels/rules.py` describes.
"""

from typing import Any

from arena.solver.lanes import bits_in
from arena_engines.kernels.export import inlined
from arena_engines.rule_layouts import (
    ANVIL,
    BOMB,
    DOUBLE,
    DRAW,
    DROP,
    PASS,
    POP,
    UNFINISHED,
    WALL,
    Position,
    Rules,
)
from arena_engines.weights import (
    ANVIL_IN_HAND,
    BOMB_IN_HAND,
    BOTTOM_DISC,
    DOUBLE_IN_HAND,
    KEPT_DISC,
    WALL_IN_HAND,
)

_POP_AGAIN = 1
"""The `step` of a Pop 10 position in which the mover has kept a disc and pops again.

A higher `step` means that a disc is in hand, and is the mask of its column, shifted up by one bit.
"""


@inlined
def _steps(rules: Rules) -> tuple[int, int, int, int]:
    """Return how many bits apart neighbouring cells are, in each of the four directions of a line."""
    return 1, rules.height, rules.height + 1, rules.height + 2


@inlined
def in_lines(rules: Rules, discs: int) -> int:
    """Return those of `discs` that are part of a line of four."""
    cells = 0
    for step in _steps(rules):
        pairs = discs & discs >> step
        starts = pairs & pairs >> 2 * step
        pairs = starts | starts << step
        cells |= pairs | pairs << 2 * step
    return cells


@inlined
def gaps_of(rules: Rules, discs: int) -> int:
    """Return the cells at which one more disc would make a line with `discs`."""
    gaps = 0
    for step in _steps(rules):
        before, after = discs << step, discs >> step
        two_before, two_after = (before & discs) << step, (after & discs) >> step
        gaps |= two_before & (two_before << step | after) | two_after & (two_after >> step | before)
    return int(gaps & rules.cells & ~discs)


@inlined
def landing_cells(rules: Rules, filled: int) -> int:
    """Return the cell on which a disc would land in each column that is not full."""
    return int((filled + rules.bottom) & rules.cells)


@inlined
def _drop(rules: Rules, position: Position, column: int) -> None:
    disc = landing_cells(rules, position.filled) & column
    position.filled |= disc
    position.discs[position.seat] |= disc


@inlined
def fallen(discs: int, column: int) -> int:
    """Return where `discs` lie after the bottom disc of `column` has been popped."""
    return discs & ~column | (discs & column) >> 1 & column


@inlined
def _pop(position: Position, column: int) -> None:
    for seat in range(2):
        position.discs[seat] = fallen(position.discs[seat], column)
    position.filled = position.discs[0] | position.discs[1]


@inlined
def _add(rules: Rules, moves: Any, count: int, kind: int, cells: int) -> int:
    """Append to `moves` the move of that `kind` in each column that has one of `cells`.

    Return the new count.
    """
    for place in range(rules.width if cells else 0):
        moves[count] = move = rules.numbers[kind, place]
        count += rules.targets[move] & cells != 0
    return count


@inlined
def _judge_lines(rules: Rules, position: Position) -> None:
    """Give the game to the mover if they have a line, or else to the opponent if they have one."""
    if in_lines(rules, position.discs[position.seat]):
        position.result = position.seat
    elif in_lines(rules, position.discs[1 - position.seat]):
        position.result = 1 - position.seat


@inlined
def _prospects(rules: Rules, position: Position, seat: int) -> int:
    """Return the worth of a seat's threats, and of the lines that it can still complete."""
    own, free, value = position.discs[seat], rules.cells & ~position.discs[1 - seat], 0
    for step in _steps(rules):
        pairs = free & free >> step
        lines = pairs & pairs >> 2 * step
        either, both = own | own >> step, own & own >> step
        value += bits_in(lines & (either | either >> 2 * step))
        value += 4 * bits_in(lines & (either & either >> 2 * step | both | both >> 2 * step))
    return int(value + 24 * bits_in(gaps_of(rules, own) & ~position.filled))


@inlined
def drop_wins(rules: Rules, position: Position) -> bool:
    """Return whether the seat to move can complete a line with one drop."""
    return gaps_of(rules, position.discs[position.seat]) & landing_cells(rules, position.filled) != 0


# PopOut


@inlined
def popout_moves(rules: Rules, position: Position, moves: Any) -> tuple[int, int]:
    landing = landing_cells(rules, position.filled)
    count = _add(rules, moves, 0, DROP, landing)
    count = _add(rules, moves, count, POP, position.discs[position.seat] & rules.bottom)
    moves[count] = rules.numbers[PASS, 0]
    count += landing == 0
    return count, count


@inlined
def popout_play(rules: Rules, position: Position, move: int) -> None:
    if rules.kinds[move] == DROP:
        _drop(rules, position, rules.targets[move])
    elif rules.kinds[move] == POP:
        _pop(position, rules.targets[move])
    else:
        position.result = DRAW
    _judge_lines(rules, position)
    position.seat ^= 1


@inlined
def popout_worth(rules: Rules, position: Position, seat: int) -> int:
    """Value a seat's lines, its threats and its discs in the bottom row, which can make a column fall."""
    return int(_prospects(rules, position, seat) + BOTTOM_DISC * bits_in(position.discs[seat] & rules.bottom))


# Pop 10


@inlined
def pop10_moves(rules: Rules, position: Position, moves: Any) -> tuple[int, int]:
    landing, own = landing_cells(rules, position.filled), position.discs[position.seat]
    if position.step > _POP_AGAIN:
        elsewhere = landing & ~(position.step >> 1)
        count = _add(rules, moves, 0, DROP, elsewhere if elsewhere else landing)
    elif position.plies < rules.area:
        count = _add(rules, moves, 0, DROP, landing & rules.bottom << position.plies // rules.width)
    else:
        kept = in_lines(rules, own)
        count = _add(rules, moves, 0, POP, own & rules.bottom & kept)
        count = _add(rules, moves, count, POP, own & rules.bottom & ~kept)
        moves[count] = rules.numbers[PASS, 0]
        count += count == 0
    return count, count


@inlined
def pop10_play(rules: Rules, position: Position, move: int) -> None:
    column, seat = rules.targets[move], position.seat
    if rules.kinds[move] != POP:
        _drop(rules, position, column)
        position.step = 0
        position.seat ^= 1
    elif in_lines(rules, position.discs[seat]) & column & rules.bottom:
        _pop(position, column)
        position.step = _POP_AGAIN
        position.held[seat] += 1
        if position.held[seat] == rules.target:
            position.result = seat
    else:
        _pop(position, column)
        position.step = column << 1
    if position.step == _POP_AGAIN or position.plies <= rules.area:
        position.since = position.plies


@inlined
def pop10_wins(rules: Rules, position: Position) -> bool:
    may_pop = position.step <= _POP_AGAIN and position.plies >= rules.area
    is_last = position.held[position.seat] == rules.target - 1
    return bool(may_pop and is_last and in_lines(rules, position.discs[position.seat]) & rules.bottom != 0)


@inlined
def pop10_worth(rules: Rules, position: Position, seat: int) -> int:
    """Value a seat's kept discs, its discs in lines (most of all at the bottom) and lines one disc short."""
    lined = in_lines(rules, position.discs[seat])
    pops_next = (position.seat == seat) == (position.step <= _POP_AGAIN) and position.plies >= rules.area
    ready = bits_in(lined & rules.bottom)
    value = KEPT_DISC * position.held[seat] + 3 * bits_in(lined) + 10 * ready + 35 * (pops_next and ready > 0)
    return int(value + 4 * bits_in(gaps_of(rules, position.discs[seat])))


# Power Up


@inlined
def _second_steps(rules: Rules, position: Position) -> int:
    """Return the cells on which the mover may drop now or, after a bomb, the cells that it may pop."""
    if position.step == BOMB:
        return int(position.discs[1 - position.seat] & rules.bottom)
    landing = landing_cells(rules, position.filled)
    return landing & ~gaps_of(rules, position.discs[position.seat]) if position.step == WALL else landing


@inlined
def powerup_moves(rules: Rules, position: Position, moves: Any) -> tuple[int, int]:
    cells = _second_steps(rules, position)
    count = promising = _add(rules, moves, 0, POP if position.step == BOMB else DROP, cells)
    for power in (DOUBLE, BOMB, ANVIL, WALL):
        if not position.step and position.held[position.seat] >> power & 1:
            barred = gaps_of(rules, position.discs[position.seat]) if power == WALL else 0
            count = _add(rules, moves, count, power, cells & ~barred)
    return count, promising


@inlined
def powerup_play(rules: Rules, position: Position, move: int) -> None:
    kind, column = rules.kinds[move], rules.targets[move]
    if kind == ANVIL:
        position.discs[0] &= ~column
        position.discs[1] &= ~column
        position.filled &= ~column
    if kind == POP:
        _pop(position, column)
    else:
        _drop(rules, position, column)
    position.held[position.seat] &= ~(1 << kind)
    _judge_lines(rules, position)
    position.step = kind if kind >= WALL else 0
    if not position.step or position.result != UNFINISHED or not _second_steps(rules, position):
        position.step = 0
        position.seat ^= 1
        if position.result == UNFINISHED and position.filled == rules.cells:
            position.result = DRAW
    position.since = position.plies


@inlined
def powerup_wins(rules: Rules, position: Position) -> bool:
    """Return whether the seat to move can win by a drop, or by the two drops of a double."""
    if position.step in (WALL, BOMB):
        return False
    own, left = position.discs[position.seat], landing_cells(rules, position.filled)
    if drop_wins(rules, position):
        return True
    while left and not position.step and position.held[position.seat] >> DOUBLE & 1:
        disc = left & -left
        if gaps_of(rules, own | disc) & landing_cells(rules, position.filled | disc):
            return True
        left ^= disc
    return False


@inlined
def powerup_worth(rules: Rules, position: Position, seat: int) -> int:
    held = position.held[seat]
    in_hand = ANVIL_IN_HAND * (held >> ANVIL & 1) + WALL_IN_HAND * (held >> WALL & 1)
    in_hand += DOUBLE_IN_HAND * (held >> DOUBLE & 1) + BOMB_IN_HAND * (held >> BOMB & 1)
    return int(_prospects(rules, position, seat) + in_hand)
