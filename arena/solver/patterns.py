"""What can be read off a board without searching. Bitboards are laid out as in `arena.games.grid`."""

from arena.solver.context import (
    BOTTOM,
    CELLS,
    CENTRAL_ONES,
    CENTRAL_TWOS,
    CONNECT,
    GUARDS,
    HEIGHT,
    TOP_PARITY,
)
from arena.solver.lanes import Lanes, Pointer, any_lane, count_bits, inlined, mask, spread


@inlined
def playable(context: Pointer, filled: Lanes) -> Lanes:
    """Return the cell on which a disc would land in each column that is not full."""
    return (filled << 1 | mask(context, BOTTOM, filled)) & ~filled & mask(context, CELLS, filled)


@inlined
def _gaps_in_fours(discs: Lanes, step: int) -> Lanes:
    one_before, one_after = discs << step, discs >> step
    two_before, two_after = (one_before & discs) << step, (one_after & discs) >> step
    return two_before & (two_before << step | one_after) | two_after & (two_after >> step | one_before)


@inlined
def threats(context: Pointer, discs: Lanes, filled: Lanes) -> Lanes:
    """Return the empty cells that would complete a line of `discs`."""
    stride, connect = context[HEIGHT] + 1, context[CONNECT]
    if connect == 4:
        gaps = discs << 1 & discs << 2 & discs << 3 | _gaps_in_fours(discs, stride)
        gaps = gaps | _gaps_in_fours(discs, stride - 1) | _gaps_in_fours(discs, stride + 1)
    else:
        gaps = discs & 0
        for step in (1, stride - 1, stride, stride + 1):
            run_before = ~(discs & 0)
            for length_before in range(connect):
                run_after = ~(discs & 0)
                for _ in range(connect - 1 - length_before):
                    run_after = (run_after & discs) >> step
                gaps = gaps | run_before & run_after
                run_before = (run_before & discs) << step
    return gaps & ~filled & mask(context, CELLS, discs)


@inlined
def safe_moves(drops: Lanes, danger: Lanes) -> Lanes:
    """Return the drops after which the other player, whose threats are `danger`, cannot win at once."""
    forced = drops & danger
    return (forced | drops & (forced == 0)) & ((forced & forced - 1) == 0) & ~(danger >> 1)


@inlined
def _above(context: Pointer, cells: Lanes) -> Lanes:
    """Return, in each column, every cell above the lowest of `cells`."""
    return (mask(context, GUARDS, cells) - cells ^ cells) & mask(context, CELLS, cells)


@inlined
def _fours(discs: Lanes, step: int) -> Lanes:
    """Return the first cell of each line of four `discs` whose cells are `step` bits apart."""
    pairs = discs & discs >> step
    return pairs & pairs >> 2 * step


@inlined
def useful_lines(context: Pointer, mover: int, waiter: int, drops: Lanes) -> Lanes:
    """Count the lines of four, vertical ones apart, that each drop closes to the waiter or gives the mover a
    first or second disc in.
    """
    count = spread(0)
    height = context[HEIGHT]
    for step in (height, height + 1, height + 2):
        either, both = mover | mover >> step, mover & mover >> step
        two_or_more = either & either >> 2 * step | both | both >> 2 * step
        lines = _fours(mask(context, CELLS, drops) ^ waiter, step) & ~two_or_more | _fours(
            mask(context, CELLS, drops) ^ mover, step
        )
        starts = drops | drops >> step
        count = count + count_bits((starts | starts >> 2 * step) & lines)
    return count


@inlined
def centrality(context: Pointer, drops: Lanes) -> Lanes:
    """Return how central each drop is, from 0 at the edges to 3 in the middle."""
    return (drops & mask(context, CENTRAL_TWOS, drops) != 0) & 2 | (
        drops & mask(context, CENTRAL_ONES, drops) != 0
    ) & 1


@inlined
def follow_up(context: Pointer, own: Lanes, filled: Lanes, own_threats: Lanes, empties: int) -> Lanes:
    """Return one more than a score that the player who has just moved is sure of, or 0 if none is sure.

    The player answers every drop in the same column, and so claims the cells of the top row's parity. Columns
    where such a cell is playable already come in pairs: a drop in one is answered in another, and all those
    cells are counted as the opponent's. If the opponent's share holds no line that could be finished in time,
    the player cannot lose; if the player's own share holds one, the player wins.

    That takes an even number of empty cells. With an odd number it takes a threat of the other parity: the
    odd number of cells above it are never played, and in its column the player claims that parity instead.
    """
    empty = ~filled & mask(context, CELLS, own)
    later = empty & ~playable(context, filled)
    claimed = later & mask(context, TOP_PARITY, own)
    applies = spread(-1)
    if empties & 1:
        candidates = own_threats & later & ~claimed
        if not any_lane(candidates):
            return spread(0)
        applies = candidates != 0
        guard = ~(mask(context, GUARDS, own) - (candidates & 0 - candidates)) & mask(context, GUARDS, own)
        claimed = claimed ^ later & guard - (guard >> context[HEIGHT])
    never_played = _above(context, own_threats & claimed)
    ours = own | claimed
    theirs = (ours | never_played) ^ mask(context, CELLS, own)
    our_lines, their_lines = own & 0, _fours(theirs, 1)
    height = context[HEIGHT]
    for step in (height, height + 1, height + 2):
        lines = _fours(ours, step)
        our_lines = our_lines | lines
        their_lines = their_lines | _fours(theirs, step) & ~_above(context, lines)
    holds = applies & (their_lines == 0)
    return holds & ((our_lines != 0) & (count_bits(never_played) >> 1) + 1) + 1
