"""The compiled rules as the searches see them: list the moves, play one, spot a win, and evaluate."""

from typing import Any

from arena_engines.kernels.disc_rules import (
    drop_wins,
    pop10_moves,
    pop10_play,
    pop10_wins,
    pop10_worth,
    popout_moves,
    popout_play,
    popout_worth,
    powerup_moves,
    powerup_play,
    powerup_wins,
    powerup_worth,
)
from arena_engines.kernels.export import inlined
from arena_engines.kernels.ring_rules import roundfour_moves, roundfour_play, roundfour_wins, roundfour_worth
from arena_engines.rule_layouts import DRAW, POP10, POPOUT, POWERUP, UNFINISHED, Position, Rules

_MIXER = 0x2545F4914F6CDD1D


@inlined
def list_moves(rules: Rules, position: Position, moves: Any) -> tuple[int, int]:
    """Fill `moves` with the legal moves, best first. Return their count, and how many are promising."""
    if rules.game == POPOUT:
        return popout_moves(rules, position, moves)
    if rules.game == POP10:
        return pop10_moves(rules, position, moves)
    if rules.game == POWERUP:
        return powerup_moves(rules, position, moves)
    return roundfour_moves(rules, position, moves)


@inlined
def make_move(rules: Rules, position: Position, move: int) -> None:
    """Apply a move that `position.plies` already counts. A move that cannot be undone sets `since`."""
    if rules.game == POPOUT:
        return popout_play(rules, position, move)
    if rules.game == POP10:
        return pop10_play(rules, position, move)
    if rules.game == POWERUP:
        return powerup_play(rules, position, move)
    return roundfour_play(rules, position, move)


@inlined
def wins_at_once(rules: Rules, position: Position) -> bool:
    """Return whether the seat to move is seen to win in this turn.

    A win may be missed, but never invented.
    """
    if rules.game == POPOUT:
        return drop_wins(rules, position)
    if rules.game == POP10:
        return pop10_wins(rules, position)
    if rules.game == POWERUP:
        return powerup_wins(rules, position)
    return roundfour_wins(rules, position)


@inlined
def worth(rules: Rules, position: Position, seat: int) -> int:
    """Return the worth of one seat's pieces. A lead of 100 over the other seats is a clear one."""
    if rules.game == POPOUT:
        return popout_worth(rules, position, seat)
    if rules.game == POP10:
        return pop10_worth(rules, position, seat)
    if rules.game == POWERUP:
        return powerup_worth(rules, position, seat)
    return roundfour_worth(rules, position, seat)


@inlined
def _mixed(key: int, word: int) -> int:
    key = (key ^ word) * _MIXER
    return key ^ key >> 29 & 0x7FFFFFFFF


@inlined
def _note(rules: Rules, position: Position) -> None:
    """Work out the position's hash key, and record it for its ply so that repetitions can be counted."""
    key = _mixed(1 + position.seat, position.step << 3 if position.step > 1 else 0)
    for seat in range(rules.seats):
        key = _mixed(_mixed(key + position.held[seat], position.discs[seat]), position.sunk[seat])
    position.key = rules.keys[position.plies] = key


@inlined
def play(rules: Rules, position: Position, move: int) -> None:
    """Play a move, and declare a draw at the third repetition or at the limit on moves.

    Repetitions are read from `rules.keys`, so `position` must follow from the last one played at each earlier
    ply.
    """
    position.plies += 1
    make_move(rules, position, move)
    _note(rules, position)
    repeats = 0
    for ply in range(position.since, position.plies):
        repeats += rules.keys[ply] == position.key
    if position.result == UNFINISHED and (repeats == 2 or position.plies >= rules.max_moves):
        position.result = DRAW


@inlined
def replay(rules: Rules) -> None:
    """Work out the root position and its legal moves from the moves that were played."""
    rules.root = rules.start
    _note(rules, rules.root)
    for ply in range(rules.plies):
        play(rules, rules.root, rules.played[ply])
    rules.count = list_moves(rules, rules.root, rules.moves)[0] if rules.root.result == UNFINISHED else 0
