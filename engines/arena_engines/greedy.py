"""Wins if it can, gives away no win, makes double threats, and otherwise prefers the centre."""

from enum import IntEnum

from arena.sdk import State, Turn, serve
from arena_engines.heuristics import heuristic_for


class _Outlook(IntEnum):
    LOST = 0
    LOSING = 1
    OPEN = 2
    WINNING = 3
    WON = 4


_PLIES_TO_MATE = {_Outlook.LOST: -1, _Outlook.LOSING: -2, _Outlook.WINNING: 3, _Outlook.WON: 1}


def choose(state: State, turn: Turn) -> str:
    heuristic = heuristic_for(state.game)
    moves = state.legal_moves()
    turn.rng.shuffle(moves)
    children = {move: state.after(move) for move in moves}
    ranks = {move: _rank(child, turn.seat) for move, child in children.items()}
    best = max(moves, key=lambda move: (ranks[move], heuristic.preference(move)))
    score = 0 if children[best].scores else heuristic.evaluate(children[best], turn.seat)
    turn.report(depth=1, nodes=len(moves), score=score, mate=_PLIES_TO_MATE.get(ranks[best][0]))
    return best


def _rank(state: State, seat: int) -> tuple[_Outlook, int]:
    """The outlook for `seat`, then how few wins it leaves open: of two threats, one is still blocked."""
    if state.scores:
        return {0.0: _Outlook.LOST, 1.0: _Outlook.WON}.get(state.scores[seat - 1], _Outlook.OPEN), 0
    wins = state.winning_moves()
    if state.to_move == seat:
        return (_Outlook.WINNING if wins else _Outlook.OPEN), 0
    if wins:
        return _Outlook.LOSING, -len(wins)
    replies = map(state.after, state.legal_moves())
    unanswerable = all(reply.to_move == seat and reply.winning_moves() for reply in replies)
    return (_Outlook.WINNING if unanswerable else _Outlook.OPEN), 0


if __name__ == "__main__":
    serve(choose, name="greedy", author="connect4-arena")
