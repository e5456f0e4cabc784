"""What the search for forced wins knows of each game: wins in one move, and moves that need no search.

Unlike a playing engine's guesses, all of this is exact, since grades rest on it.
"""

from typing import Any

from arena_engines.kernels.disc_rules import (
    fallen,
    gaps_of,
    in_lines,
    landing_cells,
    pop10_moves,
    pop10_wins,
    popout_moves,
    powerup_moves,
)
from arena_engines.kernels.export import inlined
from arena_engines.kernels.ring_rules import roundfour_moves_among
from arena_engines.kernels.ring_threats import ring_answers, ring_reach, ring_wins
from arena_engines.rule_layouts import ANVIL, BOMB, DROP, POP10, POPOUT, ROUNDFOUR, WALL, Position, Rules


@inlined
def _disc_wins(rules: Rules, position: Position) -> bool:
    """Return whether the mover in PopOut or Power Up can make a line by a drop, a pop or an anvil."""
    own, step = position.discs[position.seat], position.step
    gaps, landing = gaps_of(rules, own), landing_cells(rules, position.filled)
    if not gaps or step == WALL:
        return False
    if step != BOMB and gaps & landing:
        return True
    # A pop or an anvil changes one column, so it too must bring a disc to a gap.
    pops = rules.game == POPOUT or step == BOMB
    if pops:
        gaps, movable = gaps & own >> 1, position.discs[position.seat ^ (step == BOMB)] & rules.bottom
    else:
        gaps, movable = (
            gaps & rules.bottom,
            landing * (not step and position.held[position.seat] >> ANVIL & 1),
        )
    for place in range(rules.width if gaps else 0):
        column = rules.targets[rules.numbers[DROP, place]]
        after = fallen(own, column) if pops else own & ~column | column & rules.bottom
        if column & gaps and column & movable and in_lines(rules, after):
            return True
    return False


@inlined
def wins_in_one(rules: Rules, position: Position) -> bool:
    """Return whether the seat to move has a move that wins."""
    if rules.game == ROUNDFOUR:
        return ring_wins(rules, position, position.seat) != 0
    if rules.game == POP10:
        return pop10_wins(rules, position)
    return _disc_wins(rules, position)


@inlined
def _has_safe_drop(rules: Rules, position: Position) -> bool:
    """Return whether the mover in PopOut or Power Up plainly has a drop that leaves no win in one move."""
    rival = position.discs[1 - position.seat]
    gaps, landing = gaps_of(rules, rival), landing_cells(rules, position.filled)
    threats = gaps & landing
    if (
        position.step
        or threats & threats - 1
        or gaps & (rival >> 1 if rules.game == POPOUT else rules.bottom)
    ):
        return False
    return (threats if threats else landing) & ~(gaps >> 1) != 0


@inlined
def reach(rules: Rules, position: Position, attacker: int, plies: int) -> tuple[int, int]:
    """Narrow down the search for a win that `attacker` can force within `plies` moves.

    Return a number of moves within which any such win comes, or 0 if there is none. Return too the cells that
    hold every drop with which the attacker, if it is to move, could start one; or -1 for all.
    """
    if rules.game == ROUNDFOUR:
        return ring_reach(rules, position, attacker, plies)
    if rules.game == POP10:
        waits = max(rules.area - position.plies, position.seat != attacker)
        return (plies if plies >= waits + rules.target - position.held[attacker] else 0), -1
    if rules.game == POPOUT:
        # The defender can always drop a disc or claim a draw, so the last move is the attacker's.
        plies -= (plies & 1) != (position.seat == attacker)
    is_stopped = plies <= 2 and position.seat != attacker and _has_safe_drop(rules, position)
    return (0 if is_stopped else plies), -1


@inlined
def answers(rules: Rules, position: Position, rival: int) -> int:
    """Return cells outside which any drop lets `rival`, who moves next, win in one move; or -1 for all."""
    if rules.game == ROUNDFOUR:
        return ring_answers(rules, position, rival)
    if rules.game == POP10:
        return -1
    threats = gaps_of(rules, position.discs[rival]) & landing_cells(rules, position.filled)
    if not threats:
        return -1
    return 0 if threats & threats - 1 else threats


@inlined
def list_moves_among(rules: Rules, position: Position, moves: Any, cells: int, attacker: int) -> int:
    """Fill `moves` with the legal moves, less the drops that are outside `cells`, and return their count."""
    if rules.game == ROUNDFOUR:
        return roundfour_moves_among(rules, position, moves, rules.holes & cells, attacker)[0]
    if rules.game == POP10:
        return pop10_moves(rules, position, moves)[0]
    count = (
        popout_moves(rules, position, moves)
        if rules.game == POPOUT
        else powerup_moves(rules, position, moves)
    )[0]
    if cells == -1:
        return count
    kept = 0
    for index in range(count):
        moves[kept] = move = moves[index]
        kept += rules.kinds[move] != DROP or rules.targets[move] & cells != 0
    return kept
