"""What the search for forced wins may take for granted in Round Four, as `kernels/pruning.py` describes.

It all follows from two facts. A move changes one ring, and so one hole of each spoke. And a chip that is put
in a hole never brings a rival's line nearer, so a seat that can place one need not help anybody.
"""

from arena.solver.lanes import bits_in
from arena_engines.kernels.export import inlined
from arena_engines.kernels.ring_rules import along, at_least, shown_chips, turned
from arena_engines.rule_layouts import Position, Rules


@inlined
def _one_move_away(rules: Rules, position: Position, seat: int) -> int:
    """Return a mask that says, of each hole on a spoke, whether one move could make it show `seat`'s chip."""
    own = filled = 0
    for ring in range(4):
        holes = rules.bottom << rules.offsets[ring]
        own |= turned(rules, position.discs[seat], ring) & holes
        filled |= turned(rules, position.filled, ring) & holes
    return int(own | position.sunk[seat] & ~filled | (~position.filled if position.held[seat] else 0))


@inlined
def ring_wins(rules: Rules, position: Position, seat: int) -> int:
    """Return the holes at which one move of `seat` would complete a spoke."""
    own = shown_chips(position, seat)
    threes = at_least(rules, own)[2]
    return along(rules, threes) & ~own & _one_move_away(rules, position, seat) if threes else 0


@inlined
def _spokes_within(rules: Rules, position: Position, seat: int, moves: int) -> tuple[int, int, int]:
    """Return the spokes that `seat` might complete by itself in `moves` moves, from 1 to 3, and in one fewer.

    The third mask has the holes that it needs two moves or more to take.
    """
    own = shown_chips(position, seat)
    ones, twos, threes, _ = at_least(rules, own)
    if not (threes if moves == 1 else twos if moves == 2 else ones):
        return 0, 0, 0
    hard = ~(own | _one_move_away(rules, position, seat))
    one_hard, two_hard, _, _ = at_least(rules, hard)
    in_one, in_two = threes & ~one_hard, threes | twos & ~one_hard
    if moves == 1:
        return in_one, 0, hard
    if moves == 2:
        return in_two, in_one, hard
    return in_two | twos & ~two_hard | ones & ~one_hard, in_two, hard


@inlined
def _behind(rules: Rules, holes: int) -> int:
    """Return the holes from which a turn brings a chip to one of `holes`."""
    sources = 0
    while holes:
        sources |= rules.behind[bits_in((holes & -holes) - 1)]
        holes &= holes - 1
    return sources


@inlined
def ring_reach(rules: Rules, position: Position, attacker: int, plies: int) -> tuple[int, int]:
    seats = rules.seats
    can_wait = bits_in(rules.holes & ~position.filled) >= plies
    for seat in range(seats):
        can_wait &= seat == attacker or position.held[seat] * seats >= plies
    if not can_wait:
        _, twos, threes, _ = at_least(rules, shown_chips(position, attacker))
        return (0 if (plies == 1 and not threes) or (plies == 2 and not twos) else plies), -1
    first = attacker - position.seat + 1 + seats * (attacker < position.seat)
    if plies < first:
        return 0, -1
    moves = 1 + ((plies - first) >> 1 if seats == 2 else (plies - first) // seats)
    plies = first + (moves - 1) * seats
    if moves > 3:
        return plies, -1
    spokes, nearer, hard = _spokes_within(rules, position, attacker, moves)
    if nearer:
        return plies, -1
    own = shown_chips(position, attacker)
    # Each defender who moves first can put a spoke out of reach, by covering a chip that lies in a pit.
    if bits_in(spokes) < first and not spokes & ~at_least(rules, own & ~position.filled)[0]:
        return 0, -1
    if first > 1:
        return plies, -1
    # With no move to spare, each chip must fill one of those spokes, or lie ready to be turned into it.
    holes = along(rules, spokes)
    return plies, holes & ~own | _behind(rules, holes & hard)


@inlined
def ring_answers(rules: Rules, position: Position, rival: int) -> int:
    gaps, answers = ring_wins(rules, position, rival), -1
    while gaps:
        gap = gaps & -gaps
        answers &= along(rules, at_least(rules, gap)[0]) | _behind(rules, gap)
        gaps ^= gap
    return answers
