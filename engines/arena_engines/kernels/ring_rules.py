"""The compiled rules of Round Four, on rings that fit 63 bits, as `kernels/rules.py` describes them."""

from typing import Any

from arena.solver.lanes import bits_in
from arena_engines.kernels.export import inlined
from arena_engines.rule_layouts import DROP, TURN, UNFINISHED, Position, Rules
from arena_engines.weights import PLACED_CHIPS, PROMISING_HOLES, SHOWN_CHIPS, UNBLOCKED_CHIPS


@inlined
def shown_chips(position: Position, seat: int) -> int:
    """Return a seat's chips that can be seen: those on top, and those in pits that nothing covers."""
    return int(position.discs[seat] | position.sunk[seat] & ~position.filled)


@inlined
def at_least(rules: Rules, chips: int) -> tuple[int, int, int, int]:
    """Return four masks of the spokes that hold at least one, two, three and four of `chips`."""
    a, b = chips & rules.bottom, chips >> rules.offsets[1] & rules.bottom
    c, d = chips >> rules.offsets[2] & rules.bottom, chips >> rules.offsets[3] & rules.bottom
    inner, outer = a | b, c | d
    return inner | outer, inner & outer | a & b | c & d, a & b & outer | c & d & inner, a & b & c & d


@inlined
def along(rules: Rules, spokes: int) -> int:
    """Return the holes of `spokes` in all four rings."""
    return int(spokes | spokes << rules.offsets[1] | spokes << rules.offsets[2] | spokes << rules.offsets[3])


@inlined
def turned(rules: Rules, chips: int, ring: int) -> int:
    """Return where `chips` lie after `ring` has been turned by one click."""
    masks = rules.turn_masks[ring]
    between, before_spokes, last, size = masks[0], masks[1], masks[2], masks[3]
    moved = (chips & between) << rules.width | (chips & before_spokes) >> size - rules.width << 1
    return int(chips & ~(between | before_spokes | last) | moved | (chips & last) >> size - 1)


@inlined
def roundfour_moves(rules: Rules, position: Position, moves: Any) -> tuple[int, int]:
    return roundfour_moves_among(rules, position, moves, rules.holes, position.seat)


@inlined
def roundfour_moves_among(
    rules: Rules, position: Position, moves: Any, among: int, loner: int
) -> tuple[int, int]:
    """List first the holes that stop or build the longest spokes, then the turns, then the other holes.

    Holes that are not in `among` are left out. All the seats but `loner` are allies, who stop only that one.
    """
    own = shown_chips(position, position.seat)
    ones, twos, _, _ = at_least(rules, own)
    build_one, build_two = along(rules, ones) & ~own, along(rules, twos) & ~own
    stop_one = stop_two = stop_three = 0
    for rival in range(rules.seats):
        if (rival == loner) != (position.seat == loner):
            shown = shown_chips(position, rival)
            _, twos, threes, _ = at_least(rules, shown)
            stop_one |= shown & rules.cells
            stop_two |= along(rules, twos) & shown
            stop_three |= along(rules, threes) & ~position.empty_pits
    free, count = among & ~position.filled if position.held[position.seat] else 0, 0
    for tier in (stop_three, build_two, stop_two & build_one, stop_two, build_one, stop_one, rules.cells):
        holes = tier & free
        while holes and count < PROMISING_HOLES:
            moves[count] = rules.numbers[DROP, bits_in((holes & -holes) - 1)]
            free ^= holes & -holes
            holes &= holes - 1
            count += 1
    for ring in range(4):
        moves[count + ring] = rules.numbers[TURN, ring]
    count = promising = count + 4
    while free:
        moves[count] = rules.numbers[DROP, bits_in((free & -free) - 1)]
        free &= free - 1
        count += 1
    return count, promising


@inlined
def roundfour_play(rules: Rules, position: Position, move: int) -> None:
    seat, target = position.seat, rules.targets[move]
    if rules.kinds[move] == TURN:
        position.filled = turned(rules, position.filled, target)
        for each in range(rules.seats):
            position.discs[each] = turned(rules, position.discs[each], target)
    else:
        position.filled |= target
        position.discs[seat] |= target
        position.held[seat] -= 1
        position.since = position.plies
    falling = position.filled & position.empty_pits
    position.filled ^= falling
    position.empty_pits ^= falling
    for later in range(rules.seats):
        each = seat + later - rules.seats * (seat + later >= rules.seats)
        position.sunk[each] |= position.discs[each] & falling
        position.discs[each] &= ~falling
        if position.result == UNFINISHED and at_least(rules, shown_chips(position, each))[3]:
            position.result = each
    position.seat = 0 if seat + 1 == rules.seats else seat + 1


@inlined
def roundfour_wins(rules: Rules, position: Position) -> bool:
    own = shown_chips(position, position.seat)
    gaps = along(rules, at_least(rules, own)[2]) & ~own & ~position.filled
    return bool(position.held[position.seat] > 0 and gaps != 0)


@inlined
def _weigh(spokes: tuple[int, int, int, int], among: int, weights: tuple[int, int, int]) -> int:
    """Add up the weights of the spokes in `among` that have at least one, two and three chips."""
    one, two, three = bits_in(spokes[0] & among), bits_in(spokes[1] & among), bits_in(spokes[2] & among)
    return int(weights[0] * one + weights[1] * two + weights[2] * three)


@inlined
def roundfour_worth(rules: Rules, position: Position, seat: int) -> int:
    """Value a seat's chips on each spoke: those that show, those that no rival blocks, and covered ones."""
    shown = at_least(rules, shown_chips(position, seat))
    placed = at_least(rules, position.discs[seat] | position.sunk[seat])
    free = ~at_least(rules, position.filled & ~position.discs[seat])[0]
    return (
        _weigh(shown, -1, SHOWN_CHIPS)
        + _weigh(shown, free, UNBLOCKED_CHIPS)
        + _weigh(placed, -1, PLACED_CHIPS)
    )
