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
    safe = [move for move in state.legal_moves() if not state.after(move).winning_moves()]
    return random.choice(safe or state.legal_moves())


# Talks to the arena, and seeds `random` for each game.
serve(choose)
