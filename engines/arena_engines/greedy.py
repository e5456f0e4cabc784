"""The `greedy` engine, which takes wins, gives away none, makes double threats and prefers the centre."""

from contextlib import suppress
from enum import IntEnum

from arena.sdk import State, Turn, serve
from arena_engines.heuristics import Heuristic, heuristic_for
from arena_engines.heuristics.look_ahead import Allowance, LookAhead, SpentError, affordable
from arena_engines.heuristics.roundfour import rival_wins


class _Outlook(IntEnum):
    """How a move leaves the mover, as far as a look at the next two turns can tell."""

    LOST = 0
    LOSING = 1
    OPEN = 2
    WINNING = 3
    WON = 4


_PLIES_TO_MATE = {_Outlook.LOST: -1, _Outlook.LOSING: -2, _Outlook.WINNING: 3, _Outlook.WON: 1}
_Rank = tuple[_Outlook, int, int]
"""How good a move is, as three keys of which the higher is better.

They are the outlook, minus the number of wins left open to the next player (so that one of two threats is
still blocked), and the evaluation.
"""
_UNKNOWN: _Rank = _Outlook.OPEN, -1, 0
"""A move that was not looked into is worse than one that is known to be safe."""


def choose(state: State, turn: Turn) -> str:
    """Return the move of the best rank. Ties go to the game's preferred move, and then to chance."""
    heuristic = heuristic_for(state.game)
    moves = state.legal_moves()
    turn.rng.shuffle(moves)
    if state.game.may_be_slow:
        ranks = _rank_some(state, moves, heuristic)
    else:
        ranks = {move: _rank_turn(state.after(move), turn.seat, heuristic, LookAhead()) for move in moves}
    best = max(ranks, key=lambda move: (ranks[move], heuristic.preference(move)))
    child = state.after(best)
    score = 0 if child.scores else heuristic.evaluate(child, turn.seat)
    mate = None if child.mid_turn else _PLIES_TO_MATE.get(ranks[best][0])
    turn.report(depth=1, nodes=len(moves), score=score, mate=mate)
    if state.game.bundled_name == "roundfour" and not child.scores:
        _warn(child, turn)
    return best


def _rank_some(state: State, moves: list[str], heuristic: Heuristic) -> dict[str, _Rank]:
    """Rank the moves that end the game, and as many others as an `Allowance` covers.

    A move that would win for a rival is ranked next, since making it first is the likeliest defence.
    """
    seat, look = state.to_move, Allowance(len(moves))
    children = {move: state.after(move) for move in affordable(moves)}
    ranks = {move: _rank(child, seat, heuristic, look) for move, child in children.items() if child.scores}
    waiting = [move for move in children if move not in ranks]
    with suppress(SpentError):
        while waiting:
            look.wins_found.clear()
            ranks[waiting[0]] = _rank_turn(children[waiting[0]], seat, heuristic, look)
            if ranks[waiting.pop(0)][0] == _Outlook.LOSING:
                waiting.sort(key=lambda move: move not in look.wins_found)
    ranks = {move: ranks[move] for move in children if move in ranks}
    return ranks | dict.fromkeys(waiting[:1], _UNKNOWN)


def _rank_turn(state: State, seat: int, heuristic: Heuristic, look: LookAhead) -> _Rank:
    """Rank a position for `seat` as `_rank` does, but judge an unfinished turn by its best next move."""
    if not state.mid_turn:
        return _rank(state, seat, heuristic, look)
    if look.winning_moves(state):
        return _Outlook.WON, -1, 0
    return max(_rank(look.after(state, move), seat, heuristic, look) for move in state.legal_moves())


def _rank(state: State, seat: int, heuristic: Heuristic, look: LookAhead) -> _Rank:
    """Rank the position that `seat` has just moved into."""
    if state.scores:
        return {0.0: _Outlook.LOST, 1.0: _Outlook.WON}.get(state.scores[seat - 1], _Outlook.OPEN), 0, 0
    value = heuristic.evaluate(state, seat) if heuristic.guides_greedy else 0
    wins = look.winning_moves(state) if state.game.may_be_slow else None
    if heuristic.winning_turn(state) if wins is None else wins:
        if state.to_move == seat:
            return _Outlook.WINNING, 0, value
        return _Outlook.LOSING, -len(wins or state.winning_moves()), value
    replies = (look.after(state, move) for move in state.legal_moves())
    try:
        unanswerable = state.to_move != seat and all(
            reply.to_move == seat and look.winning_moves(reply) for reply in replies
        )
    except SpentError:
        unanswerable = False
    return (_Outlook.WINNING if unanswerable else _Outlook.OPEN), 0, value


def _warn(state: State, turn: Turn) -> None:
    """Name, in table talk, each rival who would win if it were their move."""
    warnings = [
        f"Player {seat} is about to win with {' or '.join(wins[:3])}."
        for seat, wins in rival_wins(state, turn.seat).items()
    ]
    if warnings:
        turn.say(" ".join(warnings))


if __name__ == "__main__":
    serve(choose, name="greedy", author="connect4-arena", new_game=heuristic_for)
