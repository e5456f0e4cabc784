"""A quick bot whose strength is an option. It stalls mid-run while a file called `gate` is beside it.

The variable GATE can name another place for that file, for a bot that plays from a copy.
"""

import itertools
import os
import time
from pathlib import Path

from arena.sdk import Spin, serve

GATE = Path(os.environ.get("GATE") or Path(__file__).with_name("gate"))
moves_made = itertools.count()


def choose(state, turn):
    if GATE.exists() and next(moves_made) == int(GATE.read_text()):
        GATE.with_name("stalled").touch()
        while GATE.exists():
            time.sleep(0.02)
    moves = state.legal_moves()
    if turn.rng.randrange(100) < turn.options["Skill"]:
        moves = state.winning_moves() or [m for m in moves if not state.after(m).winning_moves()] or moves
    return moves[0] if turn.options["Stubborn"] else turn.rng.choice(moves)


serve(choose, options={"Skill": Spin(0, 0, 100), "Stubborn": False})
