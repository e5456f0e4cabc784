"""How a referee makes a move in a user's game, whose rules it cannot take on trust."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from itertools import product

from arena.games.base import IllegalMoveError, State
from arena.games.faults import RulesError, StuckError, fault_behind, fault_in
from arena.text import printable

_TOLERANCE = 1e-9


def referee_for(state: State) -> Callable[[str], None]:
    """Return the function with which a referee makes moves in `state`. In a bundled game it is `play`."""
    return partial(play_checked, state) if state.game.version else state.play


def play_checked(state: State, move: str) -> None:
    """Make a move, and see that the position which follows keeps to the contract of `State`.

    `legal_moves` alone decides whether this raises `IllegalMoveError`. Any fault raises `RulesError`.
    """
    is_legal = False
    try:
        is_legal, count = move in state.legal_moves(), len(state.moves) + 1
        if is_legal:
            state.play(move)
    except (Exception, SystemExit, StuckError) as error:
        if is_legal and isinstance(error, IllegalMoveError):
            sentence = f"`play` refuses the move {move}, which `legal_moves` lists."
            raise fault_in(type(state), "play", sentence, state) from None
        raise fault_behind(error) or fault_in(type(state), "legal_moves", f"{error}.", state) from None
    if not is_legal:
        raise IllegalMoveError(move)
    if len(state.moves) != count or state.moves[-1] != move:
        raise fault_in(type(state), "play", f"`play` must add the move {move} to `moves`, once.", state)
    require_outcome(state)


def require_outcome(state: State) -> None:
    """Raise `RulesError` unless the position has either a seat to move or a valid result."""
    game = state.game
    if state.scores is not None:
        if not _are_shares(state.scores, game.seats):
            raise _fault(
                state,
                f"`scores` is {printable(repr(state.scores), 80)}. It must be None until the game ends, and "
                f"then a tuple of {game.seats} scores: the winners share 1 equally, and the others get 0.",
            )
    elif type(state.to_move) is not int or not 1 <= state.to_move <= game.seats:
        raise _fault(
            state,
            f"`to_move` is {printable(repr(state.to_move), 80)}, and must be a seat from 1 to {game.seats}. "
            "The arena plays only games in which one seat moves at a time, and chance makes no moves.",
        )
    elif len(state.moves) >= game.most_moves:
        raise _fault(
            state,
            f"a game has not ended after {game.most_moves:,} moves. Draw it at some length, or if it does "
            "end, raise the game's `most_moves`.",
        )


def _fault(state: State, sentence: str) -> RulesError:
    return fault_in(type(state), "make" if hasattr(state, "make") else "play", sentence, state)


def _are_shares(scores: object, seats: int) -> bool:
    if not isinstance(scores, (tuple, list)) or not all(isinstance(each, (int, float)) for each in scores):
        return False
    return tuple(scores) in _results(seats) or any(
        len(scores) == seats
        and all(abs(share - scores[seat]) < _TOLERANCE for seat, share in enumerate(each))
        for each in _results(seats)
    )


@cache
def _results(seats: int) -> frozenset[tuple[float, ...]]:
    """Return every way in which some of the seats can share the point equally."""
    groups = filter(any, product((0, 1), repeat=seats))
    return frozenset(tuple(wins / sum(group) for wins in group) for group in groups)
