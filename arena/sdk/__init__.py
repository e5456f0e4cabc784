"""What a Python bot imports. Standard library only, so that it runs under the bot's own Python."""

import os
import sys

# A bot's folder comes first on the path, and bots are often called random.py.
_path = sys.path[:]
sys.path.sort(key=lambda entry: not entry.startswith(os.path.dirname(os.__file__)) or "-packages" in entry)
try:
    from arena.games import Game, IllegalMoveError, State, load_game
    from arena.sdk.options import Choice, Real, Spin
    from arena.sdk.server import serve
    from arena.sdk.turn import Turn
finally:
    sys.path[:] = _path

__all__ = ["Choice", "Game", "IllegalMoveError", "Real", "Spin", "State", "Turn", "load_game", "serve"]
