"""What the tests of `arena mark` share: a bot that passes, and a reader of the tables."""

import csv

GOOD = """from arena.sdk import serve
def choose(state, turn):
    safe = [move for move in state.legal_moves() if not state.after(move).winning_moves()]
    return turn.rng.choice(state.winning_moves() or safe or state.legal_moves())
serve(choose)
"""


def rows_of(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
