"""A bot for the arena. Try it with `arena check FILE`, then `arena run FILE greedy`."""

import random

from arena.sdk import serve


def choose(state):
    """Return one of state.legal_moves(): in Connect Four a column, "a" to "g".

    state.after(move) is the position that follows, state.to_move is the seat to move, from 1, and
    print(state) shows the board. What you print goes to stderr, and is kept if the bot crashes.
    """
    if wins := state.winning_moves():
        return wins[0]

    # Your ideas go here. This one only avoids handing the opponent a win.
    moves = state.legal_moves()
    random.shuffle(moves)
    for move in moves[:10]:  # Some games have too many moves to try them all in time.
        if not state.after(move).winning_moves():
            return move
    return moves[0]


# Talks to the arena, and seeds `random` for each game.
serve(choose)
