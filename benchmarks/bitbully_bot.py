"""An engine that plays the moves of the solver bitbully, with its book. Its Python needs bitbully."""

import sys
from pathlib import Path

from bitbully import BitBully, Board

sys.path.append(str(Path(__file__).parent.parent))
from arena.sdk import State, serve

solver = BitBully()


def choose(state: State) -> str:
    columns = state.game.columns
    return columns[solver.best_move(Board([columns.index(move) for move in state.moves]))]


serve(choose, games=["connect4"])
