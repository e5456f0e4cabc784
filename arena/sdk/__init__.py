"""The kit for writing a bot in Python: pass `serve` a function that chooses a move.

    from arena.sdk import serve

    serve(lambda state: state.legal_moves()[0])

The function gets the position as a `State` and, if it takes a second argument, the limits as a `Turn`. This
package needs only the standard library, so that it runs under the bot's own Python.
"""

import os
import sys

# A bot's folder comes first on the path, and bots are often called random.py. So the standard library is put
# first while the SDK is imported.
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
